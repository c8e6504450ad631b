// Small stacks, and modules past the limits.
#include <pthread.h>

#include "layer/support/mock_test.hpp"
#include "layer/support/watch.hpp"
#include "support/corpus.hpp"

namespace shadermend::layer_test {
namespace {

// AddressSanitizer pads every frame.
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t kStackBytes = 256 << 10;
#else
constexpr std::size_t kStackBytes = 64 << 10;
#endif

void on_a_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // Some systems allow no stack this small, and then get their smallest.
  const auto bytes = std::max<std::size_t>(kStackBytes, PTHREAD_STACK_MIN);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, bytes), 0);
  pthread_t thread;
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

using LimitsByRoute = WayTest;
INSTANTIATE_TEST_SUITE_P(, LimitsByRoute, testing::ValuesIn(all_ways()),
                         testing::PrintToStringParamName());
using Limits = MockTest;

TEST_P(LimitsByRoute, ASmallStackIsEnough) {
  set_variable("SHADERMEND_LOG", "debug");
  set_variable("SHADERMEND_DUMP", path("dump"));
  set_variable("SHADERMEND_VALIDATE", "1");
  start(kMainPatches);
  Codes got;
  on_a_small_stack([&] { got = received(); });
  EXPECT_EQ(got, mended_codes(recipe));
}

TEST_F(Limits, ASmallStackIsEnoughForRealShadersUnderEveryNeutralPatch) {
  const auto& corpus = test::corpus();
  start("neutral");
  int changed = 0;
  on_a_small_stack([&] {
    for (const auto& [name, words] : corpus) changed += Module(device(), words).received() != words;
  });
  EXPECT_GT(changed, 0);
}

TEST_P(LimitsByRoute, AModuleWithTooManyIdsIsPassedOnWithOneWarning) {
  start(kMainPatches);
  Source& source = recipe.sources.back();
  source.code[3] = kMaxIdBound + 1;
  EXPECT_EQ(received()[source.stage], source.code);
  EXPECT_EQ(lines_with(""), 1) << log();
  EXPECT_EQ(lines_with(hash_of(source.code)), 1) << log();
  EXPECT_EQ(lines_with("limit"), 1) << log();
}

TEST_F(Limits, AModulePastOneCostsOneWarningAndNextToNoMemory) {
  Code too_large = reporting_shader(kCompute);
  too_large.resize(kMaxModuleBytes / sizeof(Word) + 1);
  const Code four_billion_ids{spv::MagicNumber, kVersion1_0, 0, ~Word{0}, 0};
  Watch watch(layer_library());
  for (const Code* code : {&std::as_const(too_large), &four_billion_ids}) {
    start(kMainPatches);
    watch.forget_extremes();
    const std::size_t before = watch.usage().live_bytes;
    const Module module(device(), *code);
    EXPECT_LT(watch.usage().peak_bytes - before, 4096U);
    EXPECT_EQ(mock::records().calls.back().code, code->data());
    EXPECT_EQ(lines_with(""), 1) << log();
    EXPECT_EQ(lines_with("limit"), 1) << log();
  }
}

}  // namespace
}  // namespace shadermend::layer_test
