#include "spirv/edit/shadow.hpp"

#include <algorithm>
#include <map>

#include "spirv/analysis/pointer_trace.hpp"
#include "spirv/analysis/pointers.hpp"

namespace shadermend {
namespace {

// Interface types are small. These bound the recursion, and the code that a copy can take.
constexpr unsigned kMaxDepth = 16;
constexpr std::size_t kMaxParts = 4096;

void check_depth(unsigned depth) {
  if (depth > kMaxDepth) throw Declined("an input or output is nested too deeply");
}

// The same data as another type of the same shape.
Value reshape(Builder& b, Value value, Type type, std::size_t& parts_left, unsigned depth = 0) {
  if (value.type() == type) return value;
  check_depth(depth);
  const std::optional<Word> length = type.length();
  if (!length || *length > parts_left) throw Declined("an array of blocks has no small fixed size");
  parts_left -= *length;
  std::vector<Value> parts;
  for (Word index = 0; index < *length; ++index) {
    parts.push_back(
        reshape(b, b.extract(value, index), type.element(index), parts_left, depth + 1));
  }
  return b.construct(type, parts);
}

Value reshape(Builder& b, Value value, Type type) {
  std::size_t parts_left = kMaxParts;
  return reshape(b, value, type, parts_left);
}

class Shadower {
 public:
  explicit Shadower(Module& module)
      : module_(module), interpolates_(may_interpolate(module.summary())) {}

  Shadow convert(Value variable, Original original) {
    const Type type = variable.type();
    const Instruction definition = variable.definition();
    const Id id = variable.id();
    Value real;
    if (original == Original::Keep) {
      const Id real_id = module_.fresh_id();
      module_.insert_before(definition, spv::OpVariable, {type.id(), real_id, definition.word(3)});
      real = {module_, real_id};
      if (interpolates_) reals_[id] = real;
      if (const std::string_view name = module_.name(id); !name.empty()) {
        module_.add_name(real_id, name);
      }
    }
    for (const Instruction decoration : module_.decorations(id)) {
      if (real) module_.copy_decoration(decoration, real.id());
      if (decoration.word(2) != spv::DecorationRelaxedPrecision) decoration.remove();
    }
    const Type pointee = plain(type.pointee());
    const Type pointer = module_.pointer(spv::StorageClassPrivate, pointee);
    module_.hoist(pointer.id());
    definition.set_word(1, pointer.id());
    definition.set_word(3, spv::StorageClassPrivate);
    if (definition.size() > 4 && pointee != type.pointee()) {
      definition.set_word(4, plain_constant(definition.arg(1), pointee, definition).id());
    }
    return {variable, real};
  }

  void follow_pointers(std::span<const Value> variables) {
    const Trace trace = has_blocks_ ? Trace::Everything : Trace::PointersOnly;
    trace_pointers(module_, variables, trace,
                   [&](const VariableUse& use) { follow(use.kind, use.instruction); });
  }

  void follow(VariableUse::Kind kind, Instruction instruction) {
    switch (kind) {
      case VariableUse::Kind::Chain: retype(instruction); break;
      case VariableUse::Kind::Load:
      case VariableUse::Kind::Store:
        if (has_blocks_) reshape_access(instruction);
        break;
      case VariableUse::Kind::Other: follow_other(instruction); break;
      case VariableUse::Kind::Emit: break;
    }
  }

 private:
  // A Private variable may not hold a struct that has builtins or locations.
  Type plain(Type type, unsigned depth = 0) {
    const Instruction definition = type.definition();
    const bool is_struct = definition.op() == spv::OpTypeStruct;
    if (!is_struct && definition.op() != spv::OpTypeArray) return type;
    if (const auto known = plain_.find(type.id()); known != plain_.end()) return known->second;
    check_depth(depth);
    SmallVector<Word, 16> words(definition.args().begin(), definition.args().end());
    for (std::size_t at = 0; at < (is_struct ? words.size() : 1); ++at) {
      words[at] = plain({module_, words[at]}, depth + 1).id();
    }
    if (std::ranges::equal(words, definition.args()) &&
        !(is_struct && module_.is_decorated(type.id()))) {
      return plain_[type.id()] = type;
    }
    words.push_back(module_.fresh_id());
    std::rotate(words.begin(), words.end() - 1, words.end());
    module_.insert_before(definition, definition.op(), words);
    has_blocks_ = true;
    return plain_[type.id()] = {module_, words[0]};
  }

