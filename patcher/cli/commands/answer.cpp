#include "base/spelling.hpp"
#include "cli/command.hpp"
#include "live/question.hpp"

namespace shadermend {
namespace {

class Answer final : public Command {
 public:
  Syntax syntax() override {
    return {.summary = "Answer the question that `find` is asking",
            .details =
                "Bind it to a desktop or controller shortcut, so that the game can keep the "
                "keyboard. Under `find --live` it returns when the next trial is in force. If no "
                "question is open, the exit status is 1.",
            .examples = {"shadermend answer yes", "shadermend answer undo"},
            .arguments = {{"ANSWER", &answer_, one_of("ANSWER", live::kAnswers),
                           "yes, no, skip or undo", true},
                          {"--pid", &pid_, "PID", "The search to answer, if several are asking"}}};
  }

  int run() override {
    for (const std::string_view answer : live::kAnswers) {
      if (same_ignoring_case(answer_, answer) || same_ignoring_case(answer_, answer.substr(0, 1))) {
        live::send_answer(answer, pid_);
        return kExitSuccess;
      }
    }
    throw UsageError(unknown_word("answer", answer_, live::kAnswers));
  }

 private:
  std::string answer_;
  unsigned pid_ = 0;
};

}  // namespace

std::unique_ptr<Command> answer_command() { return std::make_unique<Answer>(); }

}  // namespace shadermend
