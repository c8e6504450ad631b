#include "cli/rule_output.hpp"

#include "base/text.hpp"
#include "cli/output.hpp"
#include "engine/fix_file.hpp"

namespace shadermend {

void check_rule_output(const Path& output, bool force) {
  if (is_plain_file(output)) check_fix_file(output, force);
}

std::string write_rules(const Path& output, std::vector<RuleDraft> rules, std::string_view heading,
                        bool force) {
  if (!is_plain_file(output)) {
    // Nothing can be copied beside a stream, and nobody knows where it will be saved.
    for (RuleDraft& rule : rules) {
      if (!rule.replacement.empty()) rule.replacement = std::filesystem::absolute(rule.replacement);
    }
    write_output(output, rule_file_text(rules, heading));
    return {};
  }
  const std::size_t added = add_to_fix_file(output, std::move(rules), heading, force);
  const std::string name = printable(output.native());
  return added == 0 ? name + " has these rules already.\n"
                    : "Wrote " + counted(added, "rule") + " to " + name + ".\n";
}

}  // namespace shadermend
