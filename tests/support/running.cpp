#include "support/running.hpp"

#include <algorithm>

#include "support/device.hpp"
#include "support/stack.hpp"

namespace shadermend::test {
namespace {

template <class Shaders, class Work>
auto run_or_skip(const Shaders& shaders, const Work& work) {
  try {
    return device().run(shaders, work);
  } catch (const gpu::Unsupported& error) {
    skip(error.what());
  }
}

// In std430, a vector of three takes the room of four.
std::size_t stride_of(ValueType type) {
  return type.bytes * (type.components == 3 ? 4 : type.components);
}
std::size_t size_of(ValueType type) { return type.bytes * type.components; }

void check_type(ValueType host, ValueType shader, std::size_t position) {
  if (host == shader || host == ValueType{shader.kind, shader.bytes, 1}) return;
  constexpr std::array kNames{"result", "x", "y", "z", "w"};
  fail(std::string("The shader's ") + kNames.at(position) + " is " + glsl_name(shader) +
       ", and the test's is " + glsl_name(host));
}

// Past the end, the last component repeats, so that spare lanes meet no value that was not chosen.
gpu::Bytes spread(const gpu::Bytes& packed, ValueType type, std::size_t elements) {
  gpu::Bytes bytes(elements * stride_of(type));
  for (std::size_t scalar = 0; scalar < elements * type.components; ++scalar) {
    const std::size_t from = std::min(scalar * type.bytes, packed.size() - type.bytes);
    const std::size_t to =
        scalar / type.components * stride_of(type) + scalar % type.components * type.bytes;
    std::memcpy(&bytes[to], &packed[from], type.bytes);
  }
  return bytes;
}

}  // namespace

gpu::Resources dispatch(const Shader& shader, const gpu::Dispatch& work) {
  return run_or_skip(shader, work);
}

gpu::Bytes execute_columns(const Shader& shader, ValueType result,
                           const std::vector<Column>& inputs) {
  // A shader that is no snippet has the same bindings, and the types that the test uses.
  std::vector<ValueType> types = shader.signature;
  if (types.empty()) {
    types.push_back(result);
    for (const Column& input : inputs) types.push_back(input.type);
  }
  check_type(result, types[0], 0);
  const auto invocations_for = [&](std::size_t input) {
    check_type(inputs[input].type, types.at(input + 1), input + 1);
    const std::size_t size = size_of(types[input + 1]);
    return (inputs[input].bytes.size() + size - 1) / size;
  };
  const std::size_t invocations = invocations_for(0);
  if (invocations == 0) fail("There are no inputs");
  const std::size_t groups = (invocations + shader.lanes - 1) / shader.lanes;
  const std::size_t padded = groups * shader.lanes;

  gpu::Dispatch work{.groups = {static_cast<Word>(groups), 1, 1}};
  work.resources.buffers.push_back({0, gpu::Bytes(padded * stride_of(types[0]), 0xCD)});
  for (Word input = 0; input < inputs.size(); ++input) {
    if (invocations_for(input) != invocations) fail("The inputs differ in length");
    work.resources.buffers.push_back(
        {input + 1, spread(inputs[input].bytes, types[input + 1], padded)});
  }
  const gpu::Bytes written = dispatch(shader, work).buffers[0].bytes;

  gpu::Bytes packed;
  for (std::size_t element = 0; element < invocations; ++element) {
    const std::uint8_t* first = &written[element * stride_of(types[0])];
    packed.insert(packed.end(), first, first + size_of(types[0]));
  }
  if (result != types[0] && inputs[0].type != types[1] &&
      types[0].components == types[1].components) {
    packed.resize(inputs[0].bytes.size() / types[1].bytes * result.bytes);
  }
  return packed;
}

Picture draw(const std::vector<Shader>& shaders, const Draw& work) {
  std::vector<gpu::Shader> stages(shaders.begin(), shaders.end());
  if (std::none_of(stages.begin(), stages.end(), [](const gpu::Shader& shader) {
        return shader.stage == Stage::Vertex || shader.stage == Stage::Mesh;
      })) {
    static const gpu::Shader kCovering = vertex();
    stages.push_back(kCovering);
  }
  return run_or_skip(stages, work);
}

std::vector<Picture> draw_each_sample(const std::vector<Shader>& shaders, Draw work) {
  std::vector<Picture> pictures;
  work.clear = {};
  for (Word sample = 0; sample < work.samples; ++sample) {
    work.sample_mask = Word{1} << sample;
    for (std::vector<Vec4>& target : pictures.emplace_back(draw(shaders, work)).colors) {
      for (Vec4& pixel : target) {
        for (float& component : pixel) component *= static_cast<float>(work.samples);
      }
    }
  }
  return pictures;
}

gpu::Resources pushed(std::vector<Vec4> u) {
  u.resize(8);
  return {.push_constants = gpu::bytes_of(u)};
}

Vec4 shade(const Shader& fragment_shader, const std::vector<Vec4>& u) {
  return draw({fragment_shader}, {.resources = pushed(u)}).at(2, 2);
}

testing::AssertionResult shows(const Picture& picture,
                               const std::function<Vec4(float x, float y)>& expected,
                               Tolerance tolerance) {
  for (Word y = 0; y < picture.height; ++y) {
    for (Word x = 0; x < picture.width; ++x) {
      const Vec4 wanted = expected(static_cast<float>(x), static_cast<float>(y));
      if (matches(picture.at(x, y), wanted, tolerance)) continue;
      return testing::AssertionFailure()
             << "pixel " << x << ", " << y << " is " << testing::PrintToString(picture.at(x, y))
             << ", not " << testing::PrintToString(wanted);
    }
  }
  return testing::AssertionSuccess() << "every pixel matches";
}

}  // namespace shadermend::test
