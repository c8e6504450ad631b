// Patches as a user chose them: each with its options' values.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pass/option_value.hpp"

namespace shadermend {

class PatchConfig {
 public:
  // With the options' defaults.
  explicit PatchConfig(const Patch& patch);

  const Patch& patch() const { return *patch_; }

  bool has(std::string_view option) const { return value(option).present; }
  bool boolean(std::string_view option) const { return value(option).number != 0; }
  Word integer(std::string_view option) const { return static_cast<Word>(value(option).number); }
  double real(std::string_view option) const { return value(option).number; }
  const std::string& text(std::string_view option) const { return value(option).text; }
  Words module(std::string_view option) const { return *value(option).module; }
  void set(const Option& option, OptionValue value);

  // For what Patch::check works out once, and every run then reads, from any thread.
  // `triggers`, which `result` owns, are for a patch whose options decide them.
  void keep(std::shared_ptr<const void> result, std::span<const Enumerant> triggers = {}) const {
    kept_ = std::move(result);
    kept_triggers_ = triggers;
  }
  template <class T>
  const T& kept() const {
    if (!kept_) throw Declined("its options were never checked");
    return *static_cast<const T*>(kept_.get());
  }

  // The patch's own, or those that its options gave it.
  std::span<const Enumerant> triggers() const;
  // Whether it could change such a module. Allocates nothing.
  bool concerns(const ModuleSummary& summary) const;

  // As a user would write it, without defaults: "tess-limit:max=8".
  std::string to_string() const;
  // Equal for two that do the same: to_string(), with a file's hash in place of its path.
  const std::string& identity() const { return identity_; }

 private:
  const OptionValue& value(std::string_view option) const;
  std::string format(bool hash_modules) const;

  const Patch* patch_;
  std::vector<OptionValue> values_;
  std::string identity_;
  mutable std::shared_ptr<const void> kept_;
  mutable std::span<const Enumerant> kept_triggers_;
};

// In running order. A patch is there once, or once for each subject that it names.
class PatchSet {
 public:
  // Replaces an earlier one with the same patch and subject.
  void add(const PatchConfig& config);
  void add(const PatchSet& later);
  void remove(const Patch& patch);

  auto begin() const { return configs_.begin(); }
  auto end() const { return configs_.end(); }
  std::size_t size() const { return configs_.size(); }
  bool empty() const { return configs_.empty(); }
  bool has(const Patch& patch) const;

  // Whether any of them could change such a module. Allocates nothing.
  bool concerns(const ModuleSummary& summary) const;
  Features wants() const;

 private:
  std::vector<PatchConfig> configs_;
};

}  // namespace shadermend
