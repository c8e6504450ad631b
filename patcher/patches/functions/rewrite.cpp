// Users' own patches: an expression to look for and its replacement, each a GLSL function.
#include <algorithm>

#include "pass/pass.hpp"
#include "patches/functions/rewrite_calls.hpp"
#include "patches/functions/rule_library.hpp"

namespace shadermend::patches {
namespace {

void check(const PatchConfig& config) {
  const auto library = std::make_shared<const RuleLibrary>(config.module("library"));
  config.keep(library, library->rules().triggers());
}

void run(Pass& pass) {
  const auto& library = pass.options().kept<RuleLibrary>();
  const std::vector<std::string>& names = library.rules().names();
  Linker linker(library.code(), pass.module());
  const RewriteSites found = find_sites(pass.module(), library.rules(), linker);
  if (found.sites.empty() && found.left.empty()) return;
  const std::vector<std::uint32_t> sites = replace_sites(found, names.size(), linker);
  for (std::size_t rule = 0; rule < names.size(); ++rule) {
    if (sites[rule] == 0 && std::ranges::count(found.rules_left, rule) == 0) continue;
    pass.count(sites[rule]);
    pass.report.rules.push_back({names[rule], sites[rule]});
  }
  if (!found.left.empty()) pass.leave(found.left);
}

}  // namespace

extern constexpr Patch rewrite{
    .name = "rewrite",
    .group = Group::Emulations,
    .summary = "Replaces the expressions that your own rules describe.",
    .mends =
        "The driver compiles one expression wrongly, or an application relies on a result that "
        "the expression does not promise. Write the expression as a GLSL function `match_NAME` "
        "and what should take its place as `replace_NAME`, and make a library of them with "
        "`shadermend compile`. The patch can be given once for each library.",
    .cost =
        "Each site costs as much as your replacement does. A shader gets only the replacements "
        "that it uses.",
    .declines =
        "It leaves a match whose precise arithmetic it could fuse or reorder; one that would move "
        "a "
        "derivative, an image access or a subgroup operation; and one whose replacement needs a "
        "capability, a SPIR-V version, an input or derivatives that the shader does not have.",
    .options = {{.name = "library",
                 .type = OptionType::Module,
                 .summary = "The compiled library, with match_NAME and replace_NAME for each rule.",
                 .required = true,
                 .names_subject = true}},
    .check = check,
    .run = run,
};

}  // namespace shadermend::patches
