#include "layer/support/ways.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "pass/apply.hpp"
#include "pass/patch_list.hpp"
#include "spirv/binary/summary.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::layer_test {
namespace {

constexpr std::string_view kReporting = R"(
layout(binding = 0) buffer Report {
  float nan, one, infinity, unused;
  uint nan_tests[16];
  vec2 frag_coords[4];
  uvec4 ids[16][8];
};
#define TEST_NANS nan_tests[STAGE] = 0x100 | uint(isnan(nan)) | uint(isnan(one)) << 1 | \
    uint(isinf(infinity)) << 2 | uint(isnan(infinity - infinity)) << 3
#define IS_FIRST (gl_LocalInvocationID.xy == uvec2(0))
#define REPORT_COORD frag_coords[int(gl_FragCoord.y) * 2 + int(gl_FragCoord.x)] = gl_FragCoord.xy
#define REPORT_IDS \
    ids[STAGE][gl_WorkGroupID.x * 4 + gl_LocalInvocationID.y * 2 + gl_LocalInvocationID.x] = \
    uvec4(gl_GlobalInvocationID.xy, gl_LocalInvocationIndex, 1)
)";

constexpr std::string_view kPlain = R"(
#define TEST_NANS
#define IS_FIRST true
#define REPORT_COORD
#define REPORT_IDS
)";

constexpr std::string_view kFaulty = R"(
layout(binding = 0) buffer Report { float nan, one, infinity, unused; };
#define TEST_NANS unused = sqrt(-one)
#define IS_FIRST true
#define REPORT_COORD
#define REPORT_IDS
)";

constexpr std::string_view kMeasuring = R"(
layout(binding = 0) buffer Report {
  vec4 unused;
  uint lengths[16];
  vec2 frag_coords[4];
  uvec4 counts[][8];
};
#define TEST_NANS lengths[STAGE] = 0x100 | counts.length()
#define IS_FIRST (gl_LocalInvocationID.xy == uvec2(0))
#define REPORT_COORD
#define REPORT_IDS counts[STAGE][0] = uvec4(gl_NumWorkGroups, 1)
)";

struct StageText {
  Stage stage;
  Word version;
  std::string_view extension;
  std::string_view glsl;
};

