#include "find/narrowing.hpp"

#include <bit>
#include <numeric>

namespace shadermend::find {
namespace {

Indices with_leading(std::size_t count, const Indices& others) {
  Indices items(count);
  std::iota(items.begin(), items.end(), std::size_t{0});
  items.insert(items.end(), others.begin(), others.end());
  return items;
}

// `needed` suffice with the first `enough` items, and not alone. It looks `stride` items back
// from there first, and then twice as far each time.
std::size_t next_needed(std::size_t enough, std::size_t stride, const Indices& needed,
                        const Suffices& suffices) {
  for (std::size_t too_few = 0; enough - too_few > 1;) {
    const std::size_t open = enough - too_few;
    const std::size_t count = enough - std::min(stride, (open + 1) / 2);
    (suffices(with_leading(count, needed), halvings(open)) ? enough : too_few) = count;
    stride = std::min(stride * 2, open);
  }
  return enough - 1;
}

// An item can be needed only to make up for a harmful one, which has since been left out.
void drop_needless(Indices& items, const Suffices& suffices) {
  for (std::size_t at = items.size(); at-- > 0 && items.size() > 1;) {
    Indices others = items;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(at));
    if (suffices(others, at)) items = std::move(others);
  }
}

}  // namespace

std::size_t halvings(std::size_t count) {
  return count < 2 ? 0 : static_cast<std::size_t>(std::bit_width(count - 1));
}

std::size_t first_sufficient(std::size_t count, const Suffices& suffices) {
  return next_needed(count, count, {}, suffices);
}

std::optional<Narrowed> narrow(std::size_t count, const Suffices& suffices,
                               const Recheck& recheck) {
  if (count == 0) return std::nullopt;
  Indices needed{first_sufficient(count, suffices)};
  // Otherwise the bisection has seen some of them suffice.
  if (needed[0] == count - 1 && !suffices(with_leading(count, {}), halvings(count) == 0 ? 0 : 1)) {
    return std::nullopt;
  }
  while (needed[0] != 0 && !suffices(needed, 0)) {
    // Either another item is needed, or one of the three answers that say so was wrong.
    if (needed.size() <= kMostItemsToCheckAgain) {
      recheck(with_leading(needed[0], needed));
      recheck(with_leading(needed[0], {needed.begin() + 1, needed.end()}));
      recheck(needed);
    }
    if (needed.size() == kMostNeededItems) return Narrowed{with_leading(needed[0], needed), false};
    // Where many are needed, the next is about as near as the last was.
    const std::size_t stride = needed.size() < 2 ? count : needed[1] - needed[0];
    needed.insert(needed.begin(), next_needed(needed[0], stride, needed, suffices));
  }
  if (needed.size() <= kMostItemsToCheckAgain) drop_needless(needed, suffices);
  return Narrowed{needed};
}

std::vector<Indices> separating_halves(std::size_t count) {
  std::vector<Indices> halves(2 * halvings(count));
  for (std::size_t bit = 0; bit < halvings(count); ++bit) {
    for (std::size_t item = 0; item < count; ++item) {
      halves[2 * bit + (item >> bit & 1)].push_back(item);
    }
  }
  return halves;
}

}  // namespace shadermend::find
