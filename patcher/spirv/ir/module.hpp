// A module that can be edited. Instructions point into the original words, which must outlive it,
// and are copied when first written. There are no use lists.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "spirv/binary/grammar.hpp"
#include "spirv/binary/id_map.hpp"
#include "spirv/binary/summary.hpp"
#include "spirv/ir/handles.hpp"
#include "spirv/ir/node_list.hpp"

namespace shadermend {

// In the order of SPIR-V's logical layout.
enum class Section : std::uint8_t {
  Capabilities,
  Extensions,
  Imports,
  MemoryModel,
  EntryPoints,
  Modes,
  Sources,
  Names,
  Processes,
  Decorations,
  Globals,
  Functions,
};

enum class FloatWidth : std::uint8_t { Half, Single, Double, Other };

// What decides how arithmetic is made precise: see float_mode.hpp.
struct FloatControls {
  EnumSet<FloatWidth> preserved;  // Where the device can preserve NaN, infinity and -0.
  std::optional<EnumSet<FloatWidth>> with_default;  // FPFastMathDefault's; found on first use.
};

class Module {
 public:
  // `summary` is scan(words). Throws Malformed. With a workspace, it and every table that is made
  // from its id_space() are for one thread, and must end before the workspace does.
  Module(Words words, const ModuleSummary& summary, Workspace* workspace = nullptr);
  // What a workspace for patching these words should hold.
  static std::size_t working_bytes(Words words) { return 24576 + 4 * words.size_bytes(); }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  std::vector<Word> write() const;

  Word version() const { return original_[1]; }
  // All that it has held, removed or not.
  const ModuleSummary& summary() const { return summary_; }
  // The summary of the instructions added since forget_additions().
  const ModuleSummary& additions() const { return additions_; }
  void forget_additions() { additions_ = {}; }
  // Grows with every change.
  std::size_t edits() const { return edits_; }
  // Throws Malformed if a function uses an id that nothing defines.
  void check_definitions();
  FloatControls& float_controls() { return float_controls_; }

  // ---- Finding instructions (module.cpp, search.cpp)

  // A section's instructions. Removing any is safe during a walk; one added ahead is visited.
  class Range;
  Range section(Section section);
  // The same walk, but much quicker where `filter` passes few: calls visit(Instruction) for those.
  template <class Visit>
  void for_each(Section section, const OpcodeFilter& filter, Visit visit);
  // Two quick walks for code that changes nothing. The first also visits removed instructions. The
  // second calls visit(Words) for instructions that lie side by side in memory.
  template <class Visit>
  void read_each(Section section, Visit visit);
  template <class Visit>
  void read_runs(Section section, Visit visit);
  // The first after `from` that `filter` passes; null at the end of the module.
  Instruction next(Instruction from, const OpcodeFilter& filter);
  // The instructions of the functions that have one of these opcodes or extended instructions, in
  // order. Other enumerants are ignored.
  Instructions find(std::span<const Enumerant> wanted);
  Instructions find(std::initializer_list<Enumerant> wanted);
  Instructions variables();  // Global ones.
  Instructions variables(spv::StorageClass storage);
  // In the whole module. The opcodes from OpcodeFilter::kFirstRare on are counted together.
  std::size_t count(spv::Op op) const { return nodes_.count_passing(0, nodes_.size(), {op}); }
  Instruction definition(Id id);
  SHADERMEND_INLINE Instruction find_definition(Id id) {
    return {this, definitions_.get(id)};
  }  // Or null.
  IdSpace id_space() const {
    return space_.dense == space_.bound ? IdSpace{next_id_, next_id_, space_.workspace} : space_;
  }
  Workspace* workspace() const { return space_.workspace; }

  // ---- Adding and removing. `operands` are words 1 and on.

  Id fresh_id();
  Instruction insert_before(Instruction place, spv::Op op, Words operands);
  Instruction insert_before(Instruction place, spv::Op op, std::initializer_list<Word> operands);
  // An empty place after the section's last instruction.
  Instruction end_of(Section section) { return {this, 1 + static_cast<std::uint32_t>(section)}; }
  Instruction append(Section section, spv::Op op, Words operands);
  Instruction append(Section section, spv::Op op, std::initializer_list<Word> operands);
  void move_before(Instruction place, Instruction moved);
  // Removes an instruction with its result's names and decorations.
  void erase(Instruction instruction);

  // ---- Types, constants and variables (globals.cpp). A type or constant is declared only once.

