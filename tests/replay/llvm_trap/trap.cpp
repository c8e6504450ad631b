// Preloaded, it crashes lavapipe where LLVM gets a shader that has the number 0x5eed5eed.
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

extern "C" [[gnu::visibility("default")]] void* LLVMRunPasses(void* module, const char* passes,
                                                              void* machine, void* options) {
  // LLVM was loaded for the driver alone, so it is found only through the driver.
  Dl_info caller{};
  dladdr(__builtin_return_address(0), &caller);
  void* const driver = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const auto print = reinterpret_cast<char* (*)(void*)>(dlsym(driver, "LLVMPrintModuleToString"));
  if (std::strstr(print(module), "1592614637") != nullptr) std::abort();
  return reinterpret_cast<decltype(&LLVMRunPasses)>(dlsym(driver, "LLVMRunPasses"))(
      module, passes, machine, options);
}
