#include "find/question.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/spelling.hpp"
#include "os/console.hpp"
#include "os/exit_status.hpp"

namespace shadermend::find {
namespace {

// A byte at a time: a buffer would hide the next answer from wait().
std::string read_line(const Signals& signals) {
  constexpr std::size_t kLongestAnswer = 80;
  std::string line;
  for (char byte = 0; byte != '\n';) {
    if (!signals.wait(std::chrono::milliseconds(-1), STDIN_FILENO)) continue;
    if (::read(STDIN_FILENO, &byte, 1) == 1) {
      if (line.size() < kLongestAnswer) line += byte;
    } else if (line.empty()) {
      throw Stopped("The input ended without an answer", kExitFailure);
    } else {
      break;
    }
  }
  return line;
}

}  // namespace

std::optional<Verdict> ask(bool painting, bool can_undo, const Signals& signals) {
  const std::string question = painting
                                   ? "Was it painted? [y]es, [n]o, [s]kip: paint hid everything"
                                   : "Did it work? [y]es, [n]o, [s]kip: something else broke";
  for (;;) {
    print_aside("  " + question + ", [r]un again" + (can_undo ? ", [u]ndo" : "") + ", [q]uit: ");
    const std::string answer = lower_case(trimmed(read_line(signals)));
    if (::isatty(STDIN_FILENO) == 0) print_aside("\n");
    const auto is = [&](std::initializer_list<std::string_view> words) {
      return std::ranges::any_of(words, [&](std::string_view word) {
        return answer == word || answer == word.substr(0, 1);
      });
    };
    if (is({"yes", "good"})) return Verdict::Good;
    if (is({"no", "bad"})) return Verdict::Bad;
    if (is({"skip"})) return Verdict::Broken;
    if (is({"run", "run again"})) return std::nullopt;
    if (can_undo && is({"undo"})) throw Undo{};
    if (is({"quit"})) throw Stopped("Stopped", kExitFailure);
  }
}

}  // namespace shadermend::find
