// Builds a Module from words, and checks what the rest of the core relies on.
#include <algorithm>
#include <numeric>
#include <utility>

#include "spirv/binary/depth_limits.hpp"
#include "spirv/ir/module.hpp"

namespace shadermend {
namespace {

constexpr Section section_of(spv::Op op) {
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

// Opcodes that stand among the others of the preamble without starting a section. An unknown one
// joins the section that follows it, so that nothing is added after it that should be before.
bool has_no_section(spv::Op op) {
  constexpr Word kOpMemberDecorateId = 5127;
  return op == spv::OpNop || op == spv::OpSamplerImageAddressingModeNV ||
         static_cast<Word>(op) == kOpMemberDecorateId || !grammar::layout_of(op).known;
}

// The latest section that an opcode with each key can start.
constexpr auto kSectionsByKey = [] {
  std::array<Section, 256> sections{};
  for (Word key = 0; key < sections.size(); ++key) {
    const auto op = static_cast<spv::Op>(key);
    sections[key] = op < OpcodeFilter::kFirstRare ? section_of(op) : Section::Functions;
  }
  return sections;
}();

std::string describe(spv::Op op) {
  return std::string(grammar::name_of(grammar::Vocabulary::Opcode, op));
}

[[noreturn]] void reject(spv::Op op, const char* cause) { throw Malformed(describe(op) + cause); }

[[noreturn]] void reject_twice(Id id) {
  throw Malformed("id " + std::to_string(id) + " is defined twice");
}

[[noreturn]] void reject_id(spv::Op op, Id id, Id bound) {
  throw Malformed(describe(op) + " has id " + std::to_string(id) +
                  ", which is out of range: the bound is " + std::to_string(bound));
}

// In blocks of a fixed size, which compilers turn into vector code.
std::size_t count_from(Words words, Word least) {
  constexpr std::size_t kBlock = 8;
  std::array<Word, kBlock> counts{};
  for (; words.size() >= kBlock; words = words.subspan(kBlock)) {
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < kBlock; ++lane) counts[lane] += words[lane] >= least ? 1 : 0;
  }
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0}) +
         std::ranges::count_if(words, [&](Word word) { return word >= least; });
}

// SPV_ARM_graph's section follows the functions, so new ones go before it. 0 if there is none.
Node first_graph(const NodeList& nodes, Node first_function) {
  constexpr Word kOpGraphEntryPoint = 4182;
  constexpr Word kOpGraph = 4183;
  Node first = 0;
  for (Node node = nodes.size() - 1; node > first_function; --node) {
    const Word op = opcode_of(*nodes.words(node));
    if (op == spv::OpFunctionEnd) break;
    if (op == kOpGraphEntryPoint || op == kOpGraph) first = node;
  }
  return first;
}

// The first node from `from` on that has this opcode; npos if there is none.
std::size_t find_key(NodeList& nodes, spv::Op op, std::size_t from) {
  const std::string_view keys(reinterpret_cast<const char*>(nodes.all_keys()), nodes.size());
  return keys.find(static_cast<char>(OpcodeFilter::key_of(op)), from);
}

IdSpace space_of(Words words, Workspace* workspace) {
  const Id bound = words[3];
  const auto size = static_cast<Id>(words.size());
  return {bound <= size + 2048 ? bound : size, bound, workspace};
}

}  // namespace

Module::Module(Words words, const ModuleSummary& summary, Workspace* workspace)
    : original_(words),
      summary_(summary),
      space_(space_of(words, workspace)),
      next_id_(space_.bound),
      size_(words.size()),
      nodes_(kFirstNode, summary.instructions, workspace),
      definitions_(space_) {
  index();
  for (const Instruction import : section(Section::Imports)) {
    if (glsl_set_ == 0 && is_glsl_set(import.id())) glsl_set_ = import.id();
  }
  if (summary.has(spv::OpDecorationGroup)) dissolve_groups();
}

