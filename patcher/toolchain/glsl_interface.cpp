#include "toolchain/glsl_interface.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/binary/workgroup_size.hpp"
#include "toolchain/glsl_capabilities.hpp"
#include "toolchain/glsl_memory.hpp"
#include "toolchain/glsl_pragmas.hpp"

namespace shadermend {
namespace {

// Each fact is a phrase, so that a difference between two sets is its own message.
struct InterfaceFacts {
  std::set<std::string> declared;
  std::set<std::string> to_keep;     // The result must declare these of the original's.
  std::set<std::string> to_justify;  // The original must declare these of the result's.

  void add(const std::string& fact, bool must_keep = true, bool must_justify = true) {
    declared.insert(fact);
    if (must_keep) to_keep.insert(fact);
    if (must_justify) to_justify.insert(fact);
  }
};

bool is_array_type(Type type) {
  return type.op() == spv::OpTypeArray || type.op() == spv::OpTypeRuntimeArray;
}

std::string decoration_text(Module& module, Id target, spv::Decoration kind, const char* label,
                            Word member = Module::kNoMember) {
  const std::optional<Word> value = module.decoration_value(target, kind, member);
  return value ? label + std::to_string(*value) : "";
}

// With its layout. `matrix` is that of the member which it is part of.
std::string layout_text(Type type, const std::string& matrix = "") {
  Module& module = type.module();
  const Instruction definition = type.definition();
  const auto number = [&](std::size_t at) { return std::to_string(definition.word(at)); };
  switch (type.op()) {
    case spv::OpTypeBool: return "bool";
    case spv::OpTypeInt: return (type.is_signed() ? "int" : "uint") + number(2);
    case spv::OpTypeFloat: return "float" + number(2);
    case spv::OpTypeVector: return layout_text(type.element()) + "x" + number(3);
    case spv::OpTypeMatrix: return layout_text(type.element()) + "x" + number(3) + matrix;
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray:
      return layout_text(type.element(), matrix) + "[" +
             (type.length() ? std::to_string(*type.length()) : "") +
             decoration_text(module, type.id(), spv::DecorationArrayStride, " stride ") + "]";
    case spv::OpTypeStruct: {
      std::multiset<std::string> members;
      for (Word at = 0; at + 2 < definition.size(); ++at) {
        const bool by_rows = bool(module.decoration(type.id(), spv::DecorationRowMajor, at));
        const std::string stride = decoration_text(module, type.id(), spv::DecorationMatrixStride,
                                                   by_rows ? " rows " : " columns ", at);
        members.insert(layout_text(type.element(at), stride) +
                       decoration_text(module, type.id(), spv::DecorationOffset, " at ", at));
      }
      return "{" + joined(members) + "}";
    }
    // Without Depth, which Vulkan ignores.
    case spv::OpTypeImage:
      return "image of " + layout_text({module, definition.word(2)}) + " dim " + number(3) +
             (definition.word(5) != 0 ? " arrayed" : "") +
             (definition.word(6) != 0 ? " multisampled" : "") +
             (definition.word(7) == 2 ? " format " + number(8) : "");
    case spv::OpTypeSampledImage: {
      // A texel buffer is the same descriptor with a sampler as without.
      const Type image(module, definition.word(2));
      return (image.definition().word(3) == spv::DimBuffer ? "" : "sampled ") + layout_text(image);
    }
    default: return std::string(grammar::name_of(grammar::Vocabulary::Opcode, type.op()));
  }
}

// Names the inputs and outputs of one entry point one by one, however blocks group them.
class VaryingFacts {
 public:
  VaryingFacts(InterfaceFacts& facts, std::string owner, Stage stage, Instruction variable,
               bool is_used)
      : facts_(facts),
        module_(variable.module()),
        is_input_(variable.word(3) == spv::StorageClassInput),
        is_interpolated_(is_input_ && stage == Stage::Fragment),
        is_needed_(is_used || !is_input_),
        owner_(std::move(owner) + (is_input_ ? " input " : " output ")) {
    Decorations decorations;
    gather(decorations, variable.id(), Module::kNoMember);
    Type type = variable.type().pointee();
    if (is_array_type(type) && has_vertex_index(stage, decorations, type.element())) {
      type = type.element();
    }
    add(type, decorations);
  }

