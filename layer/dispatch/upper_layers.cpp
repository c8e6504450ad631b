#include "dispatch/upper_layers.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <span>

#include "dispatch/next_layer.hpp"

namespace shadermend::layer {
namespace {

using Range = UpperLayers::Range;

// Of the loaded library that holds `address`; empty if none does.
Range library_at(std::uintptr_t address) {
  Range found{address, address};
  const auto visit = [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
    Range range{UINTPTR_MAX, 0};
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      range = {std::min(range.start, start), std::max(range.end, start + segment.p_memsz)};
    }
    if (!range.holds(static_cast<Range*>(result)->start)) return 0;
    *static_cast<Range*>(result) = range;
    return 1;
  };
  dl_iterate_phdr(visit, &found);
  return found;
}

struct Callers {
  Range own;
  Range loader;
  bool reached_loader = false;
  std::array<Range, 32> libraries{};
  std::size_t count = 0;
};

// It stops at the loader: the frames beyond may be Wine's or a compiler's, with no unwind tables.
_Unwind_Reason_Code add_caller(_Unwind_Context* frame, void* result) {
  Callers& callers = *static_cast<Callers*>(result);
  const std::uintptr_t address = _Unwind_GetIP(frame);
  callers.reached_loader = callers.loader.holds(address);
  if (callers.reached_loader || callers.count == callers.libraries.size()) return _URC_END_OF_STACK;
  const bool known = callers.count != 0 && callers.libraries[callers.count - 1].holds(address);
  if (!known && !callers.own.holds(address))
    callers.libraries[callers.count++] = library_at(address);
  return _URC_NO_REASON;
}

}  // namespace

void UpperLayers::find(const VkInstanceCreateInfo& info) {
  const auto* callback = find_layer_link<VkLayerInstanceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LOADER_DATA_CALLBACK);
  if (callback == nullptr) return;
  Callers callers{
      .own = library_at(reinterpret_cast<std::uintptr_t>(add_caller)),
      .loader = library_at(reinterpret_cast<std::uintptr_t>(callback->u.pfnSetInstanceLoaderData))};
  _Unwind_Backtrace(add_caller, &callers);
  if (callers.reached_loader) {
    libraries_.assign(callers.libraries.data(), callers.libraries.data() + callers.count);
  }
}

bool UpperLayers::own(const void* code) const {
  return std::ranges::any_of(libraries_, [&](const Range& library) {
    return library.holds(reinterpret_cast<std::uintptr_t>(code));
  });
}

}  // namespace shadermend::layer
