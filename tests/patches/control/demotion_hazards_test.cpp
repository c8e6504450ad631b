// What a discard guarded. A discarded fragment's result shows in its neighbour's derivative, and a
// wild access ends the process.
#include <regex>

#include "support/harness.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend::test {
namespace {

constexpr Vec4 kUntouched{0, 0, 0, 0};
constexpr std::pair<Word, bool> kBuilds[] = {{kVersion1_3, false}, {kVersion1_6, true}};

// `odd` is set in every other column. `id` is 1 in the others, and far out of range in those.
Shader with_wild_id(const std::string& body, const Source& source) {
  need(Feature::DemoteToHelper);
  return fragment(
      "int column = int(gl_FragCoord.x); bool odd = column % 2 == 1;"
      "int id = odd ? 0x7FFFFFF - column : 1; float v = 0;" +
          body,
      source);
}

// `body` discards the odd columns, and sets `v` to `expected` in the others. A derivative after it
// must still be mended.
void expect_guarded(const std::string& body, const std::string& declarations, float expected,
                    const gpu::Resources& resources = {}) {
  for (const auto& [version, optimize] : kBuilds) {
    const Shader shader =
        with_wild_id(body +
                         "float later = 0; for (int k = 0; k < int(gl_FragCoord.w); ++k) later += "
                         "column * column;"
                         "color = vec4(v, dFdxFine(later), 0, 1);",
                     {.declarations = declarations, .version = version, .optimize = optimize});
    const Shader mended = patched(shader, optimize ? "neutral" : "discard-to-demote");
    EXPECT_GT(mended.sites("discard-to-demote"), 0) << mended.declined("discard-to-demote");
    EXPECT_TRUE(shows(draw({mended}, {.resources = resources}), [&](float x, float) {
      return x == 1 || x == 3 ? kUntouched : Vec4{expected, 2 * x + 1, 0, 1};
    })) << body;
  }
}

// The discard and a derivative come first, and then `use`, which gets no guard of its own.
void expect_stopped_before(const std::string& use, const std::string& declarations, float expected,
                           const gpu::Resources& resources = {}) {
  for (const auto& [version, optimize] : kBuilds) {
    const Shader shader = with_wild_id(
        "if (id > 1) discard; float slope = dFdxFine(float(column * column));"
        "for (int k = 0; k < int(gl_FragCoord.w); ++k) {" +
            use + "} color = vec4(v, slope, 0, 1);",
        {.declarations = declarations, .version = version, .optimize = optimize});
    const Shader mended = patched(shader, "discard-to-demote");
    EXPECT_EQ(count(mended, spv::OpSelectionMerge), count(shader, spv::OpSelectionMerge) + 1)
        << use;
    EXPECT_TRUE(shows(draw({mended}, {.resources = resources}), [&](float x, float) {
      return x == 1 || x == 3 ? kUntouched : Vec4{expected, 2 * x + 1, 0, 1};
    })) << use;
  }
}

TEST(DemotionHazards, StopsAHelperAfterTheLastDerivative) {
  expect_stopped_before("v = a[id];", "layout(binding = 0) readonly buffer Data { float a[]; };", 6,
                        {{gpu::storage<float>(0, {5, 6})}});
  expect_stopped_before(
      "float a[64]; for (int n = 0; n < 64; ++n) a[n] = n; a[id] += 2; v = a[id];", "", 3);
}

TEST(DemotionHazards, StopsAHelperBeforeAWildDescriptor) {
  if (stack() == "swiftshader") skip("SwiftShader reads a buffer even where no invocation does");
  need(Feature::NonUniformStorageBuffers);
  expect_stopped_before("v = heap[nonuniformEXT(id)].shade;",
                        "layout(binding = 0) readonly buffer Material { float shade; } heap[];",
                        0.75, {{gpu::storage<float>(0, {1}), gpu::storage<float>(0, {0.75})}});
}

TEST(DemotionHazards, SkipsAGuardedBufferDescriptor) {
  need(Feature::NonUniformStorageBuffers);
  const std::string heap = R"(
    layout(binding = 0) readonly buffer Material { float shade; float rest[]; } heap[];
    float shade_of(int id) { return heap[nonuniformEXT(id)].shade; }
    void check(int id) { if (id > 1) discard; })";
  const gpu::Resources buffers{{gpu::storage<float>(0, {1, 1}), gpu::storage<float>(0, {0.75, 0})}};
  for (const char* body :
       {"if (id > 1) discard; v = heap[nonuniformEXT(id)].shade;", "check(id); v = shade_of(id);",
        "for (int k = 0; k < 3; ++k) { v += shade_of(k == 0 ? 1 : id) / 3; check(id); }"}) {
    expect_guarded(body, heap, 0.75, buffers);
  }
  if (stack() == "swiftshader") return;  // It crashes on the next two without any patch.
  for (const char* body :
       {"if (id > 1) discard; v = 0.75 * heap[nonuniformEXT(id)].rest.length();",
        "if (odd) { if (id > 1) discard; v = heap[0x7FFFFF].shade; } else v = 0.75;"}) {
    expect_guarded(body, heap, 0.75, buffers);
  }
}

