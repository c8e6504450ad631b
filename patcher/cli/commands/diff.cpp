#include "diff/diff.hpp"

#include "archive/module_list.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "os/console.hpp"

namespace shadermend {
namespace {

constexpr std::string_view kWhen[] = {"auto", "always", "never"};

class DiffFiles final : public Command {
 public:
  Syntax syntax() override {
    return {
        .summary = "Show how two SPIR-V files differ",
        .details =
            "Instructions are aligned by id. If B numbers its ids another way, as after "
            "recompiling, it is shown in A's numbers. The exit status is 0 either way.",
        .examples = {"shadermend diff dump/1c14a8731e0f4f3d.spv dump/1c14a8731e0f4f3d.patched.spv",
                     "shadermend diff a.spv b.spv --color always | less -R"},
        .arguments = {
            {"A", &before_, "", "The module before", true},
            {"B", &after_, "", "The module after", true},
            {"-U,--context", &context_, "N", "Unchanged lines around each change (3)"},
            {"--color", &colour_, one_of("WHEN", kWhen), "auto (on a terminal), always or never"}}};
  }

  int run() override {
    const std::string when = lower_case(colour_);
    if (nearest(when, kWhen) != when) throw UsageError(unknown_word("--color", colour_, kWhen));
    const bool colour = when == "always" || (when == "auto" && output_has_colour());
    const std::vector<Word> before = read_checked_module(before_);
    const std::vector<Word> after = read_checked_module(after_);
    const auto heading = [&](const char* mark, const std::string& path, Words words) {
      const std::string text = mark + printable(path) + " (" + hash_text(module_hash(words)) + ")";
      return coloured(text, Colour::Bold, colour) + "\n";
    };
    if (before != after) print(heading("--- ", before_, before) + heading("+++ ", after_, after));
    print(diff_text(before, after, colour, context_));
    return kExitSuccess;
  }

 private:
  std::string before_;
  std::string after_;
  unsigned context_ = 3;
  std::string colour_ = "auto";
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<DiffFiles>(); }

}  // namespace shadermend
