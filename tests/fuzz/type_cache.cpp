// UBSan keeps the dynamic types that it has checked in a small cache, by their addresses. A miss is
// a branch that the fuzzer sees, so coverage would depend on where the program is loaded. With the
// cache kept empty, every check takes the same way.
#include <array>
#include <cstdint>

namespace shadermend::fuzz {

extern std::array<std::uintptr_t, 128> type_cache asm("__ubsan_vptr_type_cache");

void check_type(void* site, std::uintptr_t object,
                std::uintptr_t hash) asm("__real___ubsan_handle_dynamic_type_cache_miss_abort");
void check_type_and_forget(void* site, std::uintptr_t object, std::uintptr_t hash) asm(
    "__wrap___ubsan_handle_dynamic_type_cache_miss_abort");

void check_type_and_forget(void* site, std::uintptr_t object, std::uintptr_t hash) {
  check_type(site, object, hash);
  type_cache[hash % type_cache.size()] = 0;
}

}  // namespace shadermend::fuzz
