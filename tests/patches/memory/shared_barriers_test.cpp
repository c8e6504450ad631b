#include "spirv/ir/module.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

constexpr Word kGroupSize = 64;

// got[64] holds the number 3, and `mail` follows it.
Shader in_workgroup(const std::string& body, const std::string& functions = {},
                    bool optimize = false, Word version = kVersion1_3) {
  return glsl(Stage::Compute,
              R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer B { uint got[64]; uint n; uint mail[64]; };
    shared uint slot[65];  // The optimiser would give it the type of `got`, with its stride.
    shared uint total;
    #define me gl_LocalInvocationIndex
  )" + functions + "void main() {" +
                  body + "}",
              {.version = version, .optimize = optimize});
}

template <class Expected>
bool fills(const Shader& shader, Expected expected) {
  std::vector<Word> buffer(2 * kGroupSize + 1);
  buffer[kGroupSize] = 3;
  buffer = run_on(shader, buffer);
  for (Word me = 0; me < kGroupSize; ++me) {
    if (buffer[me] != expected(me)) return false;
  }
  return true;
}

template <class Expected>
void expect_ordered(const std::string& body, Expected expected, const std::string& functions = {},
                    const char* list = "shared-barriers") {
  for (const bool optimize : {false, true}) {
    const Shader shader = in_workgroup(body, functions, optimize);
    EXPECT_TRUE(fills(patched(shader, list), expected)) << body;
    // Old shared memory can hold the right values by chance.
    EXPECT_FALSE(fills(try_patch(shader, "zero-shared"), expected)) << body;
  }
}

std::size_t barriers_in(const Shader& shader, spv::Scope scope) {
  Module module(shader.words, scan(shader.words));
  return std::ranges::count_if(module.find({spv::OpControlBarrier}), [&](Instruction barrier) {
    return barrier.arg(0).constant() == Word{scope};
  });
}

Word mirrored(Word me) { return 163 - me; }

TEST(SharedBarriers, OrdersAStoreBeforeALoad) {
  const std::string body = "slot[me] = 100 + me; got[me] = slot[63 - me];";
  expect_ordered(body, mirrored);
  for (const Word version : kVersions) {
    const Shader mended = patched(in_workgroup(body, {}, false, version), "shared-barriers");
    EXPECT_EQ(count(mended, spv::OpControlBarrier), 1U);
  }
}

TEST(SharedBarriers, WaitsWhereTheFlowIsStillUniform) {
  expect_ordered("slot[me] = 100 + me; if (me < 9) got[me] = slot[63 - me];",
                 [](Word me) { return me < 9 ? mirrored(me) : 0; });
  expect_ordered("if (me == 63) total = 7; if (me > 9) return; got[me] = total;",
                 [](Word me) { return me > 9 ? 0U : 7U; });
}

TEST(SharedBarriers, InLoops) {
  expect_ordered("for (uint i = 1; i <= n; ++i) { slot[me] = i * me; got[me] += slot[63 - me]; }",
                 [](Word me) { return 6 * (63 - me); });
  expect_ordered(
      "slot[me] = me;"
      "for (uint s = 32; s > 0; s >>= 1) if (me < s) slot[me] += slot[me + s];"
      "got[me] = slot[0];",
      [](Word) { return 2016U; });
}

TEST(SharedBarriers, AroundAtomics) {
  expect_ordered("if (me == 63) total = 5; atomicAdd(total, 1); got[me] = total;",
                 [](Word) { return 69U; });
}

TEST(SharedBarriers, ThroughCalls) {
  expect_ordered(
      "put(); if (me != n) got[me] = take();", [](Word me) { return me != 3 ? mirrored(me) : 0; },
      "void put() { slot[me] = 100 + me; } uint take() { return slot[63 - me]; }");
}

TEST(SharedBarriers, InBuffersIfAsked) {
  const std::string body = "mail[me] = 100 + me; got[me] = mail[63 - me];";
  expect_ordered(body, mirrored, {}, "shared-barriers:buffers=true");
  EXPECT_FALSE(try_patch(in_workgroup(body), "shared-barriers").changed);
}

TEST(SharedBarriers, NeverWaitsForInvocationsThatMayNotCome) {
  const std::string exchange = "slot[me] = 100 + me; got[me] = slot[me ^ 1];";
  for (const std::string& body :
       {"if (me < 10) {" + exchange + "}", "if (me >= 10) return;" + exchange,
        "for (uint i = me; i < 10; ++i) {" + exchange + "if (i < 99) break; }"}) {
    for (const bool optimize : {false, true}) {
      const Shader shader = in_workgroup(body, {}, optimize);
      const Shader fenced = patched(shader, "shared-barriers");
      EXPECT_EQ(count(fenced, spv::OpControlBarrier), 0U) << body;
      EXPECT_EQ(count(fenced, spv::OpMemoryBarrier), 1U) << body;
      EXPECT_TRUE(fills(fenced, [](Word me) { return me < 10 ? 100 + (me ^ 1) : 0; })) << body;
      const Shader waiting = patched(shader, "shared-barriers:divergent=wait");
      EXPECT_EQ(barriers_in(waiting, spv::ScopeWorkgroup), 0U) << body;
      EXPECT_EQ(barriers_in(waiting, spv::ScopeSubgroup), 1U) << body;
    }
  }
}

