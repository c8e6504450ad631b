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

std::optional<Verdict> ask(const std::string& question, const Signals& signals) {
  for (;;) {
    print_aside("  " + question + ", [r]un again, [q]uit: ");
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
    if (is({"quit"})) throw Stopped("Stopped", kExitFailure);
  }
}

}  // namespace

std::optional<Verdict> ask_whether_it_worked(const Signals& signals) {
  return ask("Did it work? [y]es, [n]o, [s]kip: something else broke", signals);
}

std::optional<Verdict> ask_whether_it_was_painted(const Signals& signals) {
  return ask("Was it painted? [y]es, [n]o, [s]kip: paint hid everything", signals);
}

}  // namespace shadermend::find
