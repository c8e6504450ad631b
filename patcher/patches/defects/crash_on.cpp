#include "patches/defects/crash_on.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/spelling.hpp"
#include "os/files.hpp"
#include "pass/pass.hpp"
#include "spirv/analysis/entry_points.hpp"

namespace shadermend {
namespace patches {
namespace {

using grammar::Vocabulary;

constexpr std::string_view kCrashes = "the simulated driver crashes on it";
constexpr std::string_view kHangs = "the simulated driver hangs on it";

struct Culprit {
  bool matches(Instruction instruction) const {
    return instruction.op() == trigger.op() &&
           (glsl == GLSLstd450Bad || instruction.glsl() == glsl);
  }

  Enumerant trigger;
  GLSLstd450 glsl = GLSLstd450Bad;
};

Culprit culprit_named(const std::string& name) {
  std::vector<std::string_view> known;
  for (const auto& [value, each] : grammar::enumerants(Vocabulary::Opcode)) {
    if (same_ignoring_case(each, name) || same_ignoring_case(each.substr(2), name)) {
      return {static_cast<spv::Op>(value)};
    }
    known.push_back(each);
  }
  for (const auto& [value, each] : grammar::enumerants(Vocabulary::Extended)) {
    const auto glsl = static_cast<GLSLstd450>(value);
    if (same_ignoring_case(each, name)) return {glsl, glsl};
    known.push_back(each);
  }
  throw BadPatchConfig(unknown_word("instruction", name, known));
}

void check(const PatchConfig& config) {
  const auto culprit = std::make_shared<const Culprit>(culprit_named(config.text("op")));
  config.keep(culprit, {&culprit->trigger, 1});
}

// Those that a driver would compile, sorted.
std::vector<Id> compiled_functions(Module& module, const PipelineState& pipeline) {
  const Usage usage(module);
  std::vector<Id> functions;
  for (const Instruction entry : module.section(Section::EntryPoints)) {
    if (pipeline.stage &&
        (stage_of(entry.word(1)) != pipeline.stage || entry.string(3) != pipeline.entry)) {
      continue;
    }
    for (const Id function : usage.functions(entry.word(2))) functions.push_back(function);
  }
  std::ranges::sort(functions);
  return functions;
}

void run(Pass& pass) {
  Module& module = pass.module();
  const auto& culprit = pass.options().kept<Culprit>();
  const std::vector<Id> functions = compiled_functions(module, pass.pipeline(PipelinePart::Entry));
  bool is_compiled = true;
  for (Instruction each = *module.section(Section::Capabilities).begin(); each;
       each = each.next()) {
    if (each.op() == spv::OpFunction)
      is_compiled = std::ranges::binary_search(functions, each.id());
    if (is_compiled && culprit.matches(each)) pass.count();
  }
  if (pass.report.sites == 0) return;
  pass.remark(std::string(pass.options().text("how") == "hang" ? kHangs : kCrashes));
}

}  // namespace

extern constexpr Patch crash_on{
    .name = "crash-on",
    .group = Group::Defects,
    .summary = "The driver's compiler crashes, or hangs, on one kind of instruction.",
    .mends =
        "The application aborts, or freezes, as it creates a pipeline or a shader object whose "
        "entry point has the instruction. So do the child processes of `replay`, `reduce` and "
        "`probe`. No code changes, and commands that use no driver go on. A patch that removes "
        "the instruction mends it.",
    .options = {{.name = "op",
                 .summary = "An opcode, such as OpUMulExtended, or an instruction of "
                            "GLSL.std.450, such as Pow.",
                 .required = true,
                 .names_subject = true},
                {.name = "how",
                 .type = OptionType::Keyword,
                 .summary = "What the compiler does.",
                 .fallback = "crash",
                 .keywords = "crash|hang"}},
    .check = check,
    .run = run,
};

}  // namespace patches

SimulatedFault simulated_fault(const Patched& patched) {
  for (const Outcome& outcome : patched.outcomes) {
    if (outcome.patch != &patches::crash_on || outcome.kind != Outcome::Kind::Applied) continue;
    return outcome.reason == patches::kHangs ? SimulatedFault::Hang : SimulatedFault::Crash;
  }
  return SimulatedFault::None;
}

void suffer(SimulatedFault fault) noexcept {
  while (fault == SimulatedFault::Hang) ::pause();
  if (fault != SimulatedFault::Crash) return;
  write_all(STDERR_FILENO, "shadermend: the simulated defect crash-on crashes the driver\n");
  std::abort();
}

}  // namespace shadermend
