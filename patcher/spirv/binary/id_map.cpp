#include "spirv/binary/id_map.hpp"

namespace shadermend {

IdMap::IdMap(IdSpace space) : slots_(space.workspace), space_(space) { make_room(space.dense); }

void IdMap::make_room(std::size_t slots) {
  constexpr std::size_t kRoomForNewIds = 128;
  slots_.resize(slots + slots / 8 + kRoomForNewIds);
  direct_ = space_.dense == space_.bound ? std::min<std::size_t>(slots_.size(), kMaxIdBound + 1)
                                         : space_.dense;
}

Word IdMap::get_other(Id id) const {
  if (id >= space_.bound) return slot_of_new(id) < slots_.size() ? slots_[slot_of_new(id)] : 0;
  const auto found = sparse_.find(id);
  return found == sparse_.end() ? 0 : found->second;
}

Word& IdMap::other_slot(Id id) {
  if (id < space_.bound) return sparse_[id];
  const std::size_t slot = slot_of_new(id);
  if (slot >= slots_.size()) {
    if (id > kMaxIdBound) throw Malformed("id " + std::to_string(id) + " is out of range");
    make_room(slot);
  }
  return slots_[slot];
}

}  // namespace shadermend
