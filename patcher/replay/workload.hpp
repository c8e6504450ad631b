// The shaders of a file, a folder, a dump or an archive, and the pipelines recorded with them.
#pragma once

#include <set>
#include <unordered_map>

#include "archive/module_list.hpp"
#include "engine/record.hpp"
#include "replay/pipeline.hpp"

namespace shadermend::replay {

// An entry point of a module, with the values that a pipeline gave it.
struct Use {
  auto operator<=>(const Use&) const = default;

  std::size_t module = 0;  // In the workload.
  Stage stage = Stage::Other;
  std::string entry;
  std::vector<SpecializationValue> constants;
};

// A pipeline, without its code.
struct Job {
  std::vector<Use> uses;
  const LayoutRecord* layout = nullptr;  // The workload's own, or null.
};

class Workload {
 public:
  // One module of an archive or a dump keeps its pipelines. Throws FileError.
  explicit Workload(const Path& input);

  const ModuleList& modules() const { return modules_; }
  // Those to replay: not a dump's patched variants, and only one if the input names one.
  const std::vector<std::size_t>& chosen() const { return chosen_; }
  // What could not be read.
  const std::vector<std::string>& errors() const { return errors_; }
  // The application, as far as the dump or the archives tell.
  const Target& target() const { return target_; }
  // By which a command finds the module with its pipelines.
  std::string name(std::size_t module) const;
  // Throws FileError.
  ShaderRecord record(std::size_t module) const;

  // The recorded pipelines that have a chosen module, each once.
  std::size_t pipeline_count() const { return order_.size(); }
  Job pipeline(std::size_t at) const;
  // Each set of values that pipelines gave this entry point.
  std::vector<Use> recorded_uses(std::size_t module, Stage stage, std::string_view entry) const;
  bool is_in_pipeline(std::size_t module) const;

  // With the application's own code. Throws FileError.
  Pipeline load(const Job& job) const;

 private:
  // Millions of pipelines share far fewer uses and layouts.
  using CompactJob = std::pair<std::vector<const Use*>, const LayoutRecord*>;

  explicit Workload(const ModuleAddress& address);
  void index_modules();
  void read_dump(const Path& folder);
  void read_archives();
  void add_pipeline(const std::vector<StageRecord>& stages, const LayoutRecord* layout);

  Path place_;
  ModuleList modules_;
  std::vector<std::string> errors_;
  std::optional<std::size_t> only_;
  std::vector<std::size_t> chosen_;
  std::unordered_map<std::uint64_t, std::size_t> by_hash_;
  std::set<Path> dumps_;
  Target target_;
  std::set<Use> uses_;
  std::set<LayoutRecord> layouts_;
  std::set<CompactJob> pipelines_;
  std::vector<const CompactJob*> order_;
};

}  // namespace shadermend::replay
