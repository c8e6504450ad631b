#include "patches/control/demotion_hazards.hpp"

#include <algorithm>
#include <string>

#include "spirv/analysis/atomics.hpp"
#include "spirv/analysis/calls.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/entry_points.hpp"
#include "spirv/analysis/known_values.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/binary/id_graph.hpp"
#include "spirv/edit/array_length.hpp"
#include "spirv/edit/plain_types.hpp"

namespace shadermend::patches {
namespace {

// In bytes. A larger declared size is taken to be a limit, of which the buffer holds only a part.
constexpr std::uint64_t kLargestBoundArray = 65536;

bool is_pointer(Type type) {
  return type.op() == spv::OpTypePointer || type.op() == spv::OpTypeUntypedPointerKHR;
}

// Not OpGroupNonUniformQuadBroadcast and QuadSwap, which want helpers as derivatives do.
bool is_subgroup_operation(spv::Op op) {
  constexpr std::pair<spv::Op, spv::Op> kRanges[] = {
      {spv::OpGroupAll, spv::OpGroupSMax},
      {spv::OpGroupNonUniformElect, spv::OpGroupNonUniformLogicalXor},
      {spv::OpSubgroupBallotKHR, spv::OpSubgroupFirstInvocationKHR},
      {spv::OpSubgroupAllKHR, spv::OpSubgroupReadInvocationKHR},
      {spv::OpGroupIAddNonUniformAMD, spv::OpGroupSMaxNonUniformAMD},
      {spv::OpGroupNonUniformQuadAllKHR, spv::OpGroupNonUniformQuadAnyKHR},
      {spv::OpGroupNonUniformPartitionNV, spv::OpGroupNonUniformPartitionNV}};
  return std::ranges::any_of(
      kRanges, [&](const auto& range) { return op >= range.first && op <= range.second; });
}

bool is_pure_glsl(GLSLstd450 function) {
  return function != GLSLstd450Bad && function != GLSLstd450Modf && function != GLSLstd450Frexp &&
         !interpolates(function);
}

bool is_signed_division(spv::Op op) {
  return op == spv::OpSDiv || op == spv::OpSRem || op == spv::OpSMod;
}

Hazard of_division(Instruction division) {
  if (!division.type().is_integer()) return Hazard::Always;
  const std::uint64_t minus_one = ~std::uint64_t{0} >> (64 - division.type().width());
  const bool is_safe = constant_bits_are(division.arg(1), [&](std::uint64_t bits) {
    return bits != 0 && (bits != minus_one || !is_signed_division(division.op()));
  });
  return is_safe ? Hazard::None : Hazard::OutOfRange;
}

Value all_of(Builder& b, Value tests) {
  return tests.type().is_vector() ? b.op(spv::OpAll, b.module().bool_type(), {tests}) : tests;
}

Value divisor_in_range(Builder& b, Instruction division) {
  const Value y = division.arg(1);
  const Value is_not_zero = b.not_equal(y, 0);
  if (!is_signed_division(division.op())) return all_of(b, is_not_zero);
  const Value is_not_minus_one = b.not_equal(y, -1);
  const std::uint64_t lowest = std::uint64_t{1} << (y.type().width() - 1);
  const Value fits = b.logical_or(is_not_minus_one, b.not_equal(division.arg(0), lowest));
  return all_of(b, b.logical_and(is_not_zero, fits));
}

bool is_known_below(Value index, std::optional<Word> length) {
  if (!length) return false;
  const std::uint64_t largest = largest_index(index);
  return largest < *length && (largest < 128 || largest >> (index.type().width() - 1) == 0);
}

Value is_below(Builder& b, Value index, Value length) {
  const Word width = index.type().width();
  if (width < 32) index = b.op(spv::OpSConvert, b.module().int_type(), {index});
  if (width > 32) length = b.op(spv::OpUConvert, index.type().as_unsigned(), {length});
  return b.compare(spv::OpULessThan, index, length);
}

Word image_operands(Instruction read) { return read.size() > 5 ? read.word(5) : 0; }

bool has_levels(Instruction image_type) {
  return image_type.word(3) != spv::DimBuffer && image_type.word(7) != 2;
}

// Unlike sampling, a fetch outside the image is undefined without robust access.
Hazard of_texel(Instruction read) {
  const Instruction image = read.arg(0).type().definition();
  const Word dimensions = image.word(3);
  if (dimensions >= spv::DimSubpassData) return Hazard::None;
  if (dimensions == spv::DimCube || dimensions == spv::DimRect) return Hazard::Always;
  const Word components = (dimensions == spv::DimBuffer ? 1 : dimensions + 1) + image.word(5);
  const Word moves = image_operands(read) & (spv::ImageOperandsMinLodMask - 1);
  const Type coordinate = read.arg(1).type();
  const bool can_test = (moves == 0 || (moves == spv::ImageOperandsLodMask && has_levels(image))) &&
                        coordinate.components() == components && coordinate.width() == 32;
  return can_test ? Hazard::OutOfRange : Hazard::Always;
}

Value texel_in_range(Builder& b, Instruction read) {
  Module& module = b.module();
  module.add_capability(spv::CapabilityImageQuery);
  const Value image = read.arg(0);
  const Value coordinate = read.arg(1);
  const auto is_inside = [&](Value size) {
    return all_of(b, b.compare(spv::OpULessThan, coordinate, size));
  };
  if (!has_levels(image.type().definition())) {
    return is_inside(b.op(spv::OpImageQuerySize, coordinate.type(), {image}));
  }
  const Value level =
      (image_operands(read) & spv::ImageOperandsLodMask) != 0 ? read.arg(3) : module.uint(0);
  const Value has_level =
      is_below(b, level, b.op(spv::OpImageQueryLevels, module.uint_type(), {image}));
  const Value size =
      b.op(spv::OpImageQuerySizeLod, coordinate.type(), {image, b.select(has_level, level, 0)});
  return b.logical_and(has_level, is_inside(size));
}

AccessPath prefix_of(AccessPath path, std::size_t steps) {
  path.indices.resize(steps);
  return path;
}

}  // namespace

[[gnu::flatten]] bool is_variable_or_component(Value pointer) {
  const Instruction source = pointer.definition();
  if (source.op() != spv::OpAccessChain || source.size() != 5) {
    return source.op() == spv::OpVariable;
  }
  const Instruction base = source.arg(0).definition();
  if (base.op() != spv::OpVariable) return false;
  const Instruction type = base.type().pointee().definition();
  return type.op() == spv::OpTypeVector &&
         source.arg(1).constant().value_or(kMaxComponents) < type.word(3);
}

bool involves_other_invocations(Instruction instruction) {
  const spv::Op op = instruction.op();
  return is_subgroup_operation(op) || is_core_atomic(op);
}

DemotionHazards::DemotionHazards(const ControlFlow& flow, const std::vector<bool>& after_discard,
                                 bool allows_array_length)
    : module_(flow.module()), allows_array_length_(allows_array_length) {
  find_bound_descriptors(flow, after_discard);
  find_wild_parameters();
}

// An element of an unsized array of descriptors exists if every fragment has already used it.
void DemotionHazards::find_bound_descriptors(const ControlFlow& flow,
                                             const std::vector<bool>& after_discard) {
  if (!module_.summary().has(spv::OpTypeRuntimeArray)) return;
  std::set<Id> entries;
  for (const EntryPoint& entry : entry_points(module_)) entries.insert(entry.function_id());
  for (const Instruction chain : module_.find({spv::OpAccessChain, spv::OpInBoundsAccessChain})) {
    const BlockIndex index = flow.block_of(chain.id());
    if (flow[index].reachable && !after_discard[index] && flow[index].construct == 0 &&
        entries.contains(flow[index].function.id()) && chain.arg_count() > 1) {
      bound_descriptors_.emplace(chain.word(3), chain.word(4));
    }
  }
}

void DemotionHazards::find_wild_parameters() {
  const Instructions calls = module_.find({spv::OpFunctionCall});
  if (calls.empty()) return;
  wild_parameters_ = IdMap(module_.id_space());
  IdGraph passed_to(module_.id_space());
  std::vector<Id> wild;
  for (const Instruction call : calls) {
    for_each_argument(call, [&](Value argument, Id parameter) {
      const Type type = argument.type();
      parameters_met_.clear();
      if (is_pointer(type) ? of_pointer(argument) != Hazard::None
                           : descriptor_of(type) != Descriptor::None && is_wild_image(argument)) {
        wild.push_back(parameter);
      }
      for (const Id outer : parameters_met_) passed_to.link(outer, parameter);
    });
  }
  for (const Id parameter : passed_to.reached_from(wild)) wild_parameters_[parameter] = 1;
}

bool DemotionHazards::is_wild_root(Value root) {
  const spv::Op op = root.definition().op();
  if (op != spv::OpFunctionParameter) return op != spv::OpVariable;
  parameters_met_.push_back(root.id());
  return wild_parameters_.get(root.id()) != 0;
}

// Arrays that are indexed at run time are often only partly bound, so being in range proves
// nothing.
bool DemotionHazards::is_bound_descriptor(const AccessPath& path) const {
  const Value index = path.indices.front();
  if (!is_constant_expression(index)) return false;
  return is_known_below(index, path.root.type().pointee().length()) ||
         bound_descriptors_.contains({path.root.id(), index.id()});
}

bool DemotionHazards::can_test(const AccessPath& path, const Bound& bound) const {
  return bound.type.op() != spv::OpTypeRuntimeArray ||
         (allows_array_length_ && has_array_length(prefix_of(path, bound.step)));
}

Hazard DemotionHazards::of_pointer(Value pointer, Bounds& bounds) {
  const Instruction pointer_type = pointer.type().definition();
  if (pointer_type.op() != spv::OpTypePointer ||
      pointer_type.word(2) == spv::StorageClassPhysicalStorageBuffer) {
    return Hazard::Always;
  }
  const AccessPath path = access_path(pointer);
  if (is_wild_root(path.root)) return Hazard::Always;
  Type type = path.root.type().pointee();
  for (std::size_t step = 0; step < path.indices.size(); ++step) {
    const Value index = path.indices[step];
    const spv::Op op = type.op();
    if (op == spv::OpTypeStruct) {
      type = type.element(static_cast<Word>(index.constant().value_or(~Word{0})));
      continue;
    }
    if (op != spv::OpTypeArray && op != spv::OpTypeRuntimeArray && op != spv::OpTypeVector &&
        op != spv::OpTypeMatrix) {
      return Hazard::Always;
    }
    const auto declared_bytes = [&] {
      const auto stride = module_.decoration_value(type.id(), spv::DecorationArrayStride);
      return std::uint64_t{stride.value_or(0)} * type.length().value_or(0);
    };
    if (step == 0 && op != spv::OpTypeVector && points_to_descriptor_array(path.root.type())) {
      if (!is_bound_descriptor(path)) return Hazard::Always;
    } else if (op == spv::OpTypeArray && !index.constant() &&
               declared_bytes() > kLargestBoundArray) {
      return Hazard::Always;
    } else if (!is_known_below(index, type.length())) {
      bounds.push_back({step, type});
      if (!can_test(path, bounds.back())) return Hazard::Always;
    }
    type = type.element();
  }
  return bounds.empty() ? Hazard::None : Hazard::OutOfRange;
}

Hazard DemotionHazards::of_pointer(Value pointer) {
  if (is_variable_or_component(pointer)) return Hazard::None;
  Bounds bounds;
  return of_pointer(pointer, bounds);
}

bool DemotionHazards::is_wild_image(Value image, unsigned depth) {
  constexpr unsigned kMaxDepth = 8;
  if (depth == kMaxDepth) return true;
  const Instruction source = image.definition();
  switch (source.op()) {
    case spv::OpLoad: return of_pointer(source.arg(0)) != Hazard::None;
    case spv::OpSampledImage:
      return is_wild_image(source.arg(0), depth + 1) || is_wild_image(source.arg(1), depth + 1);
    case spv::OpImage:
    case spv::OpCopyObject: return is_wild_image(source.arg(0), depth + 1);
    default: return is_wild_root(image);
  }
}

// Most instructions that take a pointer are atomics or ray queries, or read at an offset from it.
bool DemotionHazards::has_wild_operand(Instruction instruction) {
  const bool reads_pointee = instruction.glsl() != GLSLstd450Bad ||
                             instruction.op() == spv::OpCopyMemory ||
                             instruction.op() == spv::OpArrayLength;
  bool is_wild = false;
  instruction.for_each_id([&](std::size_t at) {
    const Instruction source = module_.find_definition(instruction.word(at));
    if (is_wild || !source || grammar::layout_of(source.op()).result_at != 2) return;
    if (is_pointer(source.type())) {
      is_wild = !reads_pointee || of_pointer(source.value()) != Hazard::None;
    } else if (descriptor_of(source.type()) != Descriptor::None) {
      is_wild = is_wild_image(source.value());
    }
  });
  return is_wild;
}

Hazard DemotionHazards::of(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (only_forwards(op) || module_.is_debug_info(instruction)) return Hazard::None;
  if (!grammar::layout_of(op).known) {
    throw Declined("a discarded fragment would run opcode " + std::to_string(op) +
                   ", which this build does not know");
  }
  switch (op) {
    case spv::OpLoad:
    case spv::OpStore: {
      const Hazard hazard = of_pointer(instruction.arg(0));
      // A descriptor is judged where it is used.
      const bool is_descriptor = hazard != Hazard::None && op == spv::OpLoad &&
                                 descriptor_of(instruction.type()) != Descriptor::None;
      return is_descriptor ? Hazard::None : hazard;
    }
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic: {
      const std::optional<Word> length = instruction.arg(0).type().length();
      if (!length) return Hazard::Always;
      const Value index = instruction.arg(instruction.arg_count() - 1);
      return is_known_below(index, length) ? Hazard::None : Hazard::OutOfRange;
    }
    case spv::OpUDiv:
    case spv::OpUMod:
    case spv::OpSDiv:
    case spv::OpSRem:
    case spv::OpSMod: return of_division(instruction);
    case spv::OpImageFetch:
    case spv::OpImageRead:
    case spv::OpImageSparseFetch:
    case spv::OpImageSparseRead:
      return is_wild_image(instruction.arg(0)) ? Hazard::Always : of_texel(instruction);
    case spv::OpAssumeTrueKHR: return Hazard::Always;
    default:
      if (takes_only_data(op) || is_pure_glsl(instruction.glsl())) return Hazard::None;
      return is_subgroup_operation(op) || has_wild_operand(instruction) ? Hazard::Always
                                                                        : Hazard::None;
  }
}

Value DemotionHazards::pointer_in_range(Builder& b, Value pointer) {
  Bounds bounds;
  of_pointer(pointer, bounds);
  const AccessPath path = access_path(pointer);
  Value all;
  for (const auto& [step, type] : bounds) {
    const Value length = type.op() == spv::OpTypeRuntimeArray
                             ? array_length(b, prefix_of(path, step))
                             : element_count(b, type);
    const Value fits = is_below(b, path.indices[step], length);
    all = all ? b.logical_and(all, fits) : fits;
  }
  return all ? all : module_.boolean(true);
}

Value DemotionHazards::in_range(Builder& b, Instruction instruction) {
  switch (instruction.op()) {
    case spv::OpLoad:
    case spv::OpStore: return pointer_in_range(b, instruction.arg(0));
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic:
      return is_below(b, instruction.arg(instruction.arg_count() - 1),
                      element_count(b, instruction.arg(0).type()));
    case spv::OpImageFetch:
    case spv::OpImageRead:
    case spv::OpImageSparseFetch:
    case spv::OpImageSparseRead: return texel_in_range(b, instruction);
    default: return divisor_in_range(b, instruction);
  }
}

}  // namespace shadermend::patches
