#include "os/process_tree.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <system_error>

#include "os/worker.hpp"
#include "support/process.hpp"

namespace shadermend {
namespace {

using namespace std::chrono_literals;

class Processes : public testing::Test {
 protected:
  // `detach NAME COMMAND` leaves a command in a new session, once its id is in the file NAME.
  ProcessTree start(const std::string& script, double seconds = 0) {
    const std::string prelude = R"(cd "$FOLDER"; detach() {
      (setsid sh -c 'echo $$ > "$0.new"; mv "$0.new" "$0"; exec "$@"' "$@" &)
      until [ -f "$1" ]; do sleep 0.01; done; }; )";
    return {{"sh", "-c", prelude + script},
            {.variables = {{"FOLDER", folder.path()}}, .seconds = seconds},
            signals};
  }
  pid_t id_in(const char* file) const { return std::stoi(test::read_file(folder / file)); }
  bool lives(const char* file) const { return ::kill(id_in(file), 0) == 0; }

  test::TempFolder folder;
  Signals signals;
};

TEST_F(Processes, ADescendantInAnotherSessionIsWaitedFor) {
  ProcessTree tree = start("detach game sh -c 'sleep 0.2; touch picture'; exit 3");
  EXPECT_EQ(tree.wait().text(), "exit status 3");
  EXPECT_TRUE(tree.wait_for_the_rest());
  EXPECT_TRUE(test::file_exists(folder / "picture"));
}

TEST_F(Processes, ADescendantInAnotherSessionIsEnded) {
  start("detach game sleep 200").wait();
  EXPECT_FALSE(lives("game"));
}

TEST_F(Processes, TheTimeLimitCoversTheCommandAndTheRest) {
  EXPECT_EQ(start("sleep 200", 0.05).wait().kind, Ending::Kind::Timeout);
  ProcessTree tree = start("sleep 200 &", 0.3);
  tree.wait();
  EXPECT_FALSE(tree.has_processes() && tree.wait_for_the_rest());
}

TEST_F(Processes, AnIdleDaemonIsNotWaitedForOnceTheApplicationHasStarted) {
  ProcessTree tree = start("detach daemon sleep 200; detach game sh -c 'sleep 0.3; touch log'");
  tree.wait();
  const auto has_started = [&] { return test::file_exists(folder / "log"); };
  EXPECT_TRUE(tree.wait_for_the_rest(has_started, 10ms));
  EXPECT_TRUE(has_started());
  EXPECT_TRUE(lives("daemon"));
}

TEST_F(Processes, WhatRanBeforeIsLeftAloneWithItsOrphans) {
  const std::string script =
      "until [ -f go ]; do sleep 0.01; done; (sleep 200 & echo $! > orphan); touch done; sleep 200";
  ChildProcess earlier({"sh", "-c", script}, {.folder = folder.path()});
  {
    ProcessTree tree = start("touch go; until [ -f done ]; do sleep 0.01; done");
    tree.wait();
    EXPECT_FALSE(tree.has_processes());
  }
  EXPECT_FALSE(earlier.ending());
  EXPECT_TRUE(lives("orphan"));
}

// The stand-in runs only builtins: a program that it started might not have ended yet.
TEST_F(Processes, AWineserverIsNeitherWaitedForNorEnded) {
  {
    ProcessTree tree = start(R"sh(cp "$(command -v sh)" wineserver; mkfifo never
      detach server ./wineserver -c ': > ready; read line < never'
      until [ -f ready ]; do sleep 0.01; done)sh");
    tree.wait();
    EXPECT_FALSE(tree.has_processes());
  }
  ASSERT_TRUE(lives("server"));
  ::kill(id_in("server"), SIGKILL);
}

TEST_F(Processes, AMissingCommandIsAnError) {
  EXPECT_THROW(ChildProcess({folder / "absent"}, {}), std::system_error);
  EXPECT_THROW(ChildProcess({"true"}, {.folder = folder / "absent"}), std::system_error);
}

TEST(Worker, SendsMessagesUntilItEnds) {
  Worker worker([](const Worker& self) {
    self.send(7);
    self.send_text("eight");
    ::_exit(9);
  });
  int number = 0;
  std::string text;
  EXPECT_EQ(worker.receive(number, 60), Worker::Arrival::Message);
  EXPECT_EQ(worker.receive_text(text, 60), Worker::Arrival::Message);
  EXPECT_EQ(std::to_string(number) + text, "7eight");
  EXPECT_EQ(worker.receive_text(text, 60), Worker::Arrival::Died);
  EXPECT_EQ(worker.end().status(), 9);
}

}  // namespace
}  // namespace shadermend
