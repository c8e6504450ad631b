#include "patches/functions/function_library.hpp"

#include <algorithm>

#include "base/spelling.hpp"
#include "pass/option_value.hpp"
#include "patches/functions/image_builtins.hpp"

namespace shadermend {
namespace {

constexpr std::string_view kPrefix = "emulate_";

std::string_view builtin_name(const Library::Function& function) {
  return std::string_view(function.name).substr(kPrefix.size());
}

[[noreturn]] void reject_name(const Library::Function& function, std::string_view name) {
  if (const std::string_view why = why_irreplaceable(name); !why.empty()) {
    throw BadPatchConfig(function.name + " cannot replace " + std::string(name) + ": " +
                         std::string(why));
  }
  std::vector<std::string_view> names = image_builtin_names();
  for (const GlslBuiltin& builtin : glsl_builtins()) names.push_back(builtin.name);
  throw BadPatchConfig(function.name +
                       " names no builtin: " + unknown_word("builtin", name, names));
}

[[noreturn]] void reject_signature(const Library::Function& function, std::string_view name) {
  const auto has_size = [&](bool vector) {
    return std::any_of(function.parameters.begin(), function.parameters.end(),
                       [&](auto parameter) { return (parameter.shape.components > 1) == vector; });
  };
  throw BadPatchConfig(function.result.glsl_name() + " " + signature_text(function) +
                       " has the signature of no instruction for " + std::string(name) +
                       (has_size(true) && has_size(false) && !function.parameters[0].opaque
                            ? "; compilers widen a scalar beside a vector, so take two vectors"
                            : ""));
}

}  // namespace

Library read_library(Words words) {
  try {
    return Library(words);
  } catch (const Malformed& error) {
    throw BadPatchConfig(std::string("the library cannot be read: ") + error.what());
  }
}

void check_linkable(const Library::Function& function) {
  if (function.requirements.fault.empty()) return;
  throw BadPatchConfig(signature_text(function) + " " + function.requirements.fault +
                       "; a library's functions may only compute from their parameters and some "
                       "builtin inputs, and without recursion");
}

bool has_emulations(const Library& code) {
  return std::ranges::any_of(code.functions(), [](const Library::Function& function) {
    return function.name.starts_with(kPrefix);
  });
}

std::string signature_text(const Library::Function& function) {
  std::string types;
  for (const Library::Parameter& parameter : function.parameters) {
    types += (types.empty() ? "" : ", ") + parameter.glsl_name();
  }
  return function.name + "(" + types + ")";
}

FunctionLibrary::FunctionLibrary(Words words) : code_(read_library(words)) {
  const std::vector<std::string_view> on_images = image_builtin_names();
  std::vector<const Library::Function*> image_functions;
  std::size_t count = 0;
  for (const Library::Function& function : code_.functions()) {
    if (!function.name.starts_with(kPrefix)) continue;
    if (++count > kMaxEmulatedFunctions) {
      throw BadPatchConfig("the library has more than " + std::to_string(kMaxEmulatedFunctions) +
                           " functions named emulate_NAME");
    }
    if (std::ranges::count(on_images, builtin_name(function)) == 0) {
      add(function);
    } else {
      image_functions.push_back(&function);
    }
  }
  if (count == 0) {
    throw BadPatchConfig(
        "the library names no builtin: it has no function called emulate_NAME, or its names or "
        "uncalled functions were stripped; its rules, if it has any, are for the patch `rewrite`");
  }
  overloaded_ = triggers_.size();
  if (!image_functions.empty()) add_image_rules(words, image_functions);
}

void FunctionLibrary::add_image_rules(Words words,
                                      std::span<const Library::Function* const> functions) {
  Module module(words, scan(words));
  std::vector<Id> calls;
  for (const Library::Function* function : functions) {
    check_linkable(*function);
    calls.push_back(add_builtin_call(module, builtin_name(*function), *function));
    if (calls.back() == 0) reject_signature(*function, builtin_name(*function));
  }
  const ValueOrigins origins(module, ParameterAliasing::None);
  for (std::size_t at = 0; at < calls.size(); ++at) {
    image_rules_.add(functions[at]->name, read_pattern(origins, calls[at]), *functions[at]);
  }
  image_rules_.index();
  for (const Enumerant trigger : image_rules_.triggers()) triggers_.push_back(trigger);
}

void FunctionLibrary::add(const Library::Function& function) {
  const std::string_view name = builtin_name(function);
  const std::size_t before = overloads_.size();
  bool is_known = false;
  for (const GlslBuiltin& builtin : glsl_builtins()) {
    if (builtin.name != name) continue;
    is_known = true;
    if (!builtin.accepts(function)) continue;
    const auto is_same = [&](const Overload& other) { return other.builtin == &builtin; };
    if (std::none_of(overloads_.begin(), overloads_.end(), is_same)) {
      triggers_.push_back(builtin.op == spv::OpExtInst
                              ? Enumerant(static_cast<GLSLstd450>(builtin.operation))
                              : Enumerant(builtin.op));
    }
    overloads_.push_back({&builtin, &function});
  }
  if (!is_known) reject_name(function, name);
  check_linkable(function);
  if (overloads_.size() == before) reject_signature(function, name);
}

}  // namespace shadermend
