#include "replay/companions.hpp"

#include <algorithm>

#include "gpu/device.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend::replay {
namespace {

constexpr auto kInput = spv::StorageClassInput;
constexpr auto kOutput = spv::StorageClassOutput;
constexpr Word kMostPatchVertices = 32;  // The least that a device may allow.

struct Model {
  spv::ExecutionModel model;
  spv::Capability capability = spv::CapabilityShader;
  std::string_view extension;
};

Model model_of(Stage stage) {
  switch (stage) {
    case Stage::Vertex: return {spv::ExecutionModelVertex};
    case Stage::TessControl:
      return {spv::ExecutionModelTessellationControl, spv::CapabilityTessellation};
    case Stage::TessEvaluation:
      return {spv::ExecutionModelTessellationEvaluation, spv::CapabilityTessellation};
    case Stage::Task:
      return {spv::ExecutionModelTaskEXT, spv::CapabilityMeshShadingEXT, "SPV_EXT_mesh_shader"};
    case Stage::Mesh:
      return {spv::ExecutionModelMeshEXT, spv::CapabilityMeshShadingEXT, "SPV_EXT_mesh_shader"};
    case Stage::Fragment: return {spv::ExecutionModelFragment};
    default:
      return {spv::ExecutionModelRayGenerationKHR, spv::CapabilityRayTracingKHR,
              "SPV_KHR_ray_tracing"};
  }
}

// One entry point, which returns at once.
std::vector<Word> empty_module(spv::ExecutionModel model, Word version) {
  enum : Id { kVoid = 1, kSignature, kMain, kLabel, kBound };
  std::vector<Word> words{spv::MagicNumber, version, 0, kBound, 0};
  const auto add = [&](spv::Op op, std::vector<Word> operands, std::string_view text = {}) {
    if (!text.empty()) append_string(operands, text);
    words.push_back(static_cast<Word>(operands.size() + 1) << spv::WordCountShift | op);
    words.insert(words.end(), operands.begin(), operands.end());
  };
  add(spv::OpCapability, {spv::CapabilityShader});
  add(spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  add(spv::OpEntryPoint, {model, kMain}, "main");
  add(spv::OpTypeVoid, {kVoid});
  add(spv::OpTypeFunction, {kSignature, kVoid});
  add(spv::OpFunction, {kVoid, kMain, spv::FunctionControlMaskNone, kSignature});
  add(spv::OpLabel, {kLabel});
  add(spv::OpReturn, {});
  add(spv::OpFunctionEnd, {});
  return words;
}

class Companion {
 public:
  // Its neighbours are null where they are companions too, or absent.
  Companion(Stage stage, const Reflection* before, const Reflection* after)
      : stage_(stage),
        before_(before),
        after_(after),
        original_(empty_module(model_of(stage).model, is_new_stage() ? kVersion1_4 : kVersion1_0)),
        module_(original_, scan(original_)),
        entry_(*module_.section(Section::EntryPoints).begin()),
        b_(Builder::before(entry_.returns().at(0))) {
    require(model_of(stage));
  }

  Shader write() {
    switch (stage_) {
      case Stage::Vertex: vertex(); break;
      case Stage::TessControl: tess_control(); break;
      case Stage::TessEvaluation: tess_evaluation(); break;
      case Stage::Task: task(); break;
      case Stage::Mesh: mesh(); break;
      case Stage::Fragment: fragment(); break;
      default: ray_generation();
    }
    return {module_.write(), stage_};
  }

 private:
  bool is_new_stage() const {
    return !model_of(stage_).extension.empty() || (before_ && before_->stage() == Stage::Mesh);
  }

  void require(const Model& model) {
    module_.add_capability(model.capability);
    if (!model.extension.empty()) module_.add_extension(model.extension);
  }

  void vertex() {
    sum_ = to_float(b_.load(builtin(kInput, module_.int_type(), spv::BuiltInVertexIndex)));
    write_outputs({}, 0);
  }

  void tess_control() {
    const Instruction given =
        after_ ? after_->mode(spv::ExecutionModeOutputVertices) : Instruction();
    const Word vertices = given ? given.word(3) : kMostPatchVertices;
    entry_.add_mode(spv::ExecutionModeOutputVertices, {vertices});
    add_tessellator_modes(after_);
    const Value index = b_.load(builtin(kInput, module_.int_type(), spv::BuiltInInvocationId));
    sum_ = to_float(index);
    read_inputs();
    for (const auto& [level, count] :
         {std::pair{spv::BuiltInTessLevelOuter, 4U}, {spv::BuiltInTessLevelInner, 2U}}) {
      const Value levels = builtin(kOutput, array(module_.float_type(), count), level);
      module_.decorate(levels.id(), spv::DecorationPatch);
      fill(levels, nullptr);
    }
    write_outputs(index, vertices);
  }

  void tess_evaluation() {
    const bool follows_control = before_ && before_->stage() == Stage::TessControl;
    if (follows_control) {
      add_tessellator_modes(before_);
      if (!before_->mode(spv::ExecutionModeOutputVertices)) {
        entry_.add_mode(spv::ExecutionModeOutputVertices, {3});
      }
    } else {
      entry_.add_mode(spv::ExecutionModeTriangles);
    }
    if (after_ && after_->mode(spv::ExecutionModeInputPoints)) {
      entry_.add_mode(spv::ExecutionModePointMode);
    }
    sum_ = to_float(b_.load(builtin(kInput, module_.float_type(3), spv::BuiltInTessCoord)));
    read_inputs();
    write_outputs({}, 0);
  }

  // Those that the other tessellation stage leaves open.
  void add_tessellator_modes(const Reflection* other) {
    const auto unless_given = [&](std::initializer_list<spv::ExecutionMode> choices) {
      const auto is_given = [&](spv::ExecutionMode mode) { return other && other->mode(mode); };
      if (std::ranges::none_of(choices, is_given)) entry_.add_mode(*choices.begin());
    };
    unless_given(
        {spv::ExecutionModeTriangles, spv::ExecutionModeQuads, spv::ExecutionModeIsolines});
    unless_given({spv::ExecutionModeSpacingEqual, spv::ExecutionModeSpacingFractionalEven,
                  spv::ExecutionModeSpacingFractionalOdd});
    unless_given({spv::ExecutionModeVertexOrderCw, spv::ExecutionModeVertexOrderCcw});
  }

  void task() {
    entry_.add_mode(spv::ExecutionModeLocalSize, {1, 1, 1});
    const Id one = module_.uint(1).id();
    const Type type = copy_of(*after_, after_->used(kTaskPayload).at(0).type().pointee());
    entry_.returns().at(0).rewrite(spv::OpEmitMeshTasksEXT,
                                   {one, one, one, variable(kTaskPayload, type).id()});
  }

  void mesh() {
    entry_.add_mode(spv::ExecutionModeLocalSize, {1, 1, 1});
    entry_.add_mode(spv::ExecutionModeOutputVertices, {3});
    entry_.add_mode(spv::ExecutionModeOutputPrimitivesEXT, {1});
    entry_.add_mode(spv::ExecutionModeOutputTrianglesEXT);
    b_.statement(spv::OpSetMeshOutputsEXT, {module_.uint(3).id(), module_.uint(1).id()});
    const Type indices = module_.uint_type(3);
    sum_ = to_float(b_.load(builtin(kInput, indices, spv::BuiltInWorkgroupId)));
    fill(builtin(kOutput, array(indices, 1), spv::BuiltInPrimitiveTriangleIndicesEXT), nullptr);
    write_outputs(module_.uint(0), 3);
  }

  void fragment() {
    entry_.add_mode(spv::ExecutionModeOriginUpperLeft);
    sum_ = module_.real(module_.float_type(), 1);
    read_inputs();
    const Value color = variable(kOutput, module_.float_type(4));
    module_.decorate(color.id(), spv::DecorationLocation, {0});
    fill(color, nullptr);
  }

  // It calls the other stages, or a driver that makes one program of them all could drop them.
  void ray_generation() {
    const Value launch = b_.load(builtin(kInput, module_.uint_type(3), spv::BuiltInLaunchIdKHR));
    const Id index = b_.extract(launch, 0).id();
    const bool calls = after_->stage() == Stage::Callable;
    const std::vector<Value> incoming = after_->used(
        calls ? spv::StorageClassIncomingCallableDataKHR : spv::StorageClassIncomingRayPayloadKHR);
    const Value payload = variable(
        calls ? spv::StorageClassCallableDataKHR : spv::StorageClassRayPayloadKHR,
        incoming.empty() ? module_.float_type() : copy_of(*after_, incoming[0].type().pointee()));
    if (calls) {
      b_.statement(spv::OpExecuteCallableKHR, {index, payload.id()});
      return;
    }
    const Type structure = module_.type(spv::OpTypeAccelerationStructureKHR, {});
    const Value scene =
        b_.op(spv::OpConvertUToAccelerationStructureKHR, structure, {b_.swizzle(launch, {1, 2})});
    const Value ray = b_.op(spv::OpConvertUToF, module_.float_type(3), {launch});
    const Id zero = module_.uint(0).id();
    b_.statement(spv::OpTraceRayKHR,
                 {scene.id(), zero, index, zero, zero, zero, ray.id(), b_.extract(ray, 0).id(),
                  ray.id(), b_.extract(ray, 1).id(), payload.id()});
  }

  void read_inputs() {
    if (before_ == nullptr) return;
    for (const Varying& output : before_->varyings(kOutput)) {
      const bool is_fragment = stage_ == Stage::Fragment;
      const auto stream =
          before_->module().decoration_value(output.variable.id(), spv::DecorationStream);
      if (is_fragment && (output.is_builtin || stream.value_or(0) != 0)) continue;
      const Word vertices = is_fragment || output.is_patch ? 0 : kMostPatchVertices;
      const Value input = mirror(*before_, output, kInput, vertices);
      if (is_fragment) module_.decorate(input.id(), spv::DecorationFlat);
      for_each_leaf(vertices == 0 ? input : b_.access(input, 0), before_,
                    [&](Value leaf) { sum_ = b_.add(sum_, to_float(b_.load(leaf))); });
    }
  }

  // In a stage with an output for each of `vertices`, it writes that of `vertex`.
  void write_outputs(Value vertex, Word vertices) {
    for (const Varying& input : after_ ? after_->varyings(kInput) : std::vector<Varying>()) {
      const Word length = input.is_patch ? 0 : input.is_per_primitive ? 1 : vertices;
      const Value output = mirror(*after_, input, kOutput, length);
      fill(length == 0 ? output : b_.access(output, vertex), after_);
    }
    if (has_position_) return;
    const Type type = module_.float_type(4);
    const Value position =
        builtin(kOutput, vertex ? array(type, vertices) : type, spv::BuiltInPosition);
    fill(vertex ? b_.access(position, vertex) : position, nullptr);
  }

  // Each leaf gets another value, which is not known until the shader runs.
  void fill(Value pointer, const Reflection* source) {
    for_each_leaf(pointer, source, [&](Value leaf) {
      const Type type = leaf.type().pointee();
      Value value = b_.each_component(type.with_scalar(module_.float_type()),
                                      [&](Word) { return sum_ = b_.mul(sum_, b_.add(sum_, 1.0)); });
      if (type.is_integer()) {
        value = b_.op(spv::OpConvertFToS, type.width() == 32 ? type : value.type().as_signed(),
                      {value});
      }
      if (type.width() != 32)
        value = b_.op(type.is_float() ? spv::OpFConvert : spv::OpSConvert, type, {value});
      b_.store(leaf, value);
    });
  }

  // The sum of its components.
  Value to_float(Value value) {
    const Type type = value.type();
    const Type floats = module_.float_type(type.components());
    if (type.width() != 32) {
      value = type.is_float() ? b_.op(spv::OpFConvert, floats, {value})
                              : b_.op(spv::OpSConvert, floats.as_signed(), {value});
    }
    if (type.is_integer()) value = b_.op(spv::OpConvertSToF, floats, {value});
    Value sum = b_.component(value, 0);
    for (Word index = 1; index < type.components(); ++index)
      sum = b_.add(sum, b_.component(value, index));
    return sum;
  }

  // Scalars and vectors. A block may declare builtins that `source` has no capability for.
  void for_each_leaf(Value pointer, const Reflection* source, Callback<void(Value)> visit) {
    const Type type = pointer.type().pointee();
    if (source && !may_use(*source, module_.decoration_value(pointer.id(), spv::DecorationBuiltIn)))
      return;
    if (type.is_float() || type.is_integer()) return visit(pointer);
    for (Word index = 0; index < type.length().value_or(0); ++index) {
      const auto member = module_.decoration_value(type.id(), spv::DecorationBuiltIn, index);
      if (!source || may_use(*source, member))
        for_each_leaf(b_.access(pointer, index), source, visit);
    }
  }

  bool may_use(const Reflection& source, std::optional<Word> builtin) {
    if (!builtin || builtin == spv::BuiltInPosition) return true;
    if (builtin != spv::BuiltInClipDistance && builtin != spv::BuiltInCullDistance) return false;
    const spv::Capability capability = builtin == spv::BuiltInClipDistance
                                           ? spv::CapabilityClipDistance
                                           : spv::CapabilityCullDistance;
    if (source.module().has_capability(capability)) module_.add_capability(capability);
    return module_.has_capability(capability);
  }

  Value mirror(const Reflection& source, const Varying& varying, spv::StorageClass storage,
               Word length) {
    is_output_ = storage == kOutput;
    const Type type = copy_of(source, varying.type);
    const Value made = variable(storage, length == 0 ? type : array(type, length));
    copy_decorations(source, varying.variable.id(), made.id());
    if (varying.is_per_primitive) require(model_of(Stage::Mesh));
    return made;
  }

  Type copy_of(const Reflection& source, Type type) {
    const Instruction definition = type.definition();
    switch (definition.op()) {
      case spv::OpTypeInt:
      case spv::OpTypeFloat: allow_width(source, type); [[fallthrough]];
      case spv::OpTypeBool: return module_.type(definition.op(), definition.words().subspan(2));
      case spv::OpTypeVector:
      case spv::OpTypeMatrix:
        return module_.type(definition.op(),
                            {copy_of(source, type.element()).id(), definition.word(3)});
      case spv::OpTypeArray: return array(copy_of(source, type.element()), source.length_of(type));
      case spv::OpTypePointer: return module_.uint_type(2);  // An address, in a payload.
      case spv::OpTypeStruct: break;
      default: throw gpu::Unsupported("an input or output has a type that no stage can pass on");
    }
    std::vector<Word> members;
    for (Word index = 0; index < source.length_of(type); ++index) {
      members.push_back(copy_of(source, type.element(index)).id());
    }
    const Type made = module_.type(spv::OpTypeStruct, members);
    copy_decorations(source, type.id(), made.id());
    return made;
  }

  void allow_width(const Reflection& source, Type scalar) {
    if (scalar.width() == 32) return;
    for (const spv::Capability capability :
         {spv::CapabilityFloat64, spv::CapabilityInt64, spv::CapabilityFloat16,
          spv::CapabilityInt16, spv::CapabilityInt8, spv::CapabilityStorageInputOutput16}) {
      if (source.module().has_capability(capability)) module_.add_capability(capability);
    }
    if (module_.has_capability(spv::CapabilityStorageInputOutput16)) {
      module_.add_extension("SPV_KHR_16bit_storage", kVersion1_3);
    }
  }

  // Those by which two stages' variables match.
  void copy_decorations(const Reflection& source, Id from, Id to) {
    for (const Instruction each : source.module().decorations(from)) {
      const bool of_member = each.op() == spv::OpMemberDecorate;
      if (!of_member && each.op() != spv::OpDecorate) continue;
      const Word member = of_member ? each.word(2) : Module::kNoMember;
      const auto kind = enumerant<spv::Decoration>(each.word(of_member ? 3 : 2));
      if (kind == spv::DecorationLocation || kind == spv::DecorationComponent ||
          kind == spv::DecorationBuiltIn) {
        const Word value = each.words().back();
        has_position_ |=
            is_output_ && kind == spv::DecorationBuiltIn && value == spv::BuiltInPosition;
        module_.decorate(to, kind, {value}, member);
      } else if (kind == spv::DecorationBlock || kind == spv::DecorationPatch ||
                 kind == spv::DecorationPerPrimitiveEXT) {
        module_.decorate(to, kind, {}, member);
      }
    }
  }

  Type array(Type element, Word length) {
    return module_.type(spv::OpTypeArray, {element.id(), module_.uint(length).id()});
  }

  Value variable(spv::StorageClass storage, Type type) {
    const Value made = module_.add_variable(storage, type);
    entry_.add_to_interface(made);
    return made;
  }

  Value builtin(spv::StorageClass storage, Type type, spv::BuiltIn which) {
    const Value made = variable(storage, type);
    module_.decorate(made.id(), spv::DecorationBuiltIn, {which});
    return made;
  }

  static constexpr auto kTaskPayload = spv::StorageClassTaskPayloadWorkgroupEXT;

  Stage stage_;
  const Reflection* before_;
  const Reflection* after_;
  std::vector<Word> original_;
  Module module_;
  EntryPoint entry_;
  Builder b_;
  Value sum_;  // A float that depends on all that has been read.
  bool is_output_ = false;
  bool has_position_ = false;
};

// Every stage that the pipeline must have.
Stages stages_around(const std::vector<Reflection>& given, bool can_tessellate) {
  Stages stages;
  for (const Reflection& each : given) stages.add(each.stage());
  if (stages.has(Stage::Compute)) return stages;
  if (given.front().stage() > Stage::Compute) return stages | Stages{Stage::RayGeneration};

  const Reflection* const fragment = find_stage(given, Stage::Fragment);
  if (stages.has(Stage::Task) ||
      (given.size() == 1 && fragment &&
       std::ranges::any_of(fragment->varyings(kInput), &Varying::is_per_primitive))) {
    stages.add(Stage::Mesh);
  }
  if (!stages.has(Stage::Mesh)) stages.add(Stage::Vertex);
  const Reflection* const mesh = find_stage(given, Stage::Mesh);
  if (mesh && !mesh->used(spv::StorageClassTaskPayloadWorkgroupEXT).empty())
    stages.add(Stage::Task);
  const Reflection* const geometry = find_stage(given, Stage::Geometry);
  if (stages.has_any({Stage::TessControl, Stage::TessEvaluation}) ||
      (can_tessellate && geometry && geometry->mode(spv::ExecutionModeInputPoints))) {
    stages |= Stages{Stage::TessControl, Stage::TessEvaluation};
  }
  if (kPositionStages.has(given.back().stage())) stages.add(Stage::Fragment);
  return stages;
}

}  // namespace

const Reflection* find_stage(const std::vector<Reflection>& shaders, Stage stage) {
  const auto found = std::ranges::find(shaders, stage, &Reflection::stage);
  return found == shaders.end() ? nullptr : &*found;
}

std::vector<Reflection> completed(std::vector<Reflection> given, bool can_tessellate) {
  std::ranges::sort(given, {}, &Reflection::stage);
  const Stages stages = stages_around(given, can_tessellate);
  std::vector<Stage> order;
  for (std::size_t at = 0; at < kStageNames.size(); ++at) {
    if (stages.has(static_cast<Stage>(at))) order.push_back(static_cast<Stage>(at));
  }
  std::vector<Shader> made;
  for (std::size_t at = 0; at < order.size(); ++at) {
    if (find_stage(given, order[at]) != nullptr) continue;
    made.push_back(Companion(order[at], at == 0 ? nullptr : find_stage(given, order[at - 1]),
                             at + 1 == order.size() ? nullptr : find_stage(given, order[at + 1]))
                       .write());
  }
  for (Shader& shader : made) given.emplace_back(std::move(shader));
  std::ranges::sort(given, {}, &Reflection::stage);
  return given;
}

}  // namespace shadermend::replay
