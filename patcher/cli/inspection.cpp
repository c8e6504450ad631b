#include "cli/inspection.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "diff/listing.hpp"
#include "engine/rewrite_tally.hpp"
#include "engine/validation.hpp"
#include "os/console.hpp"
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

}  // namespace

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

}  // namespace shadermend
