#include "spirv/edit/mesh_count.hpp"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "base/digest.hpp"
#include "base/multiples.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend {
namespace {

constexpr auto kPayloadStorage = spv::StorageClassTaskPayloadWorkgroupEXT;
constexpr std::string_view kCountedPayload = "shadermend_counted_payload";

// What every device with mesh shaders allows, in bytes.
constexpr std::uint64_t kPayloadLimit = 16384;
constexpr std::uint64_t kTaskPayloadAndSharedLimit = 32768;
constexpr std::uint64_t kMeshPayloadAndSharedLimit = 28672;
constexpr std::uint64_t kPayloadAndOutputLimit = 48128;
// The coarsest that a device may round the counts of vertices and primitives.
constexpr std::uint64_t kOutputGranularity = 32;
// Each view may have outputs of its own.
constexpr std::uint64_t kMostMeshViews = 32;

[[noreturn]] void decline_count(const std::string& why) {
  throw Declined("a task shader gives this mesh shader its count, and " + why);
}

// The most memory that a type takes. Sizes stop at kUnknown, which is past every limit.
struct Footprint {
  static constexpr std::uint64_t kUnknown = std::uint64_t{1} << 24;

  std::uint64_t bytes = kUnknown;
  std::uint64_t alignment = 1;
  std::uint64_t output_bytes = kUnknown;  // In whole locations.
  std::uint64_t shape = 0;                // Equal for types that a driver lays out alike.
};

class Footprints {
 public:
  explicit Footprints(Module& module) {
    for (const Instruction each : module.section(Section::Globals)) {
      std::optional<Footprint> found = measure(each);
      if (!found || has_own_layout(module, each.id())) continue;
      found->bytes = std::min(found->bytes, Footprint::kUnknown);
      found->output_bytes = std::min(found->output_bytes, Footprint::kUnknown);
      known_.emplace(each.id(), *found);
    }
  }

  Footprint of(Id type) const {
    const auto found = known_.find(type);
    return found != known_.end() ? found->second : Footprint{};
  }

 private:
  static bool has_own_layout(Module& module, Id type) {
    return module.decoration(type, spv::DecorationArrayStride) ||
           module.decoration(type, spv::DecorationOffset, 0);
  }

  static std::uint64_t shape_of(Instruction type, std::uint64_t count, std::uint64_t part) {
    Digest digest;
    for (const std::uint64_t each : {std::uint64_t{type.op()}, count, part}) digest.add(each);
    return digest.value();
  }

  static Footprint scalar(Instruction type, std::uint64_t bytes) {
    return {bytes, bytes, 16, shape_of(type, bytes, 0)};
  }

  std::optional<Footprint> measure(Instruction type) const {
    switch (type.op()) {
      case spv::OpTypeBool: return scalar(type, 4);
      case spv::OpTypePointer: return scalar(type, 8);
      case spv::OpTypeInt:
      case spv::OpTypeFloat: return scalar(type, Type(type.module(), type.id()).width() / 8);
      case spv::OpTypeVector: {
        const Footprint part = of(type.word(2));
        const std::uint64_t count = Type(type.module(), type.id()).components();
        const std::uint64_t bytes = part.bytes * next_multiple(count, 2);
        if (bytes == 0) return std::nullopt;
        return Footprint{bytes, bytes, next_multiple(bytes, 16), shape_of(type, count, part.shape)};
      }
      case spv::OpTypeMatrix:
      case spv::OpTypeArray: {
        const Footprint part = of(type.word(2));
        const std::optional<Word> count = Type(type.module(), type.id()).length();
        if (!count || *count == 0) return std::nullopt;
        return Footprint{part.bytes * *count, part.alignment, part.output_bytes * *count,
                         shape_of(type, *count, part.shape)};
      }
      case spv::OpTypeStruct: {
        Footprint sum{0, 1, 0, 0};
        for (const Id member : type.args()) {
          const Footprint part = of(member);
          sum = {next_multiple(sum.bytes, part.alignment) + part.bytes,
                 std::max(sum.alignment, part.alignment), sum.output_bytes + part.output_bytes,
                 shape_of(type, sum.shape, part.shape)};
        }
        sum.bytes = next_multiple(sum.bytes, sum.alignment);
        return sum;
      }
      default: return std::nullopt;
    }
  }

