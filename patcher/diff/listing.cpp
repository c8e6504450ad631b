#include "diff/listing.hpp"

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "spirv/binary/grammar.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend {
namespace {

// A line break inside a string belongs to its instruction.
void add_instructions(std::string_view text, PackedLines& lines) {
  bool in_string = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (in_string && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      in_string = !in_string;
    } else if (text[at] == '\n' && !in_string) {
      const std::string_view line = trimmed(text.substr(start, at - start));
      if (!line.empty() && line[0] != ';') lines.add(printable(line));
      start = at + 1;
    }
  }
}

std::string numeric_line(Words instruction) {
  const spv::Op op = opcode_of(instruction[0]);
  const grammar::Layout& layout = grammar::layout_of(op);
  const std::string_view name = grammar::name_of(grammar::Vocabulary::Opcode, op);
  std::string result;
  std::string line = name.empty() ? "Op" + std::to_string(op) : std::string(name);
  for (std::size_t at = 1; at < instruction.size(); ++at) {
    const std::string number = std::to_string(instruction[at]);
    const bool is_id = at < layout.result_at || (at < 16 && (layout.id_mask >> at & 1) != 0) ||
                       (at >= layout.tail_at && layout.tail == grammar::Tail::Ids);
    if (at == layout.result_at) {
      result = "%" + number + " = ";
    } else {
      line += (is_id ? " %" : " ") + number;
    }
  }
  return result + line;
}

}  // namespace

std::string spirv_version_text(Words module) {
  return std::to_string(module[1] >> 16 & 0xff) + "." + std::to_string(module[1] >> 8 & 0xff);
}

PackedLines packed_listing_of(Words module) {
  PackedLines lines;
  lines.add("; Version: " + spirv_version_text(module));
  try {
    add_instructions(disassemble(module), lines);
  } catch (const Malformed& error) {
    lines.add(printable(std::string("; Operands are shown as numbers: ") + error.what()));
    for_each_instruction(module, [&](Words words) { lines.add(numeric_line(words)); });
  }
  return lines;
}

std::vector<std::string> listing_of(Words module) {
  const PackedLines packed = packed_listing_of(module);
  std::vector<std::string> lines(packed.size());
  for (std::size_t at = 0; at < lines.size(); ++at) lines[at] = packed[at];
  return lines;
}

std::string indented(const std::string& line) {
  constexpr std::size_t kOpcodeColumn = 12;
  if (line.starts_with(';')) return line;
  const std::size_t opcode = line.starts_with('%') ? line.find(' ') + 3 : 0;
  return std::string(opcode < kOpcodeColumn ? kOpcodeColumn - opcode : 0, ' ') + line;
}

}  // namespace shadermend
