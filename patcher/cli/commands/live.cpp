#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/settings_arguments.hpp"
#include "launch/launch.hpp"
#include "live/edit.hpp"
#include "live/outcome.hpp"
#include "live/saved_fix.hpp"
#include "live/selection.hpp"
#include "os/console.hpp"

namespace shadermend {
namespace {

using RequestKind = ipc::Request::Kind;

constexpr const char* kShaderHelp = "A hash, a translator's name, the start of either, or all";

ValueSyntax shader_or_all() { return one_of("HASH", std::array{"all"}); }

class LiveCommand : public Command {
 protected:
  Argument pid_argument() {
    return {"--pid", &pid_, "PID", "The application, if several are live"};
  }
  live::Client connect(const Signals* signals = nullptr) const {
    return live::connect_to_application(pid_, signals);
  }

 private:
  unsigned pid_ = 0;
};

class LiveList final : public LiveCommand {
 public:
  Syntax syntax() override {
    return {.summary = "List the shaders that were used in the last moments",
            .details = "The most used come first. A paused application keeps its list.",
            .examples = {"shadermend live list", "shadermend live list --json --pid 4242"},
            .arguments = {{"--json", &json_, "", "Print JSON"},
                          {"--all", &all_, "", "Also those that are not in use"},
                          pid_argument()}};
  }

  int run() override {
    ipc::Reply reply = connect().call({RequestKind::List});
    std::erase_if(reply.shaders,
                  [&](const ipc::ShaderInfo& each) { return !all_ && each.uses == 0; });
    live::print_shortfalls(reply, false);
    print(json_ ? as_json(reply.shaders) : as_table(reply.shaders));
    return kExitSuccess;
  }

 private:
  static std::string as_json(const std::vector<ipc::ShaderInfo>& shaders) {
    Json list = Json::array();
    for (const ipc::ShaderInfo& shader : shaders) {
      list.push_back({{"hash", hash_text(shader.hash)},
                      {"stage", joined(shader.stages)},
                      {"name", shader.name},
                      {"uses", shader.uses},
                      {"patches", shader.patches},
                      {"replaced", shader.is_replaced}});
    }
    return json_text(list);
  }

  static std::string as_table(const std::vector<ipc::ShaderInfo>& shaders) {
    constexpr std::size_t kWidestColumn = 48;
    if (shaders.empty()) {
      print_aside("No shader has been used lately.\n");
      return "";
    }
    using Cells = std::array<std::string, 5>;
    std::vector<Cells> rows{{"hash", "stage", "name", "uses", "patches"}};
    for (const ipc::ShaderInfo& shader : shaders) {
      std::vector<std::string> changes = shader.patches;
      if (shader.is_replaced) changes.insert(changes.begin(), "(replaced)");
      rows.push_back({hash_text(shader.hash), joined(shader.stages, ","),
                      shader.name.empty() ? "-" : printable(shader.name),
                      std::to_string(shader.uses),
                      changes.empty() ? "-" : printable(joined(changes))});
    }
    std::array<std::size_t, 4> widths{};
    for (const Cells& row : rows) {
      for (std::size_t at = 0; at < widths.size(); ++at) {
        widths[at] = std::max(widths[at], std::min(row[at].size(), kWidestColumn));
      }
    }
    std::string text;
    for (const Cells& row : rows) {
      for (std::size_t at = 0; at < widths.size(); ++at) {
        text += row[at] + std::string(widths[at] + 2 - std::min(row[at].size(), widths[at]), ' ');
      }
      text += row.back() + "\n";
    }
    return text;
  }

  bool json_ = false;
  bool all_ = false;
};

class LivePatch final : public LiveCommand {
 public:
  Syntax syntax() override {
    return {.summary = "Apply patches to a shader now",
            .details =
                "They add to the shader's earlier live changes. It returns when they are in force, "
                "and says which pipelines they have not reached, and why.",
            .examples = {"shadermend live patch 1c14a873 paint",
                         "shadermend live patch all safe-pow,isnan"},
            .arguments = {{"HASH", &shader_, shader_or_all(), kShaderHelp, true},
                          {"LIST", &patches_, patch_list_syntax(ListOf::Patches),
                           "Patches, with commas between; `shadermend list` shows them", true},
                          pid_argument()}};
  }

  int run() override {
    if (checked_list(patches_, ListOf::Patches).empty()) throw UsageError("LIST names no patch");
    live::Client client = connect();
    const ipc::Change change{live::select_shaders(shader_, client.shaders()),
                             settings_variables({.patches = patches_})["SHADERMEND_PATCHES"]};
    ipc::Reply reply = client.call({RequestKind::Add, change});
    // Of all shaders, it is no news that some have nothing for a patch.
    if (change.shaders.kind == ipc::Selector::Kind::All && reply.changed_pipelines != 0) {
      std::erase_if(reply.shortfalls, [](const ipc::Shortfall& each) {
        return each.why.ends_with(" found nothing to change");
      });
    }
    live::print_shortfalls(reply, true);
    print(printable(patches_) + " on " + live::selection_text(change.shaders) + ": " +
          live::outcome_text(reply) + ".\n");
    return kExitSuccess;
  }

 private:
  std::string shader_;
  std::string patches_;
};

class LiveClear final : public LiveCommand {
 public:
  Syntax syntax() override {
    return {.summary = "Take live changes back",
            .details =
                "Without HASH it takes them all back. What rule files and the options of `run` do "
                "stays, and so do the files of edited shaders.",
            .examples = {"shadermend live clear", "shadermend live clear 1c14a873"},
            .arguments = {{"HASH", &shader_, shader_or_all(), kShaderHelp}, pid_argument()}};
  }

