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
  constexpr std::size_t kBlock = 32;
  Word count = 0;
  for (; words.size() >= kBlock; words = words.subspan(kBlock)) {
    for (const Word word : words.first<kBlock>()) count += word >= least ? 1 : 0;
  }
  return count + std::ranges::count_if(words, [&](Word word) { return word >= least; });
}

IdSpace space_of(Words words) {
  const Id bound = words[3];
  return {std::min<Id>(bound, static_cast<Id>(words.size()) + 4096), bound};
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

// Holds its own pointers, which the compiler could not otherwise keep in registers.
class Module::Indexer {
 public:
  explicit Indexer(Module& module)
      : module_(module),
        nodes_(module.nodes_.data()),
        keys_(module.keys_.data()),
        definitions_(module.definitions_.dense()),
        words_(module.original_.data() + kHeaderWords) {}

  // Indexes the next instruction. Whether it has a result is hard to predict, so that is no branch.
  [[gnu::always_inline]] spv::Op add(std::uint32_t node, std::vector<std::uint32_t>& unknown) {
    const spv::Op op = opcode_of(*words_);
    const Word length = length_of(*words_);
    const grammar::Layout& layout = grammar::layout_of(op);
    nodes_[node] = {words_, node - 1, node + 1};
    if (length < layout.least_words) reject(op, " lacks operands");
    if (!layout.known) [[unlikely]]
      unknown.push_back(Word{node});
    const Word has_result = (layout.result_at + 1U) / 2;
    const Id id = words_[layout.result_at] * has_result;
    if (id >= has_result && id < definitions_.size()) [[likely]] {
      definitions_[id] = node;
      results_ += has_result;
    } else if (has_result != 0) {
      define_unusual(module_, op, id, node);
    }
    keys_[node] = OpcodeFilter::key_of(op);
    words_ += length;
    return op;
  }

  // An id that is defined twice shows in the count, which is cheaper than a look before each store.
  void finish(std::uint32_t end) {
    if (!definitions_.empty()) definitions_[0] = 0;
    if (count_from(definitions_, 1) == results_) return;
    for (std::uint32_t node = kFirstNode; node < end; ++node) {
      const Id id = Instruction(&module_, node).id();
      if (id != 0 && module_.definitions_.get(id) != node) reject_twice(id);
    }
  }

 private:
  static void define_unusual(Module& module, spv::Op op, Id id, std::uint32_t node) {
    if (id == 0 || id >= module.space_.bound) reject_id(op, id, module.space_.bound);
    Word& defined = module.definitions_[id];
    if (defined != 0) reject_twice(id);
    defined = node;
  }

  Module& module_;
  Node* nodes_;
  OpcodeFilter::Key* keys_;
  std::span<Word> definitions_;
  const Word* words_;
  std::size_t results_ = 0;
};

void Module::index() {
  const std::uint32_t end = kFirstNode + facts_.instructions;
  nodes_.reserve(end + 128 + end / 8);
  nodes_.resize(end);
  std::fill_n(nodes_.begin(), kFirstNode, Node{&kEmpty, 0, 0});
  keys_.reserve(nodes_.capacity());
  keys_.resize(end, OpcodeFilter::kEdited);

  // The first node after each section. An unknown opcode joins the section that follows it, so
  // that nothing is added after it that should be before.
  std::array<std::uint32_t, kFirstNode - 1> section_ends{};
  auto current = Section::Capabilities;
  std::uint32_t last_placed = kFirstNode - 1;
  std::vector<std::uint32_t> unknown;
  spv::Op placed = spv::OpMax;  // The same opcode is in the same section.
  Indexer indexer(*this);
  std::uint32_t node = kFirstNode;
  for (; node < end && current != Section::Functions; ++node) {
    const spv::Op op = indexer.add(node, unknown);
    if (op == spv::OpFunctionEnd) reject(op, " is misplaced");
    if (op == placed) {
      last_placed = node;
      continue;
    }
    if (!grammar::layout_of(op).known || has_no_section(op)) continue;
    placed = op;
    for (const Section found = section_of(op); current < found;) {
      section_ends[static_cast<std::size_t>(current)] =
          current == Section::Globals ? node : last_placed + 1;
      current = static_cast<Section>(static_cast<int>(current) + 1);
    }
    last_placed = node;
  }
  if (current != Section::Functions) throw Malformed("truncated: it has no function");
  for (bool in_function = true; node < end || in_function; ++node) {
    if (node == end) throw Malformed("truncated: it ends inside a function");
    const spv::Op op = indexer.add(node, unknown);
    if (op != spv::OpFunction && op != spv::OpFunctionEnd) continue;
    if (in_function == (op == spv::OpFunction)) reject(op, " is misplaced");
    in_function = !in_function;
  }
  indexer.finish(end);

  nodes_[0] = {&kEmpty, end - 1, kFirstNode};
  nodes_[kFirstNode].previous = 0;
  nodes_[end - 1].next = 0;
  for (std::uint32_t section = 0; section < section_ends.size(); ++section) {
    link_before(section_ends[section], 1 + section);
  }
  define_unknown(unknown);
  const std::uint32_t first_function = section_ends[static_cast<std::size_t>(Section::Globals)];
  check_ids(kFirstNode, first_function);
  check_function_ids(first_function);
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

void Module::check_ids(std::uint32_t first, std::uint32_t end) {
  const Id bound = space_.bound;
  const auto is_small = [bound](Word word) { return word < bound; };
  for (std::uint32_t node = first; node < end; ++node) {
    const Instruction instruction(this, node);
    const Words words = instruction.words();
    const grammar::Layout& layout = grammar::layout_of(instruction.op());
    // Most of the preamble uses just one id, in word 1, or has no large word at all.
    const bool uses_one = layout.id_mask <= 2 && layout.tail == grammar::Tail::Literals;
    if (uses_one ? layout.id_mask == 0 || (words.size() > 1 && is_small(words[1]))
                 : std::all_of(words.begin() + 1, words.end(), is_small)) {
      continue;
    }
    instruction.for_each_id([&](std::size_t at) {
      if (!is_small(words[at])) reject_id(instruction.op(), words[at], bound);
    });
  }
}

void Module::check_function_ids(std::uint32_t first_function) {
  // In functions nearly every word is an id or a small literal. If the only large ones are the
  // instructions' first words, which are above 0xFFFF, the grammar need not be asked.
  const auto end = static_cast<std::uint32_t>(nodes_.size());
  const Words code(nodes_[first_function].words, original_.data() + original_.size());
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
