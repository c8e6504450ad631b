#include "control/live_changes.hpp"

#include <algorithm>
#include <utility>

#include "engine/configuration_state.hpp"
#include "engine/last_good.hpp"
#include "engine/patch_files.hpp"
#include "ipc/endpoint.hpp"
#include "live/live.hpp"
#include "rules/rule_writer.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::layer {
namespace {

using SelectorKind = ipc::Selector::Kind;
using ShortfallKind = ipc::Shortfall::Kind;

// Throws std::runtime_error.
PatchSet patches_in(const std::string& list) {
  PatchList parsed = LastGood::of_process().patch_list(list, ListOf::Patches, {});
  if (!parsed.errors.empty()) throw std::runtime_error(parsed.errors[0]);
  return std::move(parsed.patch_set);
}

std::vector<std::string> spellings_of(const PatchSet& patches) {
  std::vector<std::string> spellings;
  for (const PatchConfig& config : patches) spellings.push_back(config.to_string());
  return spellings;
}

ShortfallKind shortfall_kind(Unreached::Kind kind) {
  if (kind == Unreached::Kind::Declined) return ShortfallKind::Declined;
  return kind == Unreached::Kind::Waiting ? ShortfallKind::Waiting : ShortfallKind::Failed;
}

// Why a change reached nothing that it should have; empty if it reached something.
std::string total_failure(const ipc::Reply& reply, const ipc::Selector& shaders) {
  const auto failure = std::ranges::find_if(reply.shortfalls, [&](const ipc::Shortfall& each) {
    return each.kind == ShortfallKind::Failed &&
           (shaders.kind != SelectorKind::Hash || shaders.hash == each.hash);
  });
  if (reply.changed_pipelines != 0 || failure == reply.shortfalls.end()) return {};
  return "shader " + hash_text(failure->hash) + " cannot be changed: " + failure->why;
}

// The patches and the replacements that the application was started with.
void add_settings(std::vector<ipc::Change>& changes, const ConfigurationInForce& in_force) {
  const ConfigurationState& state = in_force.configuration->state();
  if (!state.patches.empty()) {
    const auto anchored = [&](const Path& file) {
      return (in_force.settings.folder / file).string();
    };
    changes.push_back({{}, with_files_renamed(joined(spellings_of(state.patches), ","), anchored)});
  }
  for (const auto& [hash, file] : state.replacements) {
    const std::optional<std::vector<Word>> original = original_code(hash);
    try {
      const std::vector<Word> words =
          original ? LastGood::of_process().replacement(file.path, *original, Features::all()).words
                   : read_module(file.path);
      // The folder may be a dump, with every shader in it.
      if (module_hash(words) == hash) continue;
      changes.push_back({{SelectorKind::Hash, hash}, "", std::string(bytes_of(words))});
    } catch (const FileError&) {
      continue;  // It replaces nothing.
    }
  }
}

}  // namespace

ipc::Reply LiveChanges::answer(const ipc::Request& request, const Path& folder) try {
  using Kind = ipc::Request::Kind;
  const ipc::Selector& selector = request.change.shaders;
  // A selector without its name would make a rule for every shader.
  if (selector.kind > SelectorKind::TranslatorName ||
      (selector.kind == SelectorKind::TranslatorName) == selector.translator_name.empty()) {
    throw ipc::BadMessage();
  }
  switch (request.kind) {
    case Kind::List: return {.warnings = complaints_, .shaders = shaders_.shaders()};
    case Kind::Code:
      return {.code = std::string(
                  bytes_of(original_code(selector.hash).value_or(std::vector<Word>())))};
    case Kind::Changes: return all_changes();
    case Kind::Add:
      return request.change.code.empty() ? add(request.change) : replace(request.change);
    case Kind::Clear: return clear(selector);
    case Kind::Try: return try_rules(request.trial, folder);
  }
  throw ipc::BadMessage();
} catch (const std::runtime_error& error) {
  return {.error = error.what()};
}

