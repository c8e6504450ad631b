#include "patches/pass.hpp"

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

void Pass::replace_all(std::span<const Fact> facts, Callback<Value(Builder&, Instruction)> make) {
  for (const Instruction old : module_.find(facts)) count(Builder::replace(old, make));
}

void Pass::edit_all(std::span<const Fact> facts, Callback<bool(Builder&, Instruction)> change) {
  for (const Instruction instruction : module_.find(facts)) {
    Builder b = Builder::before(instruction);
    count(change(b, instruction));
  }
}

void Pass::replace(Callback<Value(Builder&, Instruction)> make) {
  replace_all(choice_.patch().triggers, make);
}

void Pass::replace(std::initializer_list<Fact> instructions,
                   Callback<Value(Builder&, Instruction)> make) {
  replace_all(instructions, make);
}

void Pass::edit(Callback<bool(Builder&, Instruction)> change) {
  edit_all(choice_.patch().triggers, change);
}

void Pass::edit(std::initializer_list<Fact> instructions,
                Callback<bool(Builder&, Instruction)> change) {
  edit_all(instructions, change);
}

}  // namespace shadermend
