#include "base/json.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "cli/catalogue.hpp"
#include "cli/command.hpp"
#include "cli/settings_arguments.hpp"
#include "os/console.hpp"
#include "pass/registry.hpp"
#include "pass/symptoms.hpp"

namespace shadermend {
namespace {

Json option_json(const Option& option) {
  constexpr std::string_view kTypes[] = {"boolean", "integer", "real", "keyword", "text", "file"};
  Json json{{"name", option.name},
            {"type", kTypes[static_cast<std::size_t>(option.type)]},
            {"summary", option.summary},
            {"default", option.fallback.empty() ? Json() : Json(option.fallback)},
            {"required", option.required}};
  if (option.type == OptionType::Keyword) json["keywords"] = split(option.keywords, "|");
  if (option.type == OptionType::Integer || option.type == OptionType::Real) {
    json["min"] = option.min;
    json["max"] = option.max;
  }
  return json;
}

Json patch_json(const Patch& patch) {
  Json options = Json::array();
  for (const Option& option : patch.options) options.push_back(option_json(option));
  return {{"name", patch.name},
          {"summary", patch.summary},
          {"neutral", patch.neutral},
          {"options", options},
          {"group", kGroupNames[static_cast<std::size_t>(patch.group)]},
          {"symptoms", symptom_names(patch)},
          {"mends", patch.mends},
          {"cost", patch.cost},
          {"declines", patch.declines}};
}

// What NAME can be.
std::vector<std::string> subjects() {
  std::vector<std::string> words = patch_names(ListOf::Patches);
  for (const Patch* defect : all_defects()) words.emplace_back(defect->name);
  for (const std::string_view symptom : kSymptomNames) words.emplace_back(split(symptom, " ,")[0]);
  return words;
}

class List final : public Command {
 public:
  Syntax syntax() override {
    return {
        .summary = "List the patches, or describe one",
        .details = "Symptoms: " + joined(kSymptomNames, "; ") +
                   ". One word of a symptom will do. "
                   "Its patches are listed with the likeliest first.",
        .examples = {"shadermend list", "shadermend list isnan", "shadermend list flicker",
                     "shadermend list neutral --json", "shadermend list --defects"},
        .arguments = {
            {"NAME", &name_, one_of("", subjects()), "A patch, a defect, a symptom, or `neutral`"},
            {"--defects", &defects_, "", "List the simulated driver defects instead"},
            {"--json", &json_, "", "Print a JSON array"},
            {"--markdown", &markdown_, "", "Print the manual's page of all of them"}}};
  }

  int run() override {
    if (markdown_) {
      if (json_ || defects_ || !name_.empty()) throw UsageError("--markdown stands alone");
      print(catalogue_markdown());
      return kExitSuccess;
    }
    const std::string name = lower_case(trimmed(name_));
    const std::vector<const Patch*> patches = named(name);
    if (json_) {
      Json list = Json::array();
      for (const Patch* patch : patches) list.push_back(patch_json(*patch));
      print(json_text(list));
    } else if (find_patch(name) != nullptr) {
      print(patch_text(*patches[0]));
    } else {
      print(listing(name, patches) +
            (defects_
                 ? ""
                 : "* Neutral: a correct program stays correct. `-p neutral` applies them all.\n") +
            "`shadermend list NAME` describes one.\n");
    }
    return kExitSuccess;
  }

 private:
  std::string listing(const std::string& name, PatchSpan patches) const {
    const std::optional<Symptom> symptom = symptom_named(name);
    if (!symptom) return catalogue_text(patches);
    const std::string shown(kSymptomNames[static_cast<std::size_t>(*symptom)]);
    return ranking_text(
        defects_ ? "Defects that show as " + shown : "For " + shown + ", the likeliest first",
        patches);
  }

  std::vector<const Patch*> named(const std::string& name) const {
    if (const Patch* const patch = find_patch(name)) return {patch};
    std::vector<const Patch*> patches;
    if (const std::optional<Symptom> symptom = symptom_named(name)) {
      patches = defects_ ? defects_for(*symptom) : patches_for(*symptom);
    }
    std::vector<std::string_view> names;
    if (!defects_) {
      names.assign(kSymptomNames.begin(), kSymptomNames.end());
      names.emplace_back("neutral");
    }
    for (const Patch* patch : defects_ ? all_defects() : all_patches()) {
      names.push_back(patch->name);
      if (name.empty() || (name == "neutral" && patch->neutral)) patches.push_back(patch);
    }
    if (patches.empty()) {
      throw UsageError(unknown_word(defects_ ? "defect" : "patch", name_, names));
    }
    return patches;
  }

  std::string name_;
  bool defects_ = false;
  bool json_ = false;
  bool markdown_ = false;
};

}  // namespace

std::unique_ptr<Command> list_command() { return std::make_unique<List>(); }

}  // namespace shadermend
