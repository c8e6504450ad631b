#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/rule_output.hpp"
#include "os/console.hpp"
#include "pyroveil/conversion.hpp"

namespace shadermend {
namespace {

class Import final : public Command {
 public:
  Syntax syntax() override {
    return {
        .summary = "Convert a configuration of pyroveil to rules",
        .details =
            "The rules give `round-trip` to the same shaders and hide the same extensions. Shaders "
            "in the configuration's cache folder become replacements, and are copied beside OUT. A "
            "warning names each part that cannot be converted.",
        .examples = {"shadermend import pyroveil.json -o fix.toml",
                     "shadermend run --rules fix.toml -- ./game"},
        .arguments = {
            {"FILE", &in_, "", "pyroveil.json, or the folder that holds it", true},
            {"-o,--output", &out_, "OUT", "The rule file to write or add to; - for standard output",
             true},
            {"--exe", &exe_, "NAME", "The rules are only for this executable, such as Game.exe"},
            {"--force", &force_, "", kForceRulesHelp}}};
  }

  int run() override {
    std::error_code ignored;
    const Path file =
        std::filesystem::is_directory(in_, ignored) ? Path(in_) / "pyroveil.json" : Path(in_);
    if (!force_) refuse_to_overwrite(out_, file, "the configuration");
    auto [rules, left_out] = convert_pyroveil(file);
    for (const std::string& part : left_out) print_warning("not converted: " + part);
    if (rules.empty()) throw FileError(file, "it has nothing that a rule could do");
    for (RuleDraft& rule : rules) rule.exe = exe_.substr(exe_.find_last_of("/\\") + 1);

    check_rule_output(out_, force_);
    print(write_rules(out_, std::move(rules),
                      "Converted from a configuration of pyroveil by `shadermend import`.",
                      force_));
    return kExitSuccess;
  }

 private:
  std::string in_;
  std::string out_;
  std::string exe_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> import_command() { return std::make_unique<Import>(); }

}  // namespace shadermend
