// A library opened at run time.

#ifndef XBENCH_TOPOLOGY_SHARED_LIBRARY_H_
#define XBENCH_TOPOLOGY_SHARED_LIBRARY_H_

#include <dlfcn.h>

#include <memory>
#include <string>

#include "topology/error.h"

namespace xbench {

class SharedLibrary {
 public:
  // Throws Error with the loader's message. The code stays mapped after the
  // handle is closed: vendor runtimes leave threads and exit handlers in it.
  explicit SharedLibrary(const std::string& path)
      : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
    if (!handle_) throw Error(dlerror());
  }

  // Returns null if the library lacks `name`.
  template <typename Symbol>
  Symbol* Find(const char* name) const {
    return reinterpret_cast<Symbol*>(dlsym(handle_.get(), name));
  }

 private:
  struct Close {
    void operator()(void* handle) const { dlclose(handle); }
  };
  std::unique_ptr<void, Close> handle_;
};

}  // namespace xbench

#endif  // XBENCH_TOPOLOGY_SHARED_LIBRARY_H_