ipc::Reply LiveChanges::add(ipc::Change change) {
  State next = state_;
  const auto is_earlier = [&](const ipc::Change& each) {
    return each.shaders == change.shaders && each.code.empty();
  };
  const auto earlier = std::ranges::find_if(next.changes, is_earlier);
  PatchSet patches = patches_in(earlier != next.changes.end() ? earlier->patches : "");
  patches.add(patches_in(change.patches));
  if (patches.empty()) throw ipc::BadMessage();
  std::erase_if(next.changes, is_earlier);
  next.changes.push_back({change.shaders, joined(spellings_of(patches), ",")});

  State before = state_;
  ipc::Reply reply = enter(std::move(next));
  if (std::string failure = total_failure(reply, change.shaders); !failure.empty()) {
    enter(std::move(before));
    return {.error = std::move(failure)};
  }
  return reply;
}

ipc::Reply LiveChanges::replace(const ipc::Change& change) {
  if (change.shaders.kind != SelectorKind::Hash || !change.patches.empty()) throw ipc::BadMessage();
  const std::uint64_t hash = change.shaders.hash;
  const std::optional<std::vector<Word>> original = original_code(hash);
  if (!original)
    throw std::runtime_error("the application has no shader " + hash_text(hash) + " now");
  const HeldModule fresh(change.code);
  std::string beyond;
  try {
    beyond = read_replacement(fresh.path(), *original, Features::all()).beyond;
  } catch (const FileError& error) {
    const std::string_view cause =
        std::string_view(error.what()).substr(fresh.path().native().size());
    throw std::runtime_error("the edit does not fit shader " + hash_text(hash) +
                             std::string(cause));
  }
  // At a launch this is a warning, but here a slip of the keyboard would crash the driver.
  if (!beyond.empty()) {
    throw std::runtime_error(
        "the edit uses what the original does not, so the pipeline may not provide it: " + beyond);
  }

  State before = state_;
  State next = state_;
  const auto is_earlier = [&](const ipc::Change& each) {
    return each.shaders == change.shaders && !each.code.empty();
  };
  std::erase_if(next.changes, is_earlier);
  next.changes.push_back(change);
  const HeldModule& held = modules_.try_emplace(hash, "").first->second;
  held.become(fresh);
  ipc::Reply reply = enter(std::move(next));
  std::string failure = total_failure(reply, change.shaders);
  // It is valid, but not with this device's features.
  const std::string subject = held.path().string() + ": ";
  for (const std::string& complaint : complaints_) {
    const std::size_t at = complaint.find(subject);
    if (at != complaint.npos) failure = complaint.substr(at + subject.size());
  }
  if (!failure.empty()) {
    const auto earlier = std::ranges::find_if(before.changes, is_earlier);
    if (earlier != before.changes.end()) held.become(HeldModule(earlier->code));
    enter(std::move(before));
    return {.error = std::move(failure)};
  }
  return reply;
}

ipc::Reply LiveChanges::clear(const ipc::Selector& selector) {
  std::vector<ipc::ShaderInfo> shaders = shaders_.shaders();
  std::erase_if(shaders, [&](const ipc::ShaderInfo& shader) { return !selector.selects(shader); });
  const auto reaches_them = [&](const ipc::Change& change) {
    return std::ranges::any_of(shaders,
                               [&](const auto& each) { return change.shaders.selects(each); });
  };
  State next = state_;
  std::erase_if(next.changes, [&](const ipc::Change& change) {
    return selector.kind == SelectorKind::All || change.shaders == selector ||
           (change.shaders.kind == SelectorKind::Hash && reaches_them(change));
  });
  ipc::Reply reply = enter(std::move(next));
  for (const ipc::Change& change : state_.changes) {
    if (!reaches_them(change)) continue;
    const std::string name =
        change.shaders.kind == SelectorKind::All ? "all" : change.shaders.translator_name;
    reply.warnings.push_back("it keeps " + change.patches + ", which was given to " + name +
                             "; `shadermend live clear " + name + "` takes that back");
  }
  return reply;
}

