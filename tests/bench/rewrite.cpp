// A large library of rewrite rules, against SPIRV-Tools and against the size of the module.
#include <fmt/core.h>

#include "bench/modules.hpp"
#include "bench/sections.hpp"
#include "pass/patch_list.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::bench {
namespace {

// As in a compiler's algebraic rules, most end in the commonest operations, and some match often.
PatchSet hundred_rules() {
  std::vector<std::string> patterns{"exp2(y * log2(x))", "x * y + x", "x * y + 1", "-x * y",
                                    "x * x + y * y"};
  for (const char* inner :
       {"sin(x)", "cos(x)", "abs(x)", "sqrt(x)", "inversesqrt(x)", "floor(x)", "fract(x)",
        "log2(x)", "exp2(x)", "sign(x)", "(1 / x)", "(x * x)", "(1 - x)", "(x * 2)", "(x * 0.5)",
        "(x + 0.5)", "max(x, 0)", "clamp(x, 0, 1)", "dFdx(x)"}) {
    for (const char* outer : {"{} * y", "{} + y", "y - {}", "y / {}", "max({}, y)"}) {
      patterns.push_back(fmt::format(fmt::runtime(outer), inner));
    }
  }
  std::string source = "#version 450\n";
  for (std::size_t at = 0; at < patterns.size(); ++at) {
    source += fmt::format(
        "float match_{0}(float x, float y) {{ return {1}; }}\n"
        "float replace_{0}(float x, float y) {{ return min({1}, 1e38); }}\n",
        fmt::format("r{}", at), patterns[at]);
  }
  const auto load = [&](const std::string& name) {
    return compile_glsl_library(source, name, kVersion1_3);
  };
  PatchList list = parse_patch_list("rewrite:library=rules", ListOf::Patches, load);
  if (!list.errors.empty()) throw BadPatchConfig(list.errors.front());
  return std::move(list.patch_set);
}

// One function of `sites` loops, each with a power that runs through a temporary from outside it.
std::vector<Word> loops_with_powers(Word sites) {
  std::string text = R"(OpCapability Shader
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %float = OpTypeFloat 32
    %two = OpConstant %float 2
    %pointer = OpTypePointer Private %float
    %t = OpVariable %pointer Private
    %u = OpVariable %pointer Private
    %main = OpFunction %void None %action
    %entry = OpLabel
  )";
  for (Word site = 0; site < sites; ++site) {
    text += fmt::format(R"(%x{0} = OpLoad %float %u
      %log{0} = OpExtInst %float %glsl Log2 %x{0}
      OpStore %t %log{0}
      OpBranch %head{0}
      %head{0} = OpLabel
      %read{0} = OpLoad %float %t
      %product{0} = OpFMul %float %read{0} %two
      %power{0} = OpExtInst %float %glsl Exp2 %product{0}
      OpStore %u %power{0}
      %again{0} = OpFOrdLessThan %bool %power{0} %two
      OpLoopMerge %end{0} %head{0} None
      OpBranchConditional %again{0} %head{0} %end{0}
      %end{0} = OpLabel
    )",
                        site);
  }
  return assemble(text + "OpReturn\nOpFunctionEnd\n");
}

}  // namespace

void rewrite_rules(Table& table) {
  const PatchSet rules = hundred_rules();
  for (const auto& [title, modules] :
       {std::pair{"the corpus", corpus()}, {"the modules that they change", changed_by(rules)}}) {
    table.row(
        fmt::format("100 rules on {} ({})", title, modules.size()),
        table.time(tools_pass(modules, ToolsPass::Null)) / table.time(patching(modules, rules)),
        "times faster", at_least(5));
  }
  static const std::array kModules{loops_with_powers(2'000), loops_with_powers(20'000)};
  if (patch(kModules[0], rules).outcomes.at(0).sites < 2'000) throw Declined("a power was missed");
  table.row("A module ten times larger",
            table.time(patching({kModules[1]}, rules)) / table.time(patching({kModules[0]}, rules)),
            "x the time", at_most(12));
}

}  // namespace shadermend::bench
