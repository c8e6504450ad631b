// Patches as a user chose them: each with its options' values.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "patches/patch.hpp"

namespace shadermend {

// A wrong name or option. The text says which, and what would be right.
class BadChoice : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct OptionValue {
  bool present = false;
  std::string text;  // Normalised: equal values have equal text.
  double number = 0;
  std::shared_ptr<const std::vector<Word>> module;
};

class Choice {
 public:
  // With the options' defaults.
  explicit Choice(const Patch& patch);

  const Patch& patch() const { return *patch_; }

  bool has(std::string_view option) const { return value(option).present; }
  bool boolean(std::string_view option) const { return value(option).number != 0; }
  Word integer(std::string_view option) const { return static_cast<Word>(value(option).number); }
  double real(std::string_view option) const { return value(option).number; }
  const std::string& text(std::string_view option) const { return value(option).text; }
  Words module(std::string_view option) const { return *value(option).module; }
  void set(const Option& option, OptionValue value);

  // For what Patch::check works out once, and every run then reads, from any thread.
  void keep(std::shared_ptr<const void> result) const { kept_ = std::move(result); }
  template <class T>
  const T& kept() const {
    if (!kept_) throw Declined("its options were never checked");
    return *static_cast<const T*>(kept_.get());
  }

  // As a user would write it, without defaults: "tess-limit:max=8".
  std::string spelling() const;
  // Equal for choices that do the same: the spelling, with a file's hash in place of its path.
  const std::string& identity() const { return identity_; }

 private:
  const OptionValue& value(std::string_view option) const;
  std::string spell(bool hash_modules) const;

  const Patch* patch_;
  std::vector<OptionValue> values_;
  std::string identity_;
  mutable std::shared_ptr<const void> kept_;
};

// Choices in running order. A patch is there once, or once for each subject that it names.
class Selection {
 public:
  // Takes the place of an earlier choice of the same.
  void add(const Choice& choice);
  void add(const Selection& later);
  void remove(const Patch& patch);

  auto begin() const { return choices_.begin(); }
  auto end() const { return choices_.end(); }
  std::size_t size() const { return choices_.size(); }
  bool empty() const { return choices_.empty(); }
  bool has(const Patch& patch) const;

  // Whether any of them could change a module with these facts. Allocates nothing.
  bool concerns(const Facts& facts) const;
  Features wants() const;

 private:
  std::vector<Choice> choices_;
};

}  // namespace shadermend
