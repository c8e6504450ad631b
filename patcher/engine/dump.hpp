// Writes shaders and their records into a folder that several processes may share.
#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "engine/record.hpp"
#include "os/log.hpp"

namespace shadermend {

struct PipelineRecord;

// Keeps no shader in memory, and leaves every shader that has been edited as it is. After one
// failure it warns, and writes no more.
class Dump {
 public:
  // Creates the folder.
  Dump(Path folder, const Log& log);

  const Path& folder() const { return folder_; }

  void add_original(std::uint64_t hash, Words words);
  // Adds `variant` to what is recorded under the same settings. `patched` may be empty.
  void add_variant(ShaderRecord record, ShaderRecord::Variant variant, Words patched);
  void add_name(std::uint64_t hash, std::string_view name);
  // As unfinished. Returns the file for end_pipeline(), or an empty path.
  Path add_pipeline(const PipelineRecord& record);
  // The driver has returned. Equal pipelines share their file, which the last of them finishes.
  void end_pipeline(const Path& file);

 private:
  template <class Work>
  void attempt(Work work);
  std::optional<ShaderRecord> earlier_record(std::uint64_t hash) const;

  Path folder_;
  const Log& log_;
  std::atomic<bool> failed_{false};
  std::mutex records_mutex_;
  std::mutex pipelines_mutex_;
  std::multiset<Path> unfinished_;
};

}  // namespace shadermend