 private:
  using Decorations = std::map<Word, Word>;

  bool has_vertex_index(Stage stage, const Decorations& decorations, Type element) const {
    if (decorations.contains(spv::DecorationPerVertexKHR)) return true;
    if (decorations.contains(spv::DecorationPatch) ||
        module_.decoration(element.id(), spv::DecorationPatch, 0)) {
      return false;
    }
    if (stage == Stage::TessControl) return true;
    return is_input_ ? stage == Stage::TessEvaluation || stage == Stage::Geometry
                     : stage == Stage::Mesh;
  }

  void gather(Decorations& decorations, Id target, Word member) {
    for (const spv::Decoration kind :
         {spv::DecorationBuiltIn, spv::DecorationComponent, spv::DecorationIndex,
          spv::DecorationStream, spv::DecorationXfbBuffer, spv::DecorationXfbStride,
          spv::DecorationOffset}) {
      if (const auto value = module_.decoration_value(target, kind, member))
        decorations[kind] = *value;
    }
    for (const auto& [kind, name] : kFlags) {
      if (module_.decoration(target, kind, member)) decorations[kind] = 1;
    }
    location_ =
        module_.decoration_value(target, spv::DecorationLocation, member).value_or(location_);
  }

  static Word locations_of(Type type) {
    if (type.op() == spv::OpTypeStruct) {
      Word sum = 0;
      for (Word at = 0; at < type.length(); ++at) sum += locations_of(type.element(at));
      return sum;
    }
    if (is_array_type(type) || type.op() == spv::OpTypeMatrix) {
      return type.length().value_or(1) * locations_of(type.element());
    }
    return type.components() > 2 && type.width() == 64 ? 2 : 1;
  }

  void add(Type type, const Decorations& decorations) {
    if (type.op() == spv::OpTypeStruct) {
      for (Word at = 0; at < type.length(); ++at) {
        Decorations own = decorations;
        gather(own, type.id(), at);
        add(type.element(at), own);
      }
    } else if (decorations.contains(spv::DecorationBuiltIn)) {
      add_builtin(decorations);
    } else {
      facts_.add(owner_ + "at location " + std::to_string(location_) + " (" + layout_text(type) +
                     qualifiers(decorations) + ")",
                 is_needed_);
      location_ += locations_of(type);
    }
  }

  // GLSL declares a builtin by using it, so only those count whose presence alone has an effect.
  void add_builtin(const Decorations& decorations) {
    const Word builtin = decorations.at(spv::DecorationBuiltIn);
    const std::string name =
        owner_ + std::string(grammar::name_of(grammar::Vocabulary::Builtin, builtin));
    if (builtin == spv::BuiltInSampleId || builtin == spv::BuiltInSamplePosition) facts_.add(name);
    // GLSL has no way to qualify a builtin input.
    if (is_interpolated_ && decorations.contains(spv::DecorationSample)) {
      facts_.add("Sample on " + name);
    }
    if (decorations.contains(spv::DecorationCentroid) &&
        (builtin == spv::BuiltInBaryCoordKHR || builtin == spv::BuiltInBaryCoordNoPerspKHR)) {
      facts_.add("Centroid on " + name, is_needed_);
    }
    if (is_input_) return;
    if (decorations.contains(spv::DecorationInvariant)) facts_.add("Invariant on " + name);
    if (decorations.contains(spv::DecorationOffset)) facts_.add(name + capture(decorations));
  }

  static std::string value_text(const Decorations& decorations, spv::Decoration kind,
                                const char* name) {
    const auto found = decorations.find(kind);
    return found == decorations.end() || found->second == 0 ? ""
                                                            : name + std::to_string(found->second);
  }

  static std::string capture(const Decorations& decorations) {
    if (!decorations.contains(spv::DecorationOffset)) return "";
    return ", captured" + value_text(decorations, spv::DecorationXfbBuffer, " in buffer ") +
           value_text(decorations, spv::DecorationOffset, " at ") +
           value_text(decorations, spv::DecorationXfbStride, " with stride ");
  }

