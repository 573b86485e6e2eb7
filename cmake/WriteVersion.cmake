# Run at build time: writes OUTPUT, a source file with VERSION and the commit of
# SOURCE_DIR, if either has changed.

set(commit)
if(EXISTS ${SOURCE_DIR}/.git)
  execute_process(COMMAND git -C ${SOURCE_DIR} describe --always --dirty
                          --abbrev=12 --exclude=*
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE
                  ERROR_QUIET)
endif()
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "bench/version.h"

const char* const xbench::kVersion = "@VERSION@";
const char* const xbench::kCommit = "@commit@";
]] @ONLY)
