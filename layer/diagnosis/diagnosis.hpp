// Copies what a device's shaders report from their table to the disk.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "channel/host_buffer.hpp"
#include "engine/fault_log.hpp"
#include "instrument/instrument.hpp"

namespace shadermend::layer {

class Diagnosis {
 public:
  // Throws std::system_error if there is no thread to be had.
  Diagnosis(const Log& log, std::unique_ptr<HostBuffer> table, Instrumentation instrumentation,
            Path path, FaultLog fault_log);
  ~Diagnosis() { stop(); }
  Diagnosis(const Diagnosis&) = delete;
  Diagnosis& operator=(const Diagnosis&) = delete;

  const Instrumentation& instrumentation() const { return instrumentation_; }

  // Safe from any thread, and quick unless there is one. A thread of its own saves the counts.
  void save_new_faults() noexcept;
  // Saves for the last time.
  void stop() noexcept;

 private:
  struct Slot {
    Word key = 0;  // Set once the shader has written the whole entry.
    Word count = 0;
    std::uint64_t total = 0;  // The table's count wraps.
  };

  const volatile FaultTable& table() const { return *static_cast<FaultTable*>(table_->mapped()); }
  bool update_counts();
  void save_locked(bool may_warn = true) noexcept;
  void poll();

  const Log& log_;
  const std::unique_ptr<HostBuffer> table_;
  const Instrumentation instrumentation_;
  const Path path_;

  std::mutex mutex_;
  FaultLog fault_log_;
  std::vector<Slot> slots_ = std::vector<Slot>(FaultTable::kSize);
  bool has_stopped_ = false;
  bool is_unsaved_ = false;  // The last write failed.
  bool has_warned_ = false;
  std::condition_variable stopping_;
  std::thread poller_;
};

}  // namespace shadermend::layer
