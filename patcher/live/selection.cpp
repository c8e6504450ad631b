#include "live/selection.hpp"

#include <algorithm>
#include <map>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::live {
namespace {

using SelectorKind = ipc::Selector::Kind;

class Matches {
 public:
  void add(const ipc::Selector& selector, const ipc::ShaderInfo& shader) {
    Match& match = matches_[selector.kind == SelectorKind::Hash ? hash_text(selector.hash)
                                                                : selector.translator_name];
    match = {selector, match.is_used || shader.uses != 0};
  }
  bool empty() const { return matches_.empty(); }

  ipc::Selector only(std::string_view word) {
    constexpr std::size_t kMostNamed = 8;
    // The user goes by the list, which has only the shaders in use.
    const auto is_unused = [](const auto& entry) { return !entry.second.is_used; };
    if (!std::ranges::all_of(matches_, is_unused)) std::erase_if(matches_, is_unused);
    if (matches_.size() == 1) return matches_.begin()->second.selector;
    std::vector<std::string> names;
    for (const auto& [name, match] : matches_) {
      if (names.size() <= kMostNamed) names.push_back(names.size() < kMostNamed ? name : "...");
    }
    throw std::runtime_error("'" + std::string(word) + "' is ambiguous: it fits " +
                             counted(matches_.size(), "shader") + ": " + joined(names));
  }

 private:
  struct Match {
    ipc::Selector selector;
    bool is_used = false;
  };
  std::map<std::string, Match> matches_;
};

}  // namespace

ipc::Selector select_shaders(std::string_view word, std::span<const ipc::ShaderInfo> shaders) {
  const std::string wanted = lower_case(trimmed(word));
  if (wanted == "all") return {};
  const std::string digits = wanted.starts_with("0x") ? wanted.substr(2) : wanted;
  Matches whole;
  Matches by_hash;
  Matches by_start_of_name;
  for (const ipc::ShaderInfo& shader : digits.empty() ? shaders.first(0) : shaders) {
    const ipc::Selector itself{SelectorKind::Hash, shader.hash};
    const ipc::Selector variants{SelectorKind::TranslatorName, 0, shader.translator_name};
    const std::string translated = lower_case(shader.translator_name);
    if (translated == wanted) {
      whole.add(variants, shader);
    } else if (lower_case(shader.name) == wanted) {
      whole.add(itself, shader);
    }
    if (hash_text(shader.hash).starts_with(digits)) by_hash.add(itself, shader);
    if (translated.starts_with(wanted)) by_start_of_name.add(variants, shader);
  }
  // A debug name cannot take the place of a hash.
  if (parse_hash(digits) && !by_hash.empty()) return by_hash.only(word);
  for (Matches* matches : {&whole, &by_hash, &by_start_of_name}) {
    if (!matches->empty()) return matches->only(word);
  }
  throw std::runtime_error("the application has no shader '" + std::string(word) +
                           "'; `shadermend live list` shows those in use");
}

std::string selection_text(const ipc::Selector& selector) {
  if (selector.kind == SelectorKind::All) return "every shader";
  return "shader " + (selector.kind == SelectorKind::Hash ? hash_text(selector.hash)
                                                          : printable(selector.translator_name));
}

}  // namespace shadermend::live