  int run() override {
    live::Client client = connect();
    std::vector<ipc::ShaderInfo> shaders = client.shaders();
    // A change outlasts its shader.
    for (const ipc::Change& change : client.call({RequestKind::Changes}).changes) {
      const auto is_its = [&](const ipc::ShaderInfo& each) { return change.shaders.selects(each); };
      if (change.shaders.kind == ipc::Selector::Kind::All || std::ranges::any_of(shaders, is_its))
        continue;
      shaders.push_back({change.shaders.hash, 0, change.shaders.translator_name});
    }
    const ipc::Selector cleared = live::select_shaders(shader_, shaders);
    const ipc::Reply reply = client.call({RequestKind::Clear, {cleared}});
    live::print_shortfalls(reply, false);
    print("Cleared " + live::selection_text(cleared) + ": " + live::outcome_text(reply) + ".\n");
    return kExitSuccess;
  }

 private:
  std::string shader_ = "all";
};

class LiveEdit final : public LiveCommand {
 public:
  Syntax syntax() override {
    return {.summary = "Edit a shader as GLSL, and see each save",
            .details =
                "It decompiles the shader to a file and opens $EDITOR. If a save does not compile, "
                "the errors are printed and the last good version stays. A file that exists is "
                "never replaced: the edit goes on with it.",
            .examples = {"shadermend live edit 1c14a873",
                         "shadermend live edit 1c14a873 -o water.glsl"},
            .arguments = {{"HASH", &shader_, "HASH",
                           "A hash, a translator's name, or the start of either", true},
                          {"-o,--output", &file_, "FILE", "The file to edit (HASH.glsl)"},
                          pid_argument()}};
  }

  int run() override {
    if (is_standard_output(file_)) throw UsageError("-o must name a file to edit");
    refuse_folder(file_);
    const Signals signals;
    live::Client client = connect(&signals);
    const ipc::ShaderInfo shader = only_shader(client.shaders());
    if (file_.empty()) file_ = hash_text(shader.hash) + ".glsl";
    if (shader.is_replaced && !std::filesystem::exists(file_)) {
      print_warning(
          "the shader has a replacement; this starts from the original, unless -o names that one's "
          "source");
    }
    return live::edit_shader(std::move(client), shader.hash, file_, signals) ? kExitSuccess
                                                                             : kExitFailure;
  }

 private:
  // A replacement fits only one variant.
  ipc::ShaderInfo only_shader(std::vector<ipc::ShaderInfo> shaders) const {
    const ipc::Selector chosen = live::select_shaders(shader_, shaders);
    if (chosen.kind == ipc::Selector::Kind::All) throw UsageError("name one shader to edit");
    std::erase_if(shaders, [&](const ipc::ShaderInfo& each) { return !chosen.selects(each); });
    const auto is_unused = [](const ipc::ShaderInfo& each) { return each.uses == 0; };
    if (!std::ranges::all_of(shaders, is_unused)) std::erase_if(shaders, is_unused);
    if (shaders.size() == 1) return shaders[0];
    std::vector<std::string> hashes;
    for (const ipc::ShaderInfo& shader : shaders) hashes.push_back(hash_text(shader.hash));
    throw std::runtime_error(shader_ + " has several variants; name one of " + joined(hashes));
  }

  std::string shader_;
  std::string file_;
};

class LiveSave final : public LiveCommand {
 public:
  Syntax syntax() override {
    return {.summary = "Write what is applied now as a fix",
            .details =
                "Edited shaders, their sources and function libraries go beside the file. A rule "
                "file that exists is added to, and no other file is replaced.",
            .examples = {"shadermend live save -o fix.toml",
                         "shadermend run --rules fix.toml -- ./game"},
            .arguments = {{"-o,--output", &output_, "FILE", "The rule file", true},
                          {"--force", &force_, "",
                           "Add to a read-only file, or replace one that is no rule file"},
                          pid_argument()}};
  }

  int run() override {
    if (is_standard_output(output_))
      throw UsageError("-o must name a file, since others go beside it");
    live::Client client = connect();
    const live::SavedFix saved = live::save_fix(client, output_, force_);
    const std::string name = printable(output_);
    print(saved.new_rules == 0 ? "The changes are already in " + name + ".\n"
                               : (saved.was_added_to ? "Added " : "Wrote ") +
                                     counted(saved.new_rules, "rule") + " to " + name + ".\n");
    for (const Path& file : saved.files) print("  with " + printable(file.native()) + "\n");
    for (const Path& file : saved.other_rule_files) {
      print_aside("The rules of " + printable(file.native()) +
                  " are in force too, and stay there.\n");
    }
    return kExitSuccess;
  }

 private:
  std::string output_;
  bool force_ = false;
};

template <class Subcommand>
std::unique_ptr<Command> make_subcommand() {
  return std::make_unique<Subcommand>();
}

constexpr NamedCommand kLiveCommands[] = {{"list", make_subcommand<LiveList>},
                                          {"patch", make_subcommand<LivePatch>},
                                          {"clear", make_subcommand<LiveClear>},
                                          {"edit", make_subcommand<LiveEdit>},
                                          {"save", make_subcommand<LiveSave>}};

class Live final : public Command {
 public:
  Syntax syntax() override {
    return {.summary = "List, patch and edit the shaders of a running application",
            .details =
                "The application must have been started with `shadermend run --live`. If several "
                "are, each command lists them and takes --pid.",
            .examples = {"shadermend run --live -- ./game", "shadermend live list",
                         "shadermend live patch 1c14a873 hide", "shadermend live save -o fix.toml"},
            .subcommands = kLiveCommands};
  }

  int run() override { throw UsageError("missing the command: list, patch, clear, edit or save"); }
};

}  // namespace

std::unique_ptr<Command> live_command() { return std::make_unique<Live>(); }

}  // namespace shadermend