  Value plain_constant(Value constant, Type type, Instruction user, unsigned depth = 0) {
    if (constant.type() == type) return constant;
    check_depth(depth);
    const Instruction definition = constant.definition();
    if (definition.op() != spv::OpConstantNull && definition.op() != spv::OpConstantComposite &&
        definition.op() != spv::OpSpecConstantComposite) {
      throw Declined("an output block has an initializer of a kind that cannot be copied");
    }
    std::vector<Word> words{type.id(), module_.fresh_id()};
    for (Word index = 0; index < definition.arg_count(); ++index) {
      words.push_back(
          plain_constant(definition.arg(index), type.element(index), user, depth + 1).id());
    }
    return module_.insert_before(user, definition.op(), words).value();
  }

  void retype(Instruction derived) {
    const Type type = derived.type();
    if (interpolates_) real_types_[derived.id()] = type;
    derived.set_word(1, module_.pointer(spv::StorageClassPrivate, plain(type.pointee())).id());
  }

  // The rest of the code still has values of the decorated types.
  void reshape_access(Instruction access) {
    if (access.op() == spv::OpNop) return;  // A copy between two shadows comes twice.
    const Value first = access.arg(0);
    const bool is_copy = access.op() == spv::OpCopyMemory;
    const Type held = first.type().pointee();
    Builder b = Builder::before(access);
    if (is_copy) {
      if (held == access.arg(1).type().pointee()) return;
      copy_variable(b, first, access.arg(1));
      access.remove();
    } else if (access.op() == spv::OpStore) {
      access.set_arg(1, reshape(b, access.arg(1), held));
    } else if (access.type() != held) {
      Builder::replace(access, [&](Builder& here, Instruction load) {
        return reshape(here, here.load(first), load.type());
      });
    }
  }

  void follow_other(Instruction user) {
    if (interpolates(user.glsl())) return user.set_arg(0, real_pointer(user.arg(0), user));
    if (user.glsl() != GLSLstd450Bad) return;
    const std::string_view name = grammar::name_of(grammar::Vocabulary::Opcode, user.op());
    throw Declined("a pointer to an input or output goes to " +
                   (name.empty() ? "opcode " + std::to_string(user.op()) : std::string(name)) +
                   ", where it cannot be followed");
  }

  // The same path into the real variable.
  Value real_pointer(Value pointer, Instruction user) {
    std::vector<Instruction> steps;
    for (; derives_pointer(pointer.definition().op()); pointer = steps.back().arg(0)) {
      check_depth(static_cast<unsigned>(steps.size()));
      steps.push_back(pointer.definition());
    }
    const auto real = reals_.find(pointer.id());
    if (real == reals_.end())
      throw Declined("the shader interpolates a builtin that must be hidden");
    Builder b = Builder::before(user);
    pointer = real->second;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      pointer = b.clone_op(*step, real_types_[step->id()], std::array{pointer});
    }
    return pointer;
  }

  Module& module_;
  bool interpolates_;
  // Only if it does: the real variable of each shadow, and the type that each chain had.
  std::map<Id, Value> reals_;
  std::map<Id, Type> real_types_;
  std::map<Id, Type> plain_;
  bool has_blocks_ = false;
};

Shadows shadows_of(Module& module, std::span<const Value> variables, Original original,
                   Callback<void(Shadower&)> follow_uses) {
  Shadows shadows(module.workspace());
  if (variables.empty()) return shadows;
  Shadower shadower(module);
  for (const Value variable : variables) shadows.push_back(shadower.convert(variable, original));
  follow_uses(shadower);
  SmallVector<Relisting> changes(module.workspace());
  for (const Shadow& shadow : shadows) changes.push_back({shadow.copy, shadow.real});
  relist(module, changes);
  return shadows;
}

}  // namespace

Shadows make_shadows(Module& module, std::span<const Value> variables, Original original) {
  return shadows_of(module, variables, original,
                    [&](Shadower& shadower) { shadower.follow_pointers(variables); });
}

Shadows make_shadows(Module& module, std::span<const Value> variables, Original original,
                     std::span<const TracedUse> uses) {
  return shadows_of(module, variables, original, [&](Shadower& shadower) {
    for (const TracedUse& use : uses) shadower.follow(use.kind, use.instruction);
  });
}

void copy_variable(Builder& b, Value to, Value from) {
  b.store(to, reshape(b, b.load(from), to.type().pointee()));
}

}  // namespace shadermend
