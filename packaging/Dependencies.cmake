# Read by CPack. The .deb depends on what the two programs link, and only
# suggests what the modules link: CPack's own scan would require it all.

if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

set(build ${CPACK_XBENCH_BUILD_DIR})
set(modules ${CPACK_XBENCH_MODULES})
list(REMOVE_ITEM modules xbench_nic_probe xbench_shmem_pe)
list(TRANSFORM modules REPLACE ".+" "${build}/lib/xbench/lib\\0.so")

# dpkg-shlibdeps runs only beside this file.
file(WRITE ${build}/packaging/debian/control "")
execute_process(
  COMMAND dpkg-shlibdeps -O --ignore-missing-info --warnings=0
          -dDepends ${build}/bin/xbench_suite ${build}/bin/xbench_report
          -dSuggests ${modules}
  WORKING_DIRECTORY ${build}/packaging
  OUTPUT_VARIABLE fields COMMAND_ERROR_IS_FATAL ANY)

string(REGEX MATCH "shlibs:Depends=([^\n]+)" line "${fields}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}")
# These three are for programs that link the library.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libhwloc-dev, libnuma-dev")
if(fields MATCHES "shlibs:Suggests=([^\n]+)")
  string(PREPEND CPACK_DEBIAN_PACKAGE_SUGGESTS "${CMAKE_MATCH_1}, ")
endif()
