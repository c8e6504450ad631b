// Helper invocations need no test: Vulkan gives their stores and atomics no effect.
#include "instrument/reporting.hpp"

#include <cstddef>

#include "spirv/analysis/entry_points.hpp"
#include "spirv/edit/host_memory.hpp"
#include "spirv/edit/loops.hpp"

namespace shadermend {
namespace {

enum Member : std::uint8_t { Keys, Counts, Entries };
constexpr Word kEntryBytes = 16;
static_assert(sizeof(FaultTable::Entry) == std::size_t{2} * kEntryBytes);

// FaultTable, with each entry as two uvec4.
Type table_type(Module& module) {
  const auto array = [&](Type element, Word length, Word stride) {
    const Type type = module.type(spv::OpTypeArray, {element.id(), module.uint(length).id()});
    module.decorate(type.id(), spv::DecorationArrayStride, {stride});
    return type.id();
  };
  const Id words = array(module.uint_type(), FaultTable::kSize, sizeof(Word));
  const Id entries = array(module.uint_type(4), 2 * FaultTable::kSize, kEntryBytes);
  const Type table = module.type(spv::OpTypeStruct, {words, words, entries});
  module.decorate(table.id(), spv::DecorationBlock);
  module.decorate(table.id(), spv::DecorationOffset, {offsetof(FaultTable, keys)}, Keys);
  module.decorate(table.id(), spv::DecorationOffset, {offsetof(FaultTable, counts)}, Counts);
  module.decorate(table.id(), spv::DecorationOffset, {offsetof(FaultTable, entries)}, Entries);
  return table;
}

Value mixed(Builder& b, Value x) {
  x = b.mul(x, 0x9E3779B1U);
  return b.binary(spv::OpBitwiseXor, x, b.shift_right(x, 15));
}

// Unrolled, the code that hardly ever runs would take most of the time to compile.
void keep_rolled(Value counter) {
  const Instruction merge = counter.module().next(counter.definition(), {spv::OpLoopMerge});
  change_loop_control(merge, 0, spv::LoopControlDontUnrollMask);
}

// insert(tag, flags and operands)
Id write_insert(Latches& latches, const ReportHeader& header) {
  Module& module = latches.module();
  const Type word = module.uint_type();
  const Type four = module.uint_type(4);
  const Value is_done = latches.add_variable(module.bool_type());
  const auto body = [&](Builder& b, std::span<const Value> arguments) {
    const Value tag = arguments[0];
    const Value details = arguments[1];
    const auto low = static_cast<Word>(header.hash);
    const auto high = static_cast<Word>(header.hash >> 32);
    const Value name =
        b.construct(four, {module.uint(low), module.uint(high), module.uint(header.code), tag});
    const Value site = mixed(b, b.add(tag, header.code));
    const Value seed = b.add(site, b.extract(details, 0));
    const Value key = b.glsl(GLSLstd450UMax, {mixed(b, b.add(mixed(b, seed), high)), 1});
    const Value table = pointer_to_address(b, header.table_address, table_type(module));
    const Value scope = device_scope(module);
    const Value zero = module.uint(0);
    const Value one = module.uint(1);

    b.store(is_done, module.boolean(false));
    b.count_loop(zero, module.uint(FaultTable::kProbes), one, [&](Value probe) {
      keep_rolled(probe);
      b.if_then(b.invert(b.load(is_done)), [&] {
        const Value at = b.logical_and(b.add(key, probe), FaultTable::kSize - 1);
        const Value found =
            b.op(spv::OpAtomicCompareExchange, word,
                 {b.access(b.access(table, Keys), at), scope, zero, zero, key, zero});
        const Value is_new = b.equal(found, 0);
        b.if_then(is_new, [&] {
          for (const Word half : {0U, 1U}) {
            const Value entries = b.access(table, Entries);
            const Value place = b.access(entries, b.add(b.mul(at, 2), half));
            b.statement(spv::OpStore, {place.id(), (half == 0 ? name : details).id(),
                                       spv::MemoryAccessAlignedMask, kEntryBytes});
          }
        });
        b.if_then(b.logical_or(is_new, b.equal(found, key)), [&] {
          b.op(spv::OpAtomicIAdd, word, {b.access(b.access(table, Counts), at), scope, zero, one});
          b.store(is_done, module.boolean(true));
        });
      });
    });
    return Value();
  };
  return Builder::function(module.void_type(), {word, four}, body);
}

std::vector<Value> pending_tags(Builder& b, const Latches& latches) {
  std::vector<Value> tags;
  for (const Value latch : latches.faults()) tags.push_back(b.extract(b.load(latch), 0));
  if (latches.nans()) {
    const Value nans = b.load(latches.nans());
    for (Word index = 0; index < 4; ++index) tags.push_back(b.extract(nans, index));
  }
  return tags;
}

// Clears `tag` wherever it is pending, and gives the flags and operands of its entry.
Value take(Builder& b, const Latches& latches, Value tag, Value stage) {
  Module& module = b.module();
  const Value site = b.logical_and(tag, Tag::kFaultAndSite);
  Value details = module.null(module.uint_type(4));
  for (const std::vector<Value>* list : {&latches.operands(), &latches.faults()}) {
    for (const Value latch : *list) {
      const Value kept = b.load(latch);
      const Value matches = b.equal(b.extract(kept, 0), site);
      details = b.select(matches, kept, details);
      if (list == &latches.faults()) b.store(latch, b.select(matches, 0, kept));
    }
  }
  if (latches.nans()) {
    const Value nans = b.load(latches.nans());
    b.store(latches.nans(), b.select(b.equal(nans, tag), 0, nans));
  }
  const Value is_bare = b.equal(b.extract(details, 0), 0);
  const Value flags = b.select(is_bare, module.uint(FaultTable::kWritten),
                               FaultTable::kWritten | FaultTable::kHasOperands);
  return b.insert(details, 0, b.logical_or(flags, stage));
}

// report(stage). One loop serves every latch, since lavapipe pays for atomics that it skips.
Id write_report(const Latches& latches, Id insert) {
  Module& module = latches.module();
  const auto body = [&](Builder& b, std::span<const Value> arguments) {
    Value pending = module.uint(0);
    for (const Value tag : pending_tags(b, latches)) {
      const Value is_set = b.compare(spv::OpUGreaterThanEqual, tag, Tag::kLeast);
      pending = b.add(pending, b.select(is_set, module.uint(1), 0));
    }
    const Value zero = module.uint(0);
    b.count_loop(zero, pending, module.uint(1), [&](Value turn) {
      keep_rolled(turn);
      Value greatest = module.uint(0);
      for (const Value tag : pending_tags(b, latches)) {
        greatest = b.glsl(GLSLstd450UMax, {greatest, tag});
      }
      b.if_then(b.compare(spv::OpUGreaterThanEqual, greatest, Tag::kLeast), [&] {
        b.call(insert, {greatest, take(b, latches, greatest, arguments[0])});
      });
    });
    return Value();
  };
  const Type word = module.uint_type();
  return Builder::function(module.void_type(), {word}, body);
}

// These end an invocation, or its right to store, from any function.
Stage stage_ended_by(spv::Op op) {
  switch (op) {
    case spv::OpKill:
    case spv::OpTerminateInvocation:
    case spv::OpDemoteToHelperInvocation: return Stage::Fragment;
    case spv::OpEmitMeshTasksEXT: return Stage::Task;
    case spv::OpReportIntersectionKHR: return Stage::Intersection;
    default: return Stage::AnyHit;
  }
}

void list_variables(Module& module, const std::vector<Value>& variables) {
  if (module.version() < kVersion1_4) return;
  for (const Instruction declaration : module.section(Section::EntryPoints)) {
    std::vector<Word> words(declaration.words().begin() + 1, declaration.words().end());
    for (const Value variable : variables) words.push_back(variable.id());
    declaration.rewrite(spv::OpEntryPoint, words);
  }
}

}  // namespace

void add_reports(Latches& latches, const ReportHeader& header) {
  Module& module = latches.module();
  const Id report = write_report(latches, write_insert(latches, header));
  const auto report_before = [&](Instruction end, Stage stage) {
    Builder::before(end).call(report, {module.uint(static_cast<Word>(stage))});
  };
  for (const Instruction end : module.find(
           {spv::OpKill, spv::OpTerminateInvocation, spv::OpDemoteToHelperInvocation,
            spv::OpEmitMeshTasksEXT, spv::OpReportIntersectionKHR, spv::OpTerminateRayKHR,
            spv::OpIgnoreIntersectionKHR, spv::OpTerminateRayNV, spv::OpIgnoreIntersectionNV})) {
    report_before(end, stage_ended_by(end.op()));
  }
  for (const EntryPoint& entry : entry_points(module)) {
    for (const Instruction end : entry.returns()) report_before(end, entry.stage());
  }
  list_variables(module, latches.variables());
}

}  // namespace shadermend
