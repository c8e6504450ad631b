// The readers of libraries and patterns, the matcher and the linker, without the validator that the
// product puts before them.
#include "fuzz/input.hpp"
#include "pass/apply.hpp"
#include "pass/patch_list.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::fuzz {
namespace {

// It has a use for each function of the sample libraries.
constexpr std::string_view kCaller = R"(#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform texture2D depths;
layout(binding = 2) uniform samplerShadow compare;
void main() {
  color = sqrt(v) + pow(v.x, v.y) + normalize(v) + sin(v) + bitCount(int(v.w)) + dFdx(v);
  color.xyz += normalize(v.xyz) + dot(v, v) + clamp(v.x, v.y, v.z) + mod(v.x, v.y) + exp(v.x);
  vec4 t = log2(v);
  color += exp2(t * v.x) * -v - subgroupShuffle(v, uint(v.x)) * texelFetch(image, ivec2(v), 0);
  color += textureGrad(image, v.xy, dFdx(v.xy) * v.z, dFdy(v.xy) * v.z) + texture(image, v.zw);
  color += texture(sampler2DShadow(depths, compare), v.xyz);
})";

void link(const std::vector<Word>& library) {
  static const std::array kCallers{
      compile_glsl(kCaller, Stage::Fragment, {.version = kVersion1_3}),
      compile_glsl(kCaller, Stage::Fragment, {.version = kVersion1_5, .optimize = true})};
  const PatchList list =
      parse_patch_list("emulate:library=fuzz.spv, rewrite:library=fuzz.spv", ListOf::Patches,
                       [&](const std::string&) { return library; });
  if (list.patch_set.size() + list.errors.size() != 2)
    fault("a library was refused without a word");
  for (const Words caller : kCallers) {
    apply_patches(caller, scan(caller), list.patch_set, {Features::all()});
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  link(words_of(data, size));
  return 0;
}

}  // namespace shadermend::fuzz
