#include "cli/driver_arguments.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "base/text.hpp"
#include "cli/settings_arguments.hpp"
#include "find/candidates.hpp"

namespace shadermend {

std::vector<Argument> DriverArguments::arguments() {
  return {{"--defects", &defects_, patch_list_syntax(ListOf::Defects),
           "Simulate these defects in the driver, such as crash-on:op=OpUMulExtended"},
          {"--timeout", &options_.seconds, "SECONDS",
           "A shader that takes longer has hung (default 60)"},
          {"--device", &options_.device, "DEVICE", "Its index, or part of its name"}};
}

replay::DriverOptions DriverArguments::options() const {
  if (!(options_.seconds >= 0.001 && options_.seconds <= 86400)) {
    throw UsageError("--timeout must be from 0.001 to 86400 seconds");
  }
  return options_;
}

PatchSet DriverArguments::defects() const {
  return checked_list(joined(defects_, ","), ListOf::Defects);
}

std::string DriverArguments::command_line() const {
  std::ostringstream line;
  if (!defects_.empty()) line << " --defects " << shell_word(joined(defects_, ","));
  if (options_.seconds != replay::DriverOptions().seconds)
    line << " --timeout " << options_.seconds;
  if (!options_.device.empty()) line << " --device " << shell_word(options_.device);
  return line.str();
}

std::vector<PatchConfig> compiler_workarounds() {
  const find::Candidates all = find::default_candidates();
  const find::Ranking ranking = find::ranking_of(all, Symptom::Crash);
  std::vector<PatchConfig> ordered;
  // One that moves the picture would only trade one fault for another.
  for (const find::Risk risk : {find::Risk::Neutral, find::Risk::ChangesValues}) {
    for (const std::size_t at : ranking.preferred) {
      if (ranking.risks[at] == risk) ordered.push_back(all[at]);
    }
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (ranking.risks[at] == risk && std::ranges::count(ranking.preferred, at) == 0)
        ordered.push_back(all[at]);
    }
  }
  return ordered;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=:,./@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : printable(text))
    word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace shadermend
