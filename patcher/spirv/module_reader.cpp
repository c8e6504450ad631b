// Builds a Module from words, and checks what the rest of the core relies on.
#include <algorithm>

#include "spirv/module.hpp"

namespace shadermend {
namespace {

Section section_of(spv::Op op) {
  switch (op) {
    case spv::OpCapability: return Section::Capabilities;
    case spv::OpExtension: return Section::Extensions;
    case spv::OpExtInstImport: return Section::Imports;
    case spv::OpMemoryModel: return Section::MemoryModel;
    case spv::OpEntryPoint: return Section::EntryPoints;
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId: return Section::Modes;
    case spv::OpString:
    case spv::OpSource:
    case spv::OpSourceContinued:
    case spv::OpSourceExtension: return Section::Sources;
    case spv::OpName:
    case spv::OpMemberName: return Section::Names;
    case spv::OpModuleProcessed: return Section::Processes;
    case spv::OpDecorate:
    case spv::OpMemberDecorate:
    case spv::OpDecorationGroup:
    case spv::OpGroupDecorate:
    case spv::OpGroupMemberDecorate:
    case spv::OpDecorateId:
    case spv::OpDecorateString:
    case spv::OpMemberDecorateString: return Section::Decorations;
    case spv::OpFunction: return Section::Functions;
    default: return Section::Globals;
  }
}

// Opcodes that stand among the others of the preamble without starting a section.
bool has_no_section(spv::Op op) {
  constexpr Word kOpMemberDecorateId = 5127;
  return op == spv::OpNop || op == spv::OpSamplerImageAddressingModeNV ||
         static_cast<Word>(op) == kOpMemberDecorateId;
}

std::string describe(spv::Op op) {
  return std::string(grammar::name_of(grammar::Vocabulary::Opcode, op));
}

[[noreturn]] void reject_id(spv::Op op, Id id, Id bound) {
  throw Malformed(describe(op) + " has id " + std::to_string(id) +
                  ", which is out of range: the bound is " + std::to_string(bound));
}

IdSpace space_of(Words words) {
  const Id bound = words[3];
  return {std::min<Id>(bound, static_cast<Id>(words.size() / 2) + 1024), bound};
}

}  // namespace

Module::Module(Words words, const Facts& facts)
    : original_(words),
      facts_(facts),
      space_(space_of(words)),
      next_id_(space_.bound),
      size_(words.size()),
      definitions_(space_) {
  index();
  for (const Instruction import : section(Section::Imports)) {
    if (glsl_set_ == 0 && is_glsl_set(import.id())) glsl_set_ = import.id();
  }
  if (facts.has(spv::OpDecorationGroup)) dissolve_groups();
}

void Module::index() {
  const std::uint32_t end = kFirstNode + facts_.instructions;
  nodes_.reserve(end + 128 + end / 8);
  nodes_.resize(end, {&kEmpty, 0, 0});

  // The first node after each section. An unknown opcode joins the section that follows it, so
  // that nothing is added after it that should be before.
  std::array<std::uint32_t, kFirstNode - 1> section_ends{};
  auto current = Section::Capabilities;
  std::uint32_t last_placed = kFirstNode - 1;
  std::vector<std::uint32_t> unknown;
  bool in_function = false;

  Node* const nodes = nodes_.data();
  const Id bound = space_.bound;
  const Word* at = original_.data() + kHeaderWords;
  for (std::uint32_t node = kFirstNode; node < end; ++node, at += length_of(*at)) {
    nodes[node] = {at, node - 1, node + 1};
    const spv::Op op = opcode_of(*at);
    const grammar::Layout& layout = grammar::layout_of(op);
    if (length_of(*at) < layout.least_words) throw Malformed(describe(op) + " lacks operands");
    if (layout.result_at != 0) {
      const Id id = at[layout.result_at];
      if (id == 0 || id >= bound) reject_id(op, id, bound);
      Word& defined = definitions_[id];
      if (defined != 0) throw Malformed("id " + std::to_string(id) + " is defined twice");
      defined = node;
    }
    if (!layout.known) unknown.push_back(node);
    if (op == spv::OpFunction || op == spv::OpFunctionEnd) {
      if (in_function == (op == spv::OpFunction)) throw Malformed(describe(op) + " is misplaced");
      in_function = !in_function;
    }
    if (current == Section::Functions || !layout.known || has_no_section(op)) continue;
    for (const Section found = section_of(op); current < found;) {
      section_ends[static_cast<std::size_t>(current)] =
          current == Section::Globals ? node : last_placed + 1;
      current = static_cast<Section>(static_cast<int>(current) + 1);
    }
    last_placed = node;
  }
  if (in_function) throw Malformed("truncated: it ends inside a function");
  if (current != Section::Functions) throw Malformed("truncated: it has no function");

  nodes[0] = {&kEmpty, end - 1, kFirstNode};
  nodes[kFirstNode].previous = 0;
  nodes[end - 1].next = 0;
  for (std::uint32_t section = 0; section < section_ends.size(); ++section) {
    link_before(section_ends[section], 1 + section);
  }
  define_unknown(unknown);
  check_ids(section_ends[static_cast<std::size_t>(Section::Globals)]);
}

// Guesses the results of opcodes that the grammar lacks, so that code which uses them has types.
void Module::define_unknown(const std::vector<std::uint32_t>& nodes) {
  for (const std::uint32_t node : nodes) {
    const Words words = Instruction(this, node).words();
    for (std::size_t at = 1; at < 3 && at < words.size(); ++at) {
      if (words[at] == 0 || words[at] >= space_.bound) break;
      if (definitions_.get(words[at]) != 0) continue;
      definitions_[words[at]] = node;
      break;
    }
  }
}

void Module::check_ids(std::uint32_t first_function) {
  const Id bound = space_.bound;
  const auto check = [&](std::uint32_t first, std::uint32_t end) {
    for (std::uint32_t node = first; node < end; ++node) {
      const Instruction instruction(this, node);
      const Words words = instruction.words();
      const grammar::Layout& layout = grammar::layout_of(instruction.op());
      // Most of the preamble uses just one id, in word 1.
      if (layout.id_mask <= 2 && layout.tail == grammar::Tail::Literals &&
          (layout.id_mask == 0 || (words.size() > 1 && words[1] < bound))) {
        continue;
      }
      instruction.for_each_id([&](std::size_t at) {
        if (words[at] >= bound) reject_id(instruction.op(), words[at], bound);
      });
    }
  };
  check(kFirstNode, first_function);

  // In functions nearly every word is an id or a small literal. If the only large ones are the
  // instructions' first words, which are above 0xFFFF, the grammar need not be asked.
  const auto end = static_cast<std::uint32_t>(nodes_.size());
  const Id least_large = std::min<Id>(bound, 0x10000);
  const Word* const last = original_.data() + original_.size();
  const auto large = std::count_if(nodes_[first_function].words, last,
                                   [&](Word word) { return word >= least_large; });
  if (static_cast<std::uint32_t>(large) != end - first_function) check(first_function, end);

  for (const Instruction entry : section(Section::EntryPoints)) {
    if (entry.op() != spv::OpEntryPoint) continue;
    const Instruction function = find_definition(entry.word(2));
    if (!function || function.op() != spv::OpFunction) {
      throw Malformed("truncated or damaged: the function of an entry point is missing");
    }
  }
}

void Module::check_definitions() {
  for (const Instruction instruction : section(Section::Functions)) {
    instruction.for_each_id([&](std::size_t at) { definition(instruction.word(at)); });
  }
}

}  // namespace shadermend
