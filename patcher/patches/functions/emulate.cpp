// Users' own functions in place of GLSL's builtins. Each use becomes one call, so it is safe in a
// loop's header; what it takes to fit the function to the use goes into an adapter.
#include <algorithm>
#include <map>

#include "pass/pass.hpp"
#include "patches/functions/emulated_call.hpp"
#include "patches/functions/rewrite_calls.hpp"

namespace shadermend::patches {
namespace {

// Empty for the instructions that are also operators, most uses of which are not the builtin.
std::string missing_overload(FunctionLibrary::Overload overload, const BuiltinUse& use) {
  if (overload.builtin->op == spv::OpSelect || overload.builtin->op == spv::OpBitcast) return {};
  Library::Function wanted{.name = overload.function->name};
  for (const Value input : use.inputs) wanted.parameters.push_back({Shape::of(input.type())});
  for (const Type output : std::span(use.results).subspan(overload.builtin->signature[0] != '-')) {
    wanted.parameters.push_back({Shape::of(output)});
  }
  return "the library has no " + signature_text(wanted);
}

class Emulator {
 public:
  Emulator(Module& module, const FunctionLibrary& library, Linker& linker)
      : module_(module), library_(library), linker_(linker) {}

  Value replace(Builder& b, Instruction old) {
    const Callee& callee = callee_for(old);
    if (callee.function == 0) return {};
    const std::optional<BuiltinUse> found = BuiltinUse::of(old, *callee.builtin);
    if (!found) return {};
    const BuiltinUse& use = *found;
    std::array<Word, 5> operands{callee.function};
    for (std::size_t at = 0; at < use.inputs.size(); ++at)
      operands.at(at + 1) = use.inputs[at].id();
    const Value result =
        b.op(spv::OpFunctionCall, callee.result, Words(operands).first(use.inputs.size() + 1));
    if (!use.out_pointer) return result;
    b.store(use.out_pointer, b.extract(result, 1));
    return b.extract(result, 0);
  }

  // Why a use stayed as it was; the first such reason.
  const std::string& unsupported() const { return unsupported_; }

 private:
  struct Callee {
    Id function = 0;  // 0: the use stays.
    Type result;
    const GlslBuiltin* builtin = nullptr;
  };
  // The opcode, the operation, and the types of the result and of the operands.
  using Key = std::array<Word, 7>;

  const Callee& callee_for(Instruction old) {
    static constexpr Callee kNone;
    const auto& overloads = library_.overloads();
    const auto found = std::find_if(overloads.begin(), overloads.end(), [&](auto overload) {
      return overload.builtin->is_compiled_to(old);
    });
    if (found == overloads.end()) return kNone;
    const std::size_t first = found->builtin->hidden_arguments();
    if (old.arg_count() > first + 4) return kNone;
    Key key{static_cast<Word>(old.op()), found->builtin->operation, old.type().id()};
    for (std::size_t at = first; at < old.arg_count(); ++at) {
      key.at(3 + at - first) = old.arg(at).type().id();
    }
    const auto [place, is_new] = callees_.try_emplace(key);
    if (is_new) place->second = resolve(old);
    return place->second;
  }

  Callee resolve(Instruction old) {
    FunctionLibrary::Overload best{};
    BuiltinUse best_use;
    Fit best_fit = Fit::None;
    std::string unsupported;
    std::optional<std::pair<FunctionLibrary::Overload, BuiltinUse>> misfit;
    for (const FunctionLibrary::Overload overload : library_.overloads()) {
      std::optional<BuiltinUse> use = BuiltinUse::of(old, *overload.builtin);
      if (!use) continue;
      const Fit fit = fit_of(*overload.function, *overload.builtin, *use);
      if (fit == Fit::None) {
        misfit.emplace(overload, std::move(*use));
        continue;
      }
      if (fit <= best_fit) continue;
      const bool is_derivative = old.op() >= spv::OpDPdx && old.op() <= spv::OpFwidthCoarse;
      const std::string lack = linker_.lack(overload.function->requirements, is_derivative);
      if (!lack.empty()) {
        unsupported = signature_text(*overload.function) + " needs " + lack +
                      ", which this shader does not have";
        continue;
      }
      best = overload;
      best_use = std::move(*use);
      best_fit = fit;
    }
    if (best_fit == Fit::None) {
      if (unsupported.empty() && misfit)
        unsupported = missing_overload(misfit->first, misfit->second);
      if (unsupported_.empty()) unsupported_ = unsupported;
      return {};
    }
    Type pair = best_use.results.size() == 2 ? old.type() : Type();
    if (best_use.out_pointer) {
      pair = module_.type(spv::OpTypeStruct, {best_use.results[0].id(), best_use.results[1].id()});
    }
    return {adapt(module_, best, linker_.link(*best.function), best_use, pair),
            pair ? pair : old.type(), best.builtin};
  }

  Module& module_;
  const FunctionLibrary& library_;
  Linker& linker_;
  std::map<Key, Callee> callees_;
  std::string unsupported_;
};

void check(const PatchConfig& config) {
  const auto library = std::make_shared<const FunctionLibrary>(config.module("library"));
  config.keep(library, library->triggers());
}

void run(Pass& pass) {
  const auto& library = pass.options().kept<FunctionLibrary>();
  Linker linker(library.code(), pass.module());
  // Not the library's own uses of a builtin: they stay, so that a function can wrap its builtin.
  const std::vector<Instruction> uses = linker.find_outside_library(library.overloaded());
  const RewriteSites on_images = find_sites(pass.module(), library.image_rules(), linker);
  for (const std::uint32_t sites :
       replace_sites(on_images, library.image_rules().names().size(), linker)) {
    pass.count(sites);
  }
  Emulator emulator(pass.module(), library, linker);
  for (const Instruction use : uses) {
    const auto make = [&](Builder& b, Instruction old) { return emulator.replace(b, old); };
    if (Builder::replace(use, make)) pass.count();
  }
  const std::string& left = on_images.left.empty() ? emulator.unsupported() : on_images.left;
  if (left.empty()) return;
  if (linker.has_linked_before()) return pass.remark(left);
  pass.leave(left);
}

}  // namespace

extern constexpr Patch emulate{
    .name = "emulate",
    .group = Group::Emulations,
    .summary = "Replaces GLSL builtins with your own functions.",
    .mends =
        "One of the driver's builtins is wrong or imprecise. To replace sqrt, for example, write "
        "`float emulate_sqrt(float x)` in a GLSL file and make a library of it with `shadermend "
        "compile`.",
    .cost =
        "Each use costs as much as your function does. A shader gets only the functions that it "
        "uses, once each.",
    .declines =
        "It leaves a use of a builtin if the library has no overload for its types, or if the "
        "function needs a capability, a SPIR-V version, an input or derivatives that the shader "
        "does not have. Shaders from Direct3D 10, 11 and 12 call few builtins: to change their "
        "pow, emulate exp2 and log2, and to change their normalize, emulate inversesqrt.",
    .options = {{.name = "library",
                 .type = OptionType::Module,
                 .summary = "The compiled library, with a function emulate_NAME for each builtin.",
                 .required = true}},
    .eliminates = true,
    .check = check,
    .run = run,
};

}  // namespace shadermend::patches
