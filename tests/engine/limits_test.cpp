#include <pthread.h>

#include <functional>

#include "session.hpp"

namespace shadermend::test {
namespace {

void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, 64 << 10), 0);
  const auto call = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, call, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

// The busy shader with arrays of arrays of its float, `depth` deep, before its function.
std::vector<Word> with_nested_arrays(unsigned depth) {
  std::vector<Word> words = busy_shader();
  Id inner = 0;
  Id length = 0;
  std::ptrdiff_t function = 0;
  for_each_instruction(words, [&](Words instruction) {
    const spv::Op op = opcode_of(instruction[0]);
    if (op == spv::OpTypeFloat) inner = instruction[1];
    if (op == spv::OpTypeArray) length = instruction[3];
    if (op == spv::OpFunction) function = instruction.data() - words.data();
  });
  std::vector<Word> types;
  for (; depth-- > 0; inner = words[3]++) {
    types.insert(types.end(), {4U << 16 | spv::OpTypeArray, words[3], inner, length});
  }
  words.insert(words.begin() + function, types.begin(), types.end());
  return words;
}

TEST(Limits, AModulePastOneIsPassedOnWithAWarning) {
  const std::vector<Word> words{spv::MagicNumber, kVersion1_0, 0, 4'000'000'000, 0};
  const Session session({.patches = "neutral", .validate = true});
  EXPECT_FALSE(session.mend(words).changed());
  EXPECT_TRUE(contains(session.logged(), hash_of(words) + ": left as it is: its id bound"));
}

TEST(Limits, AModuleTooDeepToValidateIsStillPatched) {
  const std::vector<Word> words = with_nested_arrays(50'000);
  const Session session({.patches = "fragcoord-half-pixel", .validate = true});
  on_small_stack([&] { EXPECT_TRUE(session.mend(words).changed()); });
  EXPECT_EQ(session.logged(), "");
}

TEST(Limits, RulesReplacementsAndDumpsFitASmallStack) {
  const TempFolder folder;
  const std::vector<Word> plain = plain_shader();
  folder.write("fix/deep.spv", with_nested_arrays(kMaxTypeNesting));
  folder.write("fix/a.toml", "[[rule]]\nreplace = 'deep.spv'\npatches = 'neutral'");
  folder.write("fix/b.toml", "a = " + std::string(100'000, '['));
  folder.write("dump/" + hash_of(plain) + ".json",
               std::string(100'000, '[') + std::string(100'000, ']'));
  on_small_stack([&] {
    const Session session({.rules = folder / "fix", .dump = folder / "dump", .validate = true});
    EXPECT_TRUE(contains(changes_text(session.mend(plain)), "deep.spv, ")) << session.logged();
    EXPECT_TRUE(contains(session.logged(), "b.toml:1: "));
  });
  EXPECT_TRUE(contains(read_file(folder / ("dump/" + hash_of(plain) + ".json")), "deep.spv"));
}

}  // namespace
}  // namespace shadermend::test
