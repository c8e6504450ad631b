// Finds the rules whose `string` may match a text, in a time that does not grow with their number.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace shadermend {

struct Rule;

// A glob is filed under a few consecutive bytes that every match must contain.
class StringIndex {
 public:
  // False, and nothing is added, if one of the rule's globs has no plain character.
  bool add(const Rule& rule);
  // Call once, after the last add().
  void finish();

  bool empty() const { return entries_.empty(); }
  // Allocates only for what it adds to `candidates`.
  void find(std::string_view text, std::set<const Rule*>& candidates) const;

 private:
  struct Entry {
    std::string literal;  // A run of the glob's plain characters.
    std::size_t offset;   // Of the key's bytes in it.
    const Rule* rule;
  };

  void add_glob(const Rule& rule, const std::vector<std::string>& literals);
  std::size_t filter_bit(std::uint64_t key) const;

  std::unordered_map<std::uint64_t, std::vector<Entry>> entries_;
  std::set<std::size_t> key_sizes_;
  // A sparse bit for each key, which spares nearly every position of a text the look-up.
  std::vector<std::uint64_t> filter_;
  unsigned filter_shift_ = 0;
};

}  // namespace shadermend
