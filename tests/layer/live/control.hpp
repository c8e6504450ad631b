// Changes the shaders of the test's own process, as `shadermend live` would.
#pragma once

#include <optional>

#include "live/client.hpp"
#include "support/process.hpp"

namespace shadermend::layer_test {

// While it lives, a new instance is live.
class LiveControl {
 public:
  LiveControl();

  // `rules` follow the first "[[rule]]", and take the place of the last call's. The first call on a
  // device connects.
  ipc::Reply apply(const std::string& rules);
  ipc::Reply patch(const std::string& name) { return apply("patches = ['" + name + "']"); }
  ipc::Reply clear() { return apply(""); }
  std::vector<ipc::ShaderInfo> shaders() { return client().shaders(); }

  // The rule for apply().
  std::string replacing(Words original, Words replacement);

 private:
  live::Client& client();

  test::TempFolder folder_;
  test::ScopedEnvironment environment_;
  std::optional<live::Client> client_;
};

// One line for each: "failed: why", "waiting: why" or "declined: why".
std::string shortfalls_of(const ipc::Reply& reply);

}  // namespace shadermend::layer_test
