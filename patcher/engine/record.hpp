// HASH.json in a dump folder: what is known of one shader, and what became of it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "pass/apply.hpp"
#include "rules/rule_writer.hpp"
#include "rules/target.hpp"

namespace shadermend {

// Indexed by Outcome::Kind.
inline constexpr std::array<std::string_view, 3> kOutcomeNames{"nothing to do", "applied",
                                                               "declined"};

// Text that is not known is empty.
struct ShaderRecord {
  struct EntryPoint {
    std::string name;
    Stage stage = Stage::Other;
  };
  struct PatchOutcome {
    std::string patch;  // With its options, as a rule would name it.
    Outcome::Kind kind = Outcome::Kind::NothingToDo;
    std::uint32_t sites = 0;
    std::string reason;

    bool operator==(const PatchOutcome&) const = default;
  };
  // One result of patching. Pipelines can give a module several.
  struct Variant {
    std::string pipeline;  // What set it apart; empty for the module on its own.
    std::string file;      // In the same folder; empty if the driver got the application's code.
    std::string replacement;
    std::vector<PatchOutcome> outcomes;
    std::optional<std::uint64_t> file_hash;  // As it was written, to tell whether it was edited.
  };

  std::uint64_t hash = 0;
  std::optional<std::uint64_t> fingerprint;
  std::string translator_name;
  std::uint64_t bytes = 0;
  std::vector<EntryPoint> entry_points;
  std::string name;    // From VK_EXT_debug_utils.
  std::string source;  // The first OpString, which is usually a file's name.
  std::string error;   // Why it could not be read as SPIR-V.

  std::string app;
  std::string engine;
  std::string exe;
  // As rules match them.
  std::string driver;
  std::string driver_version;
  std::string vendor;
  std::string device;

  std::uint64_t settings = 0;  // Engine::digest().
  std::vector<Variant> variants;

  Stages stages() const;
  ShaderIdentity identity() const { return {hash, fingerprint, translator_name}; }
  // The debug name, or else the source's.
  const std::string& title() const { return name.empty() ? source : name; }
};

// What the words and the target tell. The words need not be SPIR-V.
ShaderRecord describe_shader(Words words, const Target& target = {});

// A rule without actions for these shaders, by their most lasting names, in their application.
RuleDraft rule_for_shaders(std::span<const ShaderRecord> records);

Path original_path(const Path& folder, std::uint64_t hash);
// Where a dump keeps the application's code once HASH.spv has been edited.
Path spare_original_path(const Path& folder, std::uint64_t hash);
// Whichever of those two holds it.
Path unedited_path(const Path& folder, std::uint64_t hash);
Path record_path(const Path& folder, std::uint64_t hash);

// Both throw FileError.
void write_record(const Path& folder, const ShaderRecord& record);
ShaderRecord read_record(const Path& folder, std::uint64_t hash);

// In order. Throws FileError.
std::vector<std::uint64_t> dumped_hashes(const Path& folder);
// A shader without a record, as a crash can leave it, is described from its words. So is one whose
// record is damaged, which adds to `errors`. Throws FileError if that fails too.
ShaderRecord describe_dumped(const Path& folder, std::uint64_t hash,
                             std::vector<std::string>& errors);

struct DumpContents {
  std::vector<ShaderRecord> records;  // By hash.
  std::vector<std::string> errors;    // One for each file that could not be read.
};
// Throws FileError if the folder itself cannot be read.
DumpContents read_dump(const Path& folder);

}  // namespace shadermend