// Binding 1 is partially bound, and its buffer has been destroyed.
constexpr const char* kStale = R"(
  layout(binding = 0) readonly buffer Mask { int visible[4]; };
  layout(binding = 1) readonly buffer Gone { float shade; float rest[8]; };
  void check(int column) { if (visible[column] == 0) discard; }
  float get() { return shade; })";

void need_guarded_buffers() {
  if (stack() == "swiftshader") skip("SwiftShader reads a buffer even where no invocation does");
}

TEST(DemotionHazards, KeepsALoneHelperFromADescriptorThatIsGone) {
  need_guarded_buffers();
  const gpu::Resources buffers{{gpu::storage<int>(0, {1, 0, 1, 0}), {.binding = 1}}};
  for (const char* body : {"if (odd) { if (visible[column] == 0) discard; v = shade; }",
                           "check(column); if (odd) v = rest[column] + get();"}) {
    expect_guarded(body, kStale, 0, buffers);
  }
}

TEST(DemotionHazards, KeepsADeadQuadFromADescriptorThatIsGone) {
  need_guarded_buffers();
  const gpu::Resources buffers{{gpu::storage<int>(0, {0, 0, 0, 0}), {.binding = 1}}};
  for (const char* body :
       {"if (visible[column] == 0) discard; v = shade + rest[column];",
        "check(column); v = dFdx(get() * column);",
        "for (int k = 0; k <= column; ++k) check(k); v = shade;",
        "if (column < 9) { check(column); v = dFdx(shade * column); }",
        "if (visible[column] == 0) discard; if (column < 9) v = shade; v += rest[column];",
        "check(column); for (int k = 0; k <= column; ++k) v += shade + rest[k] + get();"}) {
    for (const auto& [version, optimize] : kBuilds) {
      const Shader shader =
          with_wild_id(std::string(body) + "color = vec4(v + 1);",
                       {.declarations = kStale, .version = version, .optimize = optimize});
      EXPECT_TRUE(shows(draw({patched(shader, "discard-to-demote")}, {.resources = buffers}),
                        [](float, float) { return kUntouched; }))
          << body;
    }
  }
}

TEST(DemotionHazards, TestsAQuadOnceUntilAnotherDiscardCanCome) {
  const auto tests_in = [](const std::string& branch) {
    const Shader shader = with_wild_id(
        "if (id > 1) discard; if (column < 9) {" + branch + "} color = vec4(dFdx(v));",
        {.declarations = std::string(kStale) + "void more() { if (gl_FragCoord.y > 9) discard; }"});
    return count(patched(shader, "discard-to-demote"), spv::OpDPdyFine);
  };
  EXPECT_EQ(tests_in("v = shade;"), 1);
  EXPECT_EQ(tests_in("v = shade; v += rest[1]; v *= rest[2];"), 1);
  EXPECT_EQ(tests_in("v = shade; more(); v += rest[1]; v *= rest[2];"), 2);
  EXPECT_EQ(tests_in("v = shade; if (odd) v += rest[1];"), 2);
}

// Only the last pixel of each quad lives, so each of its helpers must learn that in its own way.
TEST(DemotionHazards, LetsTheHelpersOfALiveQuadReadAnyDescriptor) {
  for (const char* body : {"v = scale * column;", "if (column < 9) v = scale * column;",
                           "if (column < 9) { v = scale * column; v *= scale; v /= scale; }",
                           "for (int k = 0; k < 9; ++k) { if (k >= scale) break; v += column; }"}) {
    for (const auto& [version, optimize] : kBuilds) {
      const Shader shader = with_wild_id(
          std::string("int row = int(gl_FragCoord.y); if (!odd || row % 2 == 0) discard;") + body +
              "color = vec4(dFdxFine(v), dFdyFine(v + row), dFdxCoarse(v), 1);",
          {.declarations = "layout(binding = 0) uniform Data { float scale; };",
           .version = version,
           .optimize = optimize});
      const Picture picture = draw({patched(shader, "discard-to-demote")},
                                   {.resources = {{gpu::uniform<float>(0, {3})}}});
      EXPECT_EQ(picture.at(3, 1), (Vec4{3, 1, 3, 1})) << body;
    }
  }
}

