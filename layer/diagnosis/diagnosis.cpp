#include "diagnosis/diagnosis.hpp"

#include <chrono>
#include <utility>

#include "os/signals_blocked.hpp"

namespace shadermend::layer {
namespace {

// For counts, and for an application that never waits for the device.
constexpr std::chrono::milliseconds kPollInterval{200};

FaultTable::Entry copy_of(const volatile FaultTable::Entry& entry) {
  return {entry.hash_low, entry.hash_high,
          entry.code,     entry.tag,
          entry.flags,    {entry.operands[0], entry.operands[1], entry.operands[2]}};
}

}  // namespace

Diagnosis::Diagnosis(const Log& log, std::unique_ptr<HostBuffer> table,
                     Instrumentation instrumentation, Path path, FaultLog fault_log)
    : log_(log),
      table_(std::move(table)),
      instrumentation_(instrumentation),
      path_(std::move(path)),
      fault_log_(std::move(fault_log)) {
  const SignalsBlocked blocked;
  poller_ = std::thread([this] { poll(); });
}

void Diagnosis::poll() {
  std::unique_lock lock(mutex_);
  while (!stopping_.wait_for(lock, kPollInterval, [&] { return has_stopped_; })) {
    // A warning calls the application's messengers, and Wine's can run only on its own threads.
    save_locked(/*may_warn=*/false);
  }
}

void Diagnosis::save_new_faults() noexcept {
  const std::lock_guard lock(mutex_);
  if (has_stopped_) return;
  if (is_unsaved_ && !has_warned_) return save_locked();
  const volatile FaultTable& shared = table();
  for (std::size_t at = 0; at < FaultTable::kSize; ++at) {
    if (shared.keys[at] != slots_[at].key) return save_locked();
  }
}

void Diagnosis::stop() noexcept {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(has_stopped_, true)) return;
    save_locked();
  }
  stopping_.notify_one();
  poller_.join();
}

// Returns whether any has grown.
bool Diagnosis::update_counts() {
  const volatile FaultTable& shared = table();
  bool has_grown = false;
  for (std::size_t at = 0; at < FaultTable::kSize; ++at) {
    if (shared.keys[at] == 0) continue;
    Slot& slot = slots_[at];
    const Word count = shared.counts[at];
    // The shader may be between claiming the key and writing the entry.
    if (count == slot.count || shared.entries[at].tag == 0 || shared.entries[at].flags == 0)
      continue;
    slot.key = shared.keys[at];
    slot.total += count - std::exchange(slot.count, count);
    has_grown = true;
  }
  return has_grown;
}

void Diagnosis::save_locked(bool may_warn) noexcept try {
  is_unsaved_ |= update_counts();
  if (!is_unsaved_) return;
  fault_log_.reports.clear();
  for (std::size_t at = 0; at < FaultTable::kSize; ++at) {
    if (slots_[at].key == 0) continue;
    fault_log_.reports.push_back({copy_of(table().entries[at]), slots_[at].total});
  }
  write_fault_log(path_, fault_log_);
  is_unsaved_ = false;
} catch (const std::exception& error) {
  if (!may_warn || std::exchange(has_warned_, true)) return;
  log_.warn("cannot save the findings:");
  log_.warn(error.what());
}

}  // namespace shadermend::layer
