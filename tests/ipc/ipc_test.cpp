#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ipc/endpoint.hpp"
#include "ipc/messages.hpp"
#include "os/child_process.hpp"
#include "support/process.hpp"
#include "support/stack.hpp"
#include "support/text.hpp"

namespace shadermend::ipc {
namespace {

namespace fs = std::filesystem;
using test::contains;

TEST(Encoding, KeepsEveryByteAndRefusesEveryShorterOrLongerMessage) {
  const std::string odd("a\0\xff\n", 4);
  const Request request{Request::Kind::Add,
                        {{Selector::Kind::Hash, ~0ULL}, "paint", odd, {{"a.glsl", odd}}}};
  const std::string bytes = encoded(request);
  const auto again = decoded<Request>(bytes);
  EXPECT_EQ(again.change.shaders, request.change.shaders);
  EXPECT_EQ(again.change.code, odd);
  EXPECT_EQ(again.change.sources.at(0).text, odd);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(decoded<Request>(bytes.substr(0, size)), BadMessage);
  }
  EXPECT_THROW(decoded<Request>(bytes + "x"), BadMessage);
  EXPECT_THROW(decoded<std::vector<std::string>>(encoded(~0ULL)), BadMessage);
  EXPECT_THROW(decoded<bool>(encoded(2)), BadMessage);
}

// The program is 64-bit, and the application may not be.
TEST(Encoding, GivesEveryNumberAndLengthEightBytes) {
  const auto number = [](char lowest) { return lowest + std::string(7, '\0'); };
  const Shortfall shortfall{Shortfall::Kind::Waiting, 5, 7, "why"};
  EXPECT_EQ(encoded(std::vector{shortfall}),
            number(1) + number(2) + number(5) + number(7) + number(3) + "why");
  EXPECT_EQ(encoded(true), number(1));
  EXPECT_EQ(encoded(std::uint32_t{9}), number(9));
}

class Sockets : public testing::Test {
 protected:
  std::vector<Endpoint> applications() const { return call_all(Role::Application, {folder}).found; }
  std::string refusal() const {
    const std::vector<std::string> refused = call_all(Role::Application, {folder}).refused;
    EXPECT_THROW(Listener(Role::Application, {folder}), FileError);
    return refused.empty() ? "" : refused[0];
  }

  test::TempFolder home;
  Path folder = home / "sockets";
};

TEST_F(Sockets, CarryALargeMessageWithoutEverWaitingAndLeaveNothing) {
  {
    const Listener listener(Role::Application, {folder});
    EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
    EXPECT_TRUE(call_all(Role::Question, {folder}).found.empty());
    listener.accept();
    Endpoint caller = std::move(applications().at(0));
    EXPECT_EQ(caller.pid(), ::getpid());
    Connection called = listener.accept().value();
    const std::string large(3 << 20, 'x');
    caller.connection.send(large);
    EXPECT_TRUE(caller.connection.has_output());
    std::optional<std::string> received;
    while (!(received = called.receive(large.size()))) caller.connection.flush();
    EXPECT_EQ(received, large);

    caller.connection.send(large + "x");
    EXPECT_FALSE(called.receive(large.size()));
    EXPECT_EQ(called.state(), Connection::State::Garbled);
    caller.connection.send("SIGPIPE would end this test");
  }
  EXPECT_TRUE(fs::is_empty(home.path()));
}

TEST_F(Sockets, WorkInAFolderWithAVeryLongPath) {
  folder = home / (std::string(200, 'h') + "/" + std::string(200, 'e'));
  fs::create_directory(folder.parent_path());
  const Listener listener(Role::Application, {folder});
  EXPECT_EQ(applications().size(), 1U);
}

TEST_F(Sockets, WhatAKilledProcessLeftIsClearedAwayByAnyLook) {
  ChildProcess([&] {
    const Listener search(Role::Search, {folder});
    write_file(trial_file(search.path()), "");
    create_folder(trial_dump(search.path()) / "more");
    ::_exit(0);
  }).wait(60);
  EXPECT_EQ(list_folder(folder).size(), 3U);
  EXPECT_TRUE(applications().empty());
  EXPECT_TRUE(fs::is_empty(home.path()));
}

TEST_F(Sockets, AForkedChildDoesNotKeepThemOpen) {
  Socket::close_all_in_children();
  const Listener listener(Role::Application, {folder});
  const Ending ending = ChildProcess([&] {
                          struct stat status {};
                          ::_exit(::fstat(listener.descriptor(), &status) == 0 ? 1 : 0);
                        }).wait(60);
  EXPECT_TRUE(ending.succeeded());
  EXPECT_EQ(applications().size(), 1U);
}

TEST_F(Sockets, AFolderThatOthersCanReachIsNeverUsed) {
  fs::create_directory(folder);
  fs::permissions(folder, fs::perms::owner_all | fs::perms::group_exec);
  EXPECT_TRUE(contains(refusal(), "its mode must be 700"));
  const Listener elsewhere(Role::Application, {folder, home / "second"});
  EXPECT_EQ(elsewhere.path().parent_path(), home / "second");
  EXPECT_TRUE(contains(elsewhere.passed_over(), "its mode must be 700"));

  fs::remove(folder);
  fs::create_directory_symlink(home / "second", folder);
  EXPECT_TRUE(contains(refusal(), "it is a link"));
}

TEST_F(Sockets, AnotherUserIsRefusedAsOwnerAndAsPeer) {
  constexpr uid_t kNobody = 65534;
  fs::create_directory(folder);
  fs::permissions(folder, fs::perms::owner_all);
  if (::chown(folder.c_str(), kNobody, kNobody) != 0) test::skip("only root can act as two users");
  EXPECT_TRUE(contains(refusal(), "it belongs to another user"));

  // A pair of sockets has its maker for a peer.
  ASSERT_EQ(::seteuid(kNobody), 0);
  int ends[2];
  const int made = ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  ASSERT_EQ(::seteuid(0), 0);
  ASSERT_EQ(made, 0);
  const Socket theirs(ends[0]);
  EXPECT_FALSE(Connection(Socket(ends[1])).is_open());
}

TEST_F(Sockets, AFlatpaksFolderIsSeenFromOutside) {
  fs::create_directories(home / ".var/app/org.example.Launcher");
  const test::ScopedEnvironment outside({{"HOME", home.path()}, {"TMPDIR", home.path()}});
  std::optional<Listener> inside;
  {
    const test::ScopedEnvironment flatpak(
        test::Environment{{"FLATPAK_ID", "org.example.Launcher"}});
    inside.emplace(Role::Application, own_folders());
  }
  EXPECT_TRUE(contains(inside->path().native(), "/.var/app/org.example.Launcher/"));
  EXPECT_EQ(call_all(Role::Application, all_folders()).found.size(), 1U);
}

}  // namespace
}  // namespace shadermend::ipc
