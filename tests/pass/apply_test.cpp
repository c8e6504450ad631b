#include "pass/pass.hpp"
#include "pass/patch_list.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// A patch outside the registry runs after those in it.
Patched with_extra(const Shader& shader, std::string_view list, const Patch& extra) {
  PatchSet patch_set = parse_patch_list(list, ListOf::Patches).patch_set;
  patch_set.add(PatchConfig(extra));
  return apply_patches(shader.words, scan(shader.words), patch_set, {});
}

TEST(Apply, APatchThatFailsHalfWayLeavesNoTrace) {
  static constexpr Patch kQuitter{.name = "quitter", .run = [](Pass& pass) {
                                    pass.module().add_capability(spv::CapabilityInt64);
                                    pass.module().find({spv::OpStore}).at(0).remove();
                                    Pass::decline("it thought better of it");
                                  }};
  const Shader shader = compute("result = R(isnan(x));");
  const Patched result = with_extra(shader, "isnan", kQuitter);
  EXPECT_EQ(result.words, patched(shader, "isnan", {}).words);
  EXPECT_EQ(result.outcomes.back().kind, Outcome::Kind::Declined);
  EXPECT_EQ(result.outcomes.back().reason, "it thought better of it");
}

TEST(Apply, WhatAPatchEliminatesStaysOutOfCodeThatALaterOneAdds) {
  static constexpr Patch kAdder{.name = "adder", .triggers = {spv::OpFAdd}, .run = [](Pass& pass) {
                                  pass.edit([](Builder& b, Instruction sum) {
                                    b.op(spv::OpIsNan, b.module().bool_type(), {sum.arg(0)});
                                    return true;
                                  });
                                }};
  const Shader shader = compute("result = x + y;");
  EXPECT_EQ(count(from_words(with_extra(shader, "", kAdder).words), spv::OpIsNan), 1);
  EXPECT_EQ(count(from_words(with_extra(shader, "isnan", kAdder).words), spv::OpIsNan), 0);
}

TEST(Apply, APatchThatLeavesAllItsWorkDeclinesUnlessAnotherBroughtItIn) {
  const Shader shader = fragment("color = vec4(isnan(u[0].x));");
  EXPECT_TRUE(contains(try_patch(shader, "preserve-nan", {}).declined(), "PreserveFloat32"));
  const Shader mended = patched(shader, "isnan", {});
  EXPECT_EQ(mended.declined(), "");
  EXPECT_TRUE(contains(mended.remark("preserve-nan"), "PreserveFloat32"));
}

TEST(Apply, AnOffsetIsAppliedOnceButAnotherOffsetIsAnotherPatch) {
  const Shader once = patched(fragment("color = gl_FragCoord;"), "fragcoord-half-pixel");
  const Shader twice = try_patch(once, "fragcoord-half-pixel:offset=0.50");
  EXPECT_FALSE(twice.changed);
  EXPECT_TRUE(contains(twice.remark(), "already"));
  EXPECT_EQ(count(patched(once, "fragcoord-half-pixel:offset=-0.5"), spv::OpFAdd), 2);
}

TEST(Apply, KeepsTheVersionTheIdsAndTheNames) {
  for (const Word version : kVersions) {
    const Shader shader = fragment("color = vec4(isnan(gl_FragCoord.x));", {.version = version});
    const Shader mended = patched(shader, "isnan,fragcoord-half-pixel");
    EXPECT_EQ(mended.words[1], version);
    EXPECT_EQ(instructions(mended, spv::OpUGreaterThan).at(0)[2],
              instructions(shader, spv::OpIsNan).at(0)[2]);
    const std::vector<Words> names = instructions(shader, spv::OpName);
    for (std::size_t at = 0; at < names.size(); ++at) {
      EXPECT_TRUE(std::ranges::equal(names[at], instructions(mended, spv::OpName).at(at)));
    }
  }
}

}  // namespace
}  // namespace shadermend::test
