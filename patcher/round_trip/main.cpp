// The helper of the patch round-trip. A request is a module. The answer is the new module, or else
// text that says why there is none.
#include <sys/stat.h>

#include "base/version.hpp"
#include "os/helper_program.hpp"
#include "os/isolated.hpp"
#include "round_trip/cache.hpp"
#include "spirv/binary/module_file.hpp"
#include "toolchain/glsl.hpp"
#include "toolchain/glsl_round_trip.hpp"

namespace shadermend {
namespace {

// SPIRV-Cross has no version to ask for, but it is part of this file.
std::string build_identity() {
  struct stat self {};
  ::stat("/proc/self/exe", &self);
  return std::string(version()) + " " + compiler_versions() + " " + std::to_string(self.st_size) +
         " " + std::to_string(self.st_mtim.tv_sec) + "." + std::to_string(self.st_mtim.tv_nsec);
}

std::string compiled_answer(std::string_view request) {
  std::vector<Word> module(request.size() / sizeof(Word));
  request.copy(reinterpret_cast<char*>(module.data()), module.size() * sizeof(Word));
  const RoundTrip trip = round_trip(module);
  return trip.words.empty() ? trip.failure : std::string(bytes_of(trip.words));
}

std::string answer_to(std::string_view request) try {
  static const RoundTripCache kCache(build_identity());
  if (std::optional<std::string> known = kCache.find(request)) return *std::move(known);
  // glslang's tables of builtins take longer than most shaders, so each copy inherits them.
  [[maybe_unused]] static const auto kWarm =
      compile_glsl("#version 460\nvoid main() {}", Stage::Vertex, {.version = kVersion1_6});
  std::string answer;
  try {
    answer = run_isolated([&] { return compiled_answer(request); }, kRoundTripSeconds);
  } catch (const Crashed& crash) {
    answer = std::string("its compilers failed on it: ") + crash.what();
    if (!crash.is_own_fault) return answer;
  }
  kCache.keep(request, answer);
  return answer;
} catch (const std::exception& error) {
  return std::string("its compilers cannot be run: ") + error.what();
}

}  // namespace
}  // namespace shadermend

int main() { return shadermend::serve_requests(shadermend::answer_to); }
