#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/manual/interface.hpp"
#include "engine/setting_keys.hpp"
#include "pass/registry.hpp"

namespace shadermend::manual {
namespace {

constexpr const char* kIntroduction = R"(.nh
.ad l
.SH NAME
shadermend \- patch a Vulkan application's shaders on their way to the driver
.SH SYNOPSIS
\fBshadermend\fR \fICOMMAND\fR [\fIOPTIONS\fR]
.br
\fBshadermend \-\-help\fR | \fB\-\-version\fR
.SH DESCRIPTION
The Vulkan layer VK_LAYER_SHADERMEND_patch rewrites SPIR\-V as an application creates its shaders.
This program starts applications with that layer, applies the same patches to files, and helps to
find the patch that a fault needs.
.SH COMMANDS
)";

constexpr const char* kPatches = R"(.SH PATCHES
Commas separate patches, and options follow a patch's name after colons:
\fBisnan,fragcoord\-half\-pixel:offset=\-0.5\fR.
\fBneutral\fR stands for all that keep a correct program correct.
\fBshadermend list\fR \fINAME\fR describes one in full.
)";

constexpr const char* kEnvironment = R"(.SH ENVIRONMENT
The layer reads these.
.TP
.B SHADERMEND=1
Enables it without \fBshadermend run\fR.
.TP
.B SHADERMEND_DISABLE=1
Turns it off, however it was enabled.
)";

constexpr const char* kEnding = R"(.SH FILES
.TP
.I \(ti/.config/shadermend/rules.d/*.toml
Rules that the layer applies when SHADERMEND_RULES is not set.
\fBshadermend check\fR lists the other folders that it searches.
.SH EXIT STATUS
0 on success, 1 if the work failed, 2 for wrong usage. \fBrun\fR returns its command's.
)";

// Left alone, roff would set these as typographic marks, which no shell accepts.
std::string escaped(std::string_view text) {
  std::string result = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': result += "\\e"; break;
      case '-': result += "\\-"; break;
      case '\'': result += "\\(aq"; break;
      case '`': result += "\\(ga"; break;
      case '~': result += "\\(ti"; break;
      case '^': result += "\\(ha"; break;
      default: result += letter;
    }
  }
  return result;
}

std::string bold(std::string_view text) { return "\\fB" + escaped(text) + "\\fR"; }
std::string italic(std::string_view text) { return "\\fI" + escaped(text) + "\\fR"; }

std::string item(const std::string& label, std::string_view text) {
  return ".TP\n" + label + "\n" + escaped(text) + "\n";
}

std::string section_of(const Page& page) {
  std::string usage = bold("shadermend " + page.name) + " [" + italic("OPTIONS") + "]";
  std::string items;
  for (const Parameter& positional : page.positionals) {
    const std::string label = italic(positional.names[0]) + (positional.repeats ? "..." : "");
    usage += positional.required ? " " + label : " [" + label + "]";
    items += item(label, positional.help);
  }
  for (const Parameter& option : page.options) {
    const std::string value = option.value_name.empty() ? "" : " " + italic(option.value_name);
    if (option.required) usage += " " + bold(option.names[0]) + value;
    items += item(bold(joined(option.names)) + value, option.help);
  }
  if (page.takes_command) usage += " " + bold("--") + " " + italic("COMMAND") + "...";
  std::string text = ".SS " + page.name + "\n" + usage + "\n.PP\n" +
                     escaped(page.summary + ". " + page.details) + "\n" + items +
                     ".PP\nExamples:\n.RS\n";
  for (const std::string& example : page.examples) text += escaped(example) + "\n.br\n";
  return text + ".RE\n";
}

std::string items_of(std::span<const Patch* const> patches) {
  std::string text;
  for (const Patch* patch : patches) {
    std::string label = bold(patch->name);
    for (const Option& option : patch->options) {
      const std::string setting = ":" + bold(option.name) + "=" + italic("VALUE");
      label += option.required ? setting : "[" + setting + "]";
    }
    text += item(label, std::string(patch->summary) + (patch->neutral ? " Neutral." : ""));
  }
  return text;
}

}  // namespace

std::string man_page() {
  std::string text = R"(.TH SHADERMEND 1 "" "shadermend )" + std::string(version()) +
                     "\" \"User Commands\"\n" + kIntroduction;
  for (const Page& page : pages()) text += section_of(page);
  text += kPatches + items_of(all_patches()) + ".SH SIMULATED DEFECTS\n" + items_of(all_defects()) +
          kEnvironment;
  for (const SettingKey& key : kSettingKeys) {
    text += item(bold(key.variable + std::string(key.type == "BOOL" ? "=1" : "")), key.description);
  }
  return text + kEnding;
}

}  // namespace shadermend::manual