  Type void_type() { return type(spv::OpTypeVoid, {}); }
  Type bool_type(Word components = 1) { return vector(type(spv::OpTypeBool, {}), components); }
  Type uint_type(Word components = 1) { return vector(integer_type(32, false), components); }
  Type int_type(Word components = 1) { return vector(integer_type(32, true), components); }
  Type float_type(Word components = 1) { return vector(type(spv::OpTypeFloat, {32}), components); }
  Type integer_type(Word width, bool is_signed) { return type(spv::OpTypeInt, {width, is_signed}); }
  Type vector(Type scalar, Word components);  // One component gives the scalar.
  Type pointer(spv::StorageClass storage, Type pointee);
  // `operands` follow the result id. Structs and arrays are new each time.
  Type type(spv::Op op, Words operands);
  Type type(spv::Op op, std::initializer_list<Word> operands);

  // Each component of a scalar or vector type has these bits, cut to its width.
  Value bits(Type type, std::uint64_t bits);
  // The same with the nearest float.
  Value real(Type type, double number);
  Value uint(Word number) { return bits(uint_type(), number); }
  Value boolean(bool truth) { return bits(bool_type(), truth); }
  Value null(Type type) { return constant(spv::OpConstantNull, type, {}); }
  Value composite(Type type, std::initializer_list<Value> parts);
  Value constant(spv::Op op, Type type, Words operands);

  // Not yet in any entry point's interface.
  Value add_variable(spv::StorageClass storage, Type pointee, Value initializer = {});
  // Moves a pointer type, or a null or scalar constant, up to the type that it is made of, so that
  // any declaration may use it.
  void hoist(Id id);

  // ---- Decorations (decorations.cpp). Groups have been dissolved into plain decorations.

  static constexpr Word kNoMember = ~Word{0};
  // Null if there is none.
  Instruction decoration(Id target, spv::Decoration kind, Word member = kNoMember);
  // Its first literal, such as the location or the builtin.
  std::optional<Word> decoration_value(Id target, spv::Decoration kind, Word member = kNoMember);
  // Those of its members too.
  Instructions decorations(Id target);
  bool is_decorated(Id target);
  // Those that name a builtin, in the order in which they came.
  Instructions builtin_decorations();
  // These two return whether they changed anything. An existing decoration keeps its literals.
  bool decorate(Id target, spv::Decoration kind, std::initializer_list<Word> literals = {},
                Word member = kNoMember);
  bool undecorate(Id target, spv::Decoration kind, Word member = kNoMember);
  void copy_decoration(Instruction decoration, Id target);

  // ---- The rest of the preamble (preamble.cpp)

  SHADERMEND_INLINE bool has_capability(spv::Capability capability) {
    return summary_.has(capability) && declares(capability);
  }
  void add_capability(spv::Capability capability);
  // Unless the module's version is at least `core_since`.
  void add_extension(std::string_view name, Word core_since = ~Word{0});
  Id glsl_set();  // Imports GLSL.std.450 if need be.
  [[gnu::noinline]] bool is_glsl_set(Id set);
  bool is_debug_info(Instruction instruction);  // Lines, and extended instructions that do nothing.
  std::string_view name(Id target);
  void add_name(Id target, std::string_view name);
  // An instruction whose last operand is a string.
  Instruction append(Section section, spv::Op op, Words operands, std::string_view text);

 private:
  friend class Builder;
  friend class Instruction;
  // In a chain of nodes. Link 0 ends every chain.
  struct Link {
    Node node;
    std::uint32_t next;
  };
  // Node 0 closes the ring; the sections' ends follow it.
  static constexpr Node kFirstNode = 2 + static_cast<std::uint32_t>(Section::Functions);

  template <class Visit>
  void for_each_run(Section section, Visit visit);

  void index();
  struct Cursor {
    const Word* words;
    Node node;
    std::size_t results;  // So far, of those with a slot in the dense table.
  };
  void index_usual(Cursor& cursor);
  void index_unusual(Cursor& cursor, std::vector<Node>& unknown);
  void check_results(std::size_t results);
  Node divide_sections();
  void check_function_ends();
  void check_depths(Node first_global, Node first_function);
  void define_unknown(const std::vector<Node>& nodes);
  void check_preamble_ids(Node end);
  void check_global_ids(Node first, Node end);
  void check_function_ids(Node first_function);
  void check_ids(Node first, Node end);
  [[gnu::noinline]] void add_chunk(std::size_t count);
  Word* allocate(std::size_t count);
  // Allocates an instruction and writes its first word.
  Word* start_instruction(spv::Op op, std::size_t operands);
  const Word* compose(spv::Op op, Words operands);
  [[gnu::noinline]] Instruction insert_before(Instruction place, const Word* words);
  void note_added(Node node);
  Word* writable(Node node);

