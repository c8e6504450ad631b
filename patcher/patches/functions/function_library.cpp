#include "patches/functions/function_library.hpp"

#include "base/spelling.hpp"
#include "pass/patch_config.hpp"

namespace shadermend {
namespace {

constexpr std::string_view kPrefix = "emulate_";

Library read_library(Words words) {
  try {
    return Library(words);
  } catch (const Malformed& error) {
    throw BadPatchConfig(std::string("the library cannot be read: ") + error.what());
  }
}

[[noreturn]] void reject_name(const Library::Function& function, std::string_view name) {
  if (const std::string_view why = why_irreplaceable(name); !why.empty()) {
    throw BadPatchConfig(function.name + " cannot replace " + std::string(name) + ": " +
                         std::string(why));
  }
  std::vector<std::string_view> names;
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
                       (has_size(true) && has_size(false)
                            ? "; compilers widen a scalar beside a vector, so take two vectors"
                            : ""));
}

}  // namespace

std::string signature_text(const Library::Function& function) {
  std::string types;
  for (const Library::Parameter& parameter : function.parameters) {
    types += (types.empty() ? "" : ", ") + parameter.shape.glsl_name();
  }
  return function.name + "(" + types + ")";
}

FunctionLibrary::FunctionLibrary(Words words) : code_(read_library(words)) {
  std::size_t count = 0;
  for (const Library::Function& function : code_.functions()) {
    if (!function.name.starts_with(kPrefix)) continue;
    if (++count > kMaxEmulatedFunctions) {
      throw BadPatchConfig("the library has more than " + std::to_string(kMaxEmulatedFunctions) +
                           " functions named emulate_NAME");
    }
    add(function);
  }
  if (overloads_.empty()) {
    throw BadPatchConfig(
        "the library names no builtin: it has no function called emulate_NAME, or its names or "
        "uncalled functions were stripped");
  }
}

void FunctionLibrary::add(const Library::Function& function) {
  const std::string_view name = std::string_view(function.name).substr(kPrefix.size());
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
  if (!function.requirements.fault.empty()) {
    throw BadPatchConfig(
        signature_text(function) + " " + function.requirements.fault +
        "; a library's functions may only compute from their parameters, and without "
        "recursion");
  }
  if (overloads_.size() == before) reject_signature(function, name);
}

}  // namespace shadermend
