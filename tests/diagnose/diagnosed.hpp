// Runs work through the layer with instrumented shaders, and validation beneath it.
#pragma once

#include <functional>

#include "diagnose/read_findings.hpp"
#include "diagnose/wording.hpp"
#include "support/harness.hpp"
#include "support/with_layer.hpp"

namespace shadermend::test {

using diagnose::Finding;

// Fails the test if a shader ran without checks.
inline std::vector<Finding> diagnosed(const std::function<void()>& work,
                                      Environment settings = {}) {
  const TempFolder folder;
  settings.insert({{"SHADERMEND_DIAGNOSE", folder.path()}, {"SHADERMEND_VALIDATE", "1"}});
  {
    const WithLayer layer(std::move(settings));
    work();
  }
  diagnose::Findings all = diagnose::read_findings(folder.path());
  diagnose::count_shaders(folder.path(), all);
  EXPECT_GT(all.shaders, 0U);
  EXPECT_TRUE(all.unchecked.empty()) << diagnose::summary_text(all);
  EXPECT_EQ(all.warnings, std::vector<std::string>());
  return all.findings;
}

using Messages = std::vector<std::string>;

// Sorted, since the order of equally harmful findings is not promised.
inline Messages messages_of(const std::vector<Finding>& findings) {
  Messages messages;
  for (const Finding& finding : findings) messages.push_back(finding.message);
  std::ranges::sort(messages);
  return messages;
}

// One invocation, with the inputs a, b, c and d, and the outputs r[8].
inline Shader on_floats(const std::string& body, Source source = {}) {
  source.declarations =
      "layout(binding = 0) buffer Data { float a, b, c, d; float r[8]; float rest[]; };\n" +
      source.declarations;
  return glsl(Stage::Compute, "void main() {\n" + body + "\n}\n", source);
}

// `rest` has four elements. Returns `r`.
inline std::vector<float> run_with(const Shader& shader, std::vector<float> inputs) {
  inputs.resize(16);
  const std::vector<float> data = run_on(shader, inputs);
  return {data.begin() + 4, data.begin() + 12};
}

}  // namespace shadermend::test
