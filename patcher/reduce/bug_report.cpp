#include "reduce/bug_report.hpp"

#include <sys/utsname.h>

#include <sstream>

#include "base/text.hpp"
#include "base/version.hpp"
#include "engine/validation.hpp"
#include "replay/wording.hpp"
#include "spirv/binary/declarations.hpp"
#include "toolchain/decompile_isolated.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend::reduce {
namespace {

// So that it cannot become a link, a tag or a cell of a table.
std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]<>|#&~@$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string paragraphs(const std::vector<std::string>& texts) {
  std::string joined_text;
  for (const std::string& text : texts) joined_text += markdown_text(text) + "\n\n";
  return joined_text;
}

std::string code_block(std::string_view language, std::string_view code) {
  std::string fence = "```";
  while (code.find(fence) != std::string_view::npos) fence += fence;
  std::string block = fence + std::string(language) + "\n";
  std::istringstream lines{std::string(code)};
  for (std::string line; std::getline(lines, line);) block += printable(line) + "\n";
  return block + fence + "\n\n";
}

std::string decompiled_block(Words words) try {
  return "As GLSL, from SPIRV-Cross:\n\n" + code_block("glsl", decompile_isolated(words));
} catch (const DecompileError& error) {
  return paragraphs({std::string("It has no GLSL: ") + error.what()});
}

std::string assembly_block(Words words) try {
  return code_block("", disassemble(words));
} catch (const Malformed& error) {
  return paragraphs({std::string("It cannot be disassembled: ") + error.what()});
}

std::string shader_section(const BugReport::Shader& shader) {
  const std::optional<std::string> complaint = validator_complaint(shader.words, Features::all());
  return "## The " + joined(stage_names(stages_of(shader.words))) + " shader, " +
         markdown_text(shader.file) + "\n\n" +
         paragraphs({complaint ? "SPIRV-Tools' validator refuses it: " + *complaint
                               : "SPIRV-Tools' validator accepts it."}) +
         assembly_block(shader.words) +
         (shader.glsl.empty() ? decompiled_block(shader.words)
                              : "Its source:\n\n" + code_block("glsl", shader.glsl));
}

std::string system_section(const std::optional<Target::Device>& device) {
  std::string text = "## Driver\n\n";
  const auto add = [&](const std::string& line) { text += "- " + markdown_text(line) + "\n"; };
  add(device ? replay::driver_text(*device) : "No Vulkan driver could be loaded.");
  if (device && !device->driver_info.empty()) add(device->driver_info);
  if (utsname names{}; ::uname(&names) == 0) {
    add(std::string(names.sysname) + " " + names.release + " on " + names.machine);
  }
  return text + "\n";
}

}  // namespace

std::string markdown_of(const BugReport& report) {
  std::string text = "# " + markdown_text(report.title) + "\n\n" + std::string(kBugReportMark) +
                     " " + std::string(version()) + ".\n\n" + system_section(report.device) +
                     "## What happens\n\n" + paragraphs(report.what_happens);
  if (!report.output.empty()) {
    text += "It last printed:\n\n" + code_block("", joined(report.output, "\n"));
  }
  text += "## To repeat it\n\n" + code_block("sh", report.command) + "## What avoids it\n\n" +
          paragraphs(report.what_avoids_it);
  for (const BugReport::Shader& shader : report.shaders) text += shader_section(shader);
  text.pop_back();
  return text;
}

}  // namespace shadermend::reduce