// The same shader, with an OpCopyMemory wherever it stores to `v` what it has just loaded.
Shader with_copies(const Shader& shader) {
  const std::regex pair(R"((%\w+) = OpLoad %float (%\w+)\s+OpStore %v \1\b)");
  Shader changed =
      assembly(std::regex_replace(disassemble(shader.words), pair, "OpCopyMemory %v $2"));
  EXPECT_EQ(count(changed, spv::OpCopyMemory), 1);
  return changed;
}

TEST(DemotionHazards, LetsAHelperCopyFromABufferForADerivative) {
  const Shader shader = with_copies(with_wild_id(
      "if (!odd) discard; if (column < 9) v = scale; color = vec4(dFdxFine(v * column));",
      {.declarations = "layout(binding = 0) uniform Data { float scale; };"}));
  const Picture picture =
      draw({patched(shader, "discard-to-demote")}, {.resources = {{gpu::uniform<float>(0, {3})}}});
  EXPECT_EQ(picture.at(3, 1), (Vec4{3, 3, 3, 3}));
}

TEST(DemotionHazards, DeclinesIfADerivativeNeedsASkippedCopy) {
  const Shader shader = with_copies(with_wild_id(
      "if (id > 1) discard; v = heap[id].shade; color = vec4(dFdx(v));",
      {.declarations = "layout(binding = 0) readonly buffer Material { float shade; } heap[2];"}));
  EXPECT_TRUE(contains(try_patch(shader, "discard-to-demote").declined(), "cannot safely"));
}

TEST(DemotionHazards, SkipsAGuardedBufferAddress) {
  need("bufferDeviceAddress");
  const std::string reference = R"(#extension GL_EXT_buffer_reference : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    layout(buffer_reference) buffer Node;
    layout(buffer_reference) buffer Node { Node next; float weight; uint count; };)";
  for (const char* use :
       {"v = node.weight;", "v = node.next.next.weight;", "v = atomicAdd(node.count, 1);"}) {
    expect_guarded(std::string("if (odd) { Node node = Node(uvec2(column * 16, 0));"
                               "if (id > 1) discard;") +
                       use + "}",
                   reference, 0);
  }
}

TEST(DemotionHazards, SkipsAGuardedArrayIndex) {
  expect_guarded(
      "float a[64]; for (int k = 0; k < 64; ++k) a[k] = k; if (id > 63) discard;"
      "a[id] += 2; v = a[id];",
      "", 3);
  expect_guarded("if (id > 1) discard; v = a[id];",
                 "layout(binding = 0) readonly buffer Data { float a[]; };", 6,
                 {{gpu::storage<float>(0, {5, 6})}});
}

TEST(DemotionHazards, SkipsAGuardedLoadOfAStorageOnlyType) {
  const Shader shader = glsl(Stage::Fragment, R"(#version 460
    #extension GL_EXT_shader_16bit_storage : require
    layout(binding = 0) readonly buffer Data { float16_t a[]; };
    layout(location = 0) out vec4 color;
    void main() { int id = int(gl_FragCoord.x); if (id > 1) discard; color = vec4(float(a[id])); })");
  need(Feature::DemoteToHelper);
  const Picture picture = draw({patched(shader, "discard-to-demote")},
                               {.resources = {{gpu::storage<std::uint16_t>(0, {0, 0x4000})}}});
  EXPECT_EQ(picture.at(1, 0)[0], 2);
}

// What the discarded fragment in column 1 gets for `value`, where `id` is `its_id`.
float helpers_value(const std::string& value, int its_id) {
  const Shader shader = with_wild_id(
      "id = odd ? " + std::to_string(its_id) + " : 1; if (odd) discard; v = " + value +
          "; color = vec4(v + dFdxFine(v));",
      {.declarations = "layout(binding = 1) readonly buffer Data { float a[2]; float b[]; };"});
  const gpu::Resources resources{{gpu::storage<float>(1, {10, 11, 12, 13, 14})},
                                 {gpu::mip_levels(0, {{20, 0, 0, 0}, {21, 0, 0, 0}})}};
  return draw({patched(shader, "discard-to-demote")}, {.resources = resources}).at(0, 0)[0];
}

TEST(DemotionHazards, GivesAHelperWhatIsInRangeAndZeroForTheRest) {
  struct Case {
    const char* value;
    int inside;
    float expected;
    int outside;
  };
  for (const auto& [value, inside, expected, outside] :
       {Case{"a[id]", 0, 10, 2},
        {"b[id]", 2, 14, -1},
        {"(vec2(30, 31) + gl_FragCoord.z)[id]", 0, 30, 2},
        {"uint(column + 11) / uint(id)", 3, 4, 0},
        {"texelFetch(tex, ivec2(id, 0), 0).r", 0, 20, 2},
        {"texelFetch(tex, ivec2(0), id).r", 0, 20, 2}}) {
    // Lavapipe 22.3 gives every helper zero from a storage buffer.
    if (stack() == "system" && value[1] == '[') continue;
    EXPECT_EQ(helpers_value(value, inside), expected) << value;
    EXPECT_EQ(helpers_value(value, outside), 0) << value;
  }
}

