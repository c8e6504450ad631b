#include <set>

#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kInvariantPosition = "invariant-position";

// The builtins whose variable or member is Invariant.
std::multiset<Word> invariant_builtins(const Shader& shader) {
  std::multiset<Word> builtins;
  for (const spv::Op op : {spv::OpDecorate, spv::OpMemberDecorate}) {
    const std::size_t kind = op == spv::OpDecorate ? 2 : 3;
    const std::vector<Words> all = instructions(shader, op);
    for (const Words invariant : all) {
      for (const Words builtin : all) {
        if (invariant[kind] == spv::DecorationInvariant &&
            builtin[kind] == spv::DecorationBuiltIn &&
            std::equal(&builtin[1], &builtin[kind], &invariant[1])) {
          builtins.insert(builtin[kind + 1]);
        }
      }
    }
  }
  return builtins;
}

using InvariantPositionIn = LastStageTest;
INSTANTIATE_TEST_SUITE_P(, InvariantPositionIn, last_stages(), stage_test_name);

TEST_P(InvariantPositionIn, MarksTheOutputBlocksMembers) {
  const Shader shader = patched(last_stage(), kInvariantPosition);
  EXPECT_EQ(invariant_builtins(shader),
            (std::multiset<Word>{spv::BuiltInPosition, spv::BuiltInClipDistance,
                                 spv::BuiltInCullDistance}));
  EXPECT_EQ(covered(draw_through(shader, fragment("color = vec4(1);"))), 16);
}

TEST(InvariantPosition, MarksTessellationLevelsAndArraysOfBlocks) {
  const Shader shader = patched(tess_control(), kInvariantPosition);
  EXPECT_EQ(
      invariant_builtins(shader),
      (std::multiset<Word>{spv::BuiltInPosition, spv::BuiltInClipDistance, spv::BuiltInCullDistance,
                           spv::BuiltInTessLevelOuter, spv::BuiltInTessLevelInner}));
  EXPECT_EQ(covered(draw({patched(vertex(), kInvariantPosition), shader, tess_evaluation(),
                          fragment("color = vec4(1);")})),
            16);
}

TEST(InvariantPosition, MarksASharedPlainVariableOnce) {
  EXPECT_EQ(invariant_builtins(patched(plain_module(), kInvariantPosition)),
            std::multiset<Word>{spv::BuiltInPosition});
}

TEST(InvariantPosition, LeavesWhatIsInvariantAlready) {
  const Shader shader = vertex({}, {"out gl_PerVertex { invariant vec4 gl_Position; };"});
  EXPECT_FALSE(try_patch(shader, kInvariantPosition).changed);
}

}  // namespace
}  // namespace shadermend::test
