#include "engine/rules_digest.hpp"

#include <map>
#include <set>

#include "base/digest.hpp"
#include "engine/configuration_state.hpp"

namespace shadermend {
namespace {

template <class... Parts>
std::uint64_t digest_of(const Parts&... parts) {
  Digest digest;
  (digest.add(parts), ...);
  return digest.value();
}

// Of a list in which neither order nor repetition matters.
template <class List, class ItemDigest>
std::uint64_t set_digest(const List& list, ItemDigest item_digest) {
  std::set<std::uint64_t> items;
  for (const auto& item : list) items.insert(item_digest(item));
  Digest digest;
  for (const std::uint64_t item : items) digest.add(item);
  return digest.value();
}

// Of every key that picks shaders.
std::uint64_t selector_digest(const Rule& rule) {
  const auto plain = [](const auto& item) { return digest_of(item); };
  const auto range = [](HashRange hashes) { return digest_of(hashes.first, hashes.last); };
  const auto use = [](Use used) {
    return digest_of(static_cast<std::uint64_t>(used.vocabulary), std::uint64_t{used.value});
  };
  return digest_of(rule.stages.bits(), set_digest(rule.entries, plain),
                   set_digest(rule.hashes, range), set_digest(rule.fingerprints, plain),
                   set_digest(rule.strings, plain), set_digest(rule.uses, use));
}

// What the rules do about one patch, or about replacements. A later action overrides an earlier
// one, so only neighbours that do the same can change places.
class Actions {
 public:
  void add(std::uint64_t action, std::uint64_t selector) {
    if (action != action_) {
      earlier_ = value();
      action_ = action;
      selectors_ = 0;
    }
    selectors_ += selector;
  }
  std::uint64_t value() const { return digest_of(earlier_, action_, selectors_); }

 private:
  std::uint64_t earlier_ = 0;
  std::uint64_t action_ = 0;
  std::uint64_t selectors_ = 0;  // A sum, so that their order is lost.
};

}  // namespace

std::uint64_t rules_digest(std::span<const Rule* const> rules) {
  std::map<std::string_view, Actions> patches;
  Actions replacements;
  // Thousands of rules may share a list or a file.
  std::map<const PatchSet*, std::map<std::string_view, Digest>> lists;
  std::map<std::string_view, std::uint64_t> files;
  for (const Rule* rule : rules) {
    const std::uint64_t selector = selector_digest(*rule);
    if (rule->patches) {
      const auto [list, is_new] = lists.try_emplace(rule->patches.get());
      if (is_new) {
        for (const PatchConfig& config : *rule->patches) {
          list->second[config.patch().name].add(config.identity());
        }
      }
      for (const auto& [name, configs] : list->second) patches[name].add(configs.value(), selector);
    }
    for (const Patch* skipped : rule->skips) {
      // It takes out only what a rule has added by then.
      const auto added = patches.find(skipped->name);
      if (added != patches.end()) added->second.add(digest_of("skip"), selector);
    }
    if (!rule->replacement.empty()) {
      const auto [file, is_new] = files.try_emplace(rule->replacement);
      if (is_new) file->second = file_digest(rule->replacement);
      replacements.add(file->second, selector);
    }
  }
  Digest digest;
  digest.add(replacements.value());
  for (const auto& [name, actions] : patches) digest.add(actions.value());
  return digest.value();
}

}  // namespace shadermend
