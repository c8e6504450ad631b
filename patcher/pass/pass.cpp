#include "pass/pass.hpp"

namespace shadermend {

void Pass::require(Feature feature) const {
  if (has(feature)) return;
  const std::string name(name_of(feature));
  decline("it needs the device's " + name + " (offline: --assume " + name + ")");
}

const PipelineState& Pass::pipeline(PipelinePart part) {
  report.depends_on.add(part);
  return context_.pipeline;
}

void Pass::replace_all(std::span<const Enumerant> enumerants,
                       Callback<Value(Builder&, Instruction)> make) {
  for (const Instruction old : module_.find(enumerants)) count(Builder::replace(old, make));
}

void Pass::request(HostActions actions) {
  const PipelineState::Host* host = pipeline(PipelinePart::HostActions).host;
  if (host == nullptr) decline("only the layer can do this, as it creates a pipeline");
  for (const HostAction action : {HostAction::FullSubgroups, HostAction::NoOptimization,
                                  HostAction::BarrierBefore, HostAction::BarrierAfter}) {
    if (!actions.has(action)) continue;
    const std::string_view refusal = host->refusal(action, report.requirements.subgroup_size);
    if (!refusal.empty()) decline(std::string(refusal));
  }
  report.requirements.actions |= actions;
  report.unfinished = true;  // A mark would keep the next pipeline from asking.
  count();
}

void Pass::replace(Callback<Value(Builder&, Instruction)> make) {
  replace_all(config_.triggers(), make);
}

void Pass::replace(std::initializer_list<Enumerant> instructions,
                   Callback<Value(Builder&, Instruction)> make) {
  replace_all(instructions, make);
}

void Pass::edit(Callback<bool(Builder&, Instruction)> change) {
  for (const Instruction instruction : module_.find(config_.triggers())) {
    Builder b = Builder::before(instruction);
    count(change(b, instruction));
  }
}

}  // namespace shadermend
