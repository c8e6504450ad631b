#include "spirv/analysis/access_path.hpp"

#include <algorithm>

#include "spirv/analysis/pointers.hpp"

namespace shadermend {
namespace {

std::uint64_t largest_value(Value index, unsigned casts) {
  constexpr std::uint64_t kAny = ~std::uint64_t{0};
  constexpr unsigned kMaxCasts = 2;
  if (const auto constant = index.constant()) return *constant;
  const Instruction source = index.definition();
  const auto known = [&](std::size_t at) { return source.arg(at).constant().value_or(kAny); };
  switch (source.op()) {
    case spv::OpUMod: return source.arg(1).constant().value_or(0) - 1;
    case spv::OpBitwiseAnd: return std::min(known(0), known(1));
    case spv::OpSelect: return std::max(known(1), known(2));
    case spv::OpShiftRightLogical: {
      const Word width = known(1) == kAny ? 0 : index.type().width();
      return known(1) < width ? kAny >> (64 - width) >> known(1) : kAny;
    }
    case spv::OpBitFieldUExtract: {
      const bool fits =
          known(1) < 32 && known(2) < 32 && known(1) + known(2) <= index.type().width();
      return fits ? (std::uint64_t{1} << known(2)) - 1 : kAny;
    }
    case spv::OpBitcast: {
      const Type from = source.arg(0).type();
      const bool keeps_value = from.op() == spv::OpTypeInt && index.type().op() == spv::OpTypeInt;
      return keeps_value && casts < kMaxCasts ? largest_value(source.arg(0), casts + 1) : kAny;
    }
    default: break;
  }
  switch (source.glsl()) {
    case GLSLstd450UMin: return std::min(known(0), known(1));
    case GLSLstd450UClamp: return known(1) <= known(2) ? known(2) : kAny;
    case GLSLstd450SClamp: return known(1) == 0 ? known(2) : kAny;
    default: return kAny;
  }
}

}  // namespace

[[gnu::flatten]] AccessPath access_path(Value pointer) {
  AccessPath path;
  path.root = pointer;
  for (unsigned chains = 0; chains < kMaxAccessChains; ++chains) {
    const Instruction chain = path.root.definition();
    if (!derives_pointer(chain.op())) break;
    if (pointer.module().decoration(chain.id(), spv::DecorationNonUniform)) path.non_uniform = true;
    for (std::size_t at = chain.arg_count(); at > 1; --at)
      path.indices.push_back(chain.arg(at - 1));
    path.root = chain.arg(0);
  }
  std::ranges::reverse(path.indices);
  return path;
}

[[gnu::flatten]] Value root_of_path(Value pointer) {
  for (unsigned chains = 0; chains < kMaxAccessChains; ++chains) {
    const Instruction chain = pointer.definition();
    if (!derives_pointer(chain.op())) break;
    pointer = chain.arg(0);
  }
  return pointer;
}

std::uint64_t largest_index(Value index) {
  constexpr std::uint64_t kAnyIndex = ~std::uint64_t{0};
  const std::uint64_t largest = largest_value(index, 0);
  if (largest < 128 || largest == kAnyIndex) return largest;
  // An index is signed whatever its type says, so with its top bit set it is in no array.
  const Type type = index.type();
  const bool stays_positive = type.is_integer() && largest >> ((type.width() - 1) & 63) == 0;
  return stays_positive ? largest : kAnyIndex;
}

}  // namespace shadermend
