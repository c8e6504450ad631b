#include "support/shaders.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/stack.hpp"
#include "support/validators.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kPreamble = R"(#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : enable
)";

// The others are asked for only by a source that mentions them, as some need a newer SPIR-V.
constexpr std::pair<std::string_view, std::string_view> kExtensions[] = {
    {"nonuniformEXT", "GL_EXT_nonuniform_qualifier"},
    {"demote", "GL_EXT_demote_to_helper_invocation"},
    {"helperInvocationEXT", "GL_EXT_demote_to_helper_invocation"},
    {"[[", "GL_EXT_control_flow_attributes"},
    {"gl_Subgroup", "GL_KHR_shader_subgroup_basic"},
    {"subgroupAdd", "GL_KHR_shader_subgroup_arithmetic"},
    {"subgroupBallot", "GL_KHR_shader_subgroup_ballot"},
    {"SetMeshOutputsEXT", "GL_EXT_mesh_shader"},
    {"EmitMeshTasksEXT", "GL_EXT_mesh_shader"}};

std::string with_preamble(std::string_view text) {
  if (text.find("#version") != std::string_view::npos) return std::string(text);
  std::string whole(kPreamble);
  for (const auto& [word, extension] : kExtensions) {
    if (text.find(word) != std::string_view::npos) {
      whole += fmt::format("#extension {} : enable\n", extension);
    }
  }
  return whole.append(text);
}

std::string numbered(std::string_view text) {
  std::string listing;
  for (int line = 1; !text.empty(); ++line) {
    const std::string_view first = text.substr(0, text.find('\n'));
    listing += fmt::format("{:3} {}\n", line, first);
    text.remove_prefix(std::min(first.size() + 1, text.size()));
  }
  return listing;
}

template <class Make>
Shader checked(std::string_view text, Make make) {
  try {
    Shader shader = from_words(make());
    if (const auto complaint = refused_by_all(shader.words)) {
      fail("The test's own shader is invalid: " + *complaint + "\n" + numbered(text));
    }
    return shader;
  } catch (const SourceError& error) {
    fail(error.what() + ("\n" + numbered(text)));
  }
}

// An empty name stands for the first.
bool choose_entry(Shader& shader, std::string_view name) {
  bool found = false;
  for_each_instruction(shader.words, [&](Words instruction) {
    if (found || opcode_of(instruction[0]) != spv::OpEntryPoint || instruction.size() < 4) return;
    const Words rest = instruction.subspan(3);
    const char* text = reinterpret_cast<const char*>(rest.data());
    const std::string entry(text, strnlen(text, rest.size_bytes()));
    if (!name.empty() && entry != name) return;
    found = true;
    shader.stage = stage_of(instruction[1]);
    shader.entry = entry;
  });
  return found;
}

std::string first_reason(const std::vector<Outcome>& outcomes, std::string_view patch,
                         bool declined) {
  for (const Outcome& outcome : outcomes) {
    if (!patch.empty() && outcome.patch->name != patch) continue;
    if ((outcome.kind == Outcome::Kind::Declined) == declined && !outcome.reason.empty()) {
      return outcome.reason;
    }
  }
  return {};
}

}  // namespace

std::uint32_t Shader::sites(std::string_view patch) const {
  std::uint32_t total = 0;
  for (const Outcome& outcome : outcomes) {
    if (patch.empty() || outcome.patch->name == patch) total += outcome.sites;
  }
  return total;
}

std::string Shader::declined(std::string_view patch) const {
  return first_reason(outcomes, patch, true);
}

std::string Shader::remark(std::string_view patch) const {
  return first_reason(outcomes, patch, false);
}

Shader glsl(Stage stage, std::string_view text, const Source& source) {
  const std::string whole = with_preamble(source.declarations + "\n" + std::string(text));
  const std::string_view from_version =
      std::string_view(whole).substr(whole.find_first_not_of(" \n"));
  return checked(from_version, [&] {
    return compile_glsl(from_version, stage,
                        {.version = source.version, .optimize = source.optimize});
  });
}

Shader assembly(std::string_view text) {
  return checked(text, [&] { return assemble(text); });
}

Shader current_assembly(std::string_view text, Word version) {
  return checked(text, [&] { return assemble_with_current(text, version); });
}

Shader from_words(std::vector<Word> words) {
  Shader shader;
  shader.words = std::move(words);
  choose_entry(shader, {});
  return shader;
}

Shader with_entry(Shader shader, std::string_view name) {
  if (!choose_entry(shader, name)) fail("There is no entry point " + std::string(name));
  return shader;
}

}  // namespace shadermend::test
