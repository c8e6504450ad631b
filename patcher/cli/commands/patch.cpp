#include <algorithm>

#include "archive/module_list.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/patch_totals.hpp"
#include "cli/settings_arguments.hpp"
#include "cli/target_options.hpp"
#include "engine/output_check.hpp"
#include "engine/rule_log.hpp"
#include "os/console.hpp"
#include "os/parallel.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {
namespace {

namespace fs = std::filesystem;

// After a bad replacement the original is still patched and written, as the layer would use it.
bool spoils_output(const std::string& error) {
  return error.starts_with(kUnreadableInput) || error.starts_with(kInvalidOutput);
}

PatchedFile patch_file(const Engine& engine, const Context& context, const ModuleList& modules,
                       std::size_t at, const Path& out, bool into_folder, bool force) {
  PatchedFile result{modules.name(at)};
  bool is_writing = false;
  try {
    const std::vector<Word> words = modules.read(at);
    ShaderResult mended = engine.mend_without_log(words, context);
    const std::string hash = hash_text(module_hash(words));
    const std::string hashed = result.file + ": shader " + hash + ": ";
    for (const std::string& error : mended.errors) result.errors.push_back(hashed + error);
    for (const std::string& warning : mended.warnings) result.warnings.push_back(hashed + warning);
    if (std::any_of(mended.errors.begin(), mended.errors.end(), spoils_output)) return result;
    is_writing = true;
    const Path name = modules.is_archived(at) ? Path(hash + ".spv") : modules.relative_path(at);
    const Path path = into_folder ? out / name : out;
    if (!force) refuse_to_destroy(path, FileKind::Module);
    write_output(path, bytes_of(mended.changed() ? mended.words : words));
    if (mended.changed()) result.changes = changes_text(mended);
    result.outcomes = std::move(mended.outcomes);
  } catch (const FileError& error) {
    (is_writing ? result.write_error : result.errors.emplace_back()) = error.what();
  }
  return result;
}

class PatchFiles final : public Command {
 public:
  Syntax syntax() override {
    std::vector<Argument> arguments{
        {"IN", &in_, "", "A SPIR-V file, a Fossilize archive, or a folder that holds either", true},
        {"-o,--output", &out_, "OUT", "The file or folder to write; - for standard output", true}};
    for (const Argument& argument : settings_.arguments()) arguments.push_back(argument);
    arguments.push_back({"--no-validate", &no_validate_, "", "Do not validate the patched code"});
    arguments.push_back({"--force", &force_, "", kForceHelp});
    for (const Argument& argument : target_options_.arguments()) arguments.push_back(argument);
    return {.summary = "Patch a SPIR-V file, or every module in a folder or an archive",
            .details =
                "Only the options count: no SHADERMEND_ variable or default rule folder is "
                "read. A rule's key for something that is not given does not match. Features: " +
                joined(kFeatureNames) + ".",
            .examples = {"shadermend patch -p isnan --assume all in.spv -o out.spv",
                         "shadermend patch -p neutral shaders -o patched",
                         "shadermend patch -p neutral game.foz -o patched",
                         "shadermend patch --rules fix.toml --app Harbour in.spv -o out.spv"},
            .arguments = arguments};
  }

  int run() override {
    const Context context = target_options_.context();
    const Target target = target_options_.target();
    Settings settings = settings_.settings();
    settings.validate = !no_validate_;
    const Log log(LogLevel::Warn);
    const Configuration configuration(settings, log);
    warn_of_all_rule_mistakes(configuration.state());
    for (const Path& rules : configuration.rule_files()) {
      if (!force_) refuse_to_overwrite(out_, rules, "the rules");
    }
    if (configuration.fault() == SettingsFault::File) {
      throw std::runtime_error("nothing was patched, since a file above cannot be used");
    }
    const Engine engine(configuration, target);
    if (configuration.empty()) {
      print_warning("no patch is chosen; use -p or --rules");
    } else if (!engine.active() && configuration.fault() == SettingsFault::None) {
      print_warning(
          "no rule applies; rules for an application or a driver need --app, --driver or the like");
    }
    const ModuleList modules(in_, out_);
    const bool succeeded = modules.is_collection() ? patch_all(engine, context, modules)
                                                   : patch_one(engine, context, modules);
    // One file says nothing about whether a rule is stale.
    if (modules.is_collection()) configuration.log_summary();
    if (configuration.fault() != SettingsFault::None) {
      throw std::runtime_error("the rules have errors, so only the valid ones were applied");
    }
    return succeeded ? kExitSuccess : kExitFailure;
  }

 private:
  bool patch_one(const Engine& engine, const Context& context, const ModuleList& modules) const {
    std::error_code ignored;
    const bool into_folder = out_.ends_with('/') || fs::is_directory(out_, ignored);
    const PatchedFile result = patch_file(engine, context, modules, 0, out_, into_folder, force_);
    PatchTotals totals;
    totals.add(0, result);
    totals.print_problems();
    if (result.failed()) return false;
    if (is_standard_output(out_)) return true;
    print(printable(in_ + ": " + (result.changes.empty() ? "unchanged" : result.changes)) + "\n");
    std::vector<Row> remarks;
    for (const Outcome& outcome : result.outcomes) {
      if (outcome.kind == Outcome::Kind::Declined || outcome.reason.empty()) continue;
      remarks.push_back({std::string(outcome.patch->name), outcome.reason});
    }
    print(two_columns(remarks));
    return true;
  }

  bool patch_all(const Engine& engine, const Context& context, const ModuleList& modules) const {
    std::error_code ignored;
    const bool is_folder = fs::is_directory(in_, ignored);
    if (is_standard_output(out_)) {
      throw UsageError(std::string(is_folder ? "a folder" : "an archive") +
                       " needs a folder for -o");
    }
    for (const std::string& error : modules.errors()) print_error(error);
    modules.require_some();
    refuse_read_only_folder(out_);
    create_folder(out_);
    PatchTotals totals;
    for_each_in_parallel(modules.size(), "module", [&](std::size_t at) {
      totals.add(at, patch_file(engine, context, modules, at, out_, true, force_));
    });
    totals.print_problems();
    print(totals.counts());
    return modules.errors().empty() && !totals.any_failed();
  }

  std::string in_;
  std::string out_;
  SettingsArguments settings_;
  TargetOptions target_options_;
  bool no_validate_ = false;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> patch_command() { return std::make_unique<PatchFiles>(); }

}  // namespace shadermend
