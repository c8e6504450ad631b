#include "spirv/ir/node_list.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace shadermend {
namespace {

template <class T>
void move_array(T*& array, std::size_t used, std::byte*& space, std::size_t capacity) {
  if (used != 0) std::memcpy(space, array, used * sizeof(T));
  array = reinterpret_cast<T*>(std::exchange(space, space + capacity * sizeof(T)));
}

// GCC would store the first two members apart and load them as one, which stalls the processor.
SHADERMEND_INLINE NodeList::Hits make_hits(Node first, std::uint32_t passing, Node next) {
  NodeList::Hits hits{.next = next};
  const auto both = std::bit_cast<std::uint64_t>(std::array{first, passing});
  static_assert(offsetof(NodeList::Hits, next) == sizeof both);
  std::memcpy(static_cast<void*>(&hits), &both, sizeof both);
  return hits;
}

}  // namespace

NodeList::NodeList(Node places, Node count, Workspace* workspace) : workspace_(workspace) {
  constexpr Node kRoomForEdits = 256;
  reserve(places + count + count / 4 + kRoomForEdits);
  size_ = places + count;
  std::fill_n(words_, places, &kEmpty);
  std::fill_n(gaps_, places, GapInOrder);
  link(0, places);
  link(size_ - 1, 0);
}

NodeList::~NodeList() {
  Workspace::release(workspace_, static_cast<void*>(words_), bytes_for(capacity_));
}

std::size_t NodeList::bytes_for(Node capacity) {
  return capacity * (sizeof(const Word*) + sizeof(Links) + 2) + 2 * OpcodeFilter::kWidth;
}

void NodeList::reserve(Node capacity) {
  const std::size_t bytes = std::size_t{capacity} + OpcodeFilter::kWidth;
  void* const old = static_cast<void*>(words_);
  auto* space = static_cast<std::byte*>(Workspace::allocate(workspace_, bytes_for(capacity)));
  move_array(words_, size_, space, capacity);
  move_array(links_, size_, space, capacity);
  std::fill_n(space, 2 * bytes, std::byte{});
  move_array(keys_, size_, space, bytes);
  move_array(gaps_, size_, space, bytes);
  if (old != nullptr) Workspace::release(workspace_, old, bytes_for(capacity_));
  capacity_ = capacity;
}

void NodeList::link(Node first, Node second) {
  gaps_[first] = GapInOrder;
  links_[first].next = second;
  links_[second].previous = first;
}

void NodeList::link_before(Node place, Node node) {
  link(previous(place), node);
  link(node, place);
}

void NodeList::unlink(Node node) {
  const Node after = next(node);
  // Or the next number would still take it for its predecessor.
  link(node, after);
  link(previous(node), after);
}

void NodeList::set_words(Node node, const Word* words) {
  words_[node] = words;
  keys_[node] = OpcodeFilter::key_of(opcode_of(*words));
  gaps_[node - 1] |= GapInMemory;
  gaps_[node] |= GapInMemory;
}

Node NodeList::add_before(Node place, const Word* words) {
  if (size_ == capacity_) reserve(size_ + size_ / 2);
  const Node node = size_++;
  const Node before = previous(place);
  const Word* const earlier = words_[before];
  const bool is_in_order = before == node - 1;
  const bool follows_on = earlier + length_of(*earlier) == words;
  words_[node] = words;
  links_[node] = {before, place};
  links_[before].next = node;
  links_[place].previous = node;
  // Bytes last, since a store to one could change anything for all that the compiler knows.
  std::uint8_t* const gaps = gaps_;
  keys_[node] = OpcodeFilter::key_of(opcode_of(*words));
  gaps[before] = !is_in_order ? GapInOrder : follows_on ? NoGap : GapInMemory;
  gaps[node] = GapInOrder;
  return node;
}

NodeList::Hits NodeList::search(Node node, Node end, const OpcodeFilter& filter) const {
  while (node != end) {
    Lanes low;
    Lanes high;
    load_lanes(low, gaps_ + node);
    load_lanes(high, gaps_ + node + kLanes);
    const std::uint32_t jumps = top_bits(low) | top_bits(high) << kLanes;
    // Up to and with the first that jumps, or all of them.
    const std::uint32_t in_order = jumps ^ (jumps - 1);
    const std::uint32_t passing = filter.passing(keys_ + node) & in_order;
    const Node next =
        jumps == 0 ? node + OpcodeFilter::kWidth : links_[node + std::countr_zero(jumps)].next;
    if (passing != 0) return make_hits(node, passing, next);
    node = next;
  }
  return make_hits(0, 0, end);
}

std::size_t NodeList::count_passing(Node first, Node end, const OpcodeFilter& filter) const {
  std::size_t count = 0;
  for (; first < end; first += OpcodeFilter::kWidth) {
    const Node beyond = OpcodeFilter::kWidth - std::min(end - first, OpcodeFilter::kWidth);
    count += std::popcount(filter.passing(keys_ + first) << beyond);
  }
  return count;
}

Node NodeList::last_of_run(Node node) const {
  for (;; node += kLanes) {
    Lanes gaps;
    load_lanes(gaps, gaps_ + node);
    const std::uint32_t ends = top_bits(Lanes(gaps != 0));
    if (ends != 0) return node + std::countr_zero(ends);
  }
}

}  // namespace shadermend
