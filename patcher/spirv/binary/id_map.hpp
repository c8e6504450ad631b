#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "spirv/binary/words.hpp"

namespace shadermend {

// The ids of one input module. Its bound can be far above its size.
struct IdSpace {
  Id dense = 0;  // Ids below this get a slot each.
  Id bound = 0;  // Ids from this on are added by patches.
};

// A word for each id, 0 until it is set. Memory follows the module's size, not its bound.
class IdMap {
 public:
  IdMap() = default;
  explicit IdMap(IdSpace space) : space_(space), slots_(space.dense + kRoomForNewIds) {}

  Word get(Id id) const {
    if (id < space_.dense) return slots_[id];
    if (id < space_.bound) return get_sparse(id);
    const std::size_t slot = slot_of_new(id);
    return slot < slots_.size() ? slots_[slot] : 0;
  }

  std::span<Word> dense() { return {slots_.data(), space_.dense}; }

  // The reference holds until the next call.
  Word& operator[](Id id) {
    if (id < space_.dense) return slots_[id];
    return id >= space_.bound && slot_of_new(id) < slots_.size() ? slots_[slot_of_new(id)]
                                                                 : add_slot(id);
  }

 private:
  static constexpr std::size_t kRoomForNewIds = 128;
  std::size_t slot_of_new(Id id) const { return std::size_t{space_.dense} + (id - space_.bound); }

  [[gnu::noinline]] Word get_sparse(Id id) const {
    const auto found = sparse_.find(id);
    return found == sparse_.end() ? 0 : found->second;
  }

  [[gnu::noinline]] Word& add_slot(Id id) {
    if (id < space_.bound) return sparse_[id];
    if (id > kMaxIdBound) throw Malformed("id " + std::to_string(id) + " is out of range");
    const std::size_t slot = slot_of_new(id);
    slots_.resize(slot + kRoomForNewIds);
    return slots_[slot];
  }

  IdSpace space_;
  std::vector<Word> slots_;
  std::map<Id, Word> sparse_;
};

}  // namespace shadermend