TEST(SharedBarriers, KeepsAShaderRightWhoseSubgroupsLoopUnequally) {
  const auto looping = [](const std::string& fence) {
    return in_workgroup("slot[me] = 100; barrier(); for (uint i = me; i < 63; ++i) {" + fence +
                        "slot[me ^ n ^ 3] += 1; } barrier(); got[me] = slot[63 - me];");
  };
  const auto right = [](Word me) { return 100 + me; };
  ASSERT_TRUE(fills(looping(""), right));
  if (!fills(looping("groupMemoryBarrier();"), right)) {
    skip("this driver gets even a shader's own fence wrong in a divergent loop");
  }
  EXPECT_TRUE(fills(patched(looping(""), "shared-barriers"), right));
}

// As in vkd3d's test of shared memory, which a fence in this loop would break on lavapipe 22.3.
TEST(SharedBarriers, LeavesInvocationsThatKeepToTheirOwnElements) {
  const auto adding = [](const std::string& to, const std::string& from) {
    const Shader shader = in_workgroup("for (uint i = 0; i < me; ++i) pairs[" + to + "] = pairs[" +
                                           from + "] + i; got[me] = pairs[" + from + "];",
                                       "shared uint pairs[200];");
    // glslang would fold 4 >> 2, and translators do not.
    Module module(shader.words, scan(shader.words));
    for (const Instruction shift : module.find({spv::OpShiftRightLogical})) {
      shift.set_arg(0, module.uint(4));
    }
    return try_patch(from_words(module.write()), "shared-barriers").changed;
  };
  EXPECT_FALSE(adding("me", "me"));
  EXPECT_FALSE(adding("2 * me + 1", "int(me) * 2"));
  EXPECT_FALSE(adding("2 * me + (n >> 2)", "2 * me"));
  EXPECT_TRUE(adding("2 * me + (n >> 1)", "2 * me"));
  EXPECT_TRUE(adding("me + 1", "me"));
  EXPECT_TRUE(adding("2 * me + 2", "2 * me"));
  EXPECT_TRUE(adding("2 * me", "me"));
  EXPECT_TRUE(adding("0 * me", "0 * me"));
  EXPECT_TRUE(adding("me * 0x80000000u", "me * 0x80000000u"));
}

// round-trip keeps such an index in a variable, and translators keep it in a register.
TEST(SharedBarriers, FollowsAnOwnIndexThroughVariables) {
  const auto adding = [](const std::string& before, const std::string& within,
                         const std::string& after = {}) {
    return in_workgroup("slot[me] = 5; uint at; vec2 r;" + before +
                        "for (uint i = 0; i < me; ++i) {" + within + "slot[at] += 2;" + after +
                        "} got[me] = slot[me];");
  };
  for (const Shader& shader :
       {adding("at = me;", ""), adding("", "at = me * 1u + 0u;"),
        adding("r.y = uintBitsToFloat(me);", "at = floatBitsToUint(r.y);")}) {
    const Shader result = try_patch(shader, "shared-barriers");
    EXPECT_FALSE(result.changed);
    EXPECT_TRUE(fills(result, [](Word me) { return 5 + 2 * me; }));
  }
  for (const Shader& shader :
       {adding("at = me;", "", "at ^= 1;"), adding("at = me;", "if (i == n) at = 0;"),
        adding("at = me + 1;", ""), adding("", "at = uint(float(me) * 0.5);"),
        adding("r = uintBitsToFloat(uvec2(me, n));", "at = floatBitsToUint(r.y);")}) {
    EXPECT_EQ(count(patched(shader, "shared-barriers"), spv::OpMemoryBarrier), 1U);
  }
}

TEST(SharedBarriers, MixesBothKinds) {
  expect_ordered(
      "slot[me] = 1;"
      "if (me >= 60) { slot[me] = me; slot[me] += slot[me ^ 1] & 64; }"
      "got[me] = slot[63];",
      [](Word) { return 63U; });
}