// The hottest loop in patching. It stops at anything but a whole core instruction with a small id,
// and has no other branch, since whether an instruction has a result is hard to predict.
[[gnu::noinline]] void Module::index_usual(Cursor& cursor) {
  const Word** const all_words = nodes_.all_words();
  OpcodeFilter::Key* const keys = nodes_.all_keys();
  const std::span<Word> definitions = definitions_.dense();
  const std::size_t end = nodes_.size();
  const Word* words = cursor.words;
  std::size_t node = cursor.node;
  std::size_t results = 0;
  for (; node < end; ++node) {
    const Word op = opcode_of(*words);
    const Word length = length_at(words);
    if (op > OpcodeFilter::kFirstRare) break;
    const grammar::Layout& layout = grammar::kCoreLayouts[op];
    if (length < layout.least_words || !layout.known) break;
    const Word has_result = (layout.result_at + 1U) / 2;
    const Id id = words[layout.result_at] * has_result;
    if (id >= definitions.size()) break;
    definitions[id] = static_cast<Node>(node);
    results += has_result;
    all_words[node] = words;
    keys[node] = static_cast<OpcodeFilter::Key>(op);
    words += length;
  }
  cursor = {words, static_cast<Node>(node), cursor.results + results};
}

void Module::index_unusual(Cursor& cursor, std::vector<Node>& unknown) {
  const Node node = cursor.node++;
  const Word* const words = std::exchange(cursor.words, cursor.words + length_of(*cursor.words));
  const spv::Op op = opcode_of(*words);
  const grammar::Layout& layout = grammar::layout_of(op);
  nodes_.all_words()[node] = words;
  nodes_.all_keys()[node] = OpcodeFilter::key_of(op);
  if (length_of(*words) < layout.least_words) reject(op, " lacks operands");
  if (!layout.known) unknown.push_back(node);
  if (layout.result_at == 0) return;
  const Id id = words[layout.result_at];
  if (id == 0 || id >= space_.bound) reject_id(op, id, space_.bound);
  if (std::exchange(definitions_[id], node) != 0) reject_twice(id);
  cursor.results += id < space_.dense ? 1 : 0;
}

// A result that is 0 or taken shows in the count, which is cheaper than a look at each one.
void Module::check_results(std::size_t results) {
  const std::span<Word> definitions = definitions_.dense();
  if (!definitions.empty()) definitions[0] = 0;
  if (count_from(definitions, 1) == results) return;
  for (Node node = kFirstNode; node < nodes_.size(); ++node) {
    const Instruction instruction(this, node);
    if (grammar::layout_of(instruction.op()).result_at == 0) continue;
    if (instruction.id() == 0) reject_id(instruction.op(), 0, space_.bound);
    if (definitions_.get(instruction.id()) != node) reject_twice(instruction.id());
  }
}

// Links in the end of each section. Returns the first function's node.
[[gnu::flatten]] Node Module::divide_sections() {
  const Node end = nodes_.size();
  const auto op_at = [&](Node node) { return opcode_of(*nodes_.words(node)); };
  std::array<std::uint32_t, kFirstNode - 1> section_ends{};
  Node node = kFirstNode;
  for (std::size_t at = 0; at < static_cast<std::size_t>(Section::Functions); ++at) {
    const auto section = static_cast<Section>(at);
    for (; node < end; ++node) {
      if (section == Section::Globals) {
        node =
            static_cast<Node>(std::min<std::size_t>(find_key(nodes_, spv::OpFunction, node), end));
        break;
      }
      while (node + 1 < end && kSectionsByKey[nodes_.key(node)] <= section) ++node;
      if (!has_no_section(op_at(node)) && section_of(op_at(node)) > section) break;
    }
    if (node == end) throw Malformed("it has no function");
    Node after = node;
    while (section != Section::Globals && after > kFirstNode && has_no_section(op_at(after - 1))) {
      --after;
    }
    section_ends[at] = after;
  }
  section_ends.back() = first_graph(nodes_, node);
  for (std::uint32_t at = 0; at < section_ends.size(); ++at) {
    nodes_.link_before(section_ends[at], 1 + at);
  }
  return node;
}

void Module::check_function_ends() {
  const auto next = [&](spv::Op op, std::size_t from) { return find_key(nodes_, op, from); };
  std::size_t start = next(spv::OpFunction, 0);
  for (std::size_t end = next(spv::OpFunctionEnd, 0); start != end;
       end = next(spv::OpFunctionEnd, end + 1)) {
    if (end < start) reject(spv::OpFunctionEnd, " is misplaced");
    start = next(spv::OpFunction, start + 1);
    if (start < end) reject(spv::OpFunction, " is misplaced");
    if (end == std::string_view::npos) throw Malformed("truncated: it ends inside a function");
  }
}

