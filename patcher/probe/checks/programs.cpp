#include "probe/checks/programs.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace shadermend::probe {
namespace {

constexpr std::string_view kResults = "layout(binding = 0) buffer Results { uint results[]; };\n";
// What a result is until the shader writes it.
constexpr Word kUnwritten = 0xCDCDCDCD;

// Indexed by Type.
constexpr std::array kTypeNames{"float", "int", "uint"};
constexpr std::array kFromBits{"uintBitsToFloat", "int", "uint"};
constexpr std::array kToBits{"floatBitsToUint", "uint", "uint"};

Word to_bits(double value, Type type) {
  if (type == Type::Float) return std::bit_cast<Word>(static_cast<float>(value));
  return static_cast<Word>(static_cast<std::int64_t>(value));
}

double from_bits(Word bits, Type type) {
  if (type == Type::Float) return std::bit_cast<float>(bits);
  return type == Type::Int ? static_cast<double>(static_cast<std::int32_t>(bits)) : bits;
}

std::string text_of(double value, Type type) {
  if (std::isnan(value)) return "NaN";
  if (type == Type::Float) return fmt::format("{}", static_cast<float>(value));
  return fmt::format("{}", static_cast<std::int64_t>(value));
}

bool close_to(double seen, double expected, double tolerance) {
  if (std::isnan(expected)) return std::isnan(seen);
  return seen == expected || std::fabs(seen - expected) <= tolerance;
}

// A workgroup of one invocation takes each case, so that no builtin under test is needed. Every
// expression reads inputs of its own, so that the compiler cannot merge two of them.
std::string source_for(const std::vector<Expression>& expressions) {
  std::string source =
      std::string(kResults) + "layout(binding = 1) buffer Inputs { uvec4 inputs[]; };\n";
  std::string main;
  for (std::size_t index = 0; index < expressions.size(); ++index) {
    const Expression& expression = expressions[index];
    const auto input = static_cast<std::size_t>(expression.input);
    const auto result = static_cast<std::size_t>(expression.result);
    source += expression.functions + "\n";
    main += fmt::format("{{\nuint at = gl_WorkGroupID.x * {}u + {}u;\n", expressions.size(), index);
    for (const char name : std::string_view("xyzw", expression.cases.at(0).inputs.size())) {
      main += fmt::format("{0} {1} = {2}(inputs[at].{1});\n", kTypeNames.at(input), name,
                          kFromBits.at(input));
    }
    main += fmt::format("results[at] = {}({}({}));\n}}\n", kToBits.at(result),
                        kTypeNames.at(result), expression.text);
  }
  return source + "void main() {\n" + main + "}\n";
}

std::string complaint_about(const Expression& expression, const Case& wrong, double seen) {
  std::vector<std::string> inputs;
  inputs.reserve(wrong.inputs.size());
  for (const double input : wrong.inputs) {
    inputs.push_back(
        fmt::format("{} = {}", "xyzw"[inputs.size()], text_of(input, expression.input)));
  }
  return fmt::format("{} is {} and not {} for {}", expression.text,
                     text_of(seen, expression.result), text_of(wrong.expected, expression.result),
                     fmt::join(inputs, ", "));
}

std::vector<Word> run_into(gpu::Device& device, const gpu::Shader& shader, gpu::Dispatch dispatch,
                           std::size_t results) {
  dispatch.resources.buffers.push_back(gpu::storage(0, std::vector(results, kUnwritten)));
  return gpu::values_of<Word>(device.run(shader, dispatch).buffers.back().bytes);
}

Complaint evaluate(gpu::Device& device, const gpu::Shader& shader,
                   const std::vector<Expression>& expressions) {
  std::size_t groups = 0;
  for (const Expression& expression : expressions) {
    groups = std::max(groups, expression.cases.size());
  }
  std::vector<std::array<Word, 4>> inputs;
  for (std::size_t group = 0; group < groups; ++group) {
    for (const Expression& expression : expressions) {
      const Case& each = expression.cases[group % expression.cases.size()];
      std::array<Word, 4>& bits = inputs.emplace_back();
      for (std::size_t input = 0; input < each.inputs.size(); ++input) {
        bits.at(input) = to_bits(each.inputs[input], expression.input);
      }
    }
  }
  const std::vector<Word> results =
      run_into(device, shader, {{{gpu::storage(1, inputs)}}, {static_cast<Word>(groups), 1, 1}},
               inputs.size());

  for (std::size_t index = 0; index < expressions.size(); ++index) {
    const Expression& expression = expressions[index];
    for (std::size_t group = 0; group < expression.cases.size(); ++group) {
      const Case& each = expression.cases[group];
      const double seen = from_bits(results[group * expressions.size() + index], expression.result);
      const double expected =
          from_bits(to_bits(each.expected, expression.result), expression.result);
      if (!close_to(seen, expected, expression.tolerance)) {
        return complaint_about(expression, each, seen);
      }
    }
  }
  return std::nullopt;
}

void require_feature(const gpu::Device& device, std::string_view feature) {
  if (feature.empty() || device.has(feature)) return;
  throw gpu::Unsupported("the device lacks " + std::string(feature));
}

Complaint fill(gpu::Device& device, const gpu::Shader& shader, const Filling& work) {
  require_feature(device, work.needs);
  const std::vector<Word> results = run_into(device, shader, work.dispatch, work.expected.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (results[index] == work.expected[index]) continue;
    return fmt::format("{} is {} and not {}", work.describe(index), results[index],
                       work.expected[index]);
  }
  return std::nullopt;
}

std::string text_of(const gpu::Texel& texel) {
  std::vector<std::string> components;
  components.reserve(texel.size());
  for (const float component : texel) components.push_back(text_of(component, Type::Float));
  return fmt::format("({})", fmt::join(components, ", "));
}

Complaint compare(const gpu::Picture& picture, const Drawing& work) {
  for (Word y = 0; y < picture.height; ++y) {
    for (Word x = 0; x < picture.width; ++x) {
      const gpu::Texel seen =
          work.draw.depth ? gpu::Texel{picture.depth_at(x, y)} : picture.at(x, y);
      const gpu::Texel expected = work.expected(static_cast<float>(x), static_cast<float>(y));
      if (std::equal(seen.begin(), seen.end(), expected.begin(),
                     [&](float a, float b) { return close_to(a, b, work.tolerance); })) {
        continue;
      }
      return fmt::format("{} is {} and not {} at pixel {}, {}", work.subject, text_of(seen),
                         text_of(expected), x, y);
    }
  }
  return std::nullopt;
}

}  // namespace

