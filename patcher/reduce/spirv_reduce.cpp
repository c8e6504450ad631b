#include "reduce/spirv_reduce.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "base/text.hpp"
#include "os/child_process.hpp"
#include "os/scratch_folder.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::reduce {
namespace {

constexpr const char* kReducer = "spirv-reduce";

// The "interestingness test". It asks over a socket, so that one driver serves all the candidates
// and the best of them is known here whenever spirv-reduce ends.
constexpr int kQuestionDescriptor = 9;
constexpr std::string_view kQuestionScript =
    "echo \"$1\" >&9 && read -r answer <&9 && [ \"$answer\" = yes ]\n";

struct QuestionSockets {
  QuestionSockets() {
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw std::runtime_error("cannot connect to spirv-reduce: " + last_error_text());
    }
  }
  ~QuestionSockets() {
    for (const int end : ends) ::close(end);
  }
  QuestionSockets(const QuestionSockets&) = delete;
  QuestionSockets& operator=(const QuestionSockets&) = delete;

  std::array<int, 2> ends{};  // This process's, and the script's.
};

bool accepts_file(const Path& file, Callback<bool(Words)> accept) {
  std::vector<Word> candidate;
  try {
    candidate = read_module(file);
  } catch (const FileError&) {
    return false;
  }
  std::filesystem::remove(file);  // There may be thousands.
  return accept(candidate);
}

// Its first complaint, or else how it ended.
std::string reducer_complaint(const Path& log, const Ending& ending) {
  std::ifstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("error") || line.find("invalid; stopping") != line.npos) return line;
  }
  return "it ended with " + ending.text();
}

}  // namespace

void require_spirv_reduce() try {
  constexpr double kSecondsToAnswer = 60;
  ChildProcess({kReducer, "--version"}, {.errors = "/dev/null"}).wait(kSecondsToAnswer);
} catch (const std::system_error& error) {
  throw std::runtime_error(
      std::string(error.what()) +
      "; it is part of SPIRV-Tools: install the package spirv-tools, as with `sudo apt install "
      "spirv-tools`, or put the Vulkan SDK's programs on PATH");
}

std::optional<std::string> run_spirv_reduce(Words module, Callback<bool(Words)> accept,
                                            const Signals& signals) {
  const ScratchFolder scratch("reduce");
  const Path& folder = scratch.path();
  write_file(folder / "in.spv", bytes_of(module));
  write_file(folder / "ask", kQuestionScript);
  const QuestionSockets sockets;
  const auto prepare = [&] {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::sigprocmask(SIG_SETMASK, &signals.usual_mask(), nullptr);
    ::dup2(sockets.ends[1], kQuestionDescriptor);
    ::fcntl(kQuestionDescriptor, F_SETFD, 0);
  };
  // It hands its words to a shell unquoted, so they are all plain names in its own folder.
  ChildProcess reducer({kReducer, "--scalar-block-layout", "--step-limit=1000000", "in.spv", "-o",
                        "out.spv", "--", "/bin/sh", "ask"},
                       {.folder = folder, .errors = folder / "log", .prepare = prepare});
  std::optional<Ending> ending;
  for (std::string name; !(ending = reducer.ending());) {
    if (!signals.wait(std::chrono::seconds(1), sockets.ends[0])) continue;
    std::array<char, 256> piece{};
    const ssize_t size = ::read(sockets.ends[0], piece.data(), piece.size());
    if (size > 0) name.append(piece.data(), static_cast<std::size_t>(size));
    if (!name.ends_with('\n')) continue;
    name.pop_back();
    write_all(sockets.ends[0], accepts_file(folder / name, accept) ? "yes\n" : "no\n");
    name.clear();
  }
  if (ending->succeeded()) return std::nullopt;
  return reducer_complaint(folder / "log", *ending);
}

}  // namespace shadermend::reduce
