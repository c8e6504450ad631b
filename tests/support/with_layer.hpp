// Running with the build's own layer.
#pragma once

#include "support/process.hpp"

namespace shadermend::test {

// Makes the loader find the build's layer and enable it, with `settings` on top.
Environment layer_environment(Environment settings = {});

// While it lives, device() is a new one with the layer enabled and validation beneath it, so that
// execute() and draw() go through the layer:
//
//   WithLayer layer(Environment{{"SHADERMEND_PATCHES", "isnan"}});
class WithLayer {
 public:
  explicit WithLayer(Environment settings);
  ~WithLayer();

  // What the layer has logged, at `info` unless the settings say otherwise.
  std::string log() const;
  // Ends the instance first, so that the summary is there.
  std::string final_log() const;

 private:
  Environment with_log(Environment settings) const;

  TempFolder folder_;
  ScopedEnvironment environment_;
};

}  // namespace shadermend::test
