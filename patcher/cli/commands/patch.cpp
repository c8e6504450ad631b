#include <algorithm>
#include <map>

#include "cli/command.hpp"
#include "cli/module_files.hpp"
#include "cli/output.hpp"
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
using Kind = Outcome::Kind;

struct Result {
  Path file;
  std::string changes;  // Empty if it is as it was.
  std::vector<Outcome> outcomes;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
  std::string write_error;

  bool failed() const { return !errors.empty() || !write_error.empty(); }
};

// After a bad replacement the original is still patched and written, as the layer would use it.
bool spoils_output(const std::string& error) {
  return error.starts_with(kUnreadableInput) || error.starts_with(kInvalidOutput);
}

Result patch_file(const Engine& engine, const Context& context, const Path& in, const Path& out,
                  bool force) {
  Result result{in};
  bool is_writing = false;
  try {
    const std::vector<Word> words = read_checked_module(in);
    ShaderResult mended = engine.mend_without_log(words, context);
    const std::string hashed = in.string() + ": shader " + hash_text(module_hash(words)) + ": ";
    for (const std::string& error : mended.errors) result.errors.push_back(hashed + error);
    for (const std::string& warning : mended.warnings) result.warnings.push_back(hashed + warning);
    if (std::any_of(mended.errors.begin(), mended.errors.end(), spoils_output)) return result;
    is_writing = true;
    if (!force) refuse_to_destroy(out, FileKind::Module);
    write_output(out, bytes_of(mended.changed() ? mended.words : words));
    if (mended.changed()) result.changes = changes_text(mended);
    result.outcomes = std::move(mended.outcomes);
  } catch (const FileError& error) {
    (is_writing ? result.write_error : result.errors.emplace_back()) = error.what();
  }
  return result;
}

std::string first_of(const std::string& first, std::size_t count) {
  return first + (count == 1 ? "" : " and " + std::to_string(count - 1) + " more");
}

// A read-only folder or a full disk stops every file, which takes one line here.
void print_write_errors(std::span<const Result> results) {
  std::map<std::string, std::vector<std::string>> paths_by_cause;
  for (const Result& result : results) {
    const std::string& error = result.write_error;
    if (error.empty()) continue;
    const std::size_t colon = error.rfind(": ");
    paths_by_cause[error.substr(colon)].push_back(error.substr(0, colon));
  }
  for (const auto& [cause, paths] : paths_by_cause) {
    print_error(first_of(paths[0], paths.size()) + cause);
  }
}

// A missing feature makes a patch decline in every module of a folder, which takes one line here.
void print_problems(std::span<const Result> results) {
  std::map<std::string, std::vector<const Path*>> declines;
  for (const Result& result : results) {
    for (const std::string& warning : result.warnings) print_warning(warning);
    for (const Outcome& outcome : result.outcomes) {
      if (outcome.kind != Kind::Declined) continue;
      const std::string text = std::string(outcome.patch->name) + " declined: " + outcome.reason;
      declines[text].push_back(&result.file);
    }
  }
  for (const auto& [text, files] : declines) {
    print_warning(first_of(files[0]->string(), files.size()) + ": " + text);
  }
  for (const Result& result : results) {
    for (const std::string& error : result.errors) print_error(error);
  }
  print_write_errors(results);
}

