#include "archive/module_list.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/inspection.hpp"
#include "cli/settings_arguments.hpp"
#include "diff/listing.hpp"
#include "os/console.hpp"
#include "os/parallel.hpp"

namespace shadermend {
namespace {

class Inspect final : public Command {
 public:
  Syntax syntax() override {
    return {.summary = "Describe SPIR-V modules, and which patches would apply to them",
            .details =
                "Each patch is tried alone, with its defaults, as on a device with every feature.",
            .examples = {"shadermend inspect dump/1c14a8731e0f4f3d.spv",
                         "shadermend inspect game.foz --json",
                         "shadermend inspect shader.spv -p rewrite:library=power.spv",
                         "shadermend inspect shader.spv --assembly > shader.spvasm"},
            .arguments = {
                {"FILE", &file_, "",
                 "A SPIR-V file, a Fossilize archive, or a folder that holds either", true},
                {"-p,--patches", &patches_, patch_list_syntax(ListOf::Patches),
                 "Try only these, with their options, and count the sites of each rewrite rule"},
                {"--json", &json_, "", "Print a JSON object, or an array of them"},
                {"--assembly", &assembly_, "", "Print its code instead, to edit and compile"}}};
  }

  int run() override {
    if (json_ && assembly_) throw UsageError("choose --json or --assembly");
    if (assembly_ && !patches_.empty()) throw UsageError("choose --patches or --assembly");
    chosen_ = checked_list(joined(patches_, ","), ListOf::Patches);
    const ModuleList modules(file_);
    if (modules.is_collection()) return inspect_all(modules);
    const std::vector<Word> words = modules.read(0);
    try {
      if (assembly_) {
        print(assembly_of(words));
      } else {
        print(json_ ? json_text(json_of(inspect(words, chosen_)))
                    : printable(file_) + "\n" + text_of(inspect(words, chosen_)));
      }
    } catch (const Malformed& error) {
      throw FileError(file_, error.what());
    }
    return kExitSuccess;
  }

 private:
  // In batches, so that the output keeps its order and is never all in memory.
  int inspect_all(const ModuleList& modules) const {
    constexpr std::size_t kBatch = 256;
    if (assembly_) throw UsageError("--assembly takes one module: a file, or ARCHIVE:HASH");
    for (const std::string& error : modules.errors()) print_error(error);
    modules.require_some();
    bool failed = !modules.errors().empty();
    std::size_t printed = 0;
    if (json_) print("[\n");
    for (std::size_t first = 0; first < modules.size(); first += kBatch) {
      std::vector<std::string> texts(std::min(kBatch, modules.size() - first));
      std::vector<std::string> errors(texts.size());
      for_each_in_parallel(texts.size(), "module", [&](std::size_t at) {
        try {
          texts[at] =
              description(modules.name(first + at), inspect(modules.read(first + at), chosen_));
        } catch (const FileError& error) {
          errors[at] = error.what();
        } catch (const Malformed& error) {
          errors[at] = modules.name(first + at) + ": " + error.what();
        }
      });
      for (std::size_t at = 0; at < texts.size(); ++at) {
        if (texts[at].empty()) {
          print_error(errors[at]);
          failed = true;
        } else {
          print((printed++ == 0 ? "" : json_ ? ",\n" : "\n") + texts[at]);
        }
      }
    }
    print(json_ ? "\n]\n" : "\n" + counted(printed, "module") + "\n");
    return failed ? kExitFailure : kExitSuccess;
  }

  std::string description(const std::string& name, const Inspection& inspection) const {
    if (!json_) return printable(name) + "\n" + text_of(inspection);
    Json json{{"file", name}};
    json.update(json_of(inspection));
    std::string text = json_text(json);
    text.pop_back();
    return text;
  }

  static std::string assembly_of(Words words) {
    std::string text;
    for (const std::string& line : listing_of(words)) text += indented(line) + "\n";
    return text;
  }

  std::string file_;
  std::vector<std::string> patches_;
  PatchSet chosen_;
  bool json_ = false;
  bool assembly_ = false;
};

}  // namespace

std::unique_ptr<Command> inspect_command() { return std::make_unique<Inspect>(); }

}  // namespace shadermend