CheckProgram evaluating(const std::vector<Expression>& expressions) {
  return {{{Stage::Compute, source_for(expressions)}},
          [expressions](gpu::Device& device, const std::vector<gpu::Shader>& shaders) {
            return evaluate(device, shaders.at(0), expressions);
          }};
}

CheckProgram filling(const Filling& work) {
  return {{{Stage::Compute, std::string(kResults) + work.source}},
          [work](gpu::Device& device, const std::vector<gpu::Shader>& shaders) {
            return fill(device, shaders.at(0), work);
          }};
}

CheckProgram drawing(const Drawing& work) {
  const std::string covering_triangle = R"(
    layout(location = 0) out vec2 pixel;
    void main() {
      pixel = vec2(ivec2(gl_VertexIndex) & ivec2(1, 2)) * vec2(8, 4);
      gl_Position = vec4(pixel / 2 - 1, 0, 1);
    })";
  const std::string interface =
      "layout(location = 0) in vec2 pixel;\nlayout(location = 0) out vec4 color;\n";
  return {{{Stage::Vertex, covering_triangle}, {Stage::Fragment, interface + work.source}},
          [work](gpu::Device& device, const std::vector<gpu::Shader>& shaders) {
            require_feature(device, work.needs);
            return compare(device.run(shaders, work.draw), work);
          }};
}

std::vector<Check> concatenated(const std::vector<std::vector<Check>>& groups) {
  std::vector<Check> checks;
  for (const auto& group : groups) checks.insert(checks.end(), group.begin(), group.end());
  return checks;
}

std::vector<Check> uncompiled_checks() {
  return concatenated(
      {builtin_checks(), float_checks(), integer_checks(), memory_checks(), known_fault_checks()});
}

}  // namespace shadermend::probe
