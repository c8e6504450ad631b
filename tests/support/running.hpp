// Running shaders on device(). A test skips if the device lacks a feature that a shader needs.
#pragma once

#include <gtest/gtest.h>

#include "support/shaders.hpp"

namespace shadermend::test {

using gpu::Draw;
using gpu::Picture;

// Returns the resources as the shader left them.
gpu::Resources dispatch(const Shader& shader, const gpu::Dispatch& work);

// Runs a shader whose only resource is a storage buffer at binding 0, and returns that buffer.
template <class T>
std::vector<T> run_on(const Shader& shader, const std::vector<T>& buffer,
                      gpu::Extent groups = {1, 1, 1}, gpu::Extent base = {}) {
  return gpu::values_of<T>(
      dispatch(shader, {{{gpu::storage(0, buffer)}}, groups, base}).buffers[0].bytes);
}

// Adds vertex() if there is no vertex or mesh shader.
Picture draw(const std::vector<Shader>& shaders, const Draw& work = {});
// A picture for each of work.samples, which averaging would have mixed. It clears to 0.
std::vector<Picture> draw_each_sample(const std::vector<Shader>& shaders, Draw work);
// Push constants for a snippet's `u`.
gpu::Resources pushed(std::vector<Vec4> u);
// The colour in the middle of the picture.
Vec4 shade(const Shader& fragment_shader, const std::vector<Vec4>& u = {});

struct Column {
  ValueType type;
  gpu::Bytes bytes;
};
gpu::Bytes execute_columns(const Shader& shader, ValueType result,
                           const std::vector<Column>& inputs);

template <class Chosen, class Fallback>
using OrElse = std::conditional_t<std::is_void_v<Chosen>, Fallback, Chosen>;

// Runs a compute() snippet once for each element of the inputs. The result has the type of x
// unless `Result` says otherwise. Scalars given to a shader of vectors fill its components in
// order, and come back the same way.
template <class Result = void, class X, class... Rest>
std::vector<OrElse<Result, X>> execute(const Shader& shader, const std::vector<X>& x,
                                       const std::vector<Rest>&... rest) {
  using R = OrElse<Result, X>;
  return gpu::values_of<R>(
      execute_columns(shader, kTypeOf<R>,
                      {{kTypeOf<X>, gpu::bytes_of(x)}, {kTypeOf<Rest>, gpu::bytes_of(rest)}...}));
}

template <class Result = void, class X, class... Rest>
requires std::is_trivially_copyable_v<X> OrElse<Result, X> execute(const Shader& shader, X x,
                                                                   Rest... rest) {
  return execute<Result>(shader, std::vector<X>{x}, std::vector<Rest>{rest}...).at(0);
}

// EXPECT_TRUE(computes(shader, [](int x, int y) { return x + y; }, xs, ys)) compares every result
// with the host's, whose type must be the shader's, and names the first few inputs that differ.
template <class Reference, class... Inputs>
testing::AssertionResult computes_near(const Shader& shader, Tolerance tolerance,
                                       Reference reference, const std::vector<Inputs>&... inputs) {
  using R = std::invoke_result_t<Reference, Inputs...>;
  const std::vector<R> results = execute<R>(shader, inputs...);
  testing::AssertionResult failure = testing::AssertionFailure();
  std::size_t wrong = 0;
  for (std::size_t at = 0; at < results.size(); ++at) {
    const R expected = reference(inputs.at(at)...);
    if (matches(results[at], expected, tolerance) || ++wrong > 5) continue;
    failure << "\n  for";
    ((failure << " " << testing::PrintToString(inputs[at])), ...);
    failure << ": " << testing::PrintToString(results[at]) << ", not "
            << testing::PrintToString(expected);
  }
  if (wrong == 0) return testing::AssertionSuccess() << "all " << results.size() << " match";
  return failure << "\n  " << wrong << " of " << results.size() << " differ";
}

template <class Reference, class... Inputs>
testing::AssertionResult computes(const Shader& shader, Reference reference,
                                  const std::vector<Inputs>&... inputs) {
  return computes_near(shader, {}, reference, inputs...);
}

// EXPECT_TRUE(shows(picture, [](float x, float y) { return Vec4{x + 0.5F, y + 0.5F, 0, 1}; }))
// compares every pixel of the first target.
testing::AssertionResult shows(const Picture& picture,
                               const std::function<Vec4(float x, float y)>& expected,
                               Tolerance tolerance = {});

}  // namespace shadermend::test
