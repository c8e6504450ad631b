// Has the driver compile a whole workload, and finds the shaders to blame.
#pragma once

#include <map>

#include "engine/engine.hpp"
#include "replay/driver_pool.hpp"
#include "replay/workload.hpp"

namespace shadermend::replay {

// What the user's patches and rules, and then the simulated defects, do to shaders.
struct Treatment {
  Pipeline patched(Pipeline pipeline) const;
  Pipeline broken(Pipeline pipeline) const {
    return with_defects(std::move(pipeline), defects, features);
  }

  const Engine* engine = nullptr;  // Null for no patches.
  PatchSet defects;
  Features features;
};

struct Failure {
  Job job;  // It has several uses only if none of them fails alone.
  Result result;
};

struct Summary {
  // Of modules. One with several entry points counts by the worst of them.
  std::map<Result::Kind, std::size_t> counts;
  std::size_t pipelines = 0;
  std::vector<Failure> failures;                           // By module.
  std::map<std::string, std::set<std::size_t>> skips;      // Modules, by the reason.
  std::set<std::string> errors;                            // Of modules that could not be read.
  std::set<std::pair<std::size_t, std::string>> messages;  // Of the validation layer, by module.
};

struct Watcher {
  std::function<void(const Failure&)> on_failure;
  bool stops_at_first_failure = false;
};

// With progress on a terminal.
Summary replay_all(const Workload& workload, DriverPool& pool, const Treatment& treatment,
                   const Watcher& watcher = {});

}  // namespace shadermend::replay
