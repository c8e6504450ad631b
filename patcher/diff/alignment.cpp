// Patience diff: lines that occur once on each side, as a line that defines an id does, are
// anchors.
#include "diff/alignment.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace shadermend {
namespace {

using Lines = std::span<const std::uint32_t>;
constexpr std::size_t kNone = SIZE_MAX;

std::vector<LinePair> longest_rising(const std::vector<LinePair>& pairs) {
  std::vector<std::size_t> tails;
  std::vector<std::size_t> previous(pairs.size(), kNone);
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    const auto place = std::partition_point(tails.begin(), tails.end(), [&](std::size_t tail) {
      return pairs[tail].second < pairs[at].second;
    });
    if (place != tails.begin()) previous[at] = *(place - 1);
    if (place == tails.end()) {
      tails.push_back(at);
    } else {
      *place = at;
    }
  }
  std::vector<LinePair> run;
  for (std::size_t at = tails.empty() ? kNone : tails.back(); at != kNone; at = previous[at]) {
    run.push_back(pairs[at]);
  }
  std::reverse(run.begin(), run.end());
  return run;
}

// Gives equal lines the same number. With a node for each line, as in std::unordered_map, a large
// listing would mostly wait for memory.
class LineNumbers {
 public:
  explicit LineNumbers(std::size_t most) : slots_(std::bit_ceil(most + most / 2 + 1)) {}

  std::size_t count() const { return lines_.size(); }

  std::vector<std::uint32_t> of(const PackedLines& lines) {
    constexpr std::size_t kAhead = 16;
    std::vector<std::uint32_t> numbers(lines.size());  // At first, their hashes.
    for (std::size_t at = 0; at < lines.size(); ++at) {
      numbers[at] = static_cast<std::uint32_t>(std::hash<std::string_view>()(lines[at]));
    }
    for (std::size_t at = 0; at < lines.size(); ++at) {
      if (at + kAhead < lines.size()) __builtin_prefetch(&slot(numbers[at + kAhead]));
      numbers[at] = number(lines[at], numbers[at]);
    }
    return numbers;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t line = 0;  // Counted from 1.
  };

  Slot& slot(std::size_t at) { return slots_[at & (slots_.size() - 1)]; }

  std::uint32_t number(std::string_view line, std::uint32_t hash) {
    for (std::size_t at = hash;; ++at) {
      Slot& found = slot(at);
      if (found.line == 0) {
        lines_.push_back(line);
        found = {hash, static_cast<std::uint32_t>(lines_.size())};
      }
      if (found.hash == hash && lines_[found.line - 1] == line) return found.line - 1;
    }
  }

  std::vector<Slot> slots_;
  std::vector<std::string_view> lines_;
};

class Aligner {
 public:
  Aligner(const PackedLines& a, const PackedLines& b) {
    LineNumbers numbers(a.size() + b.size());
    a_ = numbers.of(a);
    b_ = numbers.of(b);
    partners_.assign(a.size(), kNone);
    seen_.resize(numbers.count());
  }

  std::vector<LinePair> run() {
    pending_.push_back({a_, b_, 0});
    while (!pending_.empty()) {
      const Region region = pending_.back();
      pending_.pop_back();
      divide(region);
    }
    std::vector<LinePair> pairs;
    for (std::size_t at = 0; at < partners_.size(); ++at) {
      if (partners_[at] != kNone) pairs.emplace_back(at, partners_[at]);
    }
    return pairs;
  }

 private:
  struct Region {
    Lines a;
    Lines b;
    unsigned depth;
  };

  struct Seen {
    std::uint32_t in_a = 0;
    std::uint32_t in_b = 0;
    std::size_t place_in_b = 0;
  };

  std::vector<LinePair> anchors_of(Lines a, Lines b) {
    for (const Lines side : {a, b}) {
      for (const std::uint32_t line : side) seen_[line] = {};
    }
    for (const std::uint32_t line : a) ++seen_[line].in_a;
    for (std::size_t at = 0; at < b.size(); ++at) {
      Seen& line = seen_[b[at]];
      ++line.in_b;
      line.place_in_b = at;
    }
    std::vector<LinePair> unique;
    for (std::size_t at = 0; at < a.size(); ++at) {
      const Seen& line = seen_[a[at]];
      if (line.in_a == 1 && line.in_b == 1) unique.emplace_back(at, line.place_in_b);
    }
    return longest_rising(unique);
  }

  void pair(const std::uint32_t& a, const std::uint32_t& b) {
    partners_[&a - a_.data()] = &b - b_.data();
  }

  void divide(Region region) {
    constexpr std::uint64_t kMostCells = 1 << 16;
    constexpr unsigned kMostAnchorRounds = 8;
    auto& [a, b, depth] = region;
    for (; !a.empty() && !b.empty() && a[0] == b[0]; a = a.subspan(1), b = b.subspan(1)) {
      pair(a[0], b[0]);
    }
    while (!a.empty() && !b.empty() && a.back() == b.back()) {
      pair(a.back(), b.back());
      a = a.first(a.size() - 1);
      b = b.first(b.size() - 1);
    }
    if (a.empty() || b.empty()) return;
    if (std::uint64_t{a.size()} * b.size() <= kMostCells) return align_exactly(a, b);

    const auto anchors = depth < kMostAnchorRounds ? anchors_of(a, b) : std::vector<LinePair>{};
    LinePair from{0, 0};
    if (anchors.empty()) {
      from = {a.size() / 2, b.size() / 2};
      pending_.push_back({a.first(from.first), b.first(from.second), depth + 1});
    }
    for (const auto& [in_a, in_b] : anchors) {
      pair(a[in_a], b[in_b]);
      pending_.push_back(
          {a.first(in_a).subspan(from.first), b.first(in_b).subspan(from.second), depth + 1});
      from = {in_a + 1, in_b + 1};
    }
    pending_.push_back({a.subspan(from.first), b.subspan(from.second), depth + 1});
  }

  // The longest common subsequence.
  void align_exactly(Lines a, Lines b) {
    std::vector<std::uint16_t> lengths((a.size() + 1) * (b.size() + 1));
    const auto from = [&](std::size_t i, std::size_t j) -> std::uint16_t& {
      return lengths[i * (b.size() + 1) + j];
    };
    for (std::size_t i = a.size(); i-- > 0;) {
      for (std::size_t j = b.size(); j-- > 0;) {
        from(i, j) =
            a[i] == b[j] ? from(i + 1, j + 1) + 1 : std::max(from(i + 1, j), from(i, j + 1));
      }
    }
    for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
      if (a[i] == b[j]) {
        pair(a[i++], b[j++]);
      } else {
        ++(from(i + 1, j) >= from(i, j + 1) ? i : j);
      }
    }
  }

  std::vector<std::uint32_t> a_;
  std::vector<std::uint32_t> b_;
  std::vector<Seen> seen_;  // By a line's number.
  std::vector<Region> pending_;
  std::vector<std::size_t> partners_;  // For each line of a_, its place in b_.
};

}  // namespace

std::vector<LinePair> align(const PackedLines& a, const PackedLines& b) {
  return Aligner(a, b).run();
}

}  // namespace shadermend