std::string counts_of(const std::vector<Result>& results) {
  struct Tally {
    std::size_t modules = 0;
    std::size_t sites = 0;
    std::size_t declined = 0;
  };
  std::map<std::string_view, Tally> tallies;
  std::size_t changed = 0;
  std::size_t failed = 0;
  for (const Result& result : results) {
    failed += result.failed() ? 1 : 0;
    changed += !result.failed() && !result.changes.empty() ? 1 : 0;
    for (const Outcome& outcome : result.outcomes) {
      if (outcome.kind == Kind::NothingToDo) continue;
      Tally& tally = tallies[outcome.patch->name];
      ++(outcome.kind == Kind::Applied ? tally.modules : tally.declined);
      tally.sites += outcome.sites;
    }
  }
  std::vector<Row> rows;
  for (const auto& [name, tally] : tallies) {
    std::vector<std::string> parts;
    if (tally.modules != 0) {
      parts.push_back("applied to " + counted(tally.modules, "module") + " at " +
                      counted(tally.sites, "site"));
    }
    if (tally.declined != 0) parts.push_back("declined " + counted(tally.declined, "module"));
    rows.push_back({std::string(name), joined(parts)});
  }
  return two_columns(rows) + counted(results.size(), "module") + ": " + std::to_string(changed) +
         " changed, " + std::to_string(results.size() - changed - failed) + " unchanged, " +
         std::to_string(failed) + " failed\n";
}

class PatchFiles final : public Command {
 public:
  Syntax syntax() override {
    std::vector<Argument> arguments{
        {"IN", &in_, "", "A SPIR-V file, or a folder with such files in or below it", true},
        {"-o,--output", &out_, "OUT", "The file or folder to write; - for standard output", true}};
    for (const Argument& argument : settings_.arguments()) arguments.push_back(argument);
    arguments.push_back({"--no-validate", &no_validate_, "", "Do not validate the patched code"});
    arguments.push_back({"--force", &force_, "", kForceHelp});
    for (const Argument& argument : target_options_.arguments()) arguments.push_back(argument);
    return {.summary = "Patch a SPIR-V file, or every module in a folder",
            .details =
                "Only the options count: no SHADERMEND_ variable or default rule folder is "
                "read. A rule's key for something that is not given does not match. Features: " +
                joined(kFeatureNames) + ".",
            .examples = {"shadermend patch -p isnan --assume all in.spv -o out.spv",
                         "shadermend patch -p neutral shaders -o patched",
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
    std::error_code ignored;
    const bool is_folder = fs::is_directory(in_, ignored);
    const bool succeeded = is_folder ? patch_folder(engine, context) : patch_one(engine, context);
    // One file says nothing about whether a rule is stale.
    if (is_folder) configuration.log_summary();
    if (configuration.fault() != SettingsFault::None) {
      throw std::runtime_error("the rules have errors, so only the valid ones were applied");
    }
    return succeeded ? kExitSuccess : kExitFailure;
  }

 private:
  bool patch_one(const Engine& engine, const Context& context) const {
    std::error_code ignored;
    const bool into_folder = out_.ends_with('/') || fs::is_directory(out_, ignored);
    const Result result = patch_file(
        engine, context, in_, into_folder ? out_ / Path(in_).filename() : Path(out_), force_);
    print_problems({&result, 1});
    if (result.failed()) return false;
    if (is_standard_output(out_)) return true;
    print(printable(in_ + ": " + (result.changes.empty() ? "unchanged" : result.changes)) + "\n");
    std::vector<Row> remarks;
    for (const Outcome& outcome : result.outcomes) {
      if (outcome.kind == Kind::Declined || outcome.reason.empty()) continue;
      remarks.push_back({std::string(outcome.patch->name), outcome.reason});
    }
    print(two_columns(remarks));
    return true;
  }

  bool patch_folder(const Engine& engine, const Context& context) const {
    if (is_standard_output(out_)) throw UsageError("a folder needs a folder for -o");
    std::vector<std::string> errors;
    const std::vector<Path> modules = find_modules(in_, out_, errors);
    for (const std::string& error : errors) print_error(error);
    if (modules.empty()) throw FileError(in_, "no SPIR-V file in or below it");
    refuse_read_only_folder(out_);
    create_folder(out_);
    std::vector<Result> results(modules.size());
    for_each_in_parallel(modules.size(), "module", [&](std::size_t at) {
      results[at] = patch_file(engine, context, in_ / modules[at], out_ / modules[at], force_);
    });
    print_problems(results);
    print(counts_of(results));
    return errors.empty() && std::ranges::none_of(results, &Result::failed);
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
