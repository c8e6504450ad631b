// Compilers turn `n < 32 ? 1 << n : 0` into a shift that always runs, and a select. DXVK guards
// its divisions in the same way.
#pragma once

#include <optional>
#include <vector>

#include "spirv/ir/module.hpp"

namespace shadermend {

// As the module stands when it is made.
class GuardingSelects {
 public:
  explicit GuardingSelects(Module& module);

  struct Guard {
    Instruction select;
    bool used_if = true;
  };
  // The select of the same block that alone decides whether this result is used.
  std::optional<Guard> guard_of(Instruction site) const;

 private:
  struct Place {
    Instruction instruction;
    Word block = 0;
  };
  // The last user of `id`, if it has just so many uses.
  const Place* last_of(Id id, Word uses) const;

  std::vector<Place> places_;
  IdMap place_of_;
  IdMap last_user_;
  IdMap uses_;
};

}  // namespace shadermend
