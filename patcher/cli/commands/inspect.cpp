#include <algorithm>
#include <set>

#include "archive/module_list.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/settings_arguments.hpp"
#include "diff/listing.hpp"
#include "engine/record.hpp"
#include "engine/rewrite_tally.hpp"
#include "engine/validation.hpp"
#include "os/console.hpp"
#include "os/parallel.hpp"
#include "pass/patch_list.hpp"
#include "pass/registry.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/grammar.hpp"
#include "spirv/binary/resources.hpp"

namespace shadermend {
namespace {

using grammar::Vocabulary;
using Texts = std::vector<std::string>;

// Those of Khronos's registry that make Vulkan shaders.
constexpr grammar::Enumerant kGenerators[] = {{0, "unnamed"},       {7, "SPIRV-Tools assembler"},
                                              {8, "glslang"},       {13, "shaderc over glslang"},
                                              {14, "DXC"},          {15, "rspirv"},
                                              {16, "Mesa"},         {17, "SPIRV-Tools linker"},
                                              {18, "vkd3d-shader"}, {21, "clspv"},
                                              {22, "MLIR"},         {23, "Tint"},
                                              {24, "ANGLE"},        {26, "Xenia"},
                                              {27, "rust-gpu"},     {28, "Naga"},
                                              {31, "Skia"},         {36, "Taichi"},
                                              {40, "Slang"},        {41, "Zig"},
                                              {43, "LLVM"}};

std::string generator_text(Word generator) {
  std::string name = "tool " + std::to_string(generator >> 16);
  for (const auto& [id, known] : kGenerators) {
    if (id == generator >> 16) name = known;
  }
  return name + ", version " + std::to_string(generator & 0xffff);
}

Texts names_of(Vocabulary vocabulary, const std::set<Word>& values) {
  Texts names;
  for (const Word value : values) {
    const std::string_view name = grammar::name_of(vocabulary, value);
    names.push_back(name.empty() ? std::to_string(value) : std::string(name));
  }
  return names;
}

struct Inspection {
  ShaderRecord record;
  std::string version;
  std::string generator;
  Texts capabilities;
  Texts extensions;
  Texts builtins;
  Texts resources;
  std::optional<std::string> complaint;
  std::vector<ShaderRecord::PatchOutcome> applying;
  std::vector<ShaderRecord::PatchOutcome> declining;
  Texts needing_options;
  std::vector<RuleSites> rules;
};

// A rule that matches nothing is listed too.
std::vector<RuleSites> sites_of_every_rule(const PatchConfig& config, const Outcome& outcome) {
  std::vector<RuleSites> rules;
  for (const std::string& name : rewrite_rule_names(config)) {
    const auto found = std::ranges::find(outcome.rules, name, &RuleSites::rule);
    rules.push_back({name, found == outcome.rules.end() ? 0 : found->sites});
  }
  return rules;
}

// Alone, on a device that has every feature.
void try_patch(Words words, const ModuleSummary& summary, const PatchConfig& config,
               Inspection& inspection) {
  PatchSet patch_set;
  patch_set.add(config);
  for (const Outcome& outcome :
       apply_patches(words, summary, patch_set, {Features::all()}).outcomes) {
    if (outcome.patch != &config.patch()) continue;
    for (RuleSites& rule : sites_of_every_rule(config, outcome)) {
      inspection.rules.push_back(std::move(rule));
    }
    if (outcome.kind == Outcome::Kind::NothingToDo) continue;
    (outcome.kind == Outcome::Kind::Applied ? inspection.applying : inspection.declining)
        .push_back({config.to_string(), outcome.kind, outcome.sites, outcome.reason});
  }
}

void try_patches(Words words, const PatchSet& chosen, Inspection& inspection) {
  const ModuleSummary summary = scan(words);
  for (const PatchConfig& config : chosen) try_patch(words, summary, config, inspection);
  if (!chosen.empty()) return;
  for (const Patch* patch : all_patches()) {
    if (!patch->concerns(summary) || patch->remake) continue;
    if (parse_patch_list(patch->name, ListOf::Patches).errors.empty()) {
      try_patch(words, summary, PatchConfig(*patch), inspection);
    } else {
      inspection.needing_options.emplace_back(patch->name);
    }
  }
}

Inspection inspect(Words words, const PatchSet& chosen) {
  Inspection inspection{describe_shader(words), spirv_version_text(words),
                        generator_text(words[2])};
  std::set<Word> capabilities;
  std::set<Word> builtins;
  for_each_instruction(words, [&](Words instruction) {
    const spv::Op op = opcode_of(instruction[0]);
    if (op == spv::OpCapability && instruction.size() > 1) capabilities.insert(instruction[1]);
    if (op == spv::OpExtension)
      inspection.extensions.emplace_back(literal_string(instruction.subspan(1)));
    if (const std::optional<Word> builtin = builtin_declared_by(instruction))
      builtins.insert(*builtin);
  });
  inspection.capabilities = names_of(Vocabulary::Capability, capabilities);
  inspection.builtins = names_of(Vocabulary::Builtin, builtins);
  for (const Resource& resource : resources_of(words))
    inspection.resources.push_back(resource.text());
  inspection.complaint = validator_complaint(words, Features::all());
  try_patches(words, chosen, inspection);
  return inspection;
}

Json json_of(const Inspection& inspection) {
  const ShaderRecord& record = inspection.record;
  Json entry_points = Json::array();
  for (const auto& [name, stage] : record.entry_points) {
    entry_points.push_back({{"name", name}, {"stage", name_of(stage)}});
  }
  Json applying = Json::array();
  for (const auto& outcome : inspection.applying) {
    applying.push_back({{"name", outcome.patch}, {"sites", outcome.sites}});
  }
  Json rules = Json::array();
  for (const auto& [name, sites] : inspection.rules) {
    rules.push_back({{"name", name}, {"sites", sites}});
  }
  Json declining = Json::array();
  for (const auto& outcome : inspection.declining) {
    declining.push_back({{"name", outcome.patch}, {"reason", outcome.reason}});
  }
  return {{"hash", hash_text(record.hash)},
          {"fingerprint", hash_text(*record.fingerprint)},
          {"translator_name", record.translator_name},
          {"bytes", record.bytes},
          {"version", inspection.version},
          {"generator", inspection.generator},
          {"source", record.source},
          {"stages", stage_names(record.stages())},
          {"entry_points", entry_points},
          {"capabilities", inspection.capabilities},
          {"extensions", inspection.extensions},
          {"builtins", inspection.builtins},
          {"resources", inspection.resources},
          {"valid", !inspection.complaint},
          {"complaint", inspection.complaint.value_or("")},
          {"patches", applying},
          {"rewrite_rules", rules},
          {"declined", declining},
          {"need_options", inspection.needing_options}};
}

std::string text_of(const Inspection& inspection) {
  const ShaderRecord& record = inspection.record;
  Texts entry_points;
  entry_points.reserve(record.entry_points.size());
  for (const auto& [name, stage] : record.entry_points) {
    entry_points.push_back(name + " (" + std::string(name_of(stage)) + ")");
  }
  std::vector<Row> rows{
      {"Hash", hash_text(record.hash)},
      {"Fingerprint", hash_text(*record.fingerprint)},
      {"Translator's name", record.translator_name},
      {"SPIR-V", inspection.version + ", " + counted(record.bytes, "byte") + ", " +
                     (inspection.complaint ? "invalid: " + *inspection.complaint : "valid")},
      {"Generator", inspection.generator},
      {"Source", record.source == record.translator_name ? "" : record.source},
      {"Stages", joined(stage_names(record.stages()))},
      {"Entry points", joined(entry_points)},
      {"Capabilities", joined(inspection.capabilities)},
      {"Extensions", joined(inspection.extensions)},
      {"Builtins", joined(inspection.builtins)},
      {"Resources", joined(inspection.resources)}};
  std::erase_if(rows, [](const Row& row) { return row.text.empty(); });
  std::vector<Row> patches;
  for (const auto& outcome : inspection.applying) {
    patches.push_back({outcome.patch, counted(outcome.sites, "site")});
  }
  for (const auto& outcome : inspection.declining) {
    patches.push_back({outcome.patch, "declines: " + outcome.reason});
  }
  for (const std::string& name : inspection.needing_options) {
    patches.push_back({name, "depends on its options"});
  }
  std::sort(patches.begin(), patches.end(),
            [](const Row& a, const Row& b) { return a.label < b.label; });
  std::vector<Row> rules;
  for (const auto& [name, sites] : inspection.rules)
    rules.push_back({name, counted(sites, "site")});
  return two_columns(rows) +
         (patches.empty() ? "\nNo patch would apply.\n"
                          : "\nPatches that would apply\n" + two_columns(patches)) +
         (rules.empty() ? "" : "\nRewrite rules\n" + two_columns(rules));
}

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
      Texts texts(std::min(kBatch, modules.size() - first));
      Texts errors(texts.size());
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
  Texts patches_;
  PatchSet chosen_;
  bool json_ = false;
  bool assembly_ = false;
};

}  // namespace

std::unique_ptr<Command> inspect_command() { return std::make_unique<Inspect>(); }

}  // namespace shadermend
