// A scalar keeps only its latest access in the module's order, in which a block follows those that
// dominate it. So a write between that access and a use has taken its place, and a write before it
// reaches the use only through it. A write after the use can come round by a back edge, which is
// why each loop is looked through first.
#include "spirv/analysis/temporaries.hpp"

#include <algorithm>

#include "spirv/analysis/computation.hpp"
#include "spirv/analysis/pointers.hpp"

namespace shadermend {

Temporaries::Temporaries(Module& module, const FlatTypes& types, ParameterAliasing aliasing)
    : module_(module), types_(types), aliasing_(aliasing), places_(module.id_space()) {
  variables_.reserve(64);
  variables_.push_back({});
  cells_.reserve(256);
  cells_.push_back({});
  for (const Instruction variable : module.variables(spv::StorageClassPrivate)) {
    add_variable(variable.id(), Privates);
  }
  const ModuleSummary& summary = module.summary();
  if (summary.has(spv::OpBranch) || summary.has(spv::OpBranchConditional) ||
      summary.has(spv::OpSwitch)) {
    find_back_edges();
  }
}

[[gnu::noinline]] void Temporaries::add_variable(Id pointer, Group group) {
  const bool is_volatile = bool(module_.decoration(pointer, spv::DecorationVolatile));
  const Word size = types_.of(Value(module_, pointer).type().pointee().id()).size;
  places_[pointer] = static_cast<Word>(variables_.size()) << 8;
  variables_.push_back({.group = group, .size = is_volatile ? 0 : size});
}

void Temporaries::find_back_edges() {
  const ControlFlow& flow = flow_.emplace(module_, Placed::LabelsAndCalls);
  last_source_.resize(flow.end());
  for (BlockIndex from = 1; from < flow.end(); ++from) {
    if (flow[from].dominator > from) return flow_.reset();
    for (const BlockIndex to : flow.successors(from)) {
      if (to <= from) last_source_[to] = from;
    }
  }
}

[[gnu::noinline]] void Temporaries::enter_block(Instruction label) {
  if (!flow_) {
    ++block_;
    return;
  }
  block_ = flow_->block_of(label.id());
  while (!open_loops_.empty() && last_source_[open_loops_.back()] < block_) open_loops_.pop_back();
  if (last_source_[block_] == 0) return;
  open_loops_.push_back(block_);
  if (block_ > looked_until_) look_through_loop();
}

void Temporaries::look_through_loop() {
  looked_until_ = block_;
  for (BlockIndex block = block_; block <= looked_until_; ++block) {
    looked_until_ = std::max(looked_until_, last_source_[block]);
    const Instruction end = (*flow_)[block].terminator;
    for (Instruction at = (*flow_)[block].label.next(); at && at != end; at = at.next()) {
      if (derives_pointer(at.op())) {
        note_pointer(at);
      } else {
        for_each_write(at, [&](Writes& writes) { writes.last_in_loop = block; });
      }
    }
  }
}

[[gnu::flatten, gnu::noinline]] void Temporaries::note_pointer(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (!derives_pointer(op)) {
    const Type type = instruction.type();
    if (type.op() != spv::OpTypePointer || type.storage() != spv::StorageClassFunction) return;
    const bool may_alias =
        op == spv::OpFunctionParameter && aliasing_ == ParameterAliasing::Possible;
    return add_variable(instruction.id(), may_alias ? Parameters : Locals);
  }
  Word place = places_.get(instruction.word(3));
  if (place == 0) return;
  Id type = instruction.arg(0).type().pointee().id();
  for (const Id index : instruction.args().subspan(1)) {
    const std::optional<std::uint64_t> number = Value(module_, index).constant();
    const std::optional<Word> offset = number ? types_.enter(type, *number) : std::nullopt;
    const bool is_known = offset && (place & kAnyOffset) + *offset < kAnyOffset;
    place = is_known ? place + *offset : place | kAnyOffset;
  }
  places_[instruction.id()] = place;
}

bool Temporaries::may_hold(Id pointer) const {
  if (follows(pointer)) return true;
  const Instruction made = module_.find_definition(pointer);
  if (!made || !grammar::layout_of(made.op()).known) return true;
  if (grammar::layout_of(made.op()).result_at != 2) return false;
  const Instruction type = made.type().definition();
  if (type.op() != spv::OpTypePointer && type.op() != spv::OpTypeUntypedPointerKHR) return false;
  return type.word(2) == spv::StorageClassFunction || type.word(2) == spv::StorageClassPrivate;
}

template <class Visit>
void Temporaries::for_each_write_through(Id pointer, Visit visit) {
  if (const Word place = places_.get(pointer)) {
    Variable& variable = variables_[place >> 8];
    visit(variable.group == Parameters ? groups_[Parameters] : variable.writes);
  } else if (may_hold(pointer)) {
    for (Writes& group : groups_) visit(group);
  }
}

template <class Visit>
void Temporaries::for_each_write(Instruction instruction, Visit visit) {
  const spv::Op op = instruction.op();
  if (op == spv::OpStore || op == spv::OpCopyMemory) {
    return for_each_write_through(instruction.word(1), visit);
  }
  const bool only_reads = op == spv::OpLoad || op == spv::OpPhi ||
                          (op >= spv::OpVectorShuffle && op <= spv::OpCopyObject) ||
                          operation_key(instruction) != 0 || module_.is_debug_info(instruction);
  if (only_reads) return;
  if (!grammar::layout_of(op).known) {
    for (Writes& group : groups_) visit(group);
  } else if (op == spv::OpExtInst) {
    for (const Id operand : instruction.args()) for_each_write_through(operand, visit);
  } else {
    if (op == spv::OpFunctionCall) visit(groups_[Privates]);
    instruction.for_each_id(
        [&](std::size_t at) { for_each_write_through(instruction.word(at), visit); });
  }
}

[[gnu::noinline]] void Temporaries::forget_writes_of(Instruction instruction) {
  for_each_write(instruction, [&](Writes& writes) { writes.forgotten_at = time_++; });
}

std::span<Temporaries::Cell> Temporaries::cells_at(Id pointer, std::size_t size) {
  const Word place = places_.get(pointer);
  Variable& variable = variables_[place >> 8];
  const Word offset = place & kAnyOffset;
  if (size == 0 || offset + size > variable.size) return {};
  if (variable.first_cell == 0) {
    variable.first_cell = static_cast<Word>(cells_.size());
    cells_.resize(cells_.size() + variable.size);
  }
  return std::span(cells_).subspan(variable.first_cell + offset, size);
}

bool Temporaries::is_current(const Cell& cell, const Variable& variable) const {
  const Writes& group = groups_[variable.group];
  if (cell.time <= std::max(variable.writes.forgotten_at, group.forgotten_at)) return false;
  if (cell.block == block_) return true;
  if (!flow_ || !flow_->dominates(cell.block, block_)) return false;
  const bool entered_loop = !open_loops_.empty() && open_loops_.back() > cell.block;
  return !entered_loop || std::max(variable.writes.last_in_loop, group.last_in_loop) < block_;
}

void Temporaries::load(Id pointer, std::span<ValuePart> parts) {
  const std::span<Cell> cells = cells_at(pointer, parts.size());
  const Variable& variable = variables_[places_.get(pointer) >> 8];
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (is_current(cells[at], variable)) {
      parts[at] = cells[at].part;
    } else {
      cells[at] = {parts[at], block_, time_};
    }
  }
}

void Temporaries::store(Id pointer, std::span<const ValuePart> parts) {
  const std::span<Cell> cells = cells_at(pointer, parts.size());
  if (cells.empty() || variables_[places_.get(pointer) >> 8].group == Parameters) {
    for_each_write_through(pointer, [&](Writes& writes) { writes.forgotten_at = time_++; });
  }
  for (std::size_t at = 0; at < cells.size(); ++at) {
    cells[at] = {parts[at], block_, parts[at].value == 0 ? 0 : time_};
  }
}

[[gnu::noinline]] void Temporaries::copy(Instruction copy_memory) {
  const Value source = copy_memory.arg(1);
  std::array<ValuePart, kMaxComponents> parts;
  const bool is_plain = copy_memory.size() == 3 && follows(source.id());
  const std::size_t size = is_plain ? types_.of(source.type().pointee().id()).size : 0;
  if (size == 0 || size > parts.size()) return forget_writes_of(copy_memory);
  const std::span<const Cell> cells = cells_at(source.id(), size);
  const Variable& variable = variables_[places_.get(source.id()) >> 8];
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (is_current(cells[at], variable)) parts[at] = cells[at].part;
  }
  store(copy_memory.word(1), std::span(parts).first(size));
}

}  // namespace shadermend
