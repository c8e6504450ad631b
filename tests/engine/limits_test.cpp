#include <pthread.h>

#include <functional>

#include "session.hpp"
#include "spirv/binary/depth_limits.hpp"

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
std::vector<Word> with_nested_arrays(unsigned depth, bool through_pointers = false) {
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
    if (!through_pointers) continue;
    inner = words[3]++;
    types.insert(types.end(),
                 {4U << 16 | spv::OpTypePointer, words[3], spv::StorageClassPrivate, inner});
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

// The busy shader, with more functions that call each other in a chain of `length`.
std::vector<Word> with_nested_calls(unsigned length) {
  std::vector<Word> words = busy_shader();
  std::vector<Word> head;
  for_each_instruction(words, [&](Words instruction) {
    if (opcode_of(instruction[0]) != spv::OpFunction || !head.empty()) return;
    head.assign(instruction.begin(), instruction.end());
  });
  for (Id callee = 0; length-- > 0; callee = head[2]) {
    head[2] = words[3]++;
    words.insert(words.end(), head.begin(), head.end());
    words.insert(words.end(), {2U << 16 | spv::OpLabel, words[3]++});
    if (callee != 0) {
      words.insert(words.end(), {4U << 16 | spv::OpFunctionCall, head[1], words[3]++, callee});
    }
    words.insert(words.end(), {1U << 16 | spv::OpReturn, 1U << 16 | spv::OpFunctionEnd});
  }
  return words;
}

TEST(Limits, AModuleThatIsTooDeepIsPassedOnWithAWarning) {
  const std::pair<std::vector<Word>, std::string> cases[]{
      {with_nested_arrays(kMaxTypeNesting + 1), "types are nested deeper than the limit of 255"},
      {with_nested_arrays(50'000), "types are nested deeper than the limit of 255"},
      {with_nested_calls(kMaxCallDepth + 1), "calls are nested deeper than the limit of 1024"},
      {with_nested_calls(50'000), "calls are nested deeper than the limit of 1024"}};
  for (const auto& each : cases) {
    const Session session({.patches = "fragcoord-half-pixel"});
    on_small_stack([&] { EXPECT_FALSE(session.mend(each.first).changed()); });
    EXPECT_TRUE(contains(session.logged(),
                         hash_of(each.first) + " (fragment): left as it is: its " + each.second))
        << session.logged();
  }
}

TEST(Limits, AModuleAtTheDepthLimitsIsPatchedOnASmallStack) {
  for (const auto& words : {with_nested_arrays(kMaxTypeNesting), with_nested_arrays(50'000, true),
                            with_nested_calls(kMaxCallDepth)}) {
    const Session session({.patches = "neutral"});
    on_small_stack([&] { EXPECT_TRUE(session.mend(words).changed()); });
    EXPECT_FALSE(contains(session.logged(), "left as it is")) << session.logged();
  }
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
