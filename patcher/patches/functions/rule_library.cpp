#include "patches/functions/rule_library.hpp"

#include <algorithm>
#include <map>

#include "pass/option_value.hpp"
#include "patches/functions/function_library.hpp"

namespace shadermend {
namespace {

using Function = Library::Function;

constexpr std::string_view kMatch = "match_";
constexpr std::string_view kReplace = "replace_";

// One that the library calls itself may be a helper with such a name.
bool needs_partner(const Function& function) {
  return !function.is_called &&
         (function.name.starts_with(kMatch) || function.name.starts_with(kReplace));
}

bool take_the_same(const Function& a, const Function& b) {
  return std::ranges::equal(a.parameters, b.parameters, [](const auto& x, const auto& y) {
    return x.shape == y.shape && x.opaque == y.opaque;
  });
}

std::string declaration_text(const Function& function) {
  return function.result.glsl_name() + " " + signature_text(function);
}

class Pairing {
 public:
  explicit Pairing(const Library& code) {
    for (const Function& function : code.functions()) {
      if (!function.name.starts_with(kMatch) && !function.name.starts_with(kReplace)) continue;
      by_name_[function.name].push_back(&function);
      if (++count_ > 2 * kMaxRewritePatterns) {
        throw BadPatchConfig("the library has more than " + std::to_string(kMaxRewritePatterns) +
                             " pairs of functions named match_NAME and replace_NAME");
      }
    }
  }

  // Null for a helper.
  const Function* partner_of(const Function& function) const {
    const bool is_match = function.name.starts_with(kMatch);
    if (!is_match && !function.name.starts_with(kReplace)) return nullptr;
    const std::string name = std::string(is_match ? kReplace : kMatch) +
                             function.name.substr((is_match ? kMatch : kReplace).size());
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) {
      if (!needs_partner(function)) return nullptr;
      throw BadPatchConfig(signature_text(function) + " has no " + name + " to go with it");
    }
    const Function* nearest = found->second.back();
    for (const Function* other : found->second) {
      if (take_the_same(function, *other)) nearest = other;
    }
    if (take_the_same(function, *nearest) && function.result == nearest->result) return nearest;
    if (!needs_partner(function)) return nullptr;
    throw BadPatchConfig(declaration_text(function) + " and " + declaration_text(*nearest) +
                         " have differing signatures");
  }

 private:
  std::map<std::string_view, std::vector<const Function*>> by_name_;
  std::size_t count_ = 0;
};

}  // namespace

RuleLibrary::RuleLibrary(Words words) : code_(read_library(words)) {
  const Pairing pairing(code_);
  Module module(words, scan(words));
  const ValueOrigins origins(module, ParameterAliasing::None);
  for (const Function& function : code_.functions()) {
    const Function* const partner = pairing.partner_of(function);
    if (partner == nullptr) continue;
    check_linkable(function);
    if (!function.name.starts_with(kMatch)) continue;
    try {
      rules_.add(function.name.substr(kMatch.size()), read_pattern(origins, function.id), *partner);
    } catch (const BadPatchConfig& cause) {
      throw BadPatchConfig(signature_text(function) + " cannot be matched: it " + cause.what());
    }
  }
  if (rules_.names().empty()) {
    throw BadPatchConfig(
        has_emulations(code_)
            ? "the library has no rule, only functions for the patch `emulate`"
            : "the library has no rule: it has no functions called match_NAME and replace_NAME, or "
              "its names or uncalled functions were stripped");
  }
  rules_.index();
}

bool has_rule_functions(const Library& code) {
  return std::ranges::any_of(code.functions(), needs_partner);
}

void check_library(Words words) {
  const Library code = read_library(words);
  if (!has_emulations(code) && !has_rule_functions(code)) {
    throw BadPatchConfig(
        "the library has no function called emulate_NAME, and none called match_NAME or "
        "replace_NAME");
  }
  if (has_emulations(code)) const FunctionLibrary checked(words);
  if (has_rule_functions(code)) const RuleLibrary checked(words);
}

}  // namespace shadermend
