// Bisection that also works when several items are needed together.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "find/experiment.hpp"

namespace shadermend::find {

// Past this many, finding each one would take longer than it is worth.
inline constexpr std::size_t kMostNeededItems = 32;
// And past this many, so would checking each one again.
inline constexpr std::size_t kMostItemsToCheckAgain = 8;

// Whether these items are enough. `questions_left` is for showing progress.
using Suffices = std::function<bool(const Indices& items, std::size_t questions_left)>;

// Asks about these items again. It throws if the earlier answer was wrong.
using Recheck = std::function<void(const Indices& items)>;

// The questions that it takes to find one item among `count`.
std::size_t halvings(std::size_t count);

// The last of the fewest leading items that suffice, given that all do and none do not.
std::size_t first_sufficient(std::size_t count, const Suffices& suffices);

struct Narrowed {
  Indices items;
  bool is_minimal = true;
};
// Items that suffice, the earliest preferred, given that none do not. Nothing if all do not either.
// The same question may come twice.
std::optional<Narrowed> narrow(std::size_t count, const Suffices& suffices, const Recheck& recheck);

// The halves of `count` items by each bit of their positions: any two items are apart in some.
std::vector<Indices> separating_halves(std::size_t count);

// Sorted.
template <class T>
std::vector<T> picked(const std::vector<T>& all, const Indices& positions) {
  std::vector<T> some;
  some.reserve(positions.size());
  for (const std::size_t position : positions) some.push_back(all[position]);
  std::sort(some.begin(), some.end());
  return some;
}

}  // namespace shadermend::find
