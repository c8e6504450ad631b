// What `shadermend probe` adds to the driver's own time.
#include <chrono>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "bench/sections.hpp"

namespace shadermend::bench {

void probe(Table& table) {
  unsetenv("SHADERMEND");
  setenv("PROGRAM", BUILD_FOLDER "/bin/shadermend", 1);
  const auto start = std::chrono::steady_clock::now();
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed.
  FILE* const output = popen(R"("$PROGRAM" probe --json)", "r");
  if (!output) throw std::runtime_error("probe did not start");
  const double driver = nlohmann::json::parse(output).at("seconds").at("driver");
  pclose(output);
  const std::chrono::duration<double> whole = std::chrono::steady_clock::now() - start;
  table.row("The whole command, against the driver's part", known(whole.count() / driver),
            "x the time", at_most(2));
}

}  // namespace shadermend::bench
