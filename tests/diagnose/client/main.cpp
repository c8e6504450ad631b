// diagnose_client FILE.spv [crash|hang]
//
// Runs a compute shader on the floats {-1, 0}, and then ends in that way, with its device open.
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "gpu/device.hpp"

int main(int count, char** arguments) try {
  using namespace shadermend;
  if (count < 2) return 2;
  gpu::Device device;
  device.run({read_module(arguments[1])},
             {{.buffers = {gpu::storage(0, std::vector{-1.0F, 0.0F})}}});
  const std::string_view ending = count > 2 ? arguments[2] : "";
  if (ending == "crash") return std::raise(SIGKILL);
  if (ending == "hang") pause();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
