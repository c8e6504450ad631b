#include "report/code.hpp"

#include <sstream>

#include "base/text.hpp"
#include "diagnose/wording.hpp"
#include "diff/diff.hpp"
#include "diff/listing.hpp"
#include "toolchain/decompile.hpp"

namespace shadermend::report {
namespace {

using Mark = DiffLine::Kind;

std::string marked(Mark mark, const std::string& text) {
  return static_cast<char>(mark) + text + "\n";
}

std::vector<DiffLine> as_they_are(std::vector<std::string> listing) {
  std::vector<DiffLine> lines;
  lines.reserve(listing.size());
  for (std::string& line : listing) lines.push_back({Mark::Same, std::move(line)});
  return lines;
}

// Each finding follows its instruction.
std::string marked_text(const std::vector<DiffLine>& lines, const Findings& findings = {}) {
  std::multimap<std::string_view, const diagnose::Finding*> by_instruction;
  for (const auto* finding : findings) by_instruction.emplace(finding->instruction, finding);
  std::string text;
  for (const DiffLine& line : lines) {
    text += marked(line.kind, line.text);
    const auto [first, end] = by_instruction.equal_range(line.text);
    for (auto at = first; at != end; ++at) text += marked(Mark::Note, note_on(*at->second));
  }
  return text;
}

struct Glsl {
  std::vector<std::string> lines;
  std::string failure;  // A marked line, if there are no others.
};

Glsl glsl_of(Words module, const std::string& what, const Decompiler& decompiler) try {
  Glsl glsl;
  std::istringstream text(decompiler(module));
  for (std::string line; std::getline(text, line);) {
    // It lists the patches, which the page already does.
    if (!line.starts_with("#pragma shadermend mark ")) glsl.lines.push_back(printable(line));
  }
  return glsl;
} catch (const DecompileError& error) {
  return {.failure = marked(Mark::Gap, what + " cannot be decompiled: " + printable(error.what()))};
}

// If only one side has GLSL, that is shown as it is.
std::string glsl_changes(const Glsl& before, const Glsl& after) {
  const std::string failures = before.failure + after.failure;
  if (failures.empty()) return marked_text(diff_listings(before.lines, after.lines).lines);
  return failures + marked_text(as_they_are(before.failure.empty() ? before.lines : after.lines));
}

Code unreadable(const FileError& error) {
  const std::string remark = marked(Mark::Gap, printable(error.what()));
  return {remark, remark};
}

}  // namespace

std::vector<Code> code_of(const Source& source, std::size_t at, const ShaderRecord& record,
                          const Decompiler& decompiler) try {
  const Findings findings = source.findings(record.hash);
  const std::vector<Word> before = source.original(at);
  const Glsl glsl = glsl_of(before, "The application's shader", decompiler);
  const auto code_of_variant = [&](const ShaderRecord::Variant& variant) -> Code {
    if (variant.file.empty()) {
      return {marked_text(as_they_are(listing_of(before)), findings),
              glsl.failure + marked_text(as_they_are(glsl.lines))};
    }
    const std::vector<Word> after = read_module(source.path() / variant.file);
    const Diff diff =
        diff_modules(before, after, variant.replacement.empty() ? Ids::Kept : Ids::MayDiffer);
    return {marked_text(diff.lines, findings),
            glsl_changes(glsl, glsl_of(after, "The changed shader", decompiler)), diff.renumbered};
  };
  std::vector<Code> all;
  for (const ShaderRecord::Variant& variant : record.variants) {
    try {
      all.push_back(code_of_variant(variant));
    } catch (const FileError& error) {
      all.push_back(unreadable(error));
    }
  }
  return all;
} catch (const FileError& error) {
  std::vector<Code> all(record.variants.size(), unreadable(error));
  return all;
}

std::string note_on(const diagnose::Finding& finding) {
  return diagnose::headline(finding) + " (" + diagnose::count_and_patch(finding) + ")";
}

}  // namespace shadermend::report
