// The library reader and the linker, without the validator that the product puts before them.
#include "fuzz/input.hpp"
#include "pass/apply.hpp"
#include "pass/patch_list.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::fuzz {
namespace {

constexpr std::string_view kCaller = R"(#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() {
  color = sqrt(v) + pow(v.x, v.y) + normalize(v) + sin(v) + bitCount(int(v.w)) + dFdx(v);
  color.xyz += normalize(v.xyz) + dot(v, v) + clamp(v.x, v.y, v.z) + mod(v.x, v.y) + exp(v.x);
})";

void link(const std::vector<Word>& library) {
  static const std::array kCallers{
      compile_glsl(kCaller, Stage::Fragment),
      compile_glsl(kCaller, Stage::Fragment, {.version = kVersion1_5})};
  const PatchList list = parse_patch_list("emulate:library=fuzz.spv", ListOf::Patches,
                                          [&](const std::string&) { return library; });
  if (list.patch_set.empty() && list.errors.empty()) fault("a library was refused without a word");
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