// Four texels pass with each pixel, so the right level is 2.
TEST(DemotionHazards, SamplesThroughAGuardedDescriptorAtTheRightLevel) {
  need("shaderSampledImageArrayDynamicIndexing");
  const std::vector<gpu::Texel> levels{
      {0, 0, 0, 0}, {1, 0, 0, 0}, {2, 0, 0, 0}, {3, 0, 0, 0}, {4, 0, 0, 0}};
  const gpu::Resources textures{{},
                                {gpu::mip_levels(0, {{9, 0, 0, 0}}), gpu::mip_levels(0, levels)}};
  const std::string declarations = R"(layout(binding = 0) uniform sampler2D maps[2];
    float red(sampler2D map, vec2 at) { return texture(map, at).r; })";
  const std::string discards =
      "if (id > 1) discard; vec2 at = vec2(0);"
      "for (int k = 0; k < int(gl_FragCoord.w); ++k) at.x += 0.25 * column;";
  for (const auto& [sample, level] : {std::pair{"texture(maps[id], at).r", 2.0F},
                                      {"red(maps[id], at)", 2},
                                      {"textureOffset(maps[id], at, ivec2(1), 1.0).r", 3},
                                      {"textureProj(maps[id], vec3(at, 2)).r", 1}}) {
    expect_guarded(discards + "v = " + sample + ";", declarations, level, textures);
  }
}

TEST(DemotionHazards, KeepsADiscardedFragmentOutOfSubgroupOperations) {
  const Shader shader =
      with_wild_id("if (odd) discard; color = vec4(subgroupAdd(odd ? 1.0 : 0.0), 1, 0, 0);",
                   {.version = kVersion1_6});
  EXPECT_EQ(draw({patched(shader, "discard-to-demote")}).at(0, 0), (Vec4{0, 1, 0, 0}));
}

TEST(DemotionHazards, DeclinesIfADerivativeNeedsASkippedValue) {
  for (const char* body : {"v = dFdx(heap[id].shade * column);", "fill(id, v); v = dFdx(v);",
                           "if (heap[id].shade > 0) v = slope();"}) {
    const Shader shader = with_wild_id(
        std::string("if (id > 1) discard;") + body + "color = vec4(v);",
        {.declarations = R"(layout(binding = 0) readonly buffer Material { float shade; } heap[2];
          void fill(int id, out float v) { v = heap[id].shade; }
          float slope() { return dFdx(gl_FragCoord.x); })"});
    const Shader same = try_patch(shader, "discard-to-demote");
    EXPECT_FALSE(same.changed) << body;
    EXPECT_TRUE(contains(same.declined(), "cannot safely"));
  }
}

TEST(DemotionHazards, MendsADerivativeThatComesBeforeTheSkippedValue) {
  const Shader shader = with_wild_id(
      "if (id > 1) discard; v = column; v = dFdxFine(v); if (v > 0) v += heap[id].shade; color = "
      "vec4(v);",
      {.declarations = "layout(binding = 0) readonly buffer Material { float shade; } heap[2];"});
  EXPECT_EQ(count(patched(shader, "discard-to-demote"), spv::OpKill), 0);
}

TEST(DemotionHazards, KeepsADiscardThatMayGuardAnUnboundDescriptor) {
  const auto kills_left = [](const std::string& discard, bool optimize) {
    const Shader shader = with_wild_id(
        discard + "color = texture(tex, uv); if (odd) discard;",
        {.declarations = "layout(location = 1) flat in int material;", .optimize = optimize});
    return count(patched(shader, "discard-to-demote"), spv::OpKill);
  };
  for (const bool optimize : {false, true}) {
    EXPECT_EQ(kills_left("if (u[0].x == 0) discard;", optimize), 1);
    EXPECT_EQ(kills_left("int own = material & 7; if (own == 0) discard;", optimize), 1);
    EXPECT_EQ(kills_left("if (odd) { if (u[0].x == 0) discard; }", optimize), 0);
    EXPECT_EQ(kills_left("int own = material; if (odd) own = 0; if (own == 0) discard;", optimize),
              0);
    EXPECT_EQ(kills_left("if (u[column].x == 0) discard;", optimize), 0);
  }
}

TEST(DemotionHazards, AddsNoBranchWhereNothingCanFault) {
  const Shader shader = with_wild_id(
      "color = texture(tex, uv); if (odd) discard;"
      "color += texture(tex, uv.yx) * u[column & 7] / 3 + float(column / 3);",
      {});
  EXPECT_EQ(count(patched(shader, "discard-to-demote"), spv::OpLabel), count(shader, spv::OpLabel));
}

}  // namespace
}  // namespace shadermend::test
