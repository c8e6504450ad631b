#include "instrument/shader_switch.hpp"

#include <cstddef>
#include <memory>

#include "instrument/early_tests.hpp"
#include "spirv/edit/hide.hpp"
#include "spirv/edit/host_memory.hpp"
#include "spirv/edit/paint.hpp"

namespace shadermend {
namespace {

class SwitchReader {
 public:
  SwitchReader(Module& module, std::uint64_t address) : module_(module), address_(address) {}

  Value is(Builder& b, ShaderSwitch::Mode mode) {
    return b.equal(load(b, kMode), static_cast<Word>(mode));
  }

  // The components of the colour that the part holds.
  Value color_for(Builder& b, const OutputPart& part) {
    const Value color = load(b, kColor);
    const Type type = part.wide_type();
    const Value channels = b.each_component(module_.float_type(type.components()), [&](Word index) {
      return b.extract(color, (part.component + index) % 4);
    });
    return channels.type() == type ? channels : b.op(spv::OpFConvert, type, {channels});
  }

 private:
  static constexpr Word kColor = 0, kMode = 1;

  Value load(Builder& b, Word member) {
    if (!block_) declare_block();
    const Value pointer = b.access(pointer_to_address(b, address_, block_), member);
    return b.op(spv::OpLoad, block_.element(member),
                std::array<Word, 3>{pointer.id(), spv::MemoryAccessAlignedMask, 16});
  }

  void declare_block() {
    static_assert(offsetof(ShaderSwitch, color) == 0 && offsetof(ShaderSwitch, mode) == 16);
    block_ =
        module_.type(spv::OpTypeStruct, {module_.float_type(4).id(), module_.uint_type().id()});
    module_.decorate(block_.id(), spv::DecorationBlock);
    for (const Word member : {kColor, kMode}) {
      module_.decorate(block_.id(), spv::DecorationOffset, {16 * member}, member);
      module_.decorate(block_.id(), spv::DecorationNonWritable, {}, member);
    }
  }

  Module& module_;
  std::uint64_t address_;
  Type block_;
};

// Early tests can go only where nothing tells them from late ones.
void make_tests_late(Module& module, const Context& context, Switched& result) {
  std::optional<bool> may_drop;
  for (const EntryPoint& entry : entry_points(module, {Stage::Fragment})) {
    if (!has_early_tests(entry)) continue;
    if (!may_drop) {
      may_drop = !order_of_tests_matters(module);
      if (*may_drop) result.depends_on.add(PipelinePart::AlphaToCoverage);
    }
    if (*may_drop && !context.pipeline.alpha_to_coverage) {
      drop_early_tests(entry);
    } else {
      result.hide_limit = "the shader needs its early tests, which still write depth and stencil";
    }
  }
}

void paint_if_switched(Module& module, SwitchReader& reader) {
  const VariableUses uses(module, {spv::StorageClassOutput});
  for (const EntryPoint& entry : entry_points(module, {Stage::Fragment})) {
    // An output that the shader never writes must stay so while the switch is off.
    const std::vector<OutputPart> parts = first_target(written_colors(entry, uses));
    if (parts.empty()) continue;
    for (const Instruction point : entry.returns()) {
      Builder b = Builder::before(point);
      const Value is_painted = reader.is(b, ShaderSwitch::Mode::Paint);
      for (const OutputPart& part : parts) {
        const Value color = reader.color_for(b, part);
        part.store(b, b.select(is_painted, color, part.load(b)));
      }
    }
  }
}

}  // namespace

Switched add_switch(Words words, std::uint64_t address, const Context& context) {
  // On the heap: applications compile on small stacks.
  const auto module = std::make_unique<Module>(words, scan(words));
  const std::size_t edits = module->edits();
  Switched result;
  SwitchReader reader(*module, address);
  if (module->summary().stages.has(Stage::Fragment)) {
    make_tests_late(*module, context, result);
    paint_if_switched(*module, reader);
  }
  Hidden hidden =
      hide_if(*module, [&](Builder& b) { return reader.is(b, ShaderSwitch::Mode::Hide); });
  if (!hidden.left.empty()) result.hide_limit = std::move(hidden.left);
  if (module->edits() != edits) result.words = module->write();
  return result;
}

}  // namespace shadermend
