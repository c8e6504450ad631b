#include "os/log.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace shadermend::test {
namespace {

[[noreturn]] void log_to_a_closed_pipe() {
  std::signal(SIGPIPE, SIG_DFL);
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) _exit(1);
  close(ends[0]);
  dup2(ends[1], STDERR_FILENO);
  Log(LogLevel::Warn).warn("nobody reads this");
  _exit(0);
}

TEST(LogDeathTest, AClosedPipeDoesNotEndTheApplication) {
  EXPECT_EXIT(log_to_a_closed_pipe(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace shadermend::test