// These cannot be run: on a driver that runs subgroups in turn, the originals hang too.
TEST(SharedBarriers, NeverWaitsBetweenALoopAndTheWriteThatEndsIt) {
  const std::string shared = "total = me + 1;";
  const std::pair<std::string, std::string> locks[]{
      {"while (atomicExchange(total, 1) != 0) {}", shared},
      {"while (atomicExchange(mail[0], 1) != 0) {}", "mail[0] = 0;"},
      {"uint spins = 0; while (total != me) ++spins; mail[me] = spins;", shared},
      {"uint spins = 0; while (total != me) { if (++spins < 64) continue; got[me] = spins; }",
       shared},
      {"uint sum = 0; while (sum < me) sum += atomicExchange(total, 0);", shared},
      {"while (!is_my_turn()) got[me] = 1;", shared},
      {"wait_for_my_turn();", "pass_on();"},
      {"for (uint any = 0; any == 0;) for (int i = 0; i < 4; ++i) any |= flags[i];",
       "flags[me & 3] = 1;"},
      // Each of these counts, and compares the count.
      {"for (uint i = 0; i != 4; i = (i + 1) & 3) if (flags[i] == me) break;",
       "flags[2] = me + 1;"},
      {"for (uint i = 0; i < me; ++i) if (total <= i) --i;", shared},
      {"for (uint i = 0; i < me; i += total) {}", shared},
      {"uint i = 0; while (++i < 9 || total != me) {}", shared},
      // What is read reaches the exit by a longer way.
      {"do { flags[me & 3] = total; } while (flags[me & 3] != me);", shared},
      {"while (subgroupBallot(total != gl_SubgroupID).x != 0) {}", shared},
      {"while (imageLoad(board, ivec2(0)).x != me) {}", "imageStore(board, ivec2(0), uvec4(me));"},
      {"while (posted < 8) {}", "atomicAdd(got[0], 1);"}};
  const std::string declarations = R"(
    shared uint flags[4];
    layout(binding = 0) coherent readonly buffer Same { uint posted; };
    layout(binding = 1, r32ui) coherent uniform uimage2D board;
    bool is_my_turn() { return total == me; }
    void wait_for_my_turn() { while (!is_my_turn()) {} }
    void pass_on() { total = me + 1; })";
  for (const auto& [wait, release] : locks) {
    for (const bool optimize : {false, true}) {
      const Shader lock =
          in_workgroup(wait + "slot[me] = 1; got[me] = slot[n];" + release, declarations, optimize);
      // The optimiser removes a loop that has no effect.
      if (optimize && count(lock, spv::OpLoopMerge) == 0) continue;
      SCOPED_TRACE(wait);
      for (const char* list : {"shared-barriers", "shared-barriers:divergent=wait"}) {
        EXPECT_EQ(count(patched(lock, list), spv::OpControlBarrier), 0U);
      }
    }
  }
}

TEST(SharedBarriers, WaitsBeforeALockAndAfterIt) {
  const std::string lock = "while (atomicExchange(total, 1) != 0) {} got[0] += 1; total = 0;";
  const std::string exchange = "slot[me] = me; mail[me] = slot[63 - me];";
  for (const auto& [body, barriers] : {std::pair{exchange + lock, 1U},
                                       {lock + exchange, 1U},
                                       {lock + "barrier();" + exchange + "total = 0;", 2U}}) {
    EXPECT_EQ(count(patched(in_workgroup(body), "shared-barriers"), spv::OpControlBarrier),
              barriers)
        << body;
  }
}

TEST(SharedBarriers, WaitsAfterALoopWhoseEndNoLaterWriteDecides) {
  const auto sum_below = [](Word me) { return (63 - me) * (62 - me) / 2; };
  const std::string exchange = "sum += slot[i]; slot[me] = sum; got[me] = slot[63 - me];";
  expect_ordered("slot[me] = me; uint sum = 0; for (uint i = 0; i < me; ++i)" + exchange,
                 sum_below);
  expect_ordered(
      "slot[me] = me; if (me == 0) total = 63; uint sum = 0;"
      "for (uint i = 0; i < min(me, total); ++i)" +
          exchange,
      sum_below);
}

TEST(SharedBarriers, ALoopThatCountsOrFollowsLinksIsNoLock) {
  expect_ordered("if (me == 63) total = 4; for (uint i = 0; i < total; ++i) got[me] += i;",
                 [](Word) { return 6U; });
  for (const std::string loop :
       {"for (bool done = false; !done;) { got[me] += i; if (++i >= total) done = true; }",
        "for (;;) { got[me] += i; if (++i < total) continue; break; }",
        "for (;;) { got[me] += i; if (++i >= total) return; }",
        "do { got[me] += i; } while (++i < total && got[me] != 99);"}) {
    expect_ordered("if (me == 63) total = 4; uint i = 0;" + loop, [](Word) { return 6U; });
  }
  expect_ordered(
      "slot[me] = me + 1; for (uint at = me; at != 64 && at != 0;) {"
      "  got[me] += 1; at = slot[at]; }",
      [](Word me) { return me == 0 ? 0 : 64 - me; });
}

TEST(SharedBarriers, LeavesAShaderThatHasItsBarriers) {
  const Shader shader = in_workgroup(R"(
    slot[me] = me;
    barrier();
    for (uint s = 32; s > 0; s >>= 1) { if (me < s) slot[me] += slot[me + s]; barrier(); }
    got[me] = slot[0];)");
  EXPECT_FALSE(try_patch(shader, "shared-barriers").changed);
}

}  // namespace
}  // namespace shadermend::test
