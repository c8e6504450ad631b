#include "toolchain/decompile_isolated.hpp"

#include "os/isolated.hpp"

namespace shadermend {

std::string decompile_isolated(Words module) try {
  constexpr unsigned kSeconds = 20;
  // The first letter tells GLSL from a complaint.
  const std::string answer = run_isolated(
      [&]() -> std::string {
        try {
          return "+" + decompile(module);
        } catch (const DecompileError& error) {
          return std::string("-") + error.what();
        }
      },
      kSeconds);
  if (answer.starts_with('-')) throw DecompileError(answer.substr(1));
  return answer.substr(1);
} catch (const Crashed& crash) {
  throw DecompileError(std::string("SPIRV-Cross did not finish: ") + crash.what());
}

}  // namespace shadermend
