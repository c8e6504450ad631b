#include "live/outcome.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "os/console.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::live {

using ShortfallKind = ipc::Shortfall::Kind;

void print_shortfalls(const ipc::Reply& reply, bool expected_to_apply) {
  constexpr std::size_t kMostReasons = 10;
  constexpr std::size_t kMostShaders = 3;
  for (const std::string& warning : reply.warnings) print_warning(warning);

  std::map<std::pair<ShortfallKind, std::string>, std::vector<std::uint64_t>, std::greater<>>
      groups;
  for (const ipc::Shortfall& shortfall : reply.shortfalls) {
    if (shortfall.kind == ShortfallKind::Declined && !expected_to_apply) continue;
    groups[{shortfall.kind, shortfall.why}].push_back(shortfall.hash);
  }
  std::size_t shown = 0;
  for (const auto& [reason, hashes] : groups) {
    if (++shown > kMostReasons) {
      return print_warning("and " + counted(groups.size() - kMostReasons, "more reason"));
    }
    std::vector<std::string> names;
    for (const std::uint64_t hash :
         std::span(hashes).first(std::min(hashes.size(), kMostShaders))) {
      names.push_back(hash_text(hash));
    }
    const std::size_t more = hashes.size() - names.size();
    const char* const verb = reason.first == ShortfallKind::Failed ? ": not changed: " : ": ";
    print_warning((hashes.size() == 1 ? "shader " : "shaders ") + joined(names) +
                  (more == 0 ? "" : " and " + std::to_string(more) + " more") + verb +
                  reason.second);
  }
}

std::string outcome_text(const ipc::Reply& reply) {
  // Some applications create a pipeline for each use, so that a count would be 0.
  if (reply.changed_pipelines == 0 && reply.shortfalls.empty()) {
    return "in force for every pipeline from now on";
  }
  std::string text = counted(reply.changed_pipelines, "pipeline") + " changed";
  for (const ShortfallKind kind : {ShortfallKind::Waiting, ShortfallKind::Failed}) {
    if (std::ranges::count(reply.shortfalls, kind, &ipc::Shortfall::kind) == 0) continue;
    text += kind == ShortfallKind::Waiting ? "; some wait for the application to record again"
                                           : "; some could not be";
  }
  return text;
}

}  // namespace shadermend::live
