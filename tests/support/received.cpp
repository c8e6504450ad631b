// Reads modules word by word, so that no check depends on the code that it checks.
#include "support/patching.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend::test {
namespace {

// The instructions with this opcode that have `values` from word `at` on.
std::size_t count_with(const gpu::Shader& shader, spv::Op op, std::size_t at,
                       const std::vector<Word>& values) {
  std::size_t total = 0;
  for (const Words instruction : instructions(shader, op)) {
    if (instruction.size() >= at + values.size() &&
        std::equal(values.begin(), values.end(), &instruction[at])) {
      ++total;
    }
  }
  return total;
}

std::size_t count_decorated(const gpu::Shader& shader, const std::vector<Word>& values) {
  return count_with(shader, spv::OpDecorate, 2, values) +
         count_with(shader, spv::OpMemberDecorate, 3, values);
}

}  // namespace

std::vector<Words> instructions(const gpu::Shader& shader, spv::Op op) {
  std::vector<Words> found;
  for_each_instruction(shader.words, [&](Words instruction) {
    if (opcode_of(instruction[0]) == op) found.push_back(instruction);
  });
  return found;
}

std::size_t count(const gpu::Shader& shader, spv::Op op) { return instructions(shader, op).size(); }

std::size_t count(const gpu::Shader& shader, GLSLstd450 instruction) {
  std::size_t total = 0;
  for (const Words set : instructions(shader, spv::OpExtInstImport)) {
    if (std::string_view(reinterpret_cast<const char*>(&set[2])) != "GLSL.std.450") continue;
    total += count_with(shader, spv::OpExtInst, 3, {set[1], instruction});
  }
  return total;
}

std::size_t count(const gpu::Shader& shader, spv::BuiltIn builtin) {
  return count_decorated(shader, {spv::DecorationBuiltIn, builtin});
}

std::size_t count(const gpu::Shader& shader, spv::Decoration decoration) {
  return count_decorated(shader, {decoration});
}

std::size_t count(const gpu::Shader& shader, spv::ExecutionMode mode) {
  return count_with(shader, spv::OpExecutionMode, 2, {mode}) +
         count_with(shader, spv::OpExecutionModeId, 2, {mode});
}

std::size_t count(const gpu::Shader& shader, spv::Capability capability) {
  return count_with(shader, spv::OpCapability, 1, {capability});
}

std::size_t count(const gpu::Shader& shader, spv::StorageClass storage) {
  return count_with(shader, spv::OpVariable, 3, {storage});
}

std::string listing(const gpu::Shader& shader) {
  try {
    return disassemble(shader.words);
  } catch (const Malformed& error) {
    return std::string("(no listing: ") + error.what() + ")";
  }
}

}  // namespace shadermend::test
