#include "instrument/instrument.hpp"

#include "instrument/early_tests.hpp"
#include "instrument/index_checks.hpp"
#include "instrument/nan_tracking.hpp"
#include "instrument/operand_checks.hpp"
#include "instrument/reporting.hpp"
#include "spirv/edit/loops.hpp"

namespace shadermend {
namespace {

void check_loops(Latches& latches, Word limit) {
  Module& module = latches.module();
  if (!module.summary().has(spv::OpLoopMerge)) return;
  const ControlFlow flow(module);
  // The test comes before an iteration, and a `for` loop starts one more than its body runs.
  limit_loops(flow, application_loops(flow), limit + 1,
              [&](Builder& b, BlockIndex header, Value is_over) {
                latches.add_fault(b, Fault::LoopLimit, flow[header].label.id(), is_over,
                                  {module.uint(limit)});
                return module.uint(1);
              });
}

BufferChecks buffer_checks(const Context& context) {
  // A pipeline that chooses for itself, and not version 2, may have chosen version 1.
  const PipelineState& pipeline = context.pipeline;
  if (context.instrumentation->robust_access || pipeline.robust_storage_buffers.has_value() ||
      pipeline.robust_uniform_buffers.has_value()) {
    return BufferChecks::None;
  }
  return context.no_array_length ? BufferChecks::SizedArrays : BufferChecks::AllArrays;
}

}  // namespace

Instrumented instrument(Words words, std::uint64_t hash, const Context& context) {
  const ModuleSummary summary = scan(words);
  // The checks make a module about three times as long.
  Workspace workspace(3 * Module::working_bytes(words));
  // Not on the stack: applications compile on small ones.
  const auto module = workspace.make<Module>(words, summary, &workspace);
  if (module->summary().stages.has(Stage::Other)) throw Declined("its stage is not known");
  const bool tests_early = can_test_early(*module);

  Instrumented result;
  Latches latches(*module);
  check_operands(latches);
  if (check_indices(latches, buffer_checks(context)))
    result.depends_on.add(PipelinePart::Robustness);
  check_loops(latches, context.instrumentation->loop_limit);
  track_nans(latches);
  if (latches.empty()) return result;
  add_reports(latches, {context.instrumentation->table_address, hash,
                        static_cast<Word>(module_hash(words))});

  if (tests_early) {
    result.depends_on.add(PipelinePart::AlphaToCoverage);
    if (!context.pipeline.alpha_to_coverage) force_early_tests(*module);
  }
  result.words = module->write();
  return result;
}

}  // namespace shadermend
