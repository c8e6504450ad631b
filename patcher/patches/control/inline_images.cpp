// Some compilers cannot tell which descriptor a parameter stands for. Each such function is copied
// for each set of images that it is called with, and the copy names them itself. Unlike pasting its
// code into the caller, that needs no change to control flow.
#include <algorithm>
#include <map>
#include <set>

#include "pass/pass.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/pointers.hpp"

namespace shadermend::patches {
namespace {

constexpr unsigned kMaxDepth = 16;

// An image or a sampler, an array of them, or a pointer to either.
bool is_image_like(Type type) {
  if (type.op() == spv::OpTypePointer) {
    if (type.storage() == spv::StorageClassPhysicalStorageBuffer) return false;
    type = type.pointee();
  }
  for (unsigned depth = 0; depth < kMaxDepth; ++depth) {
    if (type.op() != spv::OpTypeArray && type.op() != spv::OpTypeRuntimeArray) break;
    type = type.element();
  }
  return type.op() >= spv::OpTypeImage && type.op() <= spv::OpTypeSampledImage;
}

// How an argument is made from global variables. Indices that are known only at run time become
// parameters of the copy.
struct Recipe {
  enum class Kind : std::uint8_t { Global, Index, Step };
  struct Node {
    Kind kind;
    Value value;  // In the first caller.
    bool is_non_uniform;
  };

  std::vector<Node> nodes;  // Each step follows its operands.
};

class Specializer {
 public:
  explicit Specializer(Module& module)
      : module_(module), budget_(std::size_t{64} * module.summary().instructions + (1 << 16)) {}

  // Returns the number of functions that took images.
  std::uint32_t run() {
    std::set<Id> types;
    module_.for_each(Section::Globals, {spv::OpTypeFunction}, [&](Instruction type) {
      const auto is_image = [&](Id id) { return is_image_like(Type(module_, id)); };
      if (std::ranges::any_of(type.words().subspan(3), is_image)) types.insert(type.id());
    });
    if (types.empty()) return 0;

    bool is_original = false;
    for (const Instruction at : module_.find({spv::OpFunction, spv::OpFunctionCall})) {
      if (at.op() == spv::OpFunction) {
        is_original = types.contains(at.word(4));
        if (is_original) originals_[at.id()].function = at;
      } else if (!is_original) {
        calls_.push_back(at);
      }
    }
    if (originals_.empty()) return 0;
    // The first copy takes the function's id, with its name and debug information.
    for (const auto& [id, original] : originals_) original.function.set_word(2, module_.fresh_id());
    renamed_ = IdMap(module_.id_space());
    while (!calls_.empty()) {
      const Instruction call = calls_.back();
      calls_.pop_back();
      if (originals_.contains(call.word(3))) redirect(call);
    }
    for (const auto& [id, original] : originals_) erase(id, original);
    for (const Id type : types) module_.erase(module_.definition(type));
    return static_cast<std::uint32_t>(originals_.size());
  }

 private:
  struct Original {
    Instruction function;
    std::map<std::vector<Word>, Id> copies;  // By what their recipes have in common.
  };

  bool is_non_uniform(Id id) const {
    return module_.summary().has(spv::DecorationNonUniform) &&
           module_.decoration(id, spv::DecorationNonUniform);
  }

  void read_recipe(Value value, Recipe& recipe, unsigned depth) const {
    const Instruction source = value.definition();
    const spv::Op op = source.op();
    Recipe::Kind kind = Recipe::Kind::Step;
    if (is_constant_expression(value) ||
        (op == spv::OpVariable && source.word(3) == spv::StorageClassUniformConstant)) {
      kind = Recipe::Kind::Global;
    } else if (value.type().is_integer()) {
      kind = Recipe::Kind::Index;
    } else if (depth < kMaxDepth && recipe.nodes.size() < 4 * kMaxDepth &&
               (derives_pointer(op) || op == spv::OpLoad || op == spv::OpSampledImage ||
                op == spv::OpImage)) {
      for (const Id operand : operands_of(source)) {
        read_recipe(Value(module_, operand), recipe, depth + 1);
      }
    } else {
      Pass::decline(
          "an image that is passed to a function is chosen at run time, or kept in a "
          "local variable");
    }
    recipe.nodes.push_back({kind, value, is_non_uniform(value.id())});
  }

  static Words operands_of(Instruction step) {
    return step.op() == spv::OpLoad ? step.args().first(1) : step.args();
  }

  void redirect(Instruction call) {
    std::vector<Word> words{call.word(1), call.id(), 0};
    std::vector<Recipe> recipes(call.arg_count() - 1);
    std::vector<Word> key;
    for (std::size_t at = 0; at < recipes.size(); ++at) {
      const Value argument = call.arg(at + 1);
      if (!is_image_like(argument.type())) {
        words.push_back(argument.id());
        continue;
      }
      read_recipe(argument, recipes[at], 0);
      for (const auto& [kind, value, non_uniform] : recipes[at].nodes) {
        if (kind == Recipe::Kind::Index) words.push_back(value.id());
        const Word what = kind == Recipe::Kind::Global ? value.id() : value.type().id();
        const Word how = kind == Recipe::Kind::Step ? value.definition().words()[0] : 0;
        key.insert(key.end(), {what, how, Word{non_uniform}});
      }
    }
    Original& original = originals_[call.word(3)];
    const auto [copy, is_new] = original.copies.try_emplace(std::move(key), call.word(3));
    if (is_new) {
      if (original.copies.size() > 1) copy->second = module_.fresh_id();
      write_copy(original.function, call.word(3), copy->second, recipes);
    }
    words[2] = copy->second;
    call.rewrite(spv::OpFunctionCall, words);
  }

