#include <gtest/gtest.h>

#include <numeric>

#include "base/small_vector.hpp"

namespace shadermend::test {
namespace {

TEST(Workspace, KeepsBlocksApartWithinItsBufferAndBeyond) {
  Workspace workspace(4096);
  std::vector<SmallVector<int, 2>> lists(40, SmallVector<int, 2>(&workspace));
  std::vector<std::vector<int>> expected(lists.size());
  // They grow in turn, so each takes blocks that others have given back.
  for (int item = 0; item < 400'000; ++item) {
    const std::size_t which = static_cast<std::size_t>(item) % 211 % lists.size();
    lists[which].push_back(item);
    expected[which].push_back(item);
  }
  for (std::size_t which = 0; which < lists.size(); ++which) {
    EXPECT_EQ(std::vector<int>(lists[which]), expected[which]);
  }
}

TEST(SmallVector, CopiesAndMovesItemsThatItHoldsOrPointsTo) {
  for (const std::size_t size : {0, 4, 5, 100}) {
    std::vector<int> items(size);
    std::iota(items.begin(), items.end(), 1);
    SmallVector<int, 4> original(items.begin(), items.end());
    const SmallVector<int, 4> copy = original;
    SmallVector<int, 4> moved{9, 9, 9, 9, 9};
    moved = std::move(original);
    original = {7};
    EXPECT_EQ(std::vector<int>(copy), items);
    EXPECT_EQ(moved, copy);
    EXPECT_THROW(moved.at(size), std::out_of_range);
  }
}

}  // namespace
}  // namespace shadermend::test
