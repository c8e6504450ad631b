// A run is a line "run TRIAL VERDICT ENDING", and then "shader HASH PATCH..." for each new shader.
#include "find/journal.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::find {
namespace {

constexpr std::size_t kMaxJournalBytes = std::size_t{256} << 20;
constexpr std::array<std::string_view, 3> kVerdictNames{"good", "bad", "broken"};

}  // namespace

Journal::Journal(Path file, Subject& live) : file_(std::move(file)), live_(live) {
  if (std::filesystem::exists(file_)) read();
  for (const Entry& entry : entries_) live_.recall(entry.observation);
}

Observation Journal::run(const Experiment& experiment, const SearchProgress& progress) {
  const std::uint64_t digest = digest_of(experiment);
  // Not just the next one: another --repeat asks for more runs of each trial, or fewer.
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
  Observation observation{entry.observation.verdict, entry.observation.ending};
  for (; told_ <= index; ++told_) {
    const std::vector<Shader>& shaders = entries_[told_].observation.new_shaders;
    observation.new_shaders.insert(observation.new_shaders.end(), shaders.begin(), shaders.end());
  }
  return observation;
}

void Journal::read() {
  const std::string text = read_file(file_, kMaxJournalBytes);
  std::size_t number = 0;
  const auto require = [&](bool is_sound) {
    if (is_sound) return;
    throw FileError(file_, "line " + std::to_string(number) + " is damaged; --restart discards it");
  };
  for (const std::string_view line : split(text, "\r\n")) {
    ++number;
    const std::vector<std::string_view> words = split(line, " ");
    require(words.size() >= 2 && parse_hash(words[1]));
    const std::uint64_t hash = *parse_hash(words[1]);
    if (words[0] == "run" && words.size() == 4) {
      const auto* const name = std::ranges::find(kVerdictNames, words[2]);
      require(name != kVerdictNames.end());
      const auto verdict = static_cast<Verdict>(name - kVerdictNames.begin());
      entries_.push_back({hash, {verdict, std::string(words[3])}});
      continue;
    }
    require(words[0] == "shader" && !entries_.empty());
    Shader& shader = entries_.back().observation.new_shaders.emplace_back(Shader{hash});
    for (const std::string_view word : std::span(words).subspan(2)) {
      const std::optional<std::uint64_t> patch = parse_unsigned(word, 10);
      require(patch.has_value());
      shader.patches.push_back(*patch);
    }
  }
}

void Journal::write() const {
  std::string text;
  for (const Entry& entry : entries_) {
    const Observation& seen = entry.observation;
    text += "run " + hash_text(entry.experiment) + " " +
            std::string(kVerdictNames[static_cast<std::size_t>(seen.verdict)]) + " " + seen.ending +
            "\n";
    for (const Shader& shader : seen.new_shaders) {
      text += "shader " + hash_text(shader.hash);
      for (const std::size_t patch : shader.patches) text += " " + std::to_string(patch);
      text += "\n";
    }
  }
  write_file(file_, text);
}

}  // namespace shadermend::find
