// Compilers turn `n < 32 ? 1 << n : 0` into a shift that always runs, and a select or a branch.
// DXVK guards its divisions in the same way.
#pragma once

#include <optional>
#include <vector>

#include "spirv/analysis/control_flow.hpp"

namespace shadermend {

// As the module stands when it is made. Its blocks must stay as they are.
class GuardedUses {
 public:
  explicit GuardedUses(Module& module);

  struct Guard {
    Value condition;
    bool used_if = true;
  };
  // The result is used at `user` if all the guards say so. They and the result dominate it.
  struct Use {
    Instruction user;
    std::vector<Guard> guards;
  };
  // Every use, behind any selects, arithmetic and variables that are stored once. Just the
  // instruction itself if one of them is certain, or there are too many to follow.
  std::vector<Use> of(Instruction site);

 private:
  struct Place {
    Instruction instruction;
    Id label = 0;
  };
  struct Link {
    Word user = 0;  // In places_.
    Word next = 0;  // In links_.
  };
  struct Search {
    Id label = 0;
    unsigned steps = 0;
    std::vector<Guard> guards;
    std::vector<Use> uses;
  };

  // These return false to give up.
  bool follow(Value value, Search& search);
  bool follow_user(Value value, Word user, Search& search);
  bool follow_phi(Value value, const Place& phi, Search& search);
  static bool add_use(const Place& place, Search& search);
  // The loads of a variable that holds nothing but this store's value.
  std::vector<Value> loads_of(Word store);
  const ControlFlow& flow();

  Module& module_;
  std::vector<Place> places_{1};
  std::vector<Link> links_{1};
  IdMap place_of_;
  IdMap first_link_;
  std::optional<ControlFlow> flow_;
};

}  // namespace shadermend
