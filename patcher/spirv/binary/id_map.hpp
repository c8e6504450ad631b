#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "base/small_vector.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

// The ids of one module. Its bound can be far above its size.
struct IdSpace {
  Id dense = 0;                    // Ids below this get a slot each.
  Id bound = 0;                    // Ids from this on are added later.
  Workspace* workspace = nullptr;  // For the tables of a module that is being patched.
};

// A word for each id, 0 until it is set. Memory follows the module's size, not its bound.
class IdMap {
 public:
  IdMap() = default;
  explicit IdMap(IdSpace space);

  SHADERMEND_INLINE Word get(Id id) const { return id < direct_ ? slots_[id] : get_other(id); }
  // The reference holds until the next call.
  SHADERMEND_INLINE Word& operator[](Id id) { return id < direct_ ? slots_[id] : other_slot(id); }
  std::span<Word> dense() { return {slots_.data(), space_.dense}; }

 private:
  std::size_t slot_of_new(Id id) const { return std::size_t{space_.dense} + (id - space_.bound); }
  [[gnu::pure, gnu::noinline]] Word get_other(Id id) const;
  [[gnu::noinline]] Word& other_slot(Id id);
  void make_room(std::size_t slots);

  // An id below this is its slot's number. Unless some ids are sparse, that is so for new ones too.
  std::size_t direct_ = 0;
  SmallVector<Word, 0> slots_;
  IdSpace space_;
  std::map<Id, Word> sparse_;
};

}  // namespace shadermend
