// Some of these shaders have undefined behaviour, but none reaches outside its own buffers.
#include <numeric>

#include "probe/checks/programs.hpp"

namespace shadermend::probe {
namespace {

// Every device allows workgroups of this size, which spans several subgroups on most.
constexpr Word kLanes = 128;
constexpr std::string_view kWorkgroup = "layout(local_size_x = 128) in;\n";

std::function<std::string(std::size_t)> called(const char* name) {
  return [name](std::size_t) { return name; };
}

CheckProgram uninitialised_locals() {
  return evaluating(
      {{"unwritten_element(x, y)",
        {{{1, 2}, 0}, {{3, 0}, 0}},
        Type::Uint,
        Type::Uint,
        0,
        "uint unwritten_element(uint a, uint b) { uint local[4]; local[a] = 7; return local[b]; }"},
       {"written_if(x)",
        {{{0}, 0}, {{5}, 5}},
        Type::Uint,
        Type::Uint,
        0,
        "uint written_if(uint a) { uint local; if (a != 0) local = 5; return local; }"}});
}

CheckProgram unwritten_output() {
  return drawing({.source = "void main() { color.y = 1; if (pixel.x > 2) color.x = 5; }",
                  .subject = "a partly written colour",
                  .expected =
                      [](float x, float) {
                        return gpu::Texel{x >= 2 ? 5.0F : 0.0F, 1};
                      },
                  .draw = {.clear = {9, 9, 9, 9}}});
}

// There are enough workgroups for some to take over the memory of one that has ended.
CheckProgram uninitialised_shared() {
  constexpr Word kGroups = 1024;
  return filling({.source = std::string(kWorkgroup) + R"(
      shared uint cells[128];
      void main() {
        uint lane = gl_LocalInvocationID.x;
        uint found = cells[lane];
        barrier();
        cells[127 - lane] = gl_WorkGroupID.x + 1;
        barrier();
        if (lane == 0) results[gl_WorkGroupID.x] = cells[gl_WorkGroupID.x % 128] != 0 ? found : 1;
      })",
                  .expected = std::vector<Word>(kGroups, 0),
                  .dispatch = {.groups = {kGroups, 1, 1}},
                  .describe = called("a shared variable that was never written")});
}

CheckProgram index_past_the_end() {
  return filling({.source = R"(
      layout(binding = 1) buffer Given { uint index; uint zeros[4]; uint neighbours[4]; };
      void main() { results[0] = zeros[index]; })",
                  .expected = {0},
                  .dispatch = {{{gpu::storage<Word>(1, {5, 0, 0, 0, 0, 7, 7, 7, 7})}}},
                  .describe = called("element 5 of an array of 4 zeros")});
}

// On most drivers the next binding's descriptors follow, and they are valid too.
CheckProgram descriptor_past_the_end() {
  gpu::Dispatch dispatch;
  for (const Word binding : {2, 2, 3, 3}) {
    dispatch.resources.buffers.push_back(gpu::storage<Word>(binding, {binding == 2 ? 0U : 7U, 2}));
  }
  return filling({.source = R"(
      #extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 2) buffer Given { uint value; uint index; } given[];
      void main() { results[0] = given[given[0].index].value; })",
                  .expected = {0},
                  .dispatch = dispatch,
                  .describe = called("the value in buffer 2 of an array of 2 with zeros"),
                  .needs = "runtimeDescriptorArray"});
}

CheckProgram divergent_descriptors() {
  gpu::Dispatch dispatch;
  std::vector<Word> expected(kLanes);
  for (Word index = 0; index < 4; ++index) {
    dispatch.resources.buffers.push_back(gpu::storage<Word>(1, {10 + index}));
  }
  for (Word lane = 0; lane < kLanes; ++lane) expected[lane] = 10 + lane % 4;
  return filling({.source = std::string(kWorkgroup) + R"(
      layout(binding = 1) buffer Given { uint value; } given[4];
      void main() { results[gl_LocalInvocationID.x] = given[gl_LocalInvocationID.x % 4].value; })",
                  .expected = expected,
                  .dispatch = dispatch,
                  .describe = called("the value in a lane's own buffer"),
                  .needs = "shaderStorageBufferArrayDynamicIndexing"});
}

// Each lane writes to a buffer, and after `barriers` reads what a distant lane wrote.
CheckProgram exchange(const std::string& qualifier, const std::string& barriers) {
  std::vector<Word> expected(kLanes);
  std::iota(expected.rbegin(), expected.rend(), 1);
  return filling({.source = std::string(kWorkgroup) + "layout(binding = 1) " + qualifier + R"(
      buffer Mail { uint letters[]; };
      void main() {
        uint lane = gl_LocalInvocationID.x;
        letters[lane] = lane + 1;
        )" + barriers + R"(
        results[lane] = letters[127 - lane];
      })",
                  .expected = expected,
                  .dispatch = {{{gpu::storage(1, std::vector<Word>(kLanes))}}},
                  .describe = called("what another lane wrote before the barrier")});
}

CheckProgram exchange_with_no_barrier() {
  std::vector<Word> expected(kLanes);
  std::iota(expected.rbegin(), expected.rend(), 1);
  return filling({.source = std::string(kWorkgroup) + R"(
      shared uint letters[128];
      void main() {
        uint lane = gl_LocalInvocationID.x;
        letters[lane] = lane + 1;
        results[lane] = letters[127 - lane];
      })",
                  .expected = expected,
                  .describe = called("what another lane stored in shared memory")});
}

CheckProgram index_past_the_last_array() {
  std::vector<Word> given(64);
  std::iota(given.begin(), given.end(), 0);
  given[0] = 9;
  return filling({.source = R"(
      layout(binding = 1) uniform Given { uvec4 index; uvec4 rows[4]; };
      void main() { results[0] = rows[index.x].x; })",
                  .expected = {40},
                  .dispatch = {{{gpu::uniform(1, given)}}},
                  .describe = called("element 9 of a buffer that is declared with 4")});
}

}  // namespace

std::vector<Check> memory_checks() {
  return {
      {"local-variables", "zero-locals", Basis::Assumption, "a local variable starts at zero",
       uninitialised_locals()},
      {"unwritten-output", "zero-outputs", Basis::Assumption,
       "an output that is not written is zero", unwritten_output()},
      {"shared-variables", "zero-shared", Basis::Assumption, "shared memory starts at zero",
       uninitialised_shared()},
      {"index-past-end", "clamp-index", Basis::Undefined,
       "an index past an array's end does not read its neighbour", index_past_the_end()},
      {"short-array", "long-arrays", Basis::Undefined,
       "an index past a block's last array reads the rest of the buffer",
       index_past_the_last_array()},
      {"missing-barrier", "shared-barriers", Basis::Undefined,
       "lanes can exchange values through shared memory with no barrier",
       exchange_with_no_barrier()},
      {"descriptor-past-end", "clamp-descriptor", Basis::Undefined,
       "an index past a descriptor array's end does not reach the next binding",
       descriptor_past_the_end()},
      {"divergent-descriptor", "nonuniform", Basis::Undefined,
       "lanes may index a descriptor array differently without nonuniformEXT",
       divergent_descriptors()},
      {"barrier-and-buffers", "strong-barriers", Basis::Undefined,
       "barrier() alone orders writes to a buffer", exchange("coherent", "barrier();")},
      {"incoherent-buffer", "coherent", Basis::Undefined,
       "a workgroup sees its writes to a buffer that is not coherent",
       exchange("", "memoryBarrierBuffer(); barrier();")},
  };
}

}  // namespace shadermend::probe
