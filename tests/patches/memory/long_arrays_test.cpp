#include <numeric>

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

Shader reading(const std::string& block, const std::string& expression, const Source& source = {}) {
  return glsl(Stage::Compute,
              "layout(binding = 0) buffer B { uint v; }; layout(binding = 1, std140)" + block +
                  "; uint first(uvec4 copy[6]) { return copy[1].x; }"
                  "void main() { v = " +
                  expression + "; }",
              source);
}

// Row n of the buffer starts with 4 * n.
Word row_at(const Shader& shader, Word index, gpu::Buffer::Kind kind = gpu::Buffer::Kind::Uniform,
            std::size_t buffers = 1) {
  std::vector<Word> rows(64);
  std::iota(rows.begin(), rows.end(), 0);
  gpu::Dispatch work{{{gpu::storage<Word>(0, {index})}}};
  work.resources.buffers.resize(1 + buffers, {1, gpu::bytes_of(rows), kind});
  return gpu::values_of<Word>(dispatch(shader, work).buffers[0].bytes)[0];
}

constexpr const char* kBoth = "long-arrays,clamp-index";

TEST(LongArrays, ClampIndexRespectsTheNewLength) {
  for (const Word version : kVersions) {
    const Shader shader = reading("uniform U { uvec4 row[6]; }", "row[v].x", {{}, version});
    EXPECT_EQ(row_at(patched(shader, "clamp-index"), 9), 20U);
    EXPECT_EQ(row_at(patched(shader, kBoth), 9), 36U);
  }
}

TEST(LongArrays, FindsTheLastArrayInEveryShape) {
  const auto row_9 = [](const char* block, const char* expression, std::size_t buffers = 1) {
    const Shader shader = reading(block, expression, {"struct S { uvec4 row[6]; };", kVersion1_6});
    return row_at(patched(shader, kBoth), 9, gpu::Buffer::Kind::Uniform, buffers);
  };
  EXPECT_EQ(row_9("uniform U { uvec4 head[6]; uvec4 row[6]; }", "row[v].x + head[v].x"), 60U + 20);
  EXPECT_EQ(row_9("uniform U { uint a; S s; }", "s.row[v].x"), 40U);
  EXPECT_EQ(row_9("uniform U { uvec4 row[6]; } u[2]", "u[1].row[v].x", 2), 36U);
  EXPECT_EQ(row_9("uniform U { uvec4 row[6]; }", "row[v].x + first(row)"), 36U + 4);
}

TEST(LongArrays, AStorageBufferEndsWhereItIsBound) {
  for (const Word version : kVersions) {
    const Shader mended =
        patched(reading("buffer S { uvec4 row[6]; }", "row[v].x", {{}, version}), kBoth);
    EXPECT_EQ(row_at(mended, 9, gpu::Buffer::Kind::Storage), 36U);
    EXPECT_EQ(row_at(mended, 999, gpu::Buffer::Kind::Storage), 60U);
  }
}

TEST(LongArrays, StaysWithinTheDevicesLimit) {
  const Shader shader = reading("uniform U { uint a; uvec4 row[6]; }", "row[v].x");
  Context small = default_context();
  small.max_uniform_range = 160;
  EXPECT_EQ(row_at(patched(shader, kBoth, small), 12), 36U);
  EXPECT_EQ(row_at(patched(shader, "long-arrays:bytes=144,clamp-index"), 12), 32U);
}

TEST(LongArrays, LeavesArraysThatCannotOverrunTheBlock) {
  for (const Shader& shader : {reading("uniform U { uvec4 row[6]; }", "row[5].x + row[v & 3].x"),
                               reading("uniform U { uvec4 row[6]; uint last; }", "row[v].x"),
                               fragment("color = u[int(uv.x)];")}) {
    EXPECT_FALSE(try_patch(shader, "long-arrays").changed);
  }
}

}  // namespace
}  // namespace shadermend::test
