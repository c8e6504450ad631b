// A fixture for tests that compile a library and patch with it.
#pragma once

#include "support/harness.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::test {

inline constexpr std::string_view kSubgroupExtensions =
    "#extension GL_KHR_shader_subgroup_arithmetic : enable\n"
    "#extension GL_KHR_shader_subgroup_shuffle : enable\n";

class WithLibraries : public testing::Test {
 protected:
  static std::vector<Word> library_of(std::string_view source) {
    const std::string header =
        "#version 460\n"
        "#extension GL_EXT_shader_explicit_arithmetic_types : enable\n"
        "#extension GL_EXT_samplerless_texture_functions : enable\n"
        "#extension GL_EXT_shader_image_load_formatted : enable\n";
    return compile_glsl_library(header + std::string(kSubgroupExtensions).append(source),
                                "library.glsl", kVersion1_3);
  }
  std::string file_of(const std::vector<Word>& library) {
    return folder.write("library" + std::to_string(++files_) + ".spv", library);
  }

  // These give patch lists.
  std::string rules(std::string_view source) {
    return "rewrite:library=" + file_of(library_of(source));
  }
  std::string emulations(std::string_view source) {
    return "emulate:library=" + file_of(library_of(source));
  }
  std::string sample(const std::string& name) {
    const std::string path = source_folder() + "/samples/rewrite/" + name + ".glsl";
    return "rewrite:library=" + file_of(compile_glsl_library(read_file(path), path, kVersion1_3));
  }
  // One rule, from a signature such as "float NAME(float x)" and two expressions.
  static std::string rule_source(std::string signature, std::string_view match,
                                 std::string_view replacement, const std::string& name = "it") {
    const std::size_t at = signature.find("NAME");
    const auto function = [&](const std::string& prefix, std::string_view expression) {
      return std::string(signature).replace(at, 4, prefix + name) + " { return " +
             std::string(expression) + "; }\n";
    };
    return function("match_", match) + function("replace_", replacement);
  }
  std::string rule(std::string signature, std::string_view match, std::string_view replacement) {
    return rules(rule_source(std::move(signature), match, replacement));
  }

  TempFolder folder;

 private:
  int files_ = 0;
};

}  // namespace shadermend::test
