#include "spirv/binary/fingerprint.hpp"

#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

#include "spirv/binary/grammar.hpp"
#include "spirv/ir/module.hpp"
#include "support/corpus.hpp"
#include "support/current_tools.hpp"
#include "support/process.hpp"
#include "support/shaders.hpp"
#include "support/stack.hpp"

namespace shadermend::test {
namespace {

struct Sample {
  const char* file;
  std::string text;
};

const Sample kSamples[] = {{"a.frag", R"(#version 450
      layout(binding = 1) uniform sampler2D tex;
      layout(set = 1, binding = 2) uniform Light { mat4 view; vec3 towards[4]; int count; } light;
      layout(location = 1) in vec3 normal;
      layout(location = 2) flat in int kind;
      layout(location = 0) out vec4 color;
      struct Surface { vec3 n; float gloss; };
      float shine(Surface s, vec3 l) { return pow(dot(s.n, l), s.gloss); }
      void main() {
        Surface s = Surface(normalize(normal), 8.0);
        color = textureLod(tex, gl_FragCoord.xy, 1.0) * light.view;
        for (int i = 0; i < light.count; ++i) color.rgb += shine(s, light.towards[i]);
        switch (kind) { case 1: discard; case 5: color = color.wzyx; break; default: break; }
      })"},
                           {"a.vert", R"(#version 450
      layout(push_constant) uniform Pushed { mat4 transform; };
      layout(location = 1) in vec4 position;
      layout(location = 2) out vec2 uv;
      void main() {
        const vec2 corners[3] = vec2[](vec2(0), vec2(2, 0), vec2(0, 2));
        uv = gl_VertexIndex > 1 && position.w > 0 ? corners[gl_VertexIndex] : position.xy;
        gl_Position = transform * position;
      })"},
                           {"a.comp", R"(#version 450
      layout(local_size_x = 8) in;
      layout(constant_id = 3) const uint kStep = 2;
      layout(binding = 1) readonly restrict buffer In { uint values[]; };
      layout(binding = 2) coherent buffer Out { uint sum; };
      layout(set = 1, binding = 0, r32f) writeonly uniform image2D image;
      shared uint partial[8];
      void add(inout uint to, uint what) { to += what; }
      void main() {
        uint total = 0;
        while (total < 100u) add(total, values[gl_GlobalInvocationID.x * (kStep + 1)]);
        partial[gl_LocalInvocationIndex] = total;
        barrier();
        atomicAdd(sum, partial[0]);
        imageStore(image, ivec2(total), vec4(1));
      })"}};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::vector<Word> compiled(const Sample& sample, const std::string& flag = "-V",
                           const std::string& compiler = "glslangValidator") {
  need_program("glslangValidator");
  const TempFolder folder;
  const Ran ran = run_command(
      {compiler, "-V", flag, folder.write(sample.file, sample.text), "-o", folder / "out.spv"});
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  return read_words(folder / "out.spv");
}

// By the build's grammar, which the fingerprint does not use.
std::vector<Word> renumbered(Words words) {
  const auto mirrored = [&](Id id) { return words[3] + 100 - id; };
  std::vector<Word> result(words.begin(), words.end());
  result[3] += 100;
  const ModuleSummary summary = scan(words);
  Module module(words, summary);
  std::vector<Instruction> all;
  for (int section = 0; section <= static_cast<int>(Section::Functions); ++section) {
    for (const Instruction each : module.section(static_cast<Section>(section)))
      all.push_back(each);
  }
  for (const Instruction instruction : all) {
    Word* const out = &result[static_cast<std::size_t>(instruction.words().data() - words.data())];
    const auto renumber = [&](std::size_t at) { out[at] = mirrored(instruction.words()[at]); };
    instruction.for_each_id(renumber);
    if (const std::size_t at = grammar::layout_of(instruction.op()).result_at) renumber(at);
  }
  return result;
}

// Users have stored fingerprints, so these values must never change.
TEST(Fingerprint, IsAsTheManualDefinesIt) {
  EXPECT_EQ(hash_text(fingerprint(assembly(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main"
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %main = OpFunction %void None %type
    %start = OpLabel
    OpReturn
    OpFunctionEnd)")
                                      .words)),
            "ba19a4240385b74e");
  EXPECT_EQ(hash_text(fingerprint(compiled(kSamples[0]))), "05b1b28cce30bac1");
  EXPECT_EQ(hash_text(fingerprint(compiled(kSamples[1]))), "458b072c5dae9d35");
  EXPECT_EQ(hash_text(fingerprint(compiled(kSamples[2]))), "b6a1fc531ef34309");
}

TEST(Fingerprint, SurvivesDebugInformationAndNewBindings) {
  for (const Sample& sample : kSamples) {
    const std::vector<Word> plain = compiled(sample);
    const Sample moved{sample.file,
                       replaced(replaced(replaced(sample.text, "binding = ", "binding = 1"),
                                         "location = ", "location = 1"),
                                "set = 1", "set = 3")};
    for (const std::vector<Word>& other :
         {compiled(sample, "-g"), compiled(sample, "-g0"), compiled(sample, "-gVS"),
          compiled(moved), renumbered(plain)}) {
      EXPECT_NE(module_hash(other), module_hash(plain));
      EXPECT_EQ(fingerprint(other), fingerprint(plain)) << sample.file;
    }
  }
}

TEST(Fingerprint, SurvivesAnotherGlslang) {
  const std::string current = current_folder() + "/bin/glslang";
  if (!file_exists(current)) missing("the current glslang is not installed");
  for (const Sample& sample : kSamples) {
    const std::uint64_t expected = fingerprint(compiled(sample));
    for (const char* flag : {"-V", "-g", "-gVS"}) {
      EXPECT_EQ(fingerprint(compiled(sample, flag, current)), expected) << sample.file << flag;
    }
  }
}

TEST(Fingerprint, DiffersForDifferentCode) {
  const struct {
    std::size_t sample;
    const char* from;
    const char* to;
  } edits[] = {{0, "8.0", "9.0"},
               {0, "pow(", "max("},
               {0, "wzyx", "wzxy"},
               {0, "case 5", "case 6"},
               {0, "+= shine", "-= shine"},
               {0, "in vec3", "centroid in vec3"},
               {0, "towards[4]", "towards[5]"},
               {0, "dot(s.n, l)", "dot(l, l)"},
               {1, "gl_VertexIndex", "gl_InstanceIndex"},
               {1, "mat4 transform", "layout(row_major) mat4 transform"},
               {2, "local_size_x = 8", "local_size_x = 4"},
               {2, "constant_id = 3", "constant_id = 4"}};
  std::set<std::uint64_t> seen;
  for (const Sample& sample : kSamples) seen.insert(fingerprint(compiled(sample)));
  for (const auto& [index, from, to] : edits) {
    const Sample edited{kSamples[index].file, replaced(kSamples[index].text, from, to)};
    EXPECT_TRUE(seen.insert(fingerprint(compiled(edited))).second) << to;
  }
}

TEST(Fingerprint, SurvivesRenumberingOfTheCorpus) {
  for (const CorpusModule& module : corpus()) {
    // renumbered() needs the grammar's word, and instructions that stay in place.
    bool can_renumber = true;
    for_each_instruction(module.words, [&](Words instruction) {
      const spv::Op op = opcode_of(instruction[0]);
      can_renumber = can_renumber && grammar::layout_of(op).known && op != spv::OpDecorationGroup;
    });
    if (!can_renumber) continue;
    EXPECT_EQ(fingerprint(renumbered(module.words)), fingerprint(module.words)) << module.name;
  }
}

TEST(Fingerprint, TakesDamagedModules) {
  const std::vector<Word> words = compiled(kSamples[1], "-g0");
  std::set<std::uint64_t> seen;
  for (std::size_t at = 0; at < words.size(); ++at) {
    std::vector<Word> damaged = words;
    damaged[at] = UINT32_MAX;
    seen.insert({fingerprint(damaged), fingerprint(Words(words).first(at))});
  }
  EXPECT_GT(seen.size(), words.size() / 2);
}

}  // namespace
}  // namespace shadermend::test
