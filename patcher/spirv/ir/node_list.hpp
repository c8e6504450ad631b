// The order of a module's instructions: a ring of numbered nodes, each pointing at its words.
// A node is followed by the next number unless an edit says otherwise, so unedited code needs no
// links, and can be searched and copied in runs.
#pragma once

#include "base/workspace.hpp"
#include "spirv/ir/opcode_filter.hpp"

namespace shadermend {

using Node = std::uint32_t;

class NodeList {
 public:
  // The words of a node that holds no instruction.
  static constexpr Word kEmpty = 0;

  // The first `places` nodes are empty. Node 0 closes the ring, and the others are not yet in it.
  // Then come `count` nodes in order, which the caller fills through all_words() and all_keys().
  NodeList(Node places, Node count, Workspace* workspace);
  ~NodeList();
  NodeList(const NodeList&) = delete;
  NodeList& operator=(const NodeList&) = delete;
  const Word** all_words() { return words_; }
  OpcodeFilter::Key* all_keys() { return keys_; }

  Node size() const { return size_; }
  SHADERMEND_INLINE const Word* words(Node node) const { return words_[node]; }
  OpcodeFilter::Key key(Node node) const { return keys_[node]; }
  SHADERMEND_INLINE bool is_empty(Node node) const { return words_[node] == &kEmpty; }
  SHADERMEND_INLINE Node next(Node node) const {
    return gaps_[node] < GapInOrder ? node + 1 : links_[node].next;
  }
  SHADERMEND_INLINE Node previous(Node node) const {
    return node != 0 && gaps_[node - 1] < GapInOrder ? node - 1 : links_[node].previous;
  }

  void set_words(Node node, const Word* words);
  Node add_before(Node place, const Word* words);
  void link_before(Node place, Node node);
  void unlink(Node node);

  // Neighbouring nodes, of which at least one passes a filter, unless the search is over.
  struct Hits {
    Node first = 0;
    std::uint32_t passing = 0;  // Bit n is node `first` + n.
    Node next = 0;              // Where the search goes on.
  };
  // `end` is an empty place.
  [[gnu::noinline]] Hits search(Node node, Node end, const OpcodeFilter& filter) const;
  // By number, not by the ring's order.
  std::size_t count_passing(Node first, Node end, const OpcodeFilter& filter) const;
  // The last node whose words follow on from `node`'s in memory.
  Node last_of_run(Node node) const;

 private:
  // What lies between a node and the one numbered after it.
  enum Gap : std::uint8_t { NoGap = 0, GapInMemory = 1, GapInOrder = 0x80 };
  // Each is set only where there is a gap in order.
  struct Links {
    Node previous;
    Node next;
  };

  static std::size_t bytes_for(Node capacity);
  void link(Node first, Node second);
  [[gnu::noinline]] void reserve(Node capacity);

  Node size_ = 0;
  Node capacity_ = 0;
  Workspace* workspace_;
  const Word** words_ = nullptr;  // Starts the block that has all four arrays.
  Links* links_ = nullptr;
  // These two reach beyond the last node, so that a search can always read its whole width.
  OpcodeFilter::Key* keys_ = nullptr;
  std::uint8_t* gaps_ = nullptr;
};

}  // namespace shadermend
