#include "replay/driver_pool.hpp"

#include <poll.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace shadermend::replay {
namespace {

// Drivers keep some memory from each pipeline.
constexpr unsigned kMostUsesOfAProcess = 500;
constexpr int kMillisecondsBetweenLooks = 50;

}  // namespace

DriverPool::DriverPool(DriverOptions options, unsigned processes, const Signals* signals)
    : options_(std::move(options)),
      signals_(signals),
      slots_(processes != 0 ? processes : std::max(std::thread::hardware_concurrency(), 1U)) {
  slots_[0].process = std::make_unique<DriverProcess>(options_);
  info_ = slots_[0].process->info();
}

void DriverPool::start(Slot& slot) {
  if (!slot.process) slot.process = std::make_unique<DriverProcess>(options_);
  if (slot.task) slot.process->start(slot.task->pipeline);
}

void DriverPool::collect(Slot& slot) {
  std::optional<Result> result = slot.process->poll();
  if (!result || !slot.task) return;
  const unsigned uses = slot.process->uses();
  if (result->failed() || uses >= kMostUsesOfAProcess) slot.process.reset();
  // An earlier shader may have damaged that process, so a fresh one must fail too.
  if (result->failed() && result->kind != Result::Kind::Hung && uses > 1) return start(slot);
  if (result->failed() && result->step == Step::Preparing) {
    result->detail = "the process " + std::string(name_of(result->kind)) + " (" + result->detail +
                     ") before the driver got the shader";
    result->kind = Result::Kind::Skipped;
  }
  const Task task = std::move(*slot.task);
  slot.task.reset();
  task.done(*result);
}

void DriverPool::run(Callback<std::optional<Task>()> next) try {
  for (;;) {
    std::vector<pollfd> busy;
    for (Slot& slot : slots_) {
      if (!slot.task) {
        slot.task = next();
        if (slot.task) start(slot);
      }
      if (slot.task) busy.push_back({slot.process->descriptor(), POLLIN, 0});
    }
    if (busy.empty()) return;
    ::poll(busy.data(), busy.size(), kMillisecondsBetweenLooks);
    if (signals_ != nullptr) signals_->wait({});
    for (Slot& slot : slots_) {
      if (slot.task) collect(slot);
    }
  }
} catch (...) {
  for (Slot& slot : slots_) slot = {};
  throw;
}

std::vector<Result> DriverPool::compile_all(std::vector<Pipeline> pipelines) {
  std::vector<Result> results(pipelines.size());
  std::size_t given = 0;
  run([&]() -> std::optional<Task> {
    if (given == pipelines.size()) return std::nullopt;
    const std::size_t at = given++;
    return Task{std::move(pipelines[at]), [&, at](const Result& result) { results[at] = result; }};
  });
  return results;
}

}  // namespace shadermend::replay
