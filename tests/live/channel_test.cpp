// No client harms the game, and however the game ends, nothing stays behind.
#include <sys/socket.h>

#include "live/client.hpp"
#include "live_game.hpp"

namespace shadermend::test {
namespace {

class LiveChannel : public LiveGame {
 protected:
  static ipc::Connection call() {
    return std::move(
        ipc::call_all(ipc::Role::Application, ipc::all_folders()).found.at(0).connection);
  }
  static void send_raw(const ipc::Connection& connection, const std::string& bytes) {
    EXPECT_EQ(::send(connection.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL),
              static_cast<ssize_t>(bytes.size()));
  }
};

TEST_F(LiveChannel, StalledDeadAndMalformedClientsDoNoHarm) {
  start();
  const std::string mark(ipc::kProtocolMark);
  const std::string list = ipc::encoded(ipc::Request{});
  for (const std::string& bytes : {std::string("GET / HTTP/1.1\r\n\r\n"), mark + "\xff\xff\xff\xff",
                                   mark + std::string("\3\0\0\0abc", 7)}) {
    ipc::Connection connection = call();
    send_raw(connection, bytes);
    wait_for("the game to hang up", [&] {
      connection.receive(ipc::kMaxReplyBytes);
      return !connection.is_open();
    });
  }
  call().send(list);  // It is gone before the reply.
  ipc::Connection deaf = call();
  for (int count = 0; count < 2000; ++count) deaf.send(list);
  std::vector<ipc::Connection> stalled;
  for (int count = 0; count < 40; ++count) send_raw(stalled.emplace_back(call()), mark);

  live::Client client = live::connect_to_application(0);
  using Kind = ipc::Request::Kind;
  using By = ipc::Selector::Kind;
  const std::uint64_t hash = module_hash(shader(0));
  for (const ipc::Request& request :
       {ipc::Request{static_cast<Kind>(99)}, ipc::Request{Kind::Add},
        ipc::Request{Kind::Add, {{By::TranslatorName}, "paint"}},
        ipc::Request{Kind::Add, {{}, "no-such-patch"}},
        ipc::Request{Kind::Add, {{By::Hash, hash}, "", "not SPIR-V"}},
        ipc::Request{Kind::Add, {{By::Hash, hash}, "", std::string(bytes_of(vertex().words))}},
        ipc::Request{Kind::Try, {}, {"", "[[rule"}},
        ipc::Request{Kind::Try, {}, {"", "", "../up"}}}) {
    EXPECT_THROW(client.call(request), std::runtime_error);
  }
  EXPECT_EQ(client.state(), live::Client::State::Running);
  EXPECT_TRUE(is_clean());
  succeed({"live", "patch", "all", "paint"});
  EXPECT_EQ(screen()[0], kMagenta);
}

TEST_F(LiveChannel, ItsThreadTakesNoSignalAndItsSocketsCloseOnExec) {
  start();
  // Only a thread that has greeted has surely named itself.
  const live::Client client = live::connect_to_application(0);
  const std::string process = "/proc/" + std::to_string(game->id());
  std::size_t threads = 0;
  for (const Path& task : list_folder(process + "/task")) {
    if (read_file(task.string() + "/comm") != "shadermend-live\n") continue;
    ++threads;
    EXPECT_TRUE(contains(read_file(task.string() + "/status"), "SigBlk:\tfffffffe7ffbfeff"));
  }
  EXPECT_EQ(threads, 1U);
  std::size_t sockets = 0;
  for (const Path& descriptor : list_folder(process + "/fd")) {
    std::error_code closed;
    if (!std::filesystem::is_socket(descriptor, closed)) continue;
    ++sockets;
    EXPECT_TRUE(
        contains(read_file(process + "/fdinfo/" + descriptor.filename().string()), "flags:\t020"));
  }
  EXPECT_GE(sockets, 2U);
}

TEST_F(LiveChannel, NothingStaysAfterQuittingOrExitingWithADevice) {
  for (const std::string order : {"game/quit", "game/exit"}) {
    start();
    live::Client client = live::connect_to_application(0);
    EXPECT_FALSE(has_left_nothing());
    folder.write(order, "");
    EXPECT_EQ(game->status(), 0) << game->output();
    EXPECT_EQ(client.state(), live::Client::State::Quit);
    EXPECT_TRUE(has_left_nothing()) << order;
    std::filesystem::remove(folder / order);
  }
}

TEST_F(LiveChannel, NothingStaysAfterASignalWithNoFurtherCommand) {
  for (const int signal : {SIGINT, SIGKILL}) {
    start();
    EXPECT_FALSE(has_left_nothing());
    game->interrupt(signal);
    wait_for("the socket to go", [&] { return has_left_nothing(); });
  }
}

TEST_F(LiveChannel, AKilledGameIsGoneEvenIfItsChildLives) {
  start();
  live::Client client = live::connect_to_application(0);
  folder.write("game/fork", "");
  screen();
  game->interrupt(SIGKILL);
  wait_for("the connection to close",
           [&] { return client.state() == live::Client::State::Crashed; });
  EXPECT_TRUE(refuses({"live", "list"}, 1, "no live application is running"));
  wait_for("the socket to go", [&] { return has_left_nothing(); });
}

TEST_F(LiveChannel, ReachesAGameInAContainerWithItsOwnPidsAndOnlyTheHomeFolderShared) {
  need_program("bwrap");
  const Texts container{"bwrap",
                        "--dev-bind",
                        "/",
                        "/",
                        "--tmpfs",
                        "/run",
                        "--unshare-pid",
                        "--unshare-net",
                        "--proc",
                        "/proc",
                        "--die-with-parent",
                        "--unsetenv",
                        "TMPDIR",
                        "--"};
  if (run_command(container + Texts{"true"}).status != 0)
    skip("bubblewrap cannot make namespaces here");
  const Texts command = client();
  game.emplace(
      Texts{program_path(), "run", "--live", "--"} + container + Texts{command[1], command[2]},
      folder.path(), "game");
  screen();
  const live::Client client = live::connect_to_application(0);
  EXPECT_NE(client.pid(), client.endpoint().own_pid);
  succeed({"live", "patch", "all", "paint", "--pid", std::to_string(client.pid())});
  EXPECT_EQ(screen()[0], kMagenta);
}

}  // namespace
}  // namespace shadermend::test
