#include "base/spelling.hpp"
#include "cli/command.hpp"
#include "cli/settings_arguments.hpp"
#include "launch/launch.hpp"
#include "launch/own_layer.hpp"
#include "os/console.hpp"
#include "os/environment.hpp"

namespace shadermend {
namespace {

class Run final : public Command {
 public:
  Syntax syntax() override {
    std::vector<Argument> arguments = settings_.arguments();
    arguments.insert(
        arguments.end(),
        {{"--validate", &validate_, "", "Validate every shader that is changed"},
         {"--log", &log_, one_of("LEVEL", kLogLevelNames),
          "off, warn (the default), info or debug"},
         {"--log-file", &log_file_, "FILE", "Add the log to FILE, not standard error"}});
    return {
        .summary = "Run an application with the layer",
        .details =
            "Each option sets the SHADERMEND_ variable of its name; the other variables "
            "are passed on. The exit status is the command's.",
        .examples = {"shadermend run -p isnan,compute-builtins -- vkcube",
                     "shadermend run -p neutral --log info -- ./game --windowed",
                     "shadermend run --dump shaders -- ./game",
                     "shadermend run --rules fix.toml -- %command%    (Steam's launch options)"},
        .arguments = arguments,
        .command = &command_};
  }

  int run() override {
    if (!log_.empty() && !log_level_named(log_)) {
      throw UsageError(unknown_word("log level", log_, kLogLevelNames));
    }
    Settings settings = settings_.settings();
    settings.validate = validate_;
    Variables variables = layer_variables();
    variables.merge(settings_variables(settings));
    if (!log_.empty()) variables["SHADERMEND_LOG"] = log_;
    if (!log_file_.empty()) variables["SHADERMEND_LOG_FILE"] = std::filesystem::absolute(log_file_);
    if (layer_is_disabled()) print_warning("SHADERMEND_DISABLE is set, so the layer stays off");
    warn_if_out_of_reach(command_[0]);
    return become(command_, variables);
  }

 private:
  SettingsArguments settings_;
  bool validate_ = false;
  std::string log_;
  std::string log_file_;
  std::vector<std::string> command_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace shadermend
