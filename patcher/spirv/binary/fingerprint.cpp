// The grammar tables are not used here: a newer grammar would change stored fingerprints.
#include "spirv/binary/fingerprint.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>

#include "base/digest.hpp"
#include "spirv/binary/id_map.hpp"

namespace shadermend {
namespace {

// Where the opcodes from `first` to `last` have literals. Every other operand counts as an id.
struct LiteralOperands {
  enum Kind : std::uint8_t { One, Two, Rest, Memory, MemoryThenMask, Cases, EntryPoint, Operation };
  std::uint16_t first;
  std::uint16_t last;
  std::uint8_t at;
  Kind kind;
};

// clang-format off
constexpr auto kLiteralOperands = [] {
  using enum LiteralOperands::Kind;
  return std::to_array<LiteralOperands>({
      {11, 11, 2, Rest},         {12, 12, 4, One},          {14, 14, 1, Rest},
      {15, 15, 1, EntryPoint},   {16, 16, 2, Rest},         {21, 22, 2, Rest},
      {23, 25, 3, Rest},         {32, 32, 2, One},          {43, 43, 3, Rest},
      {50, 50, 3, Rest},         {52, 52, 3, Operation},    {54, 54, 3, One},
      {59, 59, 3, One},          {61, 61, 4, Memory},       {62, 63, 3, Memory},
      {64, 64, 4, Memory},       {68, 68, 4, Rest},         {71, 72, 2, Rest},
      {79, 79, 5, Rest},         {81, 81, 4, Rest},         {82, 82, 5, Rest},
      {87, 88, 5, One},          {89, 90, 6, One},          {91, 92, 5, One},
      {93, 94, 6, One},          {95, 95, 5, One},          {96, 97, 6, One},
      {98, 98, 5, One},          {99, 99, 4, One},          {246, 246, 3, Rest},
      {247, 247, 2, Rest},       {250, 250, 4, Rest},       {251, 251, 3, Cases},
      {264, 271, 4, One},        {305, 306, 5, One},        {307, 308, 6, One},
      {309, 310, 5, One},        {311, 312, 6, One},        {313, 313, 5, One},
      {314, 315, 6, One},        {320, 320, 5, One},        {331, 332, 2, One},
      {342, 342, 4, One},        {349, 364, 4, One},        {4164, 4164, 5, One},
      {4165, 4165, 4, One},      {4417, 4417, 2, One},      {4418, 4418, 3, One},
      {4425, 4425, 5, Rest},     {4433, 4433, 4, One},      {4450, 4452, 5, Rest},
      {4453, 4455, 6, Rest},     {4457, 4457, 6, Memory},   {4458, 4458, 5, Memory},
      {4459, 4459, 6, Rest},     {5000, 5007, 4, One},      {5115, 5115, 2, One},
      {5127, 5127, 2, Two},      {5147, 5148, 3, Rest},     {5283, 5283, 7, One},
      {5289, 5289, 13, Rest},    {5292, 5292, 16, Rest},    {5302, 5302, 5, Memory},
      {5303, 5303, 4, Memory},   {5359, 5359, 6, Memory},   {5360, 5360, 5, Memory},
      {5366, 5366, 4, One},      {5367, 5367, 6, MemoryThenMask},
      {5368, 5368, 4, MemoryThenMask},                      {5398, 5398, 7, Rest},
      {6401, 6408, 4, One}});
}();
// clang-format on

const LiteralOperands* literal_operands_of(Word opcode) {
  const auto found = std::ranges::lower_bound(kLiteralOperands, opcode, {}, &LiteralOperands::last);
  return found != kLiteralOperands.end() && found->first <= opcode ? &*found : nullptr;
}

class CanonicalForm {
 public:
  explicit CanonicalForm(Words module)
      : space_{static_cast<Id>(std::min<std::size_t>(module[3], module.size())), UINT32_MAX} {
    for_each_instruction(module, [&](Words instruction) { classify(instruction); });
    std::ranges::stable_sort(annotations_, [](Words a, Words b) {
      if (a[1] != b[1]) return a[1] < b[1];
      if (opcode_of(a[0]) != opcode_of(b[0])) return opcode_of(a[0]) < opcode_of(b[0]);
      return std::ranges::lexicographical_compare(a.subspan(2), b.subspan(2));
    });
    for (std::size_t at = annotations_.size(); at != 0; --at) {
      first_annotation_[annotations_[at - 1][1]] = static_cast<Word>(at);
    }
  }