  std::string qualifiers(const Decorations& decorations) const {
    std::string text = value_text(decorations, spv::DecorationComponent, ", component ") +
                       value_text(decorations, spv::DecorationIndex, ", index ") +
                       value_text(decorations, spv::DecorationStream, ", stream ");
    for (std::size_t at = 0; at < kFlags.size(); ++at) {
      const auto& [kind, name] = kFlags.at(at);
      const bool has_effect = at < kInterpolationFlags
                                  ? is_interpolated_
                                  : kind != spv::DecorationInvariant || !is_input_;
      if (has_effect && decorations.contains(kind)) text += std::string(", ") + name;
    }
    return is_input_ ? text : text + capture(decorations);
  }

  static constexpr std::size_t kInterpolationFlags = 4;
  static constexpr std::array<std::pair<spv::Decoration, const char*>, 8> kFlags{
      {{spv::DecorationFlat, "Flat"},
       {spv::DecorationNoPerspective, "NoPerspective"},
       {spv::DecorationCentroid, "Centroid"},
       {spv::DecorationSample, "Sample"},
       {spv::DecorationInvariant, "Invariant"},
       {spv::DecorationPatch, "Patch"},
       {spv::DecorationPerPrimitiveEXT, "PerPrimitive"},
       {spv::DecorationPerVertexKHR, "PerVertex"}}};

