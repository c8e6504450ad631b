#include "engine/fault_log.hpp"

#include <random>

#include "base/plain_json.hpp"
#include "base/text.hpp"

namespace shadermend {
namespace {

constexpr std::string_view kFileStem = "faults-";
constexpr std::size_t kMaxLogBytes = std::size_t{4} << 20;
constexpr std::array<std::string_view, kMaxOperands> kOperandKeys{"x", "y", "z"};

}  // namespace

Path new_fault_log_path(const Path& folder) {
  std::random_device random;
  const std::uint64_t number = std::uint64_t{random()} << 32 | random();
  return folder / (std::string(kFileStem) + hash_text(number) + ".json");
}

std::vector<Path> list_fault_logs(const Path& folder) {
  std::vector<Path> paths = list_folder(folder);
  std::erase_if(paths, [](const Path& path) {
    const std::string name = path.stem();
    return path.extension() != ".json" || !name.starts_with(kFileStem) ||
           !parse_hash(name.substr(kFileStem.size()));
  });
  return paths;
}

void write_fault_log(const Path& path, const FaultLog& log) {
  PlainJson reports = PlainJson::array();
  for (const auto& [entry, count] : log.reports) {
    PlainJson report = PlainJson::object();
    report.add("hash", hash_text(entry.hash()));
    report.add("code", std::uint64_t{entry.code});
    report.add("tag", std::uint64_t{entry.tag});
    report.add("flags", std::uint64_t{entry.flags});
    for (std::size_t at = 0; at < kMaxOperands; ++at) {
      report.add(kOperandKeys[at], std::uint64_t{entry.operands[at]});
    }
    report.add("count", count);
    reports.add(std::move(report));
  }
  PlainJson json = PlainJson::object();
  json.add("settings", hash_text(log.settings));
  json.add("device", log.device);
  json.add("refusal", log.refusal);
  json.add("reports", std::move(reports));
  write_file(path, json.dump() + "\n");
}

FaultLog read_fault_log(const Path& path) try {
  const PlainJson json = PlainJson::parse(read_file(path, kMaxLogBytes));
  FaultLog log{parse_hash(json.text_at("settings")).value_or(0), json.text_at("device"),
               json.text_at("refusal")};
  for (const PlainJson& report : json.items_at("reports")) {
    const auto word = [&](std::string_view key) { return static_cast<Word>(report.count_at(key)); };
    const std::uint64_t hash = parse_hash(report.text_at("hash")).value_or(0);
    FaultTable::Entry entry{static_cast<Word>(hash), static_cast<Word>(hash >> 32), word("code"),
                            word("tag"), word("flags")};
    for (std::size_t at = 0; at < kMaxOperands; ++at) entry.operands[at] = word(kOperandKeys[at]);
    log.reports.push_back({entry, report.count_at("count")});
  }
  return log;
} catch (const BadJson& error) {
  throw FileError(path, std::string("not a log of faults: ") + error.what());
}

}  // namespace shadermend