ipc::Reply LiveChanges::try_rules(const ipc::Trial& trial, const Path& folder) {
  if (trial.dump.find_first_of(std::string_view("/\0", 2)) != std::string::npos)
    throw ipc::BadMessage();
  const Path dump = trial.dump.empty() ? Path() : ipc::trial_dump(folder / trial.dump);
  if (trial.rules == state_.trial && dump == state_.dump) return {};
  return enter({state_.changes, trial.rules, dump});
}

void LiveChanges::start_with(const ipc::Trial& trial, const Path& folder) try {
  log_reply(try_rules(trial, folder));
} catch (const std::runtime_error& error) {
  log_.warn(error.what());
}

ipc::Reply LiveChanges::all_changes() {
  ipc::Reply reply;
  const std::vector<ConfigurationInForce> in_force = configurations_in_force();
  if (!in_force.empty()) {
    add_settings(reply.changes, in_force[0]);
    for (const LoadedRules::File& file : in_force[0].configuration->state().rules.files) {
      if (file.rules != 0) reply.rule_files.push_back(in_force[0].settings.folder / file.path);
    }
  }
  for (const ipc::Change& change : state_.changes) {
    std::erase_if(reply.changes, [&](const ipc::Change& earlier) {
      return earlier.shaders == change.shaders && !earlier.code.empty() && !change.code.empty();
    });
    reply.changes.push_back(change);
  }
  return reply;
}

std::string LiveChanges::rules_text(const State& state) const {
  std::string text;
  for (const ipc::Change& change : state.changes) {
    RuleDraft rule{.patches = spellings_of(patches_in(change.patches))};
    if (change.shaders.kind != SelectorKind::All) {
      rule.shaders = {
          {.hash = change.shaders.hash, .translator_name = change.shaders.translator_name}};
    }
    if (!change.code.empty()) rule.replacement = modules_.at(change.shaders.hash).path();
    text += rule_text(rule);
  }
  return text + state.trial;
}

// Throws std::runtime_error, and then nothing has changed.
ipc::Reply LiveChanges::enter(State state) {
  const FileWatch::Time start = std::chrono::system_clock::now();
  ChangeReport report = put_in_force(rules_text(state), state.dump);
  if (!report.errors.empty()) throw std::runtime_error(report.errors[0]);
  state_ = std::move(state);
  files_.add_files(start);

  ipc::Reply reply{.warnings = std::move(report.warnings), .changed_pipelines = report.changed};
  const std::vector<std::string> known =
      std::exchange(complaints_, LastGood::of_process().take_complaints());
  for (const std::string& complaint : complaints_) {
    if (std::ranges::count(known, complaint) == 0) reply.warnings.push_back(complaint);
  }
  for (Unreached& each : report.unreached) {
    reply.shortfalls.push_back(
        {shortfall_kind(each.kind), each.shader, each.pipelines, std::move(each.reason)});
  }
  return reply;
}

void LiveChanges::look_at_files() {
  if (!files_.has_seen_a_save()) return;
  const ipc::Reply reply = enter(state_);
  log_reply(reply);
  log_.info("read the saved files again: " + counted(reply.changed_pipelines, "pipeline") +
            " changed");
}

void LiveChanges::log_reply(const ipc::Reply& reply) const {
  for (const std::string& warning : reply.warnings) log_.warn(warning);
  for (const ipc::Shortfall& shortfall : reply.shortfalls) {
    log_.write(shortfall.kind == ShortfallKind::Declined ? LogLevel::Info : LogLevel::Warn,
               "shader " + hash_text(shortfall.hash) + ": " + shortfall.why);
  }
}

}  // namespace shadermend::layer
