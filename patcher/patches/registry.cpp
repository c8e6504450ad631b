#include "pass/registry.hpp"

#include <algorithm>

namespace shadermend {
namespace patches {
#define PATCH(name) extern const Patch name;
#include "patches/running_order.inc"
#undef PATCH
}  // namespace patches

namespace {

constexpr const Patch* kRegistry[] = {
#define PATCH(name) &patches::name,
#include "patches/running_order.inc"
#undef PATCH
};

std::span<const Patch* const> registry() { return kRegistry; }

std::size_t first_defect() {
  const auto all = registry();
  return std::ranges::find(all, Group::Defects, &Patch::group) - all.begin();
}

}  // namespace

std::span<const Patch* const> all_patches() { return registry().first(first_defect()); }
std::span<const Patch* const> all_defects() { return registry().subspan(first_defect()); }

const Patch* find_patch(std::string_view name) {
  const auto all = registry();
  const auto found = std::ranges::find(all, name, &Patch::name);
  return found == all.end() ? nullptr : *found;
}

std::size_t running_order(const Patch& patch) {
  const auto all = registry();
  return std::ranges::find(all, &patch) - all.begin();
}

}  // namespace shadermend
