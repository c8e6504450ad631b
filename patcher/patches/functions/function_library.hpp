// A user's library, with each function `emulate_NAME` matched to the builtin that it stands in for.
#pragma once

#include "patches/functions/glsl_builtins.hpp"

namespace shadermend {

inline constexpr std::size_t kMaxEmulatedFunctions = 1024;

class FunctionLibrary {
 public:
  struct Overload {
    const GlslBuiltin* builtin;
    const Library::Function* function;
  };

  // Throws BadPatchConfig with the function's name and the cause.
  explicit FunctionLibrary(Words words);
  FunctionLibrary(const FunctionLibrary&) = delete;
  FunctionLibrary& operator=(const FunctionLibrary&) = delete;

  const Library& code() const { return code_; }
  const std::vector<Overload>& overloads() const { return overloads_; }
  // The instructions that they replace.
  std::span<const Enumerant> triggers() const { return triggers_; }

 private:
  void add(const Library::Function& function);

  Library code_;
  std::vector<Overload> overloads_;
  std::vector<Enumerant> triggers_;
};

// "emulate_pow(vec3, vec3)".
std::string signature_text(const Library::Function& function);

}  // namespace shadermend
