#include "live/saved_fix.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "engine/fix_file.hpp"
#include "engine/record.hpp"
#include "engine/rule_files.hpp"
#include "os/replace_file.hpp"

namespace shadermend::live {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSavedHeading = "Written by `shadermend live save`.";

// The first line of a file that holds one launch's changes and nothing else.
std::string seal_of(std::string_view rest, std::uint64_t session) {
  Digest digest;
  digest.add(session);
  digest.add(rest);
  return "# Checksum " + hash_text(digest.value()) + "\n";
}

std::optional<std::string> earlier_save(const Path& path, std::uint64_t session) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > kMaxRuleFileBytes)
    return {};
  std::string text = read_file(path, kMaxRuleFileBytes);
  const std::string_view rest = std::string_view(text).substr(text.find('\n') + 1);
  if (!text.starts_with(seal_of(rest, session))) return {};
  return text;
}

bool can_hold(const Path& path, const std::string& bytes) {
  std::error_code error;
  if (!fs::exists(fs::symlink_status(path, error))) return true;
  return fs::file_size(path, error) == bytes.size() && read_file(path, bytes.size()) == bytes;
}

// The module and its source, under the first name that nothing else has. A source with includes
// gets a folder, in which they keep their names.
Path save_replacement(const ipc::Change& change, const Path& folder, std::vector<Path>& written) {
  for (unsigned number = 1;; ++number) {
    const std::string stem =
        hash_text(change.shaders.hash) + (number == 1 ? "" : "-" + std::to_string(number));
    std::vector<std::pair<Path, const std::string*>> files{
        {folder / (stem + ".spv"), &change.code}};
    for (const ipc::SourceFile& source : change.sources) {
      const Path name = Path(source.name).lexically_normal();
      if (name.empty() || name.is_absolute() || *name.begin() == "..") {
        throw FileError(name, "a source cannot be saved under this name");
      }
      files.emplace_back(change.sources.size() == 1 ? folder / (stem + name.extension().string())
                                                    : folder / (stem + "-source") / name,
                         &source.text);
    }
    const auto is_free = [](const auto& file) { return can_hold(file.first, *file.second); };
    if (!std::ranges::all_of(files, is_free)) continue;
    for (const auto& [path, bytes] : files) {
      std::error_code ignored;
      if (!fs::exists(path, ignored)) replace_file(path, *bytes);
      written.push_back(path);
    }
    return fs::absolute(files[0].first);
  }
}

// A lasting name, unless that would take in a shader that the change leaves alone.
ShaderIdentity identity_for(const ipc::Selector& selector,
                            const std::vector<ipc::ShaderInfo>& shaders) {
  if (selector.kind == ipc::Selector::Kind::TranslatorName) {
    return {.translator_name = selector.translator_name};
  }
  const auto shader = std::ranges::find(shaders, selector.hash, &ipc::ShaderInfo::hash);
  if (shader == shaders.end()) return {selector.hash};
  const bool is_shared = std::ranges::any_of(shaders, [&](const ipc::ShaderInfo& other) {
    return other.hash != shader->hash &&
           (shader->translator_name.empty() ? other.fingerprint == shader->fingerprint
                                            : other.translator_name == shader->translator_name);
  });
  if (is_shared) return {selector.hash};
  return {shader->hash, shader->fingerprint, shader->translator_name};
}

RuleDraft rule_for(const ipc::Change& change, const ipc::Greeting& about,
                   const std::vector<ipc::ShaderInfo>& shaders) {
  RuleDraft rule{.app = about.exe.empty() ? about.app : "", .exe = about.exe};
  const PatchList list = parse_patch_list(change.patches, ListOf::Patches, module_loader());
  if (!list.errors.empty()) throw std::runtime_error(list.errors[0]);
  std::vector<std::string_view> names;
  for (const PatchConfig& config : list.patch_set) {
    rule.patches.push_back(config.to_string());
    names.push_back(config.patch().name);
  }
  if (change.shaders.kind == ipc::Selector::Kind::All) return rule;
  rule.shaders = {identity_for(change.shaders, shaders)};
  const auto shader = std::ranges::find_if(
      shaders, [&](const ipc::ShaderInfo& each) { return change.shaders.selects(each); });
  if (shader != shaders.end() && !shader->name.empty()) {
    rule.name = (names.empty() ? "an edit of " : joined(names, " and ") + " on ") + shader->name;
  }
  return rule;
}

}  // namespace

SavedFix save_fix(Client& client, const Path& path, bool force) {
  check_fix_file(path, force);
  const ipc::Reply applied = client.call({ipc::Request::Kind::Changes});
  if (applied.changes.empty()) {
    throw std::runtime_error("there is nothing to save: " + client.title() + " has no live change");
  }
  const std::vector<ipc::ShaderInfo> shaders = client.shaders();
  const ipc::Greeting& about = client.greeting();
  SavedFix saved;
  std::vector<RuleDraft> rules;
  for (const ipc::Change& change : applied.changes) {
    rules.push_back(rule_for(change, about, shaders));
  }
  for (std::size_t at = 0; at < rules.size(); ++at) {
    if (applied.changes[at].code.empty()) continue;
    rules[at].replacement = save_replacement(applied.changes[at], path.parent_path(), saved.files);
  }

  std::error_code ignored;
  bool is_in_force = false;
  for (const std::string& file : applied.rule_files) {
    const bool is_this = fs::equivalent(file, path, ignored);
    is_in_force |= is_this;
    if (!is_this) saved.other_rule_files.emplace_back(file);
  }
  // What has been cleared since that save must go.
  const std::optional<std::string> earlier =
      is_in_force ? std::nullopt : earlier_save(path, about.session);
  saved.was_added_to = !earlier && fs::exists(path, ignored) && !fs::is_empty(path, ignored);
  saved.rules = rules.size();
  if (saved.was_added_to) {
    saved.new_rules = add_to_fix_file(path, rules, kSavedHeading, force);
    return saved;
  }
  const std::string text = new_fix_text(path, rules, kSavedHeading);
  replace_file(path, seal_of(text, about.session) + text);
  saved.new_rules = rules.size();
  return saved;
}

}  // namespace shadermend::live
