#include "toolchain/decompile_input.hpp"

#include <algorithm>

#include "spirv/analysis/atomics.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/analysis/uniform_sources.hpp"
#include "spirv/binary/id_graph.hpp"
#include "spirv/ir/builder.hpp"
#include "toolchain/glsl_memory.hpp"

namespace shadermend {
namespace {

void remove_names(Module& module) {
  for (const Instruction name : module.section(Section::Names)) name.remove();
}

// SPIRV-Cross puts the format of a debugPrintfEXT between quotes as it is.
void escape_strings(Module& module) {
  constexpr std::size_t kLongestString = 1000;  // glslang reads no longer token.
  for (const Instruction string : module.section(Section::Sources)) {
    if (string.op() != spv::OpString) continue;
    std::string text;
    for (const char c : string.string(2).substr(0, kLongestString)) {
      if (c == '\n') {
        text += "\\n";
        continue;
      }
      if (c == '"' || c == '\\') text += '\\';
      text += c >= ' ' && c <= '~' ? c : '?';
    }
    std::vector<Word> operands{string.id()};
    append_string(operands, text);
    string.rewrite(spv::OpString, operands);
  }
}

// GLSL's != is true of a NaN.
Value ordered_not_equal(Builder& b, Instruction old) {
  const Value less = b.compare(spv::OpFOrdLessThan, old.arg(0), old.arg(1));
  return b.logical_or(less, b.compare(spv::OpFOrdGreaterThan, old.arg(0), old.arg(1)));
}

// imulExtended takes only signed integers, and umulExtended only unsigned ones.
Value extended_product_by_sign(Builder& b, Instruction old) {
  const Type given = old.type().element(0);
  const Type wanted = old.op() == spv::OpSMulExtended ? given.as_signed() : given.as_unsigned();
  if (given == wanted) return {};
  const Value x = b.bitcast(old.arg(0), wanted);
  const Value y = b.bitcast(old.arg(1), wanted);
  const Value product =
      b.op(old.op(), b.module().type(spv::OpTypeStruct, {wanted.id(), wanted.id()}), {x, y});
  const Value low = b.bitcast(b.extract(product, 0), given);
  return b.construct(old.type(), {low, b.bitcast(b.extract(product, 1), given)});
}

void use_forms_that_glsl_has(Module& module) {
  for (const Instruction each : module.find({spv::OpFOrdNotEqual})) {
    Builder::replace(each, ordered_not_equal);
  }
  for (const Instruction each : module.find({spv::OpSMulExtended, spv::OpUMulExtended})) {
    Builder::replace(each, extended_product_by_sign);
  }
  for (const Instruction each : module.find({GLSLstd450InterpolateAtSample})) {
    each.set_arg(1, Builder::before(each).bitcast(each.arg(1), module.int_type()));
  }
}

// An atomic needs a member of a block, and cannot take an address that was cast to a scalar's.
void give_atomics_blocks(Module& module) {
  for (const Instruction atomic : module.section(Section::Functions)) {
    if (!is_atomic(atomic.op())) continue;
    const Instruction cast = atomic.arg(0).definition();
    if (cast.op() != spv::OpBitcast && cast.op() != spv::OpConvertUToPtr) continue;
    const Type block = module.type(spv::OpTypeStruct, {cast.type().pointee().id()});
    module.decorate(block.id(), spv::DecorationBlock);
    module.decorate(block.id(), spv::DecorationOffset, {0}, 0);
    Builder b = Builder::before(atomic);
    const Value pointer =
        b.op(cast.op(), module.pointer(cast.type().storage(), block), {cast.arg(0)});
    atomic.set_arg(0, b.access(pointer, 0));
  }
}

// The builtins of gl_PerVertex that are variables of their own, with an element for each vertex.
std::vector<Value> loose_vertex_builtins(const EntryPoint& entry, spv::StorageClass storage) {
  Module& module = entry.module();
  std::vector<Value> variables;
  bool needs_block = false;
  for (const Id id : entry.interface()) {
    const Value variable(module, id);
    const std::optional<Word> builtin = module.decoration_value(id, spv::DecorationBuiltIn);
    if (!builtin || *builtin > spv::BuiltInCullDistance || variable.type().storage() != storage ||
        variable.type().pointee().op() != spv::OpTypeArray) {
      continue;
    }
    variables.push_back(variable);
    needs_block |=
        *builtin >= spv::BuiltInClipDistance || module.decoration(id, spv::DecorationInvariant);
  }
  return needs_block ? variables : std::vector<Value>();
}

// Of loose ones, SPIRV-Cross indexes only Position and PointSize by their vertex.
void gather_vertex_builtins(const EntryPoint& entry, spv::StorageClass storage) {
  Module& module = entry.module();
  const std::vector<Value> loose = loose_vertex_builtins(entry, storage);
  if (loose.empty()) return;
  const auto member_of = [&](Id id) {
    return std::ranges::find(loose, id, &Value::id) - loose.begin();
  };
  std::vector<Instruction> chains;
  bool has_other_use = false;
  for (const Instruction each : module.section(Section::Functions)) {
    each.for_each_id([&](std::size_t at) {
      if (member_of(each.word(at)) == std::ssize(loose)) return;
      chains.push_back(each);
      has_other_use |= !is_access_chain(each.op()) || each.arg_count() < 2;
    });
  }
  if (has_other_use) return;

  std::vector<Word> members;
  members.reserve(loose.size());
  for (const Value variable : loose) members.push_back(variable.type().pointee().element().id());
  const Type block = module.type(spv::OpTypeStruct, members);
  module.decorate(block.id(), spv::DecorationBlock);
  const Id length = loose[0].type().pointee().definition().word(3);
  const Value vertices =
      module.add_variable(storage, module.type(spv::OpTypeArray, {block.id(), length}));
  for (const Instruction chain : chains) {
    std::vector<Word> operands(chain.words().begin() + 1, chain.words().end());
    operands.insert(operands.begin() + 4,
                    module.uint(static_cast<Word>(member_of(operands[2]))).id());
    operands[2] = vertices.id();
    chain.rewrite(chain.op(), operands);
  }

  const Instruction declaration = entry.declarations()[0];
  std::vector<Word> operands{declaration.word(1), declaration.word(2)};
  append_string(operands, declaration.string(3));
  operands.push_back(vertices.id());
  for (const Id id : entry.interface()) {
    if (member_of(id) == std::ssize(loose)) operands.push_back(id);
  }
  declaration.rewrite(spv::OpEntryPoint, operands);
  for (Word at = 0; at < loose.size(); ++at) {
    const Id id = loose[at].id();
    module.decorate(block.id(), spv::DecorationBuiltIn,
                    {module.decoration_value(id, spv::DecorationBuiltIn).value_or(0)}, at);
    if (module.decoration(id, spv::DecorationInvariant)) {
      module.decorate(block.id(), spv::DecorationInvariant, {}, at);
    }
    module.erase(loose[at].definition());
  }
}

bool needs_neighbours(spv::Op op) {
  switch (op) {
    case spv::OpImageSampleImplicitLod:
    case spv::OpImageSampleDrefImplicitLod:
    case spv::OpImageSampleProjImplicitLod:
    case spv::OpImageSampleProjDrefImplicitLod:
    case spv::OpImageQueryLod:
    case spv::OpGroupNonUniformRotateKHR:
    case spv::OpGroupNonUniformPartitionNV: return true;
    default:
      return is_derivative(op) ||
             (op >= spv::OpGroupNonUniformElect && op <= spv::OpGroupNonUniformQuadSwap) ||
             (op >= spv::OpSubgroupBallotKHR && op <= spv::OpSubgroupReadInvocationKHR);
  }
}

}  // namespace

std::vector<Id> results_that_need_neighbours(Module& module) {
  std::vector<Id> results;
  // From a result to its function, and from a function to its calls.
  IdGraph spread(module.id_space());
  Id function = 0;
  for (const Instruction each : module.section(Section::Functions)) {
    if (each.op() == spv::OpFunction) function = each.id();
    if (each.op() == spv::OpFunctionCall) {
      spread.link(each.word(3), each.id());
    } else if (needs_neighbours(each.op())) {
      results.push_back(each.id());
    } else {
      continue;
    }
    spread.link(each.id(), function);
  }
  results = spread.reached_from(results);
  std::erase_if(results, [&](Id id) { return module.definition(id).op() == spv::OpFunction; });
  return results;
}

void prepare_for_glsl(const EntryPoint& entry, bool keep_names) {
  Module& module = entry.module();
  const Stage stage = entry.stage();
  escape_strings(module);
  spell_out_memory_order(module);
  use_forms_that_glsl_has(module);
  give_atomics_blocks(module);
  if (stage == Stage::TessControl || stage == Stage::TessEvaluation || stage == Stage::Geometry) {
    gather_vertex_builtins(entry, spv::StorageClassInput);
  }
  if (stage == Stage::TessControl || stage == Stage::Mesh) {
    gather_vertex_builtins(entry, spv::StorageClassOutput);
  }
  if (stage == Stage::TessEvaluation && !entry.mode(spv::ExecutionModeQuads) &&
      !entry.mode(spv::ExecutionModeIsolines) && !entry.mode(spv::ExecutionModeTriangles)) {
    entry.add_mode(spv::ExecutionModeTriangles);  // GLSL needs one. A pragma takes it out again.
  }
  if (!keep_names) remove_names(module);
}

}  // namespace shadermend
