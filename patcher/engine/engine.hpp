// The one engine behind the layer and the program: words and context in, words and outcomes out.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/log.hpp"
#include "patches/apply.hpp"
#include "rules/target.hpp"

namespace shadermend {

// As the user wrote them.
struct Settings {
  std::string patches;
  std::string defects;
  std::string rules;           // Files or folders, separated as in PATH.
  bool default_rules = false;  // Read the XDG folders when `rules` is empty.
  std::string dump;
  std::string replace;
  bool validate = false;
};

// Settings that have been read and checked, and a tally of what came of them. One per instance.
class Configuration {
 public:
  // Bad input is logged and left out. `log` must outlive this.
  Configuration(const Settings& settings, const Log& log);
  ~Configuration();

  // The user gave no patch, defect, rule, dump or replacement.
  bool empty() const;
  // The worst of the bad input: within a rule file, a file that cannot be used, a misspelt list.
  enum class Fault : std::uint8_t { None, Rule, File, Usage };
  Fault fault() const;
  std::vector<std::filesystem::path> rule_files() const;
  // The summary, and warnings of rules and replacements that were never used.
  void log_summary() const;

  struct State;
  State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

struct Mended : Patched {
  bool changed() const { return !words.empty(); }

  std::string replacement;  // The file that took the original's place, if one did.
  // What could not be done: the code is bad, its replacement is, or the patched code is invalid.
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
};

// "replaced by F, isnan (2 sites)": what changed it.
std::string changes_text(const Mended& mended);

// A configuration narrowed to one application and device. Safe from any thread.
class Engine {
 public:
  // Drops the rules that cannot match `target`. `configuration` must outlive this.
  Engine(const Configuration& configuration, const Target& target);
  ~Engine();

  // It has something to do with shaders, if only to dump them.
  bool active() const;
  // It may hand the driver other code than the application's.
  bool may_change_code() const;
  // Some shader may get this patch.
  bool may_apply(std::string_view patch) const;
  // Features that those patches would use.
  Features wants() const;
  const std::vector<std::string>& hidden_extensions() const;
  // Of those hidden that are neither known nor among the device's.
  void warn_of_unknown_extensions(std::span<const std::string_view> offered) const;
  // Of the version, patches, defects, rules and replacement files: all that decides the output.
  std::uint64_t digest() const;

  // Whether the module is seen for the first time, or again for a pipeline.
  enum class Sight : std::uint8_t { First, Again };

  // Replaces, patches, validates, dumps and logs. Bad code is logged and left unchanged. Throws
  // only std::bad_alloc. For a module that nothing concerns, it neither allocates nor locks.
  Mended mend(Words words, const Context& context, Sight sight = Sight::First) const;
  // The same, for a caller that tells the user itself.
  Mended mend_without_log(Words words, const Context& context) const;

  // The application named a shader through VK_EXT_debug_utils; only a dump records it.
  bool records_names() const;
  void record_name(std::uint64_t hash, std::string_view name) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace shadermend