void Module::index() {
  const Node end = nodes_.size();
  std::vector<Node> unknown;
  Cursor cursor{original_.data() + kHeaderWords, kFirstNode, 0};
  for (index_usual(cursor); cursor.node < end; index_usual(cursor)) index_unusual(cursor, unknown);
  check_results(cursor.results);
  check_function_ends();
  const Node first_function = divide_sections();
  define_unknown(unknown);
  const Node after_preamble = nodes_.next(end_of(Section::Decorations).node_);
  const Node first_global = after_preamble < kFirstNode ? first_function : after_preamble;
  original_globals_ = first_function - first_global;
  check_preamble_ids(first_global);
  check_global_ids(first_global, first_function);
  check_function_ids(first_function);
  check_depths(first_global, first_function);
}

// Few modules have enough types or functions to be worth measuring.
void Module::check_depths(Node first_global, Node first_function) {
  const auto has_more = [&](std::size_t limit, Node first, Node end,
                            std::initializer_list<spv::Op> opcodes) {
    return end - first > limit && nodes_.count_passing(first, end, opcodes) > limit;
  };
  const Node end = nodes_.size();
  if (has_more(kMaxTypeNesting, first_global, first_function,
               {spv::OpTypeArray, spv::OpTypeRuntimeArray, spv::OpTypeStruct}) ||
      has_more(kMaxCallDepth, first_function, end, {spv::OpFunction})) {
    if (const auto complaint = depth_complaint(original_)) throw Malformed(*complaint);
  }
}

// Guesses the results of opcodes that the grammar lacks, so that code which uses them has types.
void Module::define_unknown(const std::vector<Node>& nodes) {
  for (const Node node : nodes) {
    const Words words = Instruction(this, node).words();
    for (std::size_t at = 1; at < 3 && at < words.size(); ++at) {
      if (words[at] == 0 || words[at] >= space_.bound) break;
      if (definitions_.get(words[at]) != 0) continue;
      definitions_[words[at]] = node;
      break;
    }
  }
}

void Module::check_ids(Node first, Node end) {
  const Id bound = space_.bound;
  for (Node node = first; node < end; ++node) {
    const Instruction instruction(this, node);
    const Words words = instruction.words();
    if (std::all_of(words.begin() + 1, words.end(), [&](Word word) { return word < bound; })) {
      continue;
    }
    instruction.for_each_id([&](std::size_t at) {
      if (words[at] >= bound) reject_id(instruction.op(), words[at], bound);
    });
  }
}

void Module::check_preamble_ids(Node end) {
  const Id bound = space_.bound;
  for (Node node = kFirstNode; node < end; ++node) {
    const Word* const words = nodes_.words(node);
    const grammar::Layout& layout = grammar::layout_of(opcode_of(*words));
    // Most use no id but their target.
    if (layout.id_mask > 2 || layout.tail != grammar::Tail::Literals ||
        (layout.id_mask == 2 && (length_of(*words) == 1 || words[1] >= bound))) {
      const Instruction instruction(this, node);
      instruction.for_each_id([&](std::size_t at) {
        if (words[at] >= bound) reject_id(instruction.op(), words[at], bound);
      });
    }
  }
}

// As for functions, but a constant's last word may be large too.
void Module::check_global_ids(Node first, Node end) {
  const Word least = std::min<Id>(space_.bound, 0x10000);
  std::size_t large = end - first;
  for (Node node = first; node < end; ++node) {
    const Word last = nodes_.words(node + 1)[-1];
    large +=
        static_cast<int>(nodes_.key(node) == spv::OpConstant) & static_cast<int>(last >= least);
  }
  if (count_from({nodes_.words(first), nodes_.words(end)}, least) != large) check_ids(first, end);
}

void Module::check_function_ids(Node first_function) {
  // In functions nearly every word is an id or a small literal. If the only large ones are the
  // instructions' first words, which are above 0xFFFF, the grammar need not be asked.
  const Node end = nodes_.size();
  const Words code(nodes_.words(first_function), original_.data() + original_.size());
  if (count_from(code, std::min<Id>(space_.bound, 0x10000)) != end - first_function) {
    check_ids(first_function, end);
  }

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