  std::unordered_map<Id, Footprint> known_;
};

EntryPoint only_entry_point(Module& module, spv::ExecutionModel model) {
  const std::vector<EntryPoint> entries = entry_points(module, {stage_of(model)});
  if (entries.size() != 1 || entries[0].declarations()[0].word(1) != static_cast<Word>(model))
    decline_count("one of their modules has more than one entry point for its stage, or none");
  return entries[0];
}

// Null if there is none.
Instruction payload_variable(const EntryPoint& entry) {
  Module& module = entry.module();
  const std::vector<EntryPoint> entries = entry_points(module);
  Instruction found;
  bool is_plain = !module.summary().has(spv::OpUntypedVariableKHR);
  for (const Instruction each : module.variables(kPayloadStorage)) {
    const auto lists_it = [&](const EntryPoint& other) { return other.lists(each.id()); };
    if (lists_it(entry)) {
      is_plain = !found && is_plain && each.size() == 4 &&
                 !module.decoration(each.type().pointee().id(), spv::DecorationBlock);
      found = each;
    } else if (std::ranges::none_of(entries, lists_it)) {
      is_plain = false;  // Drivers accept code that uses a variable without listing it.
    }
  }
  if (!is_plain) decline_count("their payload is not one plain variable");
  return found;
}

// The code that used the variable gets a pointer to its first member.
void redirect_payload_uses(Instruction variable, Type old_pointer) {
  Module& module = variable.module();
  std::vector<std::pair<Instruction, std::size_t>> uses;
  for (const Instruction each : module.section(Section::Functions)) {
    if (each.op() == spv::OpEmitMeshTasksEXT || module.is_debug_info(each)) continue;
    each.for_each_id([&](std::size_t at) {
      if (each.word(at) == variable.id()) uses.emplace_back(each, at);
    });
  }
  for (const auto& [user, at] : uses) {
    if (user.op() == spv::OpPhi || user.op() == spv::OpFunctionCall)
      decline_count("a pointer to their payload is passed on");
    const Value zero = module.uint(0);
    Builder b = Builder::before(user);
    user.set_word(at, b.op(spv::OpAccessChain, old_pointer, {variable.value(), zero}).id());
  }
}

// Makes the payload a struct: what it held, if anything, and then the three words.
Value widen_payload(const EntryPoint& entry) {
  Module& module = entry.module();
  const Instruction variable = payload_variable(entry);
  const Type word = module.uint_type();
  std::vector<Word> members(3, word.id());
  if (variable) members.insert(members.begin(), variable.type().pointee().id());
  const Type wide = module.type(spv::OpTypeStruct, members);
  if (entry.stage() == Stage::Mesh) module.add_name(wide.id(), kCountedPayload);
  if (!variable) {
    const Value added = module.add_variable(kPayloadStorage, wide);
    entry.add_to_interface(added);
    return added;
  }
  // The variable stays where it is, since debug information may name it.
  const Type old_pointer = variable.type();
  const Type pointer = module.pointer(kPayloadStorage, wide);
  module.move_before(*module.section(Section::Globals).begin(), word.definition());
  module.move_before(variable, wide.definition());
  module.move_before(variable, pointer.definition());
  variable.set_word(1, pointer.id());
  redirect_payload_uses(variable, old_pointer);
  return variable.value();
}

Value count_pointer(Builder& b, Value payload, Word axis) {
  const auto members = static_cast<Word>(payload.type().pointee().definition().arg_count());
  return b.access(payload, members - 3 + axis);
}

// The shape of the payload. Declines unless it fits beside the shader's other memory.
std::uint64_t checked_payload(const EntryPoint& entry) {
  Module& module = entry.module();
  const Instruction variable = payload_variable(entry);
  if (!variable) decline_count("their payloads differ");
  const Footprints footprints(module);
  const Footprint payload = footprints.of(variable.type().pointee().id());

  std::uint64_t shared = 0;
  for (const Instruction each : module.variables(spv::StorageClassWorkgroup)) {
    const Footprint own = footprints.of(each.type().pointee().id());
    shared = next_multiple(shared, own.alignment) + own.bytes;
  }
  std::uint64_t outputs = 0;
  for (const Instruction each : module.variables(spv::StorageClassOutput)) {
    const Type type = each.type().pointee();
    if (!entry.lists(each.id()) || type.op() != spv::OpTypeArray) continue;
    const std::uint64_t count =
        std::min<std::uint64_t>(type.length().value_or(Footprint::kUnknown), Footprint::kUnknown);
    outputs += std::min(Footprint::kUnknown, next_multiple(count, kOutputGranularity) *
                                                 footprints.of(type.element().id()).output_bytes);
  }
  if (module.summary().has(spv::BuiltInViewIndex)) outputs *= kMostMeshViews;

  const std::uint64_t with_shared =
      entry.stage() == Stage::Task ? kTaskPayloadAndSharedLimit : kMeshPayloadAndSharedLimit;
  if (payload.bytes > kPayloadLimit || payload.bytes + shared > with_shared ||
      payload.bytes + outputs > kPayloadAndOutputLimit) {
    decline_count("their payload may have no room for it");
  }
  return payload.shape;
}

void write_mesh_count(Module& task, Module& mesh) {
  const EntryPoint entry = only_entry_point(task, spv::ExecutionModelTaskEXT);
  const Value payload = widen_payload(entry);
  if (checked_payload(entry) != checked_payload(only_entry_point(mesh, spv::ExecutionModelMeshEXT)))
    decline_count("their payloads differ");

  const Type word = task.uint_type();
  const Type three = task.uint_type(3);
  const Type truth = task.bool_type();
  // Only the first invocation's arguments count. Some drivers lack LocalInvocationIndex.
  const Id send = Builder::function(
      task.void_type(), {word, word, word}, [&](Builder& b, std::span<const Value> count) {
        const Value invocation = read_builtin(b, entry, spv::BuiltInLocalInvocationId, three);
        const Value are_zero = b.equal(invocation, 0);
        b.if_then(b.op(spv::OpAll, truth, {are_zero}), [&] {
          for (Word axis = 0; axis < 3; ++axis)
            b.store(count_pointer(b, payload, axis), count[axis]);
        });
        return Value();
      });
  for (const Instruction emit : task.find({spv::OpEmitMeshTasksEXT})) {
    Builder b = Builder::before(emit);
    b.call(send, {b.bitcast(emit.arg(0), word), b.bitcast(emit.arg(1), word),
                  b.bitcast(emit.arg(2), word)});
    emit.rewrite(spv::OpEmitMeshTasksEXT, {emit.word(1), emit.word(2), emit.word(3), payload.id()});
  }
}

// On the heap: applications compile on small stacks.
std::unique_ptr<Module> module_on_heap(Words words) {
  return std::make_unique<Module>(words, scan(words));
}

}  // namespace

