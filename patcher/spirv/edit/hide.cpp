#include "spirv/edit/hide.hpp"

#include <algorithm>

#include "spirv/edit/builtins.hpp"
#include "spirv/edit/mesh_positions.hpp"

namespace shadermend {
namespace {

class Hider {
 public:
  Hider(Module& module, Callback<Value(Builder&)> condition, bool is_uniform)
      : module_(module), condition_(condition), is_uniform_(is_uniform) {}

  Hidden run() {
    for (const EntryPoint& entry : entry_points(module_)) {
      // This declines a function that other stages share.
      if (entry.declarations().size() > 1) entry_points(module_, {entry.stage()});
      if (const char* reason = hide(entry)) {
        result_.left = reason;
      } else {
        ++result_.entry_points;
      }
    }
    // These edits serve all the entry points of a stage at once.
    const auto move = [&](Builder& b, Value position) { return moved_out_of_view(b, position); };
    if (moves_mesh_) change_mesh_positions(module_, {.apply = move});
    if (!moved_.empty()) change_output(module_, moved_, spv::BuiltInPosition, move);
    for (const Instruction emit : module_.find({spv::OpEmitMeshTasksEXT})) {
      Builder b = Builder::before(emit);
      emit.set_arg(0, b.select(condition_(b), 0, emit.arg(0)));
    }
    return result_;
  }

 private:
  // Null, or why it cannot.
  const char* hide(const EntryPoint& entry) {
    const bool may_return = is_uniform_ || !module_.summary().has(spv::OpControlBarrier);
    switch (entry.stage()) {
      case Stage::Fragment: end_at_once(entry, spv::OpKill); return nullptr;
      case Stage::Vertex:
      case Stage::TessEvaluation:
      case Stage::Geometry: return move_positions(entry);
      case Stage::TessControl: discard_patch(entry); return nullptr;
      case Stage::Task:
        if (entry.declarations()[0].word(1) == spv::ExecutionModelTaskEXT) return nullptr;
        return "it cannot hide a task shader of VK_NV_mesh_shader; hide the mesh shader";
      case Stage::Mesh:
        if (may_return && entry.declarations()[0].word(1) == spv::ExecutionModelMeshEXT) {
          end_at_once(entry, spv::OpReturn);
        } else {
          moves_mesh_ = true;
        }
        return nullptr;
      case Stage::Compute:
      case Stage::RayGeneration:
        if (!may_return) return "a barrier could wait for invocations that have seen the switch";
        end_at_once(entry, spv::OpReturn);
        return nullptr;
      default: return "its stage draws nothing by itself; hide the ray generation shader";
    }
  }

  // The first block's code moves behind a branch. It keeps its label, which OpPhis may name.
  void end_at_once(const EntryPoint& entry, spv::Op end) {
    const Instruction label = module_.next(entry.function(), {spv::OpLabel});
    Instruction code = label.next();
    while (code.op() == spv::OpVariable || code.op() == spv::OpUntypedVariableKHR ||
           module_.is_debug_info(code)) {
      code = code.next();
    }
    const Id rest = label.id();
    const Id ending = module_.fresh_id();
    label.set_word(1, module_.fresh_id());
    Builder b = Builder::before(code);
    const Value is_hidden = condition_(b);
    b.statement(spv::OpSelectionMerge, {rest, spv::SelectionControlMaskNone});
    b.statement(spv::OpBranchConditional, {is_hidden.id(), ending, rest});
    b.statement(spv::OpLabel, {ending});
    b.statement(end, {});
    b.statement(spv::OpLabel, {rest});
  }

  const char* move_positions(const EntryPoint& entry) {
    if (!find_builtin(entry, spv::StorageClassOutput, spv::BuiltInPosition)) {
      return "the shader places no vertices; hide a later stage of its pipeline";
    }
    if (module_.summary().has(spv::CapabilityTransformFeedback) &&
        std::ranges::any_of(entry_points(module_, {entry.stage()}), captures_position)) {
      return "transform feedback would capture the changed position; hide the fragment shader";
    }
    moved_.add(entry.stage());
    return nullptr;
  }

  // Behind the eye, which neither depth clamping nor a large point brings back into view.
  Value moved_out_of_view(Builder& b, Value position) const {
    const Type scalar = position.type().scalar();
    const Value two = module_.real(scalar, 2);
    const Value behind =
        module_.composite(position.type(), {two, two, two, module_.real(scalar, -1)});
    return b.select(condition_(b), behind, position);
  }

  // An outer level of 0 discards a patch. Each invocation writes that last, so it stays. With a
  // select, one invocation could write back a level that another has changed since.
  void discard_patch(const EntryPoint& entry) {
    auto levels = find_builtin(entry, spv::StorageClassOutput, spv::BuiltInTessLevelOuter);
    if (!levels) {
      const Type type =
          module_.type(spv::OpTypeArray, {module_.float_type().id(), module_.uint(4).id()});
      levels = declare_builtin(entry, spv::StorageClassOutput, spv::BuiltInTessLevelOuter, type);
      module_.decorate(levels->variable.id(), spv::DecorationPatch);
    }
    const Id discard =
        Builder::function(module_.void_type(), {}, [&](Builder& b, std::span<const Value>) {
          b.if_then(condition_(b), [&] {
            const Value first = b.access(levels->pointer(b), Word{0});
            b.store(first, module_.null(first.type().pointee()));
          });
          return Value();
        });
    for (const Instruction point : entry.returns()) Builder::before(point).call(discard);
  }

  Module& module_;
  Callback<Value(Builder&)> condition_;
  bool is_uniform_;
  Stages moved_;
  bool moves_mesh_ = false;
  Hidden result_;
};

// The last seven need one of the first two.
bool belongs_to_early_tests(Word mode) {
  return mode == spv::ExecutionModeEarlyFragmentTests ||
         mode == spv::ExecutionModeEarlyAndLateFragmentTestsAMD ||
         mode == spv::ExecutionModePostDepthCoverage ||
         (mode >= spv::ExecutionModeStencilRefUnchangedFrontAMD &&
          mode <= spv::ExecutionModeStencilRefLessBackAMD);
}

}  // namespace

Hidden hide_always(Module& module) {
  const auto always = [&](Builder&) { return module.boolean(true); };
  return Hider(module, always, true).run();
}

Hidden hide_if(Module& module, Callback<Value(Builder&)> condition) {
  return Hider(module, condition, false).run();
}

bool has_early_tests(const EntryPoint& entry) {
  return entry.mode(spv::ExecutionModeEarlyFragmentTests) ||
         entry.mode(spv::ExecutionModeEarlyAndLateFragmentTestsAMD);
}

void drop_early_tests(const EntryPoint& entry) {
  for (const Instruction mode : entry.modes()) {
    if (belongs_to_early_tests(mode.word(2))) mode.remove();
  }
}

// Transform feedback takes the outputs that have an offset.
bool captures_position(const EntryPoint& entry) {
  if (!entry.mode(spv::ExecutionModeXfb)) return false;
  const auto place = find_builtin(entry, spv::StorageClassOutput, spv::BuiltInPosition);
  if (!place) return false;
  Module& module = entry.module();
  return module.decoration(place->variable.id(), spv::DecorationOffset) ||
         (place->member != Module::kNoMember &&
          module.decoration(place->variable.type().pointee().id(), spv::DecorationOffset,
                            place->member));
}

}  // namespace shadermend
