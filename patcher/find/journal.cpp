// A run is a line "run EXPERIMENT VERDICT ENDING", then "module HASH ID PATCH..." for each new
// module, "instrumented" if it was, and "lead ID PATCH" for each lead. The line "failed" stands for
// an end without a fix.
#include "find/journal.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::find {
namespace {

constexpr std::size_t kMaxJournalBytes = std::size_t{256} << 20;
constexpr std::array<std::string_view, 3> kVerdictNames{"good", "bad", "broken"};

std::optional<std::size_t> parse_index(std::string_view word) {
  const std::optional<std::uint64_t> number = parse_unsigned(word, 10);
  return number ? std::optional(static_cast<std::size_t>(*number)) : std::nullopt;
}

}  // namespace

Journal::Journal(Path file, Subject& live) : file_(std::move(file)), live_(live) {
  if (std::filesystem::exists(file_)) read();
  saved_ = entries_.size();
  for (const Entry& entry : entries_) {
    live_.recall(entry.observation, entry.experiment != digest_of({}));
  }
}

Observation Journal::run(const Experiment& experiment, const SearchProgress& progress) {
  const std::uint64_t digest = digest_of(experiment);
  // Not just the next one: another --repeat asks for more runs of each experiment, or fewer.
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    if (!entries_[index].is_used && entries_[index].experiment == digest) return use(index);
  }
  entries_.push_back({digest, live_.run(experiment, progress)});
  write();
  return use(entries_.size() - 1);
}

Observation Journal::use(std::size_t index) {
  Entry& entry = entries_[index];
  entry.is_used = true;
  Observation observation = entry.observation;
  observation.new_shaders.clear();
  for (; told_ <= index; ++told_) {
    const std::vector<Shader>& shaders = entries_[told_].observation.new_shaders;
    observation.new_shaders.insert(observation.new_shaders.end(), shaders.begin(), shaders.end());
  }
  return observation;
}

void Journal::forget_last_run() {
  entries_.pop_back();
  write();
}

bool Journal::has_bare_crash() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) {
    const std::string& ending = entry.observation.ending;
    return entry.experiment == digest_of({}) && (ending == kCrashed || ending == kHung);
  });
}

void Journal::add_failure() {
  ++failures_;
  write();
}

void Journal::read() {
  const std::string text = read_file(file_, kMaxJournalBytes);
  std::size_t number = 0;
  for (const std::string_view line : split(text, "\r\n")) {
    ++number;
    if (read_line(split(line, " "))) continue;
    throw FileError(file_, "line " + std::to_string(number) + " is damaged; --restart discards it");
  }
}

bool Journal::read_line(const std::vector<std::string_view>& words) {
  if (words.size() == 1 && words[0] == "failed") return ++failures_ != 0;
  if (words.size() == 1 && words[0] == "instrumented" && !entries_.empty()) {
    entries_.back().observation.was_instrumented = true;
    return true;
  }
  const std::optional<std::uint64_t> first = words.size() < 3 ? std::nullopt : parse_hash(words[1]);
  if (!first) return false;
  if (words[0] == "run" && words.size() == 4) {
    const auto* const name = std::ranges::find(kVerdictNames, words[2]);
    if (name == kVerdictNames.end()) return false;
    const auto verdict = static_cast<Verdict>(name - kVerdictNames.begin());
    entries_.push_back({*first, {verdict, std::string(words[3])}});
    return true;
  }
  if (entries_.empty()) return false;
  Observation& seen = entries_.back().observation;
  if (words[0] == "lead" && words.size() == 3) {
    const std::optional<std::size_t> patch = parse_index(words[2]);
    if (patch) seen.leads.push_back({*first, *patch});
    return patch.has_value();
  }
  const std::optional<std::uint64_t> id = parse_hash(words[2]);
  if (words[0] != "module" || !id) return false;
  Shader& module = seen.new_shaders.emplace_back(Shader{.id = *id, .hash = *first});
  for (const std::string_view word : std::span(words).subspan(3)) {
    const std::optional<std::size_t> patch = parse_index(word);
    if (!patch) return false;
    module.patches.push_back(*patch);
  }
  return true;
}

void Journal::write() {
  std::string text;
  for (const Entry& entry : entries_) {
    const Observation& seen = entry.observation;
    text += "run " + hash_text(entry.experiment) + " " +
            std::string(kVerdictNames[static_cast<std::size_t>(seen.verdict)]) + " " + seen.ending +
            "\n";
    for (const Shader& module : seen.new_shaders) {
      text += "module " + hash_text(module.hash) + " " + hash_text(module.id);
      for (const std::size_t patch : module.patches) text += " " + std::to_string(patch);
      text += "\n";
    }
    if (seen.was_instrumented) text += "instrumented\n";
    for (const auto& [shader, patch] : seen.leads) {
      text += "lead " + hash_text(shader) + " " + std::to_string(patch) + "\n";
    }
  }
  for (unsigned failure = 0; failure < failures_; ++failure) text += "failed\n";
  if (entries_.empty()) {
    std::filesystem::remove(file_);
  } else {
    write_file(file_, text);
  }
  saved_ = entries_.size();
}

}  // namespace shadermend::find
