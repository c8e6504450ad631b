// A fault of a driver's, in Markdown, for its maker's issue tracker.
#pragma once

#include <optional>

#include "rules/target.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::reduce {

// Near the top of each.
inline constexpr std::string_view kBugReportMark = "A bug report from shadermend";

// All texts are plain, and may come from a shader or a driver.
struct BugReport {
  struct Shader {
    std::string file;  // Its name, beside the report.
    std::vector<Word> words;
    std::string glsl;  // Empty: it is decompiled.
  };

  std::string title;
  std::optional<Target::Device> device;
  std::vector<std::string> what_happens;  // Paragraphs.
  std::vector<std::string> output;        // The driver's or the test's last lines.
  std::string command;
  std::vector<std::string> what_avoids_it;  // Paragraphs.
  std::vector<Shader> shaders;
};

// The calling process must have no other threads.
std::string markdown_of(const BugReport& report);

}  // namespace shadermend::reduce