  // An image parameter in one copy.
  struct Binding {
    const Recipe* recipe;
    std::vector<Id> indices;
  };

  // Written before each use, since an OpSampledImage must be in the block that uses it.
  Id write_recipe(const Binding& binding, Id parameter) {
    std::vector<Word> stack;
    auto index = binding.indices.begin();
    for (const auto& [kind, value, non_uniform] : binding.recipe->nodes) {
      if (kind != Recipe::Kind::Step) {
        stack.push_back(kind == Recipe::Kind::Global ? value.id() : *index++);
      } else {
        const Instruction step = value.definition();
        const auto operands = stack.end() - std::ssize(operands_of(step));
        const auto head = stack.insert(operands, {step.word(1), module_.fresh_id()});
        const Id id = module_.append(Section::Functions, step.op(), Words(head, stack.end())).id();
        stack.erase(head, stack.end());
        stack.push_back(id);
      }
      if (kind != Recipe::Kind::Global && (non_uniform || is_non_uniform(parameter))) {
        module_.decorate(stack.back(), spv::DecorationNonUniform);
      }
    }
    return stack.back();
  }

  void rename_results(Instruction function) {
    for (Instruction at = function.next(); at.op() != spv::OpFunctionEnd; at = at.next()) {
      if (budget_-- == 0) Pass::decline("its functions would need too many copies");
      if (!grammar::layout_of(at.op()).known) {
        Pass::decline("a function that takes an image has an instruction that is not known");
      }
      if (at.id() != 0) renamed_[at.id()] = module_.fresh_id();
    }
  }

  void copy_annotations(Id from, Id to) {
    if (module_.is_decorated(from)) {
      for (const Instruction decoration : module_.decorations(from)) {
        module_.copy_decoration(decoration, to);
      }
    }
    if (const auto name = module_.name(from); !name.empty()) module_.add_name(to, name);
  }

  void write_copy(Instruction function, Id old_id, Id id, const std::vector<Recipe>& recipes) {
    rename_results(function);
    renamed_[old_id] = id;
    const Instruction head =
        module_.append(Section::Functions, spv::OpFunction,
                       {function.word(1), id, function.word(3), function.word(4)});
    if (id != old_id) copy_annotations(old_id, id);
    std::vector<Word> signature{function.word(1)};
    std::map<Id, Binding> bindings;
    auto recipe = recipes.begin();
    for (Instruction at = function.next();; at = at.next()) {
      if (at.op() == spv::OpFunctionParameter && recipe == recipes.end()) {
        throw Malformed("a call has too few arguments");
      }
      if (at.op() != spv::OpFunctionParameter || (recipe++)->nodes.empty()) {
        if (at.op() == spv::OpFunctionParameter) signature.push_back(at.word(1));
        copy_instruction(at, bindings);
        if (at.op() == spv::OpFunctionEnd) break;
        continue;
      }
      Binding& binding = bindings[at.id()] = {&recipe[-1]};
      for (const Recipe::Node& node : binding.recipe->nodes) {
        if (node.kind != Recipe::Kind::Index) continue;
        signature.push_back(node.value.type().id());
        binding.indices.push_back(module_.fresh_id());
        module_.append(Section::Functions, spv::OpFunctionParameter,
                       {signature.back(), binding.indices.back()});
      }
    }
    renamed_[old_id] = 0;
    head.set_word(4, module_.type(spv::OpTypeFunction, signature).id());
  }

  void copy_instruction(Instruction old, const std::map<Id, Binding>& bindings) {
    words_.assign(old.words().begin(), old.words().end());
    bool is_dropped = false;
    old.for_each_id([&](std::size_t at) {
      const Id id = words_[at];
      const Id copy = renamed_.get(id);
      if (copy == 0) return;
      words_[at] = copy;
      const auto binding = bindings.find(id);
      if (binding == bindings.end()) return;
      if (old.op() == spv::OpPhi) Pass::decline("a function chooses between images at run time");
      is_dropped = module_.is_debug_info(old);
      if (!is_dropped) words_[at] = write_recipe(binding->second, id);
    });
    if (is_dropped) return;
    if (const Id id = old.id()) {
      words_[grammar::layout_of(old.op()).result_at] = renamed_.get(id);
      copy_annotations(id, renamed_.get(id));
    }
    const Instruction copy = module_.append(Section::Functions, old.op(), Words(words_).subspan(1));
    if (copy.op() == spv::OpFunctionCall) calls_.push_back(copy);
  }

  void erase(Id id, const Original& original) {
    if (original.copies.empty()) original.function.set_word(2, id);
    for (Instruction at = original.function;; at = at.next()) {
      const bool is_last = at.op() == spv::OpFunctionEnd;
      module_.erase(at);
      if (is_last) return;
    }
  }

  Module& module_;
  std::size_t budget_;  // Of instructions to copy.
  std::map<Id, Original> originals_;
  std::vector<Instruction> calls_;  // Those that may still pass images.
  IdMap renamed_;
  std::vector<Word> words_;
};

void run(Pass& pass) { pass.count(Specializer(pass.module()).run()); }

}  // namespace

extern constexpr Patch inline_images{
    .name = "inline-images",
    .group = Group::Control,
    .summary = "Leaves no function that takes an image or a sampler.",
    .mends =
        "The driver crashes as it compiles the shader, or samples the wrong texture, because it "
        "cannot follow a descriptor through a function's parameter.",
    .cost =
        "A function is copied for each set of images that it is called with. Drivers inline "
        "functions anyway, so the shader runs as before.",
    .declines =
        "It declines a shader that passes an image from a local variable, an OpPhi or an OpSelect, "
        "or whose copies would be more than 64 times its size.",
    .triggers = {spv::OpFunctionParameter},
    .run = run,
};

}  // namespace shadermend::patches
