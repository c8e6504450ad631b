// A user's library, with each function `emulate_NAME` matched to the builtin that it stands in for.
#pragma once

#include "patches/functions/glsl_builtins.hpp"
#include "patches/functions/rewrite_rules.hpp"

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
  std::span<const Enumerant> overloaded() const { return std::span(triggers_).first(overloaded_); }
  // The functions that stand in for a builtin on an image.
  const RewriteRules& image_rules() const { return image_rules_; }
  // The instructions that either kind replaces.
  std::span<const Enumerant> triggers() const { return triggers_; }

 private:
  void add(const Library::Function& function);
  void add_image_rules(Words words, std::span<const Library::Function* const> functions);

  Library code_;
  std::vector<Overload> overloads_;
  RewriteRules image_rules_;
  std::vector<Enumerant> triggers_;
  std::size_t overloaded_ = 0;
};

// These two throw BadPatchConfig.
Library read_library(Words words);
void check_linkable(const Library::Function& function);

bool has_emulations(const Library& code);
// "emulate_pow(vec3, vec3)".
std::string signature_text(const Library::Function& function);

}  // namespace shadermend