  bool has_entry_point() const { return has_entry_point_; }

  // Only what the entry points reach is written, in the order of first use, so it does not matter
  // what else a compiler declares, nor in which order.
  std::vector<Word> words() && {
    for (const Words root : roots_) write(root);
    // NOLINTNEXTLINE(modernize-loop-convert): writing adds to the queue.
    for (std::size_t next = 0; next < queue_.size(); ++next) write_definition(queue_[next]);
    return std::move(out_);
  }

 private:
  static bool is_ignored_decoration(Word decoration) {
    switch (decoration) {
      case spv::DecorationLocation:
      case spv::DecorationComponent:
      case spv::DecorationBinding:
      case spv::DecorationDescriptorSet:
      case spv::DecorationInputAttachmentIndex:
      case spv::DecorationCounterBuffer: return true;
      default: return false;
    }
  }

  // Newer versions of glslang repeat a block's memory qualifiers on its variable.
  static bool is_memory_qualifier(Word decoration) {
    return decoration == spv::DecorationRestrict || decoration == spv::DecorationAliased ||
           decoration == spv::DecorationVolatile || decoration == spv::DecorationCoherent ||
           decoration == spv::DecorationNonWritable || decoration == spv::DecorationNonReadable;
  }

  static bool is_debug_set(std::string_view name) {
    return name.starts_with("NonSemantic.") || name == "OpenCL.DebugInfo.100" ||
           name == "DebugInfo";
  }

  void classify(Words instruction) {
    constexpr Word kMemberDecorateId = 5127;  // Newer than the oldest headers that build this.
    const Word opcode = opcode_of(instruction[0]);
    const auto word = [&](std::size_t at) { return at < instruction.size() ? instruction[at] : 0; };
    switch (opcode) {
      case spv::OpNop:
      case spv::OpSourceContinued:
      case spv::OpSource:
      case spv::OpSourceExtension:
      case spv::OpName:
      case spv::OpMemberName:
      case spv::OpString:
      case spv::OpLine:
      case spv::OpNoLine:
      case spv::OpModuleProcessed:
      case spv::OpExtension:
      case spv::OpCapability:
      case spv::OpTypeForwardPointer:
      case spv::OpDecorationGroup:
      case spv::OpGroupDecorate:
      case spv::OpGroupMemberDecorate:
      case spv::OpSamplerImageAddressingModeNV:
      case spv::OpDecorateString:
      case spv::OpMemberDecorateString: return;
      case spv::OpMemoryModel: return roots_.push_back(instruction);
      case spv::OpEntryPoint:
        if (instruction.size() < 4) return;
        has_entry_point_ = true;
        return roots_.push_back(instruction.first(std::min(
            instruction.size(), 3 + words_for_string(literal_string(instruction.subspan(3))))));
      case spv::OpDecorate:
      case spv::OpDecorateId:
        if (is_ignored_decoration(word(2)) || is_memory_qualifier(word(2))) return;
        return annotate(instruction);
      case spv::OpMemberDecorate:
      case kMemberDecorateId:
        if (is_ignored_decoration(word(3))) return;
        return annotate(instruction);
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId: return annotate(instruction);
      case spv::OpExtInstImport:
        if (instruction.size() > 2 && is_debug_set(literal_string(instruction.subspan(2)))) {
          debug_sets_[word(1)] = 1;
        }
        break;
      case spv::OpExtInst:
      case spv::OpExtInstWithForwardRefsKHR:
        if (debug_sets_.get(word(3)) != 0) return;
        break;
      case spv::OpFunction:
        code_.push_back(instruction);
        functions_[word(2)] = static_cast<Word>(code_.size());
        return;
      case spv::OpLabel: labels_[word(1)] = 1; break;
      default: break;
    }
    if (!code_.empty() && opcode != spv::OpVariable && opcode != spv::OpUntypedVariableKHR &&
        opcode != spv::OpUndef) {
      return code_.push_back(instruction);
    }
    // If the first operand is declared already, it is the result's type.
    declarations_.push_back(instruction);
    declared_[word(declared_.get(word(1)) != 0 ? 2 : 1)] = static_cast<Word>(declarations_.size());
  }