  // Patches ask for the same few types and constants again and again.
  struct Recent {
    std::uint64_t value = 0;
    Word kind = 0;
    Id id = 0;
  };
  template <class Declare>
  Id remembered(Word kind, std::uint64_t value, Declare declare);
  [[gnu::noinline]] Id declare_bits(Type type, std::uint64_t bits);
  [[gnu::noinline]] Id intern(spv::Op op, Id type, Words operands);
  [[gnu::noinline]] void index_globals();
  void link_global(std::size_t link, std::uint32_t hash);

  void dissolve_groups();
  Instruction find_decoration(Id target, spv::Decoration kind, Word member);
  Word first_decoration_link(Id target);
  [[gnu::noinline]] void index_decorations();
  [[gnu::noinline]] void link_decoration(Node node);
  void link_new_decoration(Node node);
  Instruction name_instruction(Id target);
  [[gnu::noinline]] bool declares(spv::Capability capability);
  [[gnu::noinline]] bool is_of_debug_set(Instruction extended);

  Words original_;
  ModuleSummary summary_;
  ModuleSummary additions_;
  IdSpace space_;
  Id next_id_;
  std::size_t edits_ = 0;
  std::size_t size_;  // In words.
  NodeList nodes_;
  IdMap definitions_;
  std::uint32_t original_globals_ = 0;
  Id glsl_set_ = 0;
  FloatControls float_controls_;

  struct Chunks {
    explicit Chunks(Workspace* its_workspace) : workspace(its_workspace) {}
    Chunks(const Chunks&) = delete;
    Chunks& operator=(const Chunks&) = delete;
    ~Chunks();
    Workspace* workspace;
    SmallVector<std::span<Word>> all;
  } chunks_{space_.workspace};
  std::array<Word, 512> first_chunk_;
  std::span<Word> free_{first_chunk_};

  // Built when first needed.
  std::array<Recent, 32> recent_;
  SmallVector<std::uint32_t, 0> first_global_{space_.workspace};  // For each hash, a link.
  SmallVector<Link, 0> global_links_{space_.workspace};
  IdMap first_decoration_;
  SmallVector<Link, 0> decoration_links_{space_.workspace};
  SmallVector<Node, 16> builtin_decorations_;  // Some may have gone, or changed.
  Node linked_below_ = 0;                      // A node from here on is in no chain yet.
  std::optional<IdMap> names_;
};

class Module::Range {
 public:
  class Iterator {
   public:
    Iterator(Module* module, Node before, Node end) : module_(module), node_(before), end_(end) {
      ++*this;
    }
    Instruction operator*() const { return {module_, node_}; }
    bool operator!=(std::nullptr_t) const { return node_ != end_; }
    SHADERMEND_INLINE void operator++() {
      do {
        node_ = module_->nodes_.next(node_);
      } while (node_ != end_ && module_->nodes_.is_empty(node_));
    }

   private:
    Module* module_;
    Node node_;
    Node end_;
  };

  Range(Module* module, Section section)
      : module_(module), before_(static_cast<std::uint32_t>(section)) {}
  Iterator begin() const { return {module_, before_, before_ + 1}; }
  static std::nullptr_t end() { return nullptr; }

