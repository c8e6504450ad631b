#include "cli/catalogue.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "os/console.hpp"
#include "pass/option_value.hpp"
#include "pass/registry.hpp"
#include "pass/symptoms.hpp"

namespace shadermend {
namespace {

constexpr const char* kIntroduction = R"(
Name patches in `-p`, in `SHADERMEND_PATCHES` or in a [rule](rules.md), with options after colons:
`isnan,fragcoord-half-pixel:offset=-0.5`. They run in a fixed order, whatever the list's. A *neutral*
patch keeps a correct program correct, and `neutral` stands for all of those.

The layer enables the features under "Enables" where the device has them; `shadermend patch` takes
them from `--assume`. Simulated defects go in `--defects` or `SHADERMEND_DEFECTS`.

This page comes from the patches' own descriptions: `shadermend list --markdown > docs/reference/patches.md`.
)";

std::string option_text(const Option& option) {
  std::string text(option.summary);
  if (!text.ends_with('.')) text += '.';
  text += " It takes " + accepted_values(option);
  if (!option.fallback.empty())
    return text + "; the default is " + std::string(option.fallback) + ".";
  return text + (option.required ? ", and is required." : ".");
}

std::vector<Row> details_of(const Patch& patch) {
  std::vector<std::string_view> features;
  for (std::size_t at = 0; at < kFeatureNames.size(); ++at) {
    if (patch.wants.has(static_cast<Feature>(at))) features.push_back(kFeatureNames[at]);
  }
  std::vector<Row> rows{
      {patch.group == Group::Defects ? "Shows" : "Mends", std::string(patch.mends)},
      {"Symptoms", joined(symptom_names(patch))},
      {"Cost", std::string(patch.cost)},
      {"Declines", patch.declines.empty() ? "Never." : std::string(patch.declines)},
      {"Enables", joined(features)}};
  std::erase_if(rows, [](const Row& row) { return row.text.empty(); });
  return rows;
}

Row row_of(const Patch& patch) {
  return {std::string(patch.name) + (patch.neutral ? " *" : ""), std::string(patch.summary)};
}

std::vector<const Patch*> in_group(PatchSpan patches, std::size_t group) {
  std::vector<const Patch*> members;
  for (const Patch* patch : patches) {
    if (patch->group == static_cast<Group>(group)) members.push_back(patch);
  }
  std::sort(members.begin(), members.end(),
            [](const Patch* a, const Patch* b) { return a->name < b->name; });
  return members;
}

// The registry's sentences are plain text.
std::string markdown_text(std::string_view text) {
  std::string result;
  bool in_code = false;
  for (const char letter : text) {
    in_code = in_code != (letter == '`');
    if (!in_code && (letter == '*' || letter == '<')) result += '\\';
    result += letter;
  }
  return result;
}

std::string symptom_table() {
  std::string table = "| Symptom | Patches to try, the likeliest first |\n|---|---|\n";
  for (std::size_t symptom = 0; symptom < kSymptomNames.size(); ++symptom) {
    std::vector<std::string> links;
    for (const Patch* patch : patches_for(static_cast<Symptom>(symptom))) {
      links.push_back("[" + std::string(patch->name) + "](#" + std::string(patch->name) + ")");
    }
    table += "| " + std::string(kSymptomNames[symptom]) + " | " + joined(links) + " |\n";
  }
  return table;
}

std::string patch_markdown(const Patch& patch) {
  std::string text = "\n### " + std::string(patch.name) + "\n\n" + markdown_text(patch.summary) +
                     (patch.neutral ? " *Neutral.*" : "") + "\n\n";
  for (const Row& row : details_of(patch)) {
    text += "- **" + row.label + ":** " + markdown_text(row.text) + "\n";
  }
  for (const Option& option : patch.options) {
    text += "- **Option `" + std::string(option.name) + "`:** " +
            markdown_text(option_text(option)) + "\n";
  }
  return text;
}

}  // namespace

std::vector<std::string> symptom_names(const Patch& patch) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < kSymptomNames.size(); ++at) {
    if (has_symptom(patch, static_cast<Symptom>(at))) names.emplace_back(kSymptomNames[at]);
  }
  return names;
}

std::string ranking_text(std::string_view title, PatchSpan patches) {
  std::vector<Row> rows;
  for (const Patch* patch : patches) rows.push_back(row_of(*patch));
  return coloured(title, Colour::Bold) + "\n" + two_columns(rows) + "\n";
}

std::string catalogue_text(PatchSpan patches) {
  std::size_t width = 0;
  for (const Patch* patch : patches) width = std::max(width, patch->name.size() + 2);
  std::string text;
  for (std::size_t group = 0; group < kGroupNames.size(); ++group) {
    std::vector<Row> rows;
    for (const Patch* patch : in_group(patches, group)) rows.push_back(row_of(*patch));
    if (rows.empty()) continue;
    text += coloured(kGroupNames[group], Colour::Bold) + "\n" + two_columns(rows, width) + "\n";
  }
  return text;
}

std::string patch_text(const Patch& patch) {
  std::vector<Row> rows = details_of(patch);
  if (patch.group != Group::Defects) {
    rows.push_back({"Neutral", patch.neutral ? "Yes: a correct program stays correct."
                                             : "No: it can change what a correct program does."});
  }
  std::vector<Row> options;
  for (const Option& option : patch.options) {
    options.push_back({std::string(option.name), option_text(option)});
  }
  return coloured(patch.name, Colour::Bold) + "\n  " + wrapped(patch.summary, 2) + "\n" +
         two_columns(rows) +
         (options.empty() ? "\nIt has no options.\n"
                          : "\nOptions, as in " + std::string(patch.name) + ":" + options[0].label +
                                "=VALUE\n" + two_columns(options));
}

std::string catalogue_markdown() {
  std::string text = "# Patches\n\n" + symptom_table() + kIntroduction;
  for (std::size_t group = 0; group < kGroupNames.size(); ++group) {
    const std::vector<const Patch*> members = in_group(
        static_cast<Group>(group) == Group::Defects ? all_defects() : all_patches(), group);
    if (!members.empty()) text += "\n## " + std::string(kGroupNames[group]) + "\n";
    for (const Patch* patch : members) text += patch_markdown(*patch);
  }
  return text;
}

}  // namespace shadermend