  void annotate(Words instruction) {
    if (instruction.size() > 2) annotations_.push_back(instruction);
  }

  void write_definition(Id id) {
    for (std::size_t at = first_annotation_.get(id);
         at != 0 && at <= annotations_.size() && annotations_[at - 1][1] == id; ++at) {
      write(annotations_[at - 1]);
    }
    if (const Word declaration = declared_.get(id)) write(declarations_[declaration - 1]);
    if (std::size_t at = functions_.get(id)) {
      write(code_[at - 1]);
      for (; at < code_.size() && opcode_of(code_[at][0]) != spv::OpFunction; ++at) {
        write(code_[at]);
      }
    }
  }

  void write(Words instruction) {
    const Word opcode = opcode_of(instruction[0]);
    out_.push_back(static_cast<Word>(instruction.size()) << spv::WordCountShift | opcode);
    rest_ = instruction.subspan(1);
    if (const LiteralOperands* literals = literal_operands_of(opcode)) {
      ids(literals->at - 1U);
      write_from_first_literal(literals->kind);
    }
    ids(rest_.size());
  }

  void write_from_first_literal(LiteralOperands::Kind kind) {
    switch (kind) {
      case LiteralOperands::One: return literals(1);
      case LiteralOperands::Two: return literals(2);
      case LiteralOperands::Rest: return literals(rest_.size());
      case LiteralOperands::Memory: memory_operands(); return memory_operands();
      case LiteralOperands::MemoryThenMask: memory_operands(); return literals(1);
      case LiteralOperands::Cases: return switch_cases();
      case LiteralOperands::EntryPoint:
        literals(1);
        ids(1);
        return literals(rest_.size());
      case LiteralOperands::Operation: {
        const Word operation = rest_.empty() ? 0 : rest_[0];
        literals(1);
        const bool one_id = operation == spv::OpCompositeExtract;
        if (one_id || operation == spv::OpVectorShuffle || operation == spv::OpCompositeInsert) {
          ids(one_id ? 1 : 2);
          literals(rest_.size());
        }
      }
    }
  }

  void memory_operands() {
    constexpr Word kBitsWithAnId = 0x30018;
    if (rest_.empty()) return;
    const Word mask = rest_[0];
    literals((mask & spv::MemoryAccessAlignedMask) != 0 ? 2 : 1);
    ids(static_cast<std::size_t>(std::popcount(mask & kBitsWithAnId)));
  }

  void switch_cases() {
    bool narrow = rest_.size() % 2 == 0;
    for (std::size_t at = 1; at < rest_.size(); at += 2) {
      narrow = narrow && labels_.get(rest_[at]) != 0;
    }
    while (!rest_.empty()) {
      literals(narrow ? 1 : 2);
      ids(1);
    }
  }

  Words take(std::size_t count) {
    const Words taken = rest_.first(std::min(count, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  void literals(std::size_t count) { std::ranges::copy(take(count), std::back_inserter(out_)); }

  void ids(std::size_t count) {
    for (const Id id : take(count)) {
      Word& number = numbers_[id];
      if (number == 0) {
        queue_.push_back(id);
        number = static_cast<Word>(queue_.size());
      }
      out_.push_back(number);
    }
  }

  IdSpace space_;
  bool has_entry_point_ = false;
  std::vector<Words> roots_;
  std::vector<Words> annotations_;
  std::vector<Words> declarations_;
  std::vector<Words> code_;
  // Positions in those, counted from 1.
  IdMap first_annotation_{space_};
  IdMap declared_{space_};
  IdMap functions_{space_};
  IdMap debug_sets_{space_};
  IdMap labels_{space_};

  IdMap numbers_{space_};
  std::vector<Id> queue_;
  Words rest_;  // Of the instruction that is being written.
  std::vector<Word> out_;
};

}  // namespace

std::uint64_t fingerprint(Words module) {
  if (module.size() < kHeaderWords) return module_hash(module);
  CanonicalForm form(module);
  if (!form.has_entry_point()) return module_hash(module);
  const std::vector<Word> words = std::move(form).words();
  Digest digest;
  digest.add({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)});
  return digest.value();
}

}  // namespace shadermend
