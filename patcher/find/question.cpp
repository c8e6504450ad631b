#include "find/question.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/spelling.hpp"
#include "live/question.hpp"
#include "os/console.hpp"
#include "os/exit_status.hpp"
#include "os/terminal.hpp"

namespace shadermend::find {

// A byte at a time: a buffer would hide the next answer from poll().
std::optional<std::string> Questioner::read_input(bool can_be_answered) {
  constexpr std::size_t kLongestAnswer = 80;
  char byte = 0;
  if (::read(STDIN_FILENO, &byte, 1) == 1) {
    has_had_input_ = true;
    if (line_.size() < kLongestAnswer) line_ += byte;
    if (byte != '\n') return std::nullopt;
  } else if (line_.empty()) {
    if (has_had_input_ || ::isatty(STDIN_FILENO) != 0 || !can_be_answered) {
      throw Stopped("The input ended without an answer", kExitFailure);
    }
    has_no_input_ = true;
    print_aside("\n  There is no terminal, so `shadermend answer` must answer: ");
    return std::nullopt;
  }
  if (::isatty(STDIN_FILENO) == 0) print_aside("\n");
  return lower_case(trimmed(std::exchange(line_, {})));
}

std::optional<std::string> Questioner::read_callers(std::vector<ipc::Connection>& callers,
                                                    bool can_undo) {
  for (ipc::Connection& caller : callers) {
    std::optional<std::string> answer = caller.receive(live::kMaxAnswerBytes);
    if (!answer) continue;
    // It gave up waiting while this process was stopped.
    if (caller.receive(0); !caller.is_open()) continue;
    if (std::ranges::count(live::kAnswers, *answer) == 0 || (answer == "undo" && !can_undo)) {
      caller.send(answer == "undo" ? "there is no answer to take back" : "that is no answer");
      continue;
    }
    print_aside(*answer + "\n");
    answerer_ = std::move(caller);
    return answer;
  }
  std::erase_if(callers, [](const ipc::Connection& caller) { return !caller.is_open(); });
  return std::nullopt;
}

std::optional<Verdict> Questioner::ask(bool can_undo, const std::function<void()>& meanwhile) {
  // Only while the question is open, so that an answer cannot be taken for that of the next.
  std::optional<ipc::Listener> listener;
  try {
    listener.emplace(ipc::Role::Question, ipc::own_folders());
  } catch (const FileError& error) {
    print_warning(std::string("`shadermend answer` cannot reach this search: ") + error.what());
  }
  std::vector<ipc::Connection> callers;
  const auto next_answer = [&] {
    for (;;) {
      const bool reads = !has_no_input_ && !is_in_background();
      std::vector<pollfd> sources{{reads ? STDIN_FILENO : -1, POLLIN, 0},
                                  {listener ? listener->descriptor() : -1, POLLIN, 0}};
      for (const ipc::Connection& each : callers) sources.push_back({each.descriptor(), POLLIN, 0});
      ::poll(sources.data(), sources.size(), 50);
      signals_.wait({});
      if (meanwhile) meanwhile();
      if (sources[1].revents != 0) {
        if (std::optional<ipc::Connection> caller = listener->accept()) {
          callers.push_back(std::move(*caller));
        }
      }
      if (std::optional<std::string> answer = read_callers(callers, can_undo)) {
        listener.reset();
        answerer_->send(live::kAnswerTaken);
        return *answer;
      }
      if (sources[0].revents == 0) continue;
      if (std::optional<std::string> line = read_input(is_live_ && listener)) return *line;
    }
  };

  const std::string question = painting_
                                   ? "Was it painted? [y]es, [n]o, [s]kip: paint hid everything"
                                   : "Did it work? [y]es, [n]o, [s]kip: something else broke";
  for (;;) {
    print_aside("  " + question + ", [r]un again" + (can_undo ? ", [u]ndo" : "") + ", [q]uit: ");
    release();
    const std::string answer = next_answer();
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
