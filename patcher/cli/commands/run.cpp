#include "base/spelling.hpp"
#include "cli/command.hpp"
#include "cli/log_file.hpp"
#include "cli/settings_arguments.hpp"
#include "ipc/endpoint.hpp"
#include "launch/container_mounts.hpp"
#include "launch/launch.hpp"
#include "launch/layer_off.hpp"
#include "launch/own_layer.hpp"
#include "live/sweeper.hpp"
#include "os/log_target.hpp"

namespace shadermend {
namespace {

class Run final : public Command {
 public:
  Syntax syntax() override {
    std::vector<Argument> arguments = settings_.arguments();
    arguments.insert(
        arguments.end(),
        {{"--live", &live_, "", "Let `shadermend live` and `find --live` change its shaders"},
         {"--validate", &validate_, "", "Validate every shader that is changed"},
         {"--log", &log_, one_of("LEVEL", kLogLevelNames),
          "off, warn (the default), info or debug"},
         {"--log-file", &log_file_, "FILE",
          "Add the log to FILE, with any reason for not starting"}});
    return {
        .summary = "Run an application with the layer",
        .details =
            "Each option sets the SHADERMEND_ variable of its name; the other variables "
            "are passed on. The exit status is the command's.",
        .examples = {"shadermend run -p isnan,compute-builtins -- vkcube",
                     "shadermend run -p neutral --log info -- ./game --windowed",
                     "shadermend run --dump shaders -- ./game", "shadermend run --live -- ./game",
                     "shadermend run --rules fix.toml -- %command%    (Steam's launch options)"},
        .arguments = arguments,
        .command = &command_};
  }

  int run() override {
    if (!log_.empty() && !log_level_named(log_)) {
      throw UsageError(unknown_word("log level", log_, kLogLevelNames));
    }
    if (log_would_spoil(log_file_)) {
      throw UsageError(log_file_ + ": a log would spoil this file; give --log-file another");
    }
    Settings settings = settings_.settings();
    settings.validate = validate_;
    settings.live = live_;
    Variables variables = layer_variables();
    variables.merge(settings_variables(settings));
    if (live_) variables[ipc::kFolderVariable] = ipc::own_folders().front();
    if (!log_.empty()) variables["SHADERMEND_LOG"] = log_;
    if (!log_file_.empty()) variables["SHADERMEND_LOG_FILE"] = std::filesystem::absolute(log_file_);
    copy_messages_to_log(log_file_);  // Until now it was the best guess from the raw words.
    add_container_mounts(variables);
    warn_if_layer_stays_off(command_, variables);
    if (live_) live::start_sweeper();
    return become(command_, variables);
  }

 private:
  SettingsArguments settings_;
  bool live_ = false;
  bool validate_ = false;
  std::string log_;
  std::string log_file_;
  std::vector<std::string> command_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace shadermend
