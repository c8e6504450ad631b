#include "replay/wording.hpp"

#include "base/json.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "engine/validation.hpp"
#include "os/console.hpp"
#include "rules/driver.hpp"

namespace shadermend::replay {
namespace {

constexpr Result::Kind kKindsInOrder[] = {Result::Kind::Compiled, Result::Kind::Crashed,
                                          Result::Kind::Hung, Result::Kind::Rejected,
                                          Result::Kind::Skipped};

std::size_t count_of(const Summary& summary, Result::Kind kind) {
  const auto found = summary.counts.find(kind);
  return found == summary.counts.end() ? 0 : found->second;
}

// A driver may do anything with an invalid shader, but games ship them.
std::string complaint_about(const Use& use, const Workload& workload, Features features) {
  return validator_complaint(workload.modules().read(use.module), features).value_or("");
}

Json use_json(const Use& use, const Workload& workload, Features features) {
  const ShaderRecord record = workload.record(use.module);
  Json constants = Json::array();
  for (const auto& [id, size, bits] : use.constants)
    constants.push_back({{"id", id}, {"value", bits}});
  return {{"hash", hash_text(record.hash)},
          {"file", workload.name(use.module)},
          {"name", record.title()},
          {"stage", shadermend::name_of(use.stage)},
          {"entry", use.entry},
          {"constants", constants},
          {"complaint", complaint_about(use, workload, features)}};
}

}  // namespace

std::string driver_text(const Target::Device& device) {
  const std::string driver =
      device.driver_id != 0 ? driver_name(device.driver_id) : vendor_name(device.vendor_id);
  return printable(trimmed(device.name + ", " + driver + " " + driver_version_text(device)));
}

std::string failure_text(const Failure& failure, const Workload& workload, Features features) {
  std::string text;
  for (const Use& use : failure.job.uses) {
    const ShaderRecord record = workload.record(use.module);
    text += (text.empty() ? coloured(name_of(failure.result.kind), Colour::Red) + ":"
                          : "  only together with") +
            printable(" shader " + hash_text(record.hash) + ", " +
                      std::string(shadermend::name_of(use.stage)) + " '" + use.entry + "'" +
                      (record.title().empty() ? "" : ", " + record.title())) +
            "\n  " + printable(workload.name(use.module)) + "\n";
    if (!use.constants.empty())
      text += "  specialized with " + constants_text(use.constants) + "\n";
    if (const std::string complaint = complaint_about(use, workload, features);
        !complaint.empty()) {
      text += "  the validator refuses it: " + printable(complaint) + "\n";
    }
  }
  text += "  " + printable(failure.result.text()) + "\n";
  for (const std::string& line : failure.result.output) text += "  > " + printable(line) + "\n";
  return text;
}

std::string summary_text(const Summary& summary, const Workload& workload) {
  std::string text;
  for (const auto& [reason, modules] : summary.skips) {
    text +=
        printable(
            "skipped " + workload.name(*modules.begin()) +
            (modules.size() == 1 ? "" : " and " + std::to_string(modules.size() - 1) + " more") +
            ": " + reason) +
        "\n";
  }
  std::size_t total = 0;
  std::vector<std::string> counts;
  for (const Result::Kind kind : kKindsInOrder) {
    total += count_of(summary, kind);
    counts.push_back(std::to_string(count_of(summary, kind)) + " " + std::string(name_of(kind)));
  }
  return text + counted(total, "shader") + ": " + joined(counts) + "\n";
}

std::string summary_json(const Summary& summary, const Workload& workload, const DriverInfo& driver,
                         const std::vector<std::optional<Mend>>& mends) {
  Json counts = Json::object();
  for (const Result::Kind kind : kKindsInOrder)
    counts[std::string(name_of(kind))] = count_of(summary, kind);
  Json failures = Json::array();
  for (const auto& [job, result] : summary.failures) {
    Json shaders = Json::array();
    for (const Use& use : job.uses) shaders.push_back(use_json(use, workload, driver.features));
    Json failure{{"result", name_of(result.kind)},
                 {"detail", result.text()},
                 {"output", result.output},
                 {"shaders", shaders}};
    if (failures.size() < mends.size())
      failure["patches"] = mends[failures.size()].value_or(Mend()).spellings();
    failures.push_back(std::move(failure));
  }
  Json skips = Json::array();
  for (const auto& [reason, modules] : summary.skips) {
    for (const std::size_t module : modules)
      skips.push_back({{"file", workload.name(module)}, {"reason", reason}});
  }
  Json messages = Json::array();
  for (const auto& [module, message] : summary.messages) {
    messages.push_back({{"file", workload.name(module)}, {"message", message}});
  }
  const Target::Device& device = driver.device;
  return json_text({{"device",
                     {{"name", device.name},
                      {"vendor", vendor_name(device.vendor_id)},
                      {"driver", driver_name(device.driver_id)},
                      {"driver_version", driver_version_text(device)}}},
                    {"counts", counts},
                    {"pipelines", summary.pipelines},
                    {"failures", failures},
                    {"skipped", skips},
                    {"validation", messages}});
}

}  // namespace shadermend::replay
