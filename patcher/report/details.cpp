#include "report/details.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "report/rule.hpp"

namespace shadermend::report {
namespace {

Json variant_json(const ShaderRecord::Variant& variant, Code code) {
  Json outcomes = Json::array();
  for (const ShaderRecord::PatchOutcome& outcome : variant.outcomes) {
    outcomes.push_back({printable(outcome.patch),
                        kOutcomeNames[static_cast<std::size_t>(outcome.kind)], outcome.sites,
                        printable(outcome.reason)});
  }
  return {{"pipeline", printable(variant.pipeline)},
          {"file", printable(variant.file)},
          {"replacement", printable(variant.replacement)},
          {"outcomes", std::move(outcomes)},
          {"assembly", std::move(code.assembly)},
          {"glsl", std::move(code.glsl)},
          {"renumbered", code.renumbered}};
}

Json detail_json(const Source& source, std::size_t at, const ShaderRecord& record,
                 const Decompiler& decompiler) {
  std::vector<Code> code = code_of(source, at, record, decompiler);
  Json variants = Json::array();
  for (std::size_t each = 0; each < code.size(); ++each) {
    variants.push_back(variant_json(record.variants[each], std::move(code[each])));
  }
  std::vector<std::string> notes;
  if (const std::string suspicion = source.suspicion(record.hash); !suspicion.empty()) {
    notes.push_back("A suspect: the driver never returned from creating a pipeline with it, as " +
                    suspicion);
  }
  const Findings findings = source.findings(record.hash);
  for (const diagnose::Finding* finding : findings) notes.push_back(note_on(*finding));
  return {{"origin", origin_of(record)},
          {"error", printable(record.error)},
          {"findings", notes},
          {"rule", rule_for(record, findings)},
          {"variants", std::move(variants)}};
}

}  // namespace

std::string details_of(const Source& source, const Part& part, const Decompiler& decompiler) {
  std::string text;
  for (const std::size_t at : part) {
    std::vector<std::string> said_already;
    ShaderRecord record = source.record(at, said_already);
    // A shader with no record still has its code to show.
    if (record.variants.empty()) record.variants.emplace_back();
    text += (text.empty() ? "{\"" : ",\"") + hash_text(record.hash) +
            "\":" + json_text(detail_json(source, at, record, decompiler), -1);
  }
  return text + "}";
}

}  // namespace shadermend::report
