// Writes shaders and their records into a folder that several processes may share.
#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <thread>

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
  // The driver has returned to this thread. Equal pipelines share their file, which the last of
  // them finishes.
  void end_pipeline(const Path& file);
  // This thread ends the process normally, so what other threads are creating is not to blame.
  // A pipeline stays a suspect if it has hung, or was one before this run.
  void excuse_other_threads(std::chrono::steady_clock::time_point now);

 private:
  struct Creation {
    std::thread::id thread;
    std::chrono::steady_clock::time_point start;
    bool was_suspect = false;
  };

  template <class Work>
  void attempt(Work work);
  std::optional<ShaderRecord> earlier_record(std::uint64_t hash) const;

  Path folder_;
  const Log& log_;
  std::atomic<bool> failed_{false};
  std::mutex records_mutex_;
  std::mutex pipelines_mutex_;
  std::multimap<Path, Creation> unfinished_;
  std::atomic<std::thread::id> exiting_{std::thread::id()};
};

}  // namespace shadermend
