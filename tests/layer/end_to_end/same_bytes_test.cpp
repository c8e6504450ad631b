// The layer and `shadermend patch` are two doors to one engine.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

using SameBytes = WayTest;
INSTANTIATE_TEST_SUITE_P(, SameBytes, testing::ValuesIn(all_ways()),
                         testing::PrintToStringParamName());

TEST_P(SameBytes, AsTheProgramWrites) {
  start(kMainPatches);
  for (const auto& [stage, code] : codes(recipe))
    write("in/" + hash_of(code) + ".spv", bytes_of(code));
  std::vector<std::string> command{"patch",
                                   "-p",
                                   kMainPatches,
                                   "--assume",
                                   "sampleRateShading",
                                   "--assume",
                                   "shaderSignedZeroInfNanPreserveFloat32",
                                   path("in"),
                                   "-o",
                                   path("out")};
  const auto expect_the_same = [&] {
    const test::Ran ran = test::run_program(command);
    ASSERT_EQ(ran.status, 0) << ran.err;
    Codes written = codes(recipe);
    for (auto& [stage, code] : written)
      code = test::read_words(path("out/" + hash_of(code) + ".spv"));
    EXPECT_EQ(received(), written);
    EXPECT_NE(written, codes(recipe));
  };
  expect_the_same();
  if (!GetParam().has(VK_SHADER_STAGE_FRAGMENT_BIT) || makes_shader_objects(GetParam().route))
    return;
  recipe.samples = VK_SAMPLE_COUNT_4_BIT;
  recipe.min_sample_shading = 1;
  command.emplace_back("--sample-shading");
  expect_the_same();
}

}  // namespace
}  // namespace shadermend::layer_test
