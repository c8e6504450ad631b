#include "report/parts.hpp"

#include <algorithm>
#include <deque>
#include <thread>

#include "base/text.hpp"
#include "os/console.hpp"
#include "os/isolated.hpp"
#include "report/details.hpp"
#include "report/page.hpp"
#include "toolchain/decompile_isolated.hpp"

namespace shadermend::report {
namespace {

// A small report stays text, which grep can search.
constexpr std::uint64_t kMostBytesLeftAsText = std::uint64_t{1} << 20;
constexpr unsigned kSecondsToDecompile = 20;
constexpr unsigned kSecondsForAPart = 3600;
constexpr unsigned kMostProcesses = 8;  // Each holds a part in memory.

std::string decompile_here(Words module) { return decompile(module); }
std::string decompile_apart(Words module) { return decompile_isolated(module); }

// A process for each module costs more than decompiling a small one, so that is the second try.
std::string details_despite_crashes(const Source& source, const Part& part) try {
  return run_isolated([&] { return details_of(source, part, decompile_here); },
                      kSecondsToDecompile);
} catch (const Crashed&) {
  return details_of(source, part, decompile_apart);
}

}  // namespace

void for_each_part(const Source& source, const Index& index,
                   Callback<void(const std::string&)> take) {
  const auto script_of = [&](std::size_t number) {
    const std::string details = details_despite_crashes(source, index.parts[number]);
    return index.bytes <= kMostBytesLeftAsText ? part_script(number, details)
                                               : compressed_part_script(number, details);
  };
  const unsigned processes = std::clamp(std::thread::hardware_concurrency(), 1U, kMostProcesses);
  const Progress progress("shader", index.shaders);
  std::size_t done = 0;
  std::deque<Isolated> running;
  for (std::size_t number = 0; number < index.parts.size(); ++number) {
    for (std::size_t next = number + running.size();
         next < index.parts.size() && running.size() < processes; ++next) {
      running.emplace_back([&] { return script_of(next); }, kSecondsForAPart);
    }
    const std::size_t shaders = index.parts[number].size();
    try {
      take(running.front().result());
    } catch (const Crashed& crash) {
      print_warning("the report lacks the code of " + counted(shaders, "shader") +
                    ", since the process that listed it ended with " + crash.what());
      take(part_script(number, "{}"));
    }
    running.pop_front();
    for (const std::size_t end = done + shaders; done < end;) progress.show(++done);
  }
}

}  // namespace shadermend::report
