#include "toolchain/glsl_pragmas.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "pass/marks.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "toolchain/glsl_directives.hpp"
#include "toolchain/source_text.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend {
namespace {

constexpr Word kNeverCore = ~Word{0};

struct PragmaMode {
  std::string_view name;
  spv::ExecutionMode mode;
  std::size_t literals = 0;
  spv::Capability capability = spv::CapabilityShader;
  std::string_view extension;
  Word core_since = kNeverCore;
};

#define MODE(name, ...) \
  PragmaMode { #name, spv::ExecutionMode##name, __VA_ARGS__ }
#define FLOAT_CONTROL(name) \
  MODE(name, 1, spv::Capability##name, "SPV_KHR_float_controls", kVersion1_4)
constexpr std::array kPragmaModes{
    FLOAT_CONTROL(DenormPreserve),
    FLOAT_CONTROL(DenormFlushToZero),
    FLOAT_CONTROL(SignedZeroInfNanPreserve),
    FLOAT_CONTROL(RoundingModeRTE),
    FLOAT_CONTROL(RoundingModeRTZ),
    MODE(FPFastMathDefault, 2, spv::CapabilityFloatControls2, "SPV_KHR_float_controls2"),
    MODE(SubgroupUniformControlFlowKHR, 0, spv::CapabilityShader,
         "SPV_KHR_subgroup_uniform_control_flow"),
    MODE(MaximallyReconvergesKHR, 0, spv::CapabilityShader, "SPV_KHR_maximal_reconvergence"),
    MODE(QuadDerivativesKHR, 0, spv::CapabilityQuadControlKHR, "SPV_KHR_quad_control"),
    MODE(RequireFullQuadsKHR, 0, spv::CapabilityQuadControlKHR, "SPV_KHR_quad_control"),
    MODE(EarlyAndLateFragmentTestsAMD, 0, spv::CapabilityShader,
         "SPV_AMD_shader_early_and_late_fragment_tests"),
    MODE(DepthUnchanged, 0),
    // SPIR-V takes these in either tessellation stage, and GLSL each in only one.
    MODE(OutputVertices, 1),
    MODE(Triangles, 0),
    MODE(Quads, 0),
    MODE(Isolines, 0),
    MODE(SpacingEqual, 0),
    MODE(SpacingFractionalEven, 0),
    MODE(SpacingFractionalOdd, 0),
    MODE(VertexOrderCw, 0),
    MODE(VertexOrderCcw, 0),
    MODE(PointMode, 0),
};
#undef FLOAT_CONTROL
#undef MODE

const PragmaMode* pragma_mode(Word mode) {
  const auto* found =
      std::ranges::find(kPragmaModes, enumerant<spv::ExecutionMode>(mode), &PragmaMode::mode);
  return found == kPragmaModes.end() ? nullptr : found;
}

bool needs_pragma(const PragmaMode& known, Stage stage) {
  if (!known.extension.empty() || known.mode == spv::ExecutionModeDepthUnchanged) return true;
  return stage == (known.mode == spv::ExecutionModeOutputVertices ? Stage::TessEvaluation
                                                                  : Stage::TessControl);
}

// One word in quotes, whatever bytes it holds, so that it can end neither the line nor the string.
std::string percent_quoted(std::string_view text) {
  constexpr std::string_view kPlain = "_-.:,=@";
  std::string result = "\"";
  for (const char c : text) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (is_letter || (c >= '0' && c <= '9') || kPlain.find(c) != kPlain.npos) {
      result += c;
    } else {
      result += '%' + hash_text(static_cast<unsigned char>(c)).substr(14);
    }
  }
  return result + '"';
}

std::string percent_unquoted(std::string_view word) {
  if (word.size() >= 2 && word.front() == '"' && word.back() == '"') {
    word = word.substr(1, word.size() - 2);
  }
  std::string text;
  for (; !word.empty(); word.remove_prefix(1)) {
    if (word[0] != '%') {
      text += word[0];
      continue;
    }
    const std::uint64_t byte =
        word.size() > 2 ? parse_unsigned(word.substr(1, 2), 16).value_or(0) : 0;
    if (byte == 0) throw SourceError("a % needs two hex digits after it, such as %20");
    text += static_cast<char>(byte);
    word.remove_prefix(2);
  }
  return text;
}

// The position of `word` among `choices`.
std::size_t pragma_choice(std::string_view kind, std::string_view word,
                          std::span<const std::string_view> choices) {
  const auto found = std::ranges::find_if(
      choices, [&](std::string_view choice) { return same_ignoring_case(word, choice); });
  if (found == choices.end()) throw SourceError(unknown_word(kind, word, choices));
  return static_cast<std::size_t>(found - choices.begin());
}

const PragmaMode& mode_named(std::string_view name) {
  std::array<std::string_view, kPragmaModes.size()> names;
  std::ranges::transform(kPragmaModes, names.begin(), &PragmaMode::name);
  return kPragmaModes.at(pragma_choice("execution mode", name, names));
}

std::vector<Word> read_mode(std::span<const std::string_view> words) {
  const PragmaMode& known = mode_named(words[0]);
  std::vector<Word> mode{known.mode};
  for (const std::string_view word : words.subspan(1)) {
    const std::optional<std::uint64_t> number = parse_unsigned(word, 10);
    if (!number || *number > ~Word{0}) throw SourceError(std::string(word) + " is not a number");
    mode.push_back(static_cast<Word>(*number));
  }
  if (mode.size() != known.literals + 1) {
    throw SourceError(std::string(known.name) + " takes " + counted(known.literals, "number"));
  }
  const bool takes_width = known.literals != 0 && !known.extension.empty();
  if (takes_width && mode[1] != 16 && mode[1] != 32 && mode[1] != 64) {
    throw SourceError(std::string(known.name) + " takes a width of 16, 32 or 64");
  }
  return mode;
}

// `words` follow "#pragma shadermend".
void read_pragma(std::span<const std::string_view> words, GlslPragmas& pragmas) {
  constexpr std::array<std::string_view, 10> kKeys{"stage",   "entry",   "spirv",   "memory-model",
                                                   "precise", "aliased", "discard", "mode",
                                                   "no-mode", "mark"};
  constexpr std::array<std::string_view, 2> kDiscards{"kill", "terminate"};
  constexpr std::array<std::string_view, 2> kModels{"GLSL450", "Vulkan"};
  const std::string_view key =
      kKeys.at(pragma_choice("pragma", words.empty() ? "" : words[0], kKeys));
  const std::size_t values = key == "precise" || key == "aliased" ? 0 : 1;
  if (words.size() <= values || (words.size() > values + 1 && key != "mode")) {
    throw SourceError("'" + std::string(key) + "' takes " + counted(values, "value"));
  }
  if (key == "stage") {
    pragmas.stage = static_cast<Stage>(pragma_choice(
        key, words[1], std::span(kStageNames).first(static_cast<std::size_t>(Stage::Other))));
  } else if (key == "entry") {
    pragmas.entry = percent_unquoted(words[1]);
  } else if (key == "spirv") {
    pragmas.version =
        kVersion1_0 | static_cast<Word>(pragma_choice("version", words[1], kSpirvVersions)) << 8;
  } else if (key == "memory-model") {
    pragmas.vulkan_memory_model = pragma_choice("memory model", words[1], kModels) == 1;
  } else if (key == "precise") {
    pragmas.precise = true;
  } else if (key == "aliased") {
    pragmas.aliased = true;
  } else if (key == "discard") {
    const bool kills = pragma_choice("discard", words[1], kDiscards) == 0;
    pragmas.discard = kills ? spv::OpKill : spv::OpTerminateInvocation;
  } else if (key == "mode") {
    pragmas.modes.push_back(read_mode(words.subspan(1)));
  } else if (key == "no-mode") {
    pragmas.dropped_modes.push_back(mode_named(words[1]).mode);
  } else {
    pragmas.marks.push_back(percent_unquoted(words[1]));
  }
}

// SPIRV-Cross writes `precise` for these, and glslang reads it.
bool has_precise_in_glsl(Instruction operation) {
  const spv::Op op = operation.op();
  return op == spv::OpFAdd || op == spv::OpFSub || op == spv::OpFMul;
}

bool can_be_contracted(Instruction operation) {
  switch (operation.op()) {
    case spv::OpFNegate:
    case spv::OpFDiv:
    case spv::OpFRem:
    case spv::OpFMod:
    case spv::OpDot:
    case spv::OpOuterProduct:
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix: return true;
    default:
      return has_precise_in_glsl(operation) ||
             (operation.glsl() != GLSLstd450Bad && operation.type().is_float());
  }
}

bool would_lose_no_contraction(Module& module) {
  if (!module.summary().has(spv::DecorationNoContraction)) return false;
  for (const Instruction each : module.section(Section::Functions)) {
    if (can_be_contracted(each) && !has_precise_in_glsl(each) &&
        module.decoration(each.id(), spv::DecorationNoContraction)) {
      return true;
    }
  }
  return false;
}

bool is_writable_descriptor(Instruction variable) {
  const Descriptor kind = descriptor_behind(variable.type());
  return kind == Descriptor::StorageBuffer || kind == Descriptor::StorageImage ||
         kind == Descriptor::StorageTexelBuffer;
}

// In GLSL any two of them may overlap, but glslang does not say so in SPIR-V.
bool has_aliased_descriptor(Module& module) {
  return std::ranges::any_of(module.variables(), [&](Instruction variable) {
    return is_writable_descriptor(variable) &&
           module.decoration(variable.id(), spv::DecorationAliased);
  });
}

void make_descriptors_aliased(Module& module) {
  for (const Instruction variable : module.variables()) {
    if (!is_writable_descriptor(variable)) continue;
    Type type = variable.type().pointee();
    if (points_to_descriptor_array(variable.type())) type = type.element();
    if (!module.decoration(variable.id(), spv::DecorationRestrict) &&
        !module.decoration(type.id(), spv::DecorationRestrict, 0)) {
      module.decorate(variable.id(), spv::DecorationAliased);
    }
  }
}

// A driver may take OpKill for a demotion, and OpTerminateInvocation never, but GLSL has one word.
std::optional<spv::Op> discard_to_declare(const Module& module) {
  const bool terminates = module.summary().has(spv::OpTerminateInvocation);
  if (module.version() < kVersion1_6) {
    return terminates ? std::optional(spv::OpTerminateInvocation) : std::nullopt;
  }
  const bool only_kills = module.summary().has(spv::OpKill) && !terminates;
  return only_kills ? std::optional(spv::OpKill) : std::nullopt;
}

void set_discards(Module& module, spv::Op discard) {
  for (const Instruction each : module.find({spv::OpKill, spv::OpTerminateInvocation})) {
    each.rewrite(discard, Words());
    if (discard != spv::OpKill) module.add_extension("SPV_KHR_terminate_invocation", kVersion1_6);
  }
}

// glslang gives an evaluation shader one mode of each kind, which could clash with the control
// shader's.
std::vector<Word> implied_tessellation_modes(const EntryPoint& entry) {
  std::vector<Word> implied;
  const auto unless_any = [&](std::initializer_list<spv::ExecutionMode> kind) {
    const auto is_declared = [&](spv::ExecutionMode mode) { return bool(entry.mode(mode)); };
    if (std::ranges::none_of(kind, is_declared)) implied.push_back(*kind.begin());
  };
  unless_any({spv::ExecutionModeTriangles, spv::ExecutionModeQuads, spv::ExecutionModeIsolines});
  unless_any({spv::ExecutionModeSpacingEqual, spv::ExecutionModeSpacingFractionalEven,
              spv::ExecutionModeSpacingFractionalOdd});
  unless_any({spv::ExecutionModeVertexOrderCcw, spv::ExecutionModeVertexOrderCw});
  return implied;
}

void add_pragma_mode(const EntryPoint& entry, Words mode) {
  Module& module = entry.module();
  const auto is_same = [&](Instruction each) { return std::ranges::equal(mode_words(each), mode); };
  if (std::ranges::any_of(entry.modes(), is_same)) return;
  const PragmaMode& known = *pragma_mode(mode[0]);
  if (!known.extension.empty()) {
    if (known.capability != spv::CapabilityShader) module.add_capability(known.capability);
    module.add_extension(known.extension, known.core_since);
  }
  std::vector<Word> operands{entry.function_id()};
  operands.insert(operands.end(), mode.begin(), mode.end());
  if (known.mode != spv::ExecutionModeFPFastMathDefault) {
    module.append(Section::Modes, spv::OpExecutionMode, operands);
    return;
  }
  if (mode[1] != 32)
    module.add_capability(mode[1] == 16 ? spv::CapabilityFloat16 : spv::CapabilityFloat64);
  operands[2] = module.type(spv::OpTypeFloat, {mode[1]}).id();
  operands[3] = module.uint(mode[2]).id();
  module.append(Section::Modes, spv::OpExecutionModeId, operands);
}

}  // namespace

std::vector<GlslSection> glsl_sections(std::string_view source, const std::string& file_name) {
  std::vector<GlslSection> sections{{.text = source}};
  bool has_version = false;
  for (const GlslDirective& directive : glsl_directives(source)) {
    const std::span words(directive.words);
    if (words[0] == "version" && std::exchange(has_version, true) &&
        sections.back().pragmas.stage) {
      const std::string_view rest = source.substr(directive.offset);
      sections.back().text.remove_suffix(rest.size());
      sections.push_back({directive.line, rest});
    }
    if (words.size() < 2 || words[0] != "pragma" || words[1] != "shadermend") continue;
    try {
      read_pragma(words.subspan(2), sections.back().pragmas);
    } catch (const SourceError& error) {
      throw SourceError(file_name + ":" + std::to_string(directive.line) + ": " + error.what());
    }
  }
  if (sections.size() > kMaxEntryPoints) {
    throw SourceError(file_name + ":1: it has more than " + counted(kMaxEntryPoints, "shader"));
  }
  return sections;
}

std::vector<Word> mode_words(Instruction mode) {
  std::vector<Word> words{mode.word(2)};
  if (words[0] == spv::ExecutionModeFPFastMathDefault) {
    words.push_back(Type(mode.module(), mode.word(3)).width());
    words.push_back(static_cast<Word>(Value(mode.module(), mode.word(4)).constant().value_or(0)));
  } else {
    words.insert(words.end(), mode.words().begin() + 3, mode.words().end());
  }
  return words;
}

std::string mode_text(Words mode) {
  const PragmaMode* known = pragma_mode(mode[0]);
  std::string text = known != nullptr ? std::string(known->name) : std::to_string(mode[0]);
  for (const Word literal : mode.subspan(1)) text += " " + std::to_string(literal);
  return text;
}

GlslPragmas pragmas_for(const EntryPoint& entry) {
  Module& module = entry.module();
  GlslPragmas pragmas{.stage = entry.stage(),
                      .entry = std::string(entry.declarations()[0].string(3)),
                      .version = module.version(),
                      .precise = would_lose_no_contraction(module),
                      .aliased = has_aliased_descriptor(module),
                      .discard = discard_to_declare(module)};
  for (const Instruction model : module.section(Section::MemoryModel)) {
    pragmas.vulkan_memory_model = model.word(2) == spv::MemoryModelVulkan;
  }
  for (const Instruction mode : entry.modes()) {
    const PragmaMode* known = pragma_mode(mode.word(2));
    if (known && needs_pragma(*known, entry.stage())) pragmas.modes.push_back(mode_words(mode));
  }
  if (entry.stage() == Stage::TessEvaluation) {
    pragmas.dropped_modes = implied_tessellation_modes(entry);
  }
  for (const Instruction source : module.section(Section::Sources)) {
    if (source.op() == spv::OpSourceExtension && source.string(1).starts_with(kMarkPrefix)) {
      pragmas.marks.emplace_back(source.string(1));
    }
  }
  return pragmas;
}

std::string pragma_lines(const GlslPragmas& pragmas) {
  std::string text;
  const auto add = [&](const std::string& line) { text += "#pragma shadermend " + line + "\n"; };
  if (pragmas.stage) add("stage " + std::string(name_of(*pragmas.stage)));
  if (pragmas.entry) add("entry " + percent_quoted(*pragmas.entry));
  if (pragmas.version) add("spirv 1." + std::to_string(*pragmas.version >> 8 & 0xFF));
  if (pragmas.vulkan_memory_model) add("memory-model Vulkan");
  if (pragmas.precise) add("precise");
  if (pragmas.aliased) add("aliased");
  if (pragmas.discard) add(pragmas.discard == spv::OpKill ? "discard kill" : "discard terminate");
  for (const std::vector<Word>& mode : pragmas.modes) add("mode " + mode_text(mode));
  for (const Word& mode : pragmas.dropped_modes) add("no-mode " + mode_text({&mode, 1}));
  for (const std::string& mark : pragmas.marks) add("mark " + percent_quoted(mark));
  return text;
}

void apply_pragmas(Module& module, const GlslPragmas& pragmas) {
  const EntryPoint entry = entry_points(module).at(0);
  for (const Instruction mode : entry.modes()) {
    if (std::ranges::count(pragmas.dropped_modes, mode.word(2)) != 0) mode.remove();
  }
  for (const std::vector<Word>& mode : pragmas.modes) add_pragma_mode(entry, mode);
  if (pragmas.precise) {
    for (const Instruction each : module.section(Section::Functions)) {
      if (can_be_contracted(each)) module.decorate(each.id(), spv::DecorationNoContraction);
    }
  }
  if (pragmas.aliased) make_descriptors_aliased(module);
  if (pragmas.discard) set_discards(module, *pragmas.discard);
  for (const std::string& mark : pragmas.marks) {
    std::vector<Word> words;
    append_string(words, mark);
    module.append(Section::Sources, spv::OpSourceExtension, words);
  }
  if (pragmas.entry) {
    const Instruction declaration = entry.declarations()[0];
    std::vector<Word> operands{declaration.word(1), declaration.word(2)};
    append_string(operands, *pragmas.entry);
    for (const Id variable : entry.interface()) operands.push_back(variable);
    declaration.rewrite(spv::OpEntryPoint, operands);
  }
}

}  // namespace shadermend
