#include "os/hang_watch.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <thread>

#include "os/child_process.hpp"
#include "os/process_table.hpp"

namespace shadermend::test {
namespace {

template <class Condition>
bool comes_true(Condition is_met) {
  for (int look = 0; look < 6000; ++look, usleep(10'000)) {
    if (is_met()) return true;
  }
  return false;
}

void spin_in_a_second_thread() {
  std::thread([] {
    while (getppid() != 0) {
    }
  }).join();
}

TEST(HangWatch, GivesUpAProcessThatSpinsOrSleepsButNotBeforeItsTime) {
  for (const bool spins : {true, false}) {
    const ChildProcess child([&] { spins ? spin_in_a_second_thread() : void(pause()); });
    HangWatch watch(child.id());
    EXPECT_TRUE(comes_true([&] { return watch.has_hung(0.05); })) << spins;
    EXPECT_FALSE(watch.has_hung(3600));
    EXPECT_TRUE(comes_true([&] { return is_runnable(child.id()) == spins; }));
  }
}

}  // namespace
}  // namespace shadermend::test
