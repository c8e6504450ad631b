#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/driver_arguments.hpp"
#include "cli/output.hpp"
#include "cli/shell_word.hpp"
#include "engine/validation.hpp"
#include "find/candidates.hpp"
#include "os/console.hpp"
#include "reduce/bug_report.hpp"
#include "reduce/reduction.hpp"
#include "reduce/spirv_reduce.hpp"
#include "replay/wording.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {
namespace {

class ReduceShader final : public Command {
 public:
  Syntax syntax() override {
    std::vector<Argument> arguments{
        {"IN", &in_, "",
         "A SPIR-V file or ARCHIVE:HASH; or a dump, a folder or an archive, for its first failing "
         "shader",
         true},
        {"-o,--output", &out_, "OUT", "The reduced shader; the bug report goes beside it, as .md",
         true},
        {"--test", &test_, "COMMAND",
         "A shell command that exits with 0 while the fault is there; it gets the path as $1, or "
         "else as its last word"},
        {"--force", &force_, "", kForceHelp}};
    for (const Argument& argument : driver_.arguments()) arguments.push_back(argument);
    return {
        .summary = "Shrink a shader that the driver fails on, and write a bug report",
        .details =
            "The shader stays valid, and the driver keeps crashing on it, hanging or rejecting it "
            "in the same way. Ctrl-C keeps the best result so far. It needs SPIRV-Tools' program "
            "spirv-reduce.",
        .examples = {"shadermend reduce game.foz:1c14a8731e0f4f3d -o bug.spv",
                     "shadermend reduce --timeout 5 slow.spv -o bug.spv",
                     "shadermend reduce --test ./gives-wrong-value.sh water.spv -o bug.spv"},
        .arguments = arguments};
  }

  int run() override try {
    const replay::DriverOptions options = driver_.options();
    const PatchSet defects = driver_.defects();
    if (!test_.empty() && !defects.empty()) {
      throw UsageError("with --test, only its command runs a driver; give --defects to that");
    }
    check_outputs();
    reduce::require_spirv_reduce();
    const replay::Workload workload(in_);
    for (const std::string& error : workload.errors()) print_warning(error);
    workload.modules().require_some();
    const Signals signals;
    return test_.empty() ? by_driver(workload, options, defects, signals)
                         : by_test(workload, options, signals);
  } catch (const Stopped& stop) {
    print_aside("\n" + std::string(stop.what()) +
                " before the fault showed; nothing was written.\n");
    return stop.status;
  }

 private:
  Path report_file() const {
    return has_extension(out_, ".spv") ? Path(out_).replace_extension(".md") : Path(out_ + ".md");
  }
  Path pipeline_folder() const { return report_file().replace_extension(".pipeline"); }

  void check_outputs() const {
    if (!is_plain_file(out_)) {
      throw UsageError("-o must name a file, since the bug report goes beside it");
    }
    for (const Path& file : {Path(out_), report_file()}) refuse_folder(file);
    refuse_read_only_folder(absolute(Path(out_)).parent_path());
    if (force_) return;
    refuse_to_overwrite(out_, in_, "the shader");
    refuse_to_destroy(out_, FileKind::Module);
    refuse_to_destroy(report_file(), FileKind::BugReport);
  }

  int by_driver(const replay::Workload& workload, const replay::DriverOptions& options,
                const PatchSet& defects, const Signals& signals) {
    replay::DriverPool pool(options, 0, &signals);
    const replay::Treatment treatment{nullptr, defects, pool.info().features};
    const replay::Summary summary =
        replay_all(workload, pool, treatment, {.stops_at_first_failure = true});
    if (summary.failures.empty() && summary.errors.size() == workload.chosen().size() &&
        !summary.errors.empty()) {
      throw std::runtime_error(*summary.errors.begin());
    }
    for (const std::string& error : summary.errors) print_warning(error);
    if (summary.failures.empty()) {
      print_aside(replay::summary_text(summary, workload));
      throw FileError(in_,
                      "the driver does not fail on it; for a wrong result, or a crash that needs "
                      "real data, give --test");
    }
    const replay::Failure& failure = summary.failures[0];
    print(replay::driver_text(pool.info().device) + "\n" +
          replay::failure_text(failure, workload, treatment.features));
    replay::Pipeline pipeline = workload.load(failure.job);
    // OUT gets the first, which is to be the one that was asked for.
    for (std::size_t at = 0; at < failure.job.uses.size(); ++at) {
      if (failure.job.uses[at].module == workload.chosen()[0])
        std::swap(pipeline.shaders[0], pipeline.shaders[at]);
    }
    report_.device = pool.info().device;
    if (!defects.empty()) {
      report_.what_happens = {"Simulated defects were on, so the driver may not be at fault."};
    }
    repeat_ = "shadermend replay" + driver_.command_line();
    reduce::DriverFault fault(pool, treatment, failure.result);
    return reduce_and_report(std::move(pipeline), fault, treatment.features, signals);
  }

