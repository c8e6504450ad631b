#include "spirv/analysis/access_path.hpp"

#include <algorithm>

#include "spirv/analysis/pointers.hpp"

namespace shadermend {

AccessPath access_path(Value pointer) {
  AccessPath path{pointer};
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

std::uint64_t largest_index(Value index) {
  constexpr std::uint64_t kAny = ~std::uint64_t{0};
  if (const auto constant = index.constant()) return *constant;
  const Instruction source = index.definition();
  if (source.op() == spv::OpUMod) return source.arg(1).constant().value_or(0) - 1;
  if (source.glsl() == GLSLstd450SClamp && source.arg(1).constant() == 0U) {
    return source.arg(2).constant().value_or(kAny);
  }
  if (source.op() != spv::OpBitwiseAnd && source.glsl() != GLSLstd450UMin) return kAny;
  return std::min(source.arg(0).constant().value_or(kAny), source.arg(1).constant().value_or(kAny));
}

}  // namespace shadermend
