// What `shadermend probe` adds to the driver's own time.
#include <chrono>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "bench/sections.hpp"
#include "os/child_process.hpp"

namespace shadermend::bench {

void probe(Table& table) {
  const Path output = BUILD_FOLDER "/bench-probe.json";
  std::filesystem::remove(output);
  const auto start = std::chrono::steady_clock::now();
  ChildProcess({BUILD_FOLDER "/bin/shadermend", "probe", "--json"},
               {.variables = {{"SHADERMEND", ""}}, .output = output})
      .wait(600);
  const std::chrono::duration<double> whole = std::chrono::steady_clock::now() - start;
  const double driver =
      nlohmann::json::parse(read_file(output, std::size_t{1} << 24)).at("seconds").at("driver");
  table.row("The whole command, against the driver's part", known(whole.count() / driver),
            "x the time", at_most(2));
}

}  // namespace shadermend::bench