// Vertex and mesh shaders make one triangle that covers the area.
const StageText& text_of(VkShaderStageFlagBits stage) {
  constexpr std::string_view kMesh = "#extension GL_EXT_mesh_shader : require\n";
  constexpr std::string_view kRays = "#extension GL_EXT_ray_tracing : require\n";
  static const std::map<VkShaderStageFlagBits, StageText> texts{
      {VK_SHADER_STAGE_COMPUTE_BIT, {Stage::Compute, kVersion1_3, "", R"(
        layout(local_size_x = 2, local_size_y = 2) in;
        void main() { TEST_NANS; REPORT_IDS; })"}},
      {VK_SHADER_STAGE_VERTEX_BIT, {Stage::Vertex, kVersion1_3, "", R"(
        void main() {
          TEST_NANS;
          gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);
        })"}},
      {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, {Stage::TessControl, kVersion1_3, "", R"(
        layout(vertices = 3) out;
        void main() {
          TEST_NANS;
          gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
        })"}},
      {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, {Stage::TessEvaluation, kVersion1_3, "", R"(
        layout(triangles) in;
        void main() { TEST_NANS; gl_Position = gl_in[0].gl_Position * gl_TessCoord.x; })"}},
      {VK_SHADER_STAGE_GEOMETRY_BIT, {Stage::Geometry, kVersion1_3, "", R"(
        layout(triangles) in;
        layout(triangle_strip, max_vertices = 3) out;
        void main() {
          TEST_NANS;
          for (int i = 0; i < 3; ++i) { gl_Position = gl_in[i].gl_Position; EmitVertex(); }
        })"}},
      {VK_SHADER_STAGE_FRAGMENT_BIT, {Stage::Fragment, kVersion1_3, "", R"(
        void main() { TEST_NANS; REPORT_COORD; })"}},
      {VK_SHADER_STAGE_TASK_BIT_EXT, {Stage::Task, kVersion1_4, kMesh, R"(
        layout(local_size_x = 2, local_size_y = 2) in;
        void main() { TEST_NANS; REPORT_IDS; EmitMeshTasksEXT(2, 1, 1); })"}},
      {VK_SHADER_STAGE_MESH_BIT_EXT, {Stage::Mesh, kVersion1_4, kMesh, R"(
        layout(local_size_x = 2, local_size_y = 2) in;
        layout(triangles, max_vertices = 3, max_primitives = 1) out;
        void main() {
          TEST_NANS; REPORT_IDS;
          SetMeshOutputsEXT(3, 1);
          if (!IS_FIRST) return;
          for (int i = 0; i < 3; ++i) {
            gl_MeshVerticesEXT[i].gl_Position = vec4(i % 2 * 4 - 1, i / 2 * 4 - 1, 0, 1);
          }
          gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
        })"}},
      {VK_SHADER_STAGE_RAYGEN_BIT_KHR, {Stage::RayGeneration, kVersion1_4, kRays, R"(
        layout(location = 0) callableDataEXT uint data;
        void main() { TEST_NANS; executeCallableEXT(0, 0); })"}},
      {VK_SHADER_STAGE_CALLABLE_BIT_KHR, {Stage::Callable, kVersion1_4, kRays, R"(
        layout(location = 0) callableDataInEXT uint data;
        void main() { TEST_NANS; })"}},
  };
  return texts.at(stage);
}

const Code& compiled(VkShaderStageFlagBits stage, std::string_view macros) {
  static std::mutex mutex;
  static std::map<std::pair<VkShaderStageFlagBits, std::string_view>, Code> cache;
  const std::lock_guard lock(mutex);
  Code& code = cache[{stage, macros}];
  if (code.empty()) {
    const StageText& text = text_of(stage);
    std::string source = "#version 460\n" + std::string(text.extension);
    source += "#define STAGE " + std::to_string(static_cast<int>(text.stage));
    source.append(macros).append(text.glsl);
    code = compile_glsl(source, text.stage, {.version = text.version});
  }
  return code;
}

}  // namespace

Stage stage_of(VkShaderStageFlagBits stage) { return text_of(stage).stage; }
const Code& reporting_shader(VkShaderStageFlagBits stage) { return compiled(stage, kReporting); }
const Code& faulty_shader(VkShaderStageFlagBits stage) { return compiled(stage, kFaulty); }
const Code& measuring_shader(VkShaderStageFlagBits stage) { return compiled(stage, kMeasuring); }
const Code& plain_shader(VkShaderStageFlagBits stage) { return compiled(stage, kPlain); }

Code mended(const Code& code, std::string_view patches, const PipelineState& pipeline) {
  const Context context{{Feature::SampleRateShading, Feature::PreserveNan32}, pipeline};
  const Patched patched = apply_patches(
      code, scan(code), parse_patch_list(patches, ListOf::Patches).patch_set, context);
  if (patched.words.empty()) throw std::logic_error(std::string(patches) + " changed nothing");
  return patched.words;
}

Recipe Way::recipe(const Code& (*shader)(VkShaderStageFlagBits)) const {
  Recipe made;
  for (const VkShaderStageFlagBits stage : stages) made.sources.push_back({stage, shader(stage)});
  return made;
}

bool Way::has(VkShaderStageFlagBits stage) const {
  return std::count(stages.begin(), stages.end(), stage) != 0;
}

std::ostream& operator<<(std::ostream& out, const Way& way) {
  return out << way.kind << "By" << name_of(way.route);
}

std::vector<Way> all_ways() {
  using enum Route;
  std::vector<Way> ways;
  for (const Route route : {Module, Inline, ShaderObjects}) {
    ways.push_back({route, "Compute", {VK_SHADER_STAGE_COMPUTE_BIT}});
  }
  constexpr auto kFragment = VK_SHADER_STAGE_FRAGMENT_BIT;
  for (const Route route :
       {Module, Inline, Library, OptimizedLibrary, ShaderObjects, LinkedShaderObjects}) {
    ways.push_back({route, "Vertex", {VK_SHADER_STAGE_VERTEX_BIT, kFragment}});
    ways.push_back(
        {route, "Mesh", {VK_SHADER_STAGE_TASK_BIT_EXT, VK_SHADER_STAGE_MESH_BIT_EXT, kFragment}});
  }
  for (const Route route : {Module, Inline, Library, Deferred, NvRayTracing}) {
    ways.push_back(
        {route, "Rays", {VK_SHADER_STAGE_RAYGEN_BIT_KHR, VK_SHADER_STAGE_CALLABLE_BIT_KHR}});
  }
  return ways;
}

std::vector<Way> runnable_ways() {
  std::vector<Way> ways = all_ways();
  std::erase_if(ways, [](const Way& way) { return way.route == Route::NvRayTracing; });
  return ways;
}

std::vector<Way> ways_with(VkShaderStageFlagBits stage) {
  std::vector<Way> ways = all_ways();
  std::erase_if(ways, [&](const Way& way) { return !way.has(stage); });
  return ways;
}

}  // namespace shadermend::layer_test
