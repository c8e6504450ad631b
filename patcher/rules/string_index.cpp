#include "rules/string_index.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/glob.hpp"
#include "rules/rule.hpp"

namespace shadermend {
namespace {

constexpr std::size_t kKeyBytes = sizeof(std::uint64_t);

// A string holds no NUL, so keys of different sizes differ.
std::uint64_t key_at(const char* bytes, std::size_t size) {
  std::uint64_t key = 0;
  std::memcpy(&key, bytes, size);
  return key;
}

}  // namespace

bool StringIndex::add(const Rule& rule) {
  std::vector<std::vector<std::string>> literals;
  for (const std::string& glob : rule.strings) {
    if (literals.emplace_back(glob_literals(glob)).empty()) return false;
  }
  for (const std::vector<std::string>& of_glob : literals) add_glob(rule, of_glob);
  return true;
}

// Names often share a start or an end, so it takes the key that the fewest globs have so far.
void StringIndex::add_glob(const Rule& rule, const std::vector<std::string>& literals) {
  // Fewer bytes than this would turn up in most texts.
  constexpr std::size_t kRareBytes = 4;
  const std::size_t longest = std::ranges::max(literals, {}, &std::string::size).size();
  const std::string* best = &literals.front();
  std::size_t best_offset = 0;
  std::pair<std::size_t, std::size_t> least_cost{SIZE_MAX, 0};
  for (const std::string& literal : literals) {
    if (literal.size() < std::min(longest, kRareBytes)) continue;
    const std::size_t size = std::min(literal.size(), kKeyBytes);
    for (std::size_t offset = 0; offset + size <= literal.size(); ++offset) {
      const auto found = entries_.find(key_at(&literal[offset], size));
      const std::pair cost{found == entries_.end() ? 0 : found->second.size(), kKeyBytes - size};
      if (cost < least_cost) {
        least_cost = cost;
        best = &literal;
        best_offset = offset;
      }
      if (cost.first == 0) break;
    }
  }
  const std::size_t size = std::min(best->size(), kKeyBytes);
  key_sizes_.insert(size);
  entries_[key_at(&(*best)[best_offset], size)].push_back({*best, best_offset, &rule});
}

void StringIndex::finish() {
  if (empty()) return;
  filter_.resize(std::bit_ceil(entries_.size()));
  filter_shift_ = 64U - static_cast<unsigned>(std::countr_zero(filter_.size() * 64));
  for (const auto& [key, entries] : entries_) {
    const std::size_t bit = filter_bit(key);
    filter_[bit / 64] |= std::uint64_t{1} << bit % 64;
  }
}

std::size_t StringIndex::filter_bit(std::uint64_t key) const {
  return static_cast<std::size_t>(key * 0x9e3779b97f4a7c15 >> filter_shift_);
}

void StringIndex::find(std::string_view text, std::set<const Rule*>& candidates) const {
  for (const std::size_t size : key_sizes_) {
    std::uint64_t key = 0;
    for (std::size_t end = 1; end <= text.size(); ++end) {
      key = key >> 8 | std::uint64_t{static_cast<unsigned char>(text[end - 1])} << 8 * (size - 1);
      const std::size_t bit = filter_bit(key);
      if ((filter_[bit / 64] >> bit % 64 & 1) == 0 || end < size) continue;
      const auto found = entries_.find(key);
      if (found == entries_.end()) continue;
      for (const Entry& entry : found->second) {
        if (entry.offset <= end - size &&
            text.substr(end - size - entry.offset).starts_with(entry.literal)) {
          candidates.insert(entry.rule);
        }
      }
    }
  }
}

}  // namespace shadermend