  InterfaceFacts& facts_;
  Module& module_;
  bool is_input_;
  bool is_interpolated_;
  bool is_needed_;
  std::string owner_;
  Word location_ = 0;
};

void add_resource_facts(InterfaceFacts& facts, Instruction variable, bool is_used) {
  Module& module = variable.module();
  const std::string binding =
      decoration_text(module, variable.id(), spv::DecorationBinding, " binding ");
  const bool is_pushed = variable.word(3) == spv::StorageClassPushConstant;
  if (binding.empty() && !is_pushed && variable.word(3) != spv::StorageClassShaderRecordBufferKHR) {
    return;
  }
  Type type = variable.type().pointee();
  const bool is_array = is_array_type(type);
  const Descriptor kind = descriptor_behind(variable.type());
  while (is_array_type(type)) type = type.element();
  const std::string name =
      binding.empty()
          ? is_pushed ? "push constants" : "shader record"
          : "set " +
                std::to_string(module.decoration_value(variable.id(), spv::DecorationDescriptorSet)
                                   .value_or(0)) +
                binding;
  facts.add(name + " (" + (is_array ? "array of " : "") +
                (kind == Descriptor::StorageBuffer ? "storage " : "") + layout_text(type) +
                decoration_text(module, variable.id(), spv::DecorationInputAttachmentIndex,
                                ", attachment ") +
                ")",
            is_used, is_used);
}

void add_mode_facts(InterfaceFacts& facts, const std::string& owner, const EntryPoint& entry) {
  for (const Instruction mode : entry.modes()) {
    const std::vector<Word> words = mode_words(mode);
    // The size is compared by its value. glslang infers DepthReplacing and "Invocations 1".
    if (words[0] == spv::ExecutionModeLocalSize || words[0] == spv::ExecutionModeLocalSizeId ||
        words[0] == spv::ExecutionModeDepthReplacing ||
        words == std::vector<Word>{spv::ExecutionModeInvocations, 1}) {
      continue;
    }
    facts.add(owner + " execution mode " + mode_text(words));
  }
}

// With the defaults, and with values that tell which constant sets which dimension.
void add_workgroup_facts(InterfaceFacts& facts, const std::string& owner, Words module,
                         EntryPointName entry) {
  for (const bool is_specialized : {false, true}) {
    const auto size = specialized_workgroup_size(module, entry, [&](Word id, Word fallback) {
      return is_specialized ? id + 1000 : fallback;
    });
    if (!size) continue;
    facts.add(owner + (is_specialized ? " specialized" : "") + " workgroup size " +
              std::to_string((*size)[0]) + "x" + std::to_string((*size)[1]) + "x" +
              std::to_string((*size)[2]));
  }
}

void add_constant_facts(InterfaceFacts& facts, Instruction constant) {
  const std::string id = decoration_text(constant.module(), constant.id(), spv::DecorationSpecId,
                                         "specialization constant ");
  if (id.empty()) return;
  std::string value = constant.op() == spv::OpSpecConstantTrue ? " true" : "";
  for (const Word word : constant.args()) value += " " + std::to_string(word);
  facts.add(id + " (default" + (value.empty() ? " false" : value) + ")");
}

// Those whose meaning GLSL cannot always keep.
void add_instruction_facts(InterfaceFacts& facts, Module& module) {
  // With only one of them, it may be in code that nothing reaches.
  const bool kills = module.summary().has(spv::OpKill);
  const bool terminates = module.summary().has(spv::OpTerminateInvocation);
  if (kills) facts.add("OpKill", terminates);
  if (terminates) facts.add("OpTerminateInvocation", kills);

  // GLSL goes by the memory's type, which translators make unsigned throughout.
  for (const Instruction atomic :
       module.find({spv::OpAtomicSMin, spv::OpAtomicUMin, spv::OpAtomicSMax, spv::OpAtomicUMax})) {
    const bool is_signed = atomic.op() == spv::OpAtomicSMin || atomic.op() == spv::OpAtomicSMax;
    if (is_signed == atomic.type().is_signed()) continue;
    facts.add(is_signed ? "the sign of an atomic minimum or maximum on unsigned memory"
                        : "an unsigned atomic minimum or maximum on signed memory");
  }
}

InterfaceFacts interface_facts(Words words, Module& module) {
  InterfaceFacts facts;
  facts.add("SPIR-V 1." + std::to_string(module.version() >> 8 & 0xFF));
  for (const Instruction model : module.section(Section::MemoryModel)) {
    if (model.word(2) == spv::MemoryModelVulkan) facts.add("the Vulkan memory model");
  }
  add_instruction_facts(facts, module);
  const Usage usage(module);
  std::set<Id> used;
  for (const Instruction declaration : module.section(Section::EntryPoints)) {
    const EntryPoint entry(declaration);
    const EntryPointName name{entry.stage(), declaration.string(3)};
    const std::string owner = std::string(name_of(name.stage)) + " '" + printable(name.name) + "'";
    facts.add("entry point " + owner);
    add_mode_facts(facts, owner, entry);
    if (kWorkgroupStages.has(name.stage)) add_workgroup_facts(facts, owner, words, name);
    const std::vector<Id> variables = usage.variables(entry.function_id());
    used.insert(variables.begin(), variables.end());
    for (const Id id : entry.interface()) {
      const Instruction variable = module.definition(id);
      if (variable.word(3) == spv::StorageClassInput ||
          variable.word(3) == spv::StorageClassOutput) {
        VaryingFacts(facts, owner, name.stage, variable, std::ranges::binary_search(variables, id));
      }
    }
  }
  for (const Instruction global : module.section(Section::Globals)) {
    if (global.op() == spv::OpVariable) {
      add_resource_facts(facts, global, used.contains(global.id()));
    } else if (global.id() != 0) {
      add_constant_facts(facts, global);
    }
  }
  for (const SharedAccess& access : shared_accesses(module)) {
    facts.add("coherent access to storage class " + std::to_string(access.storage), true, false);
  }
  return facts;
}

std::optional<std::string> first_missing(const std::set<std::string>& wanted,
                                         const std::set<std::string>& declared) {
  constexpr std::size_t kLongestFact = 200;
  for (const std::string& fact : wanted) {
    if (declared.contains(fact)) continue;
    return fact.size() > kLongestFact ? fact.substr(0, kLongestFact) + "..." : fact;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> interface_difference(Words original, Words result) {
  Module before(original, scan(original));
  Module after(result, scan(result));
  const InterfaceFacts old_facts = interface_facts(original, before);
  const InterfaceFacts new_facts = interface_facts(result, after);
  const std::optional<std::string> lost = first_missing(old_facts.to_keep, new_facts.declared);
  const std::optional<std::string> gained = first_missing(new_facts.to_justify, old_facts.declared);
  if (lost && gained) return "it loses " + *lost + ", and gains " + *gained;
  if (lost || gained) return lost ? "it loses " + *lost : "it gains " + *gained;
  if (const std::optional<spv::Capability> added = new_capability(before, after)) {
    return "it needs the capability " +
           std::string(grammar::name_of(grammar::Vocabulary::Capability, *added)) +
           ", which the original does not";
  }
  return std::nullopt;
}

}  // namespace shadermend