Value receive_mesh_count(Builder& b, const EntryPoint& mesh, Words task) {
  Module& module = mesh.module();
  const Value payload = widen_payload(mesh);
  try {
    write_mesh_count(*module_on_heap(task), module);
  } catch (const Malformed& error) {
    decline_count(std::string("one of them is not valid SPIR-V: ") + error.what());
  }
  return b.each_component(module.uint_type(3),
                          [&](Word axis) { return b.load(count_pointer(b, payload, axis)); });
}

bool reads_workgroup_count(Words mesh) {
  bool is_declared = false;
  for_each_instruction(mesh, [&](Words each) {
    is_declared = is_declared || builtin_declared_by(each) == Word{spv::BuiltInNumWorkgroups};
  });
  return is_declared;
}

bool receives_mesh_count(Words mesh) {
  bool is_named = false;
  for_each_instruction(mesh, [&](Words each) {
    is_named = is_named || (opcode_of(each[0]) == spv::OpName && each.size() > 2 &&
                            literal_string(each.subspan(2)) == kCountedPayload);
  });
  return is_named;
}

std::vector<Word> send_mesh_count(Words task, Words mesh) {
  const std::unique_ptr<Module> module = module_on_heap(task);
  write_mesh_count(*module, *module_on_heap(mesh));
  return module->write();
}

}  // namespace shadermend
