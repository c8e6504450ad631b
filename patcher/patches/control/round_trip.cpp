// The compilers run in a helper process, so that the application never loads them, and none of
// their crashes can reach it.
#include "os/helper_program.hpp"
#include "pass/pass.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::patches {
namespace {

// The helper stops its compilers well before this.
constexpr int kPatienceSeconds = 360;

std::string ask_helper(Words module) try {
  // Never destroyed: another thread may still compile while the application exits.
  static auto* const kHelper = new HelperProgram(helper_folder() / "round-trip");
  return kHelper->ask(bytes_of(module), kPatienceSeconds);
} catch (const FileError& error) {
  Pass::decline(std::string("its helper program cannot be run: ") + error.what());
}

std::vector<Word> remake(Words module) {
  const std::string answer = ask_helper(module);
  const Word magic = spv::MagicNumber;
  if (!answer.starts_with(bytes_of({&magic, 1}))) Pass::decline(answer);

  std::vector<Word> words(answer.size() / sizeof(Word));
  answer.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Word));
  return words;
}

}  // namespace

extern constexpr Patch round_trip{
    .name = "round-trip",
    .group = Group::Control,
    .summary = "Decompiles the shader to GLSL and compiles it again.",
    .mends =
        "A game crashes, hangs or draws wrongly, because the driver miscompiles valid SPIR-V of a "
        "shape that glslang never makes. Translators' shaders have such shapes.",
    .cost =
        "The code is new, and does the same. Compiling takes tens of milliseconds the first time, "
        "and the result is kept in ~/.cache/shadermend. Other patches apply to the result.",
    .declines =
        "Where SPIRV-Cross or glslang fails, or the result is invalid, needs another capability, "
        "or differs in its version, modes, inputs, outputs, descriptors or specialization "
        "constants. It also declines what GLSL cannot say: both OpKill and OpTerminateInvocation "
        "in one shader, an atomic minimum or maximum whose sign is not that of its memory, and a "
        "builtin input that is interpolated at a sample.",
    .remake = remake,
};

}  // namespace shadermend::patches
