// What the program and a live application say to each other. The application starts with a
// Greeting, answers each Request with a Reply, and sends an empty message if it ends in good order.
// A change to any of these needs a new kProtocolMark.
#pragma once

#include "ipc/encoding.hpp"

namespace shadermend::ipc {

struct Greeting {
  static auto fields(auto& self) {
    return std::tie(self.session, self.exe, self.app, self.device, self.driver,
                    self.driver_version);
  }

  std::uint64_t session = 0;  // Tells this process from every other.
  std::string exe;
  std::string app;
  std::string device;
  std::string driver;
  std::string driver_version;
};

struct ShaderInfo {
  static auto fields(auto& self) {
    return std::tie(self.hash, self.fingerprint, self.translator_name, self.name, self.stages,
                    self.uses, self.patches, self.is_replaced);
  }

  std::uint64_t hash = 0;
  std::uint64_t fingerprint = 0;
  std::string translator_name;
  std::string name;
  std::vector<std::string> stages;
  std::uint64_t uses = 0;  // In the last moments.
  std::vector<std::string> patches;
  bool is_replaced = false;
};

// One shader, the variants of a translated shader, or all.
struct Selector {
  enum class Kind : std::uint8_t { All, Hash, TranslatorName };

  static auto fields(auto& self) { return std::tie(self.kind, self.hash, self.translator_name); }
  bool operator==(const Selector&) const = default;
  bool selects(const ShaderInfo& shader) const {
    return kind == Kind::All ||
           (kind == Kind::Hash ? hash == shader.hash : translator_name == shader.translator_name);
  }

  Kind kind = Kind::All;
  std::uint64_t hash = 0;
  std::string translator_name;
};

struct SourceFile {
  static auto fields(auto& self) { return std::tie(self.name, self.text); }

  std::string name;
  std::string text;
};

// Patches, or a replacement for one shader.
struct Change {
  static auto fields(auto& self) {
    return std::tie(self.shaders, self.patches, self.code, self.sources);
  }

  Selector shaders;
  std::string patches;  // A list, with absolute paths.
  std::string code;
  std::vector<SourceFile> sources;  // Of `code`: the main file, and then those that it includes.
};

// A search's rules, which hold only while its connection is open.
struct Trial {
  static auto fields(auto& self) { return std::tie(self.exe, self.rules, self.dump); }
  bool operator==(const Trial&) const = default;

  std::string exe;    // Of an application that takes it as it starts; empty for any.
  std::string rules;  // As in a rule file.
  // Empty, or the name of the search's socket: shaders are then dumped beside that.
  std::string dump;
};

struct Request {
  enum class Kind : std::uint8_t {
    List,     // Every shader that the application has.
    Code,     // The original code of the shader with `change`'s hash.
    Changes,  // All that is applied, other than by rule files and trials.
    Add,      // `change`.
    Clear,    // The changes to `change`'s shaders.
    Try,      // `trial`, in place of any other.
  };

  static auto fields(auto& self) { return std::tie(self.kind, self.change, self.trial); }

  Kind kind = Kind::List;
  Change change;
  Trial trial;
};

// Pipelines that a change has not reached.
struct Shortfall {
  enum class Kind : std::uint8_t {
    Declined,  // By a patch, or it had nothing to do.
    Failed,
    Waiting,  // For the application to record its commands again.
  };

  static auto fields(auto& self) {
    return std::tie(self.kind, self.hash, self.pipelines, self.why);
  }

  Kind kind = Kind::Declined;
  std::uint64_t hash = 0;
  std::uint64_t pipelines = 0;
  std::string why;
};

// Members that do not answer the request are empty.
struct Reply {
  static auto fields(auto& self) {
    return std::tie(self.error, self.warnings, self.shaders, self.code, self.changes,
                    self.rule_files, self.changed_pipelines, self.shortfalls);
  }

  std::string error;  // Then nothing has changed.
  std::vector<std::string> warnings;
  std::vector<ShaderInfo> shaders;
  std::string code;
  std::vector<Change> changes;
  std::vector<std::string> rule_files;
  std::uint64_t changed_pipelines = 0;
  std::vector<Shortfall> shortfalls;
};

}  // namespace shadermend::ipc