  int by_test(const replay::Workload& workload, const replay::DriverOptions& options,
              const Signals& signals) {
    if (workload.chosen().size() != 1) {
      throw UsageError("with --test, IN must be one shader: a SPIR-V file, or ARCHIVE:HASH");
    }
    replay::Pipeline pipeline{{{workload.modules().read(workload.chosen()[0])}}};
    replay::Shader& shader = pipeline.shaders[0];
    for_each_entry_point(shader.words, [&](const EntryPointName& entry) {
      shader.stage = entry.stage;
      shader.entry = entry.name;
    });
    reduce::TestFault fault(test_, options.seconds, signals);
    if (fault.try_on(pipeline) != reduce::Fault::Showing::Same) {
      throw FileError(in_, "the test must exit with 0 on it, but gave " + fault.last_run());
    }
    Features features = Features::all();
    try {
      const replay::DriverInfo driver = replay::DriverProcess(options).info();
      report_.device = driver.device;
      features = driver.features;
    } catch (const std::runtime_error& error) {
      print_warning(std::string("the report will name no driver: ") + error.what());
    }
    repeat_ = "sh -c " + shell_word(fault.script()) + " sh";
    return reduce_and_report(std::move(pipeline), fault, features, signals);
  }

  int reduce_and_report(replay::Pipeline pipeline, reduce::Fault& fault, Features features,
                        const Signals& signals) {
    if (validator_complaint(pipeline.shaders[0].words, features)) {
      print_warning(
          "the validator refuses the shader, so the result may be invalid in the same way");
    }
    reduce::Reduction reduction(std::move(pipeline), fault, features, signals);
    int status = kExitSuccess;
    try {
      print_aside("Reducing; Ctrl-C keeps the best result so far.\n");
      reduction.run([&] { write_output(out_, bytes_of(reduction.best().shaders[0].words)); });
      print_aside("Trying patches.\n");
      report_.what_avoids_it = reduction.try_patches(find::compiler_workarounds());
    } catch (const Stopped& stop) {
      print_aside("\n" + std::string(stop.what()) + ".\n");
      report_.what_avoids_it = {"That is not known, since the work was interrupted."};
      status = stop.status;
    }
    write_results(reduction);
    print("Reduced " + reduction.summary() + ".\n");
    if (status == kExitSuccess) print(printable(joined(report_.what_avoids_it, " ")) + "\n");
    print("Wrote " + printable(out_) + " and the bug report " + printable(report_file().native()) +
          ".\n");
    return status;
  }

  void write_results(const reduce::Reduction& reduction) {
    const reduce::Reduction::Symptom& symptom = reduction.symptom();
    const replay::Pipeline& best = reduction.best();
    const replay::Shader& main = best.shaders[0];
    write_output(out_, bytes_of(main.words));
    report_.title = "On a " + std::string(name_of(main.stage)) + " shader, " + symptom.text;
    report_.what_happens.insert(report_.what_happens.begin(),
                                {"With the shader below, " + symptom.text + ".",
                                 "It was reduced " + reduction.summary() + "."});
    report_.output = symptom.output;
    Path subject = Path(out_).filename();
    report_.shaders = {{subject, main.words}};
    if (best.shaders.size() > 1 || best.layout || !main.constants.empty()) {
      subject = pipeline_folder().filename();
      write_pipeline(best);
      report_.what_happens.push_back(
          "It needs the application's layout, specialization values or other stages, which are in "
          "the folder " +
          subject.string() + ".");
      print("It fails only in its pipeline, which is in " + printable(pipeline_folder().native()) +
            ".\n");
    }
    report_.command = repeat_ + " " + shell_word("./" + subject.string());
    write_output(report_file(), reduce::markdown_of(report_));
  }

  // As a dump, which replay takes. The shaders of an earlier reduction would be replayed too.
  void write_pipeline(const replay::Pipeline& pipeline) {
    const Path folder = pipeline_folder();
    std::vector<std::string> errors;
    for (const Path& file : pipeline_files(folder, errors)) {
      for (const StageRecord& stage : read_pipeline(file).stages)
        remove(original_path(folder, stage.shader));
      remove(file);
    }
    PipelineRecord record{{}, pipeline.layout};
    for (const auto& [words, stage, entry, constants] : pipeline.shaders) {
      const Path file = original_path(folder, module_hash(words));
      write_output(file, bytes_of(words));
      if (!record.stages.empty())
        report_.shaders.push_back({folder.filename() / file.filename(), words});
      record.stages.push_back({module_hash(words), stage, entry, constants});
    }
    finish_pipeline(write_unfinished_pipeline(folder, record).file);
  }

  std::string in_;
  std::string out_;
  std::string test_;
  DriverArguments driver_;
  bool force_ = false;
  std::string repeat_;  // The command that shows the fault, without its last word.
  reduce::BugReport report_;
};

}  // namespace

std::unique_ptr<Command> reduce_command() { return std::make_unique<ReduceShader>(); }

}  // namespace shadermend