 private:
  Module* module_;
  Node before_;
};

[[noreturn, gnu::cold, gnu::noinline]] void reject_operand(Instruction instruction,
                                                           std::size_t index);
[[noreturn, gnu::cold, gnu::noinline]] void reject_undefined(Id id);

inline Module::Range Module::section(Section section) { return {this, section}; }

template <class Visit>
void Module::for_each(Section section, const OpcodeFilter& filter, Visit visit) {
  const Node end = 1 + static_cast<std::uint32_t>(section);
  for (Node node = nodes_.next(end - 1); node != end;) {
    NodeList::Hits hits = nodes_.search(node, end, filter);
    node = hits.next;
    for (const std::size_t edits = edits_; hits.passing != 0; hits.passing &= hits.passing - 1) {
      const Node found = hits.first + std::countr_zero(hits.passing);
      visit(Instruction(this, found));
      if (edits_ == edits) continue;
      node = nodes_.next(found);
      break;
    }
  }
}

template <class Visit>
SHADERMEND_INLINE void Module::for_each_run(Section section, Visit visit) {
  const Node end = end_of(section).node_;
  for (Node first = nodes_.next(end - 1); first != end;) {
    const Node last = nodes_.last_of_run(first);
    visit(first, last);
    first = nodes_.next(last);
  }
}

template <class Visit>
void Module::read_each(Section section, Visit visit) {
  for_each_run(section, [&](Node first, Node last) {
    for (Node node = first; node <= last; ++node) visit(Instruction(this, node));
  });
}

template <class Visit>
void Module::read_runs(Section section, Visit visit) {
  for_each_run(section, [&](Node first, Node last) {
    visit(Words(nodes_.words(first), nodes_.words(last) + length_of(*nodes_.words(last))));
  });
}

SHADERMEND_INLINE Instruction Module::definition(Id id) {
  const Instruction found = find_definition(id);
  if (!found) reject_undefined(id);
  return found;
}

SHADERMEND_INLINE Words Instruction::words() const {
  const Word* first = module_->nodes_.words(node_);
  return {first, length_of(*first)};
}
SHADERMEND_INLINE spv::Op Instruction::op() const {
  return opcode_of(*module_->nodes_.words(node_));
}
SHADERMEND_INLINE std::size_t Instruction::size() const { return words().size(); }
SHADERMEND_INLINE Word Instruction::word(std::size_t index) const {
  const Words all = words();
  if (index >= all.size()) reject_operand(*this, index);
  return all[index];
}
SHADERMEND_INLINE Id Instruction::id() const {
  const std::size_t at = grammar::layout_of(op()).result_at;
  // No instruction is shorter than its layout. Whether it has a result is hard to predict.
  return module_->nodes_.words(node_)[at] & -static_cast<Word>(at != 0);
}
SHADERMEND_INLINE GLSLstd450 Instruction::glsl() const {
  const Word* const all = module_->nodes_.words(node_);
  if (opcode_of(all[0]) != spv::OpExtInst || all[4] >= GLSLstd450Count) return GLSLstd450Bad;
  const Id set = all[3];
  const bool is_glsl = (set == module_->glsl_set_ && set != 0) || module_->is_glsl_set(set);
  return is_glsl ? static_cast<GLSLstd450>(all[4]) : GLSLstd450Bad;
}
SHADERMEND_INLINE Value Instruction::value() const { return {*module_, id()}; }
SHADERMEND_INLINE Type Instruction::type() const { return {*module_, word(1)}; }
SHADERMEND_INLINE std::size_t Instruction::first_arg() const {
  return op() == spv::OpExtInst ? 5 : grammar::layout_of(op()).result_at + 1U;
}
SHADERMEND_INLINE Value Instruction::arg(std::size_t index) const {
  return {*module_, word(first_arg() + index)};
}
SHADERMEND_INLINE Instruction Instruction::next() const {
  Node node = node_;
  do {
    node = module_->nodes_.next(node);
  } while (node != 0 && module_->nodes_.is_empty(node));
  return {module_, node};
}

template <class Visit>
void Instruction::for_each_id(const Visit& visit) const {
  const std::size_t length = size();
  const grammar::Layout& layout = grammar::layout_of(op());
  for (Word mask = layout.id_mask; mask != 0; mask &= mask - 1) {
    const auto at = static_cast<std::size_t>(std::countr_zero(mask));
    if (at < length) visit(at);
  }
  if (layout.tail_at < length && layout.tail != grammar::Tail::Literals) for_each_id_of_tail(visit);
}

SHADERMEND_INLINE Instruction Module::decoration(Id target, spv::Decoration kind, Word member) {
  // The scan does not look into OpDecorateId and OpDecorateString.
  const bool is_scanned = kind < spv::DecorationNoSignedWrap && kind != spv::DecorationUniformId;
  return is_scanned && !summary_.has(kind) ? Instruction() : find_decoration(target, kind, member);
}

SHADERMEND_INLINE bool Module::is_debug_info(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op == spv::OpExtInst) return instruction.word(3) != glsl_set_ && is_of_debug_set(instruction);
  return op == spv::OpLine || op == spv::OpNoLine || op == spv::OpExtInstWithForwardRefsKHR;
}

SHADERMEND_INLINE Instruction Type::definition() const {
  if (!module_) reject_undefined(0);
  return module_->definition(id_);
}
SHADERMEND_INLINE spv::Op Type::op() const { return definition().op(); }

SHADERMEND_INLINE Instruction Value::definition() const {
  if (!module_) reject_undefined(0);
  return module_->definition(id_);
}
SHADERMEND_INLINE Type Value::type() const { return definition().type(); }

}  // namespace shadermend
