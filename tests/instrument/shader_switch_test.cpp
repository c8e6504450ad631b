#include "instrument/shader_switch.hpp"

#include <dlfcn.h>

#include "gpu/vulkan.hpp"
#include "spirv/edit/paint.hpp"
#include "support/corpus.hpp"
#include "support/harness.hpp"
#include "support/validators.hpp"

namespace shadermend::test {
namespace {

using SwitchMode = ShaderSwitch::Mode;

// One switch in mapped memory, which every lavapipe has as its first type.
class Switch : public testing::Test {
 protected:
  void SetUp() override {
    need("bufferDeviceAddress");
    const gpu::Device::State& state = device().state();
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = sizeof(ShaderSwitch),
                                  .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    gpu::check(state.vk.CreateBuffer(state.device, &info, nullptr, &buffer_), "the buffer");
    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                          VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo size{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, 4096, 0};
    gpu::check(state.vk.AllocateMemory(state.device, &size, nullptr, &memory_), "its memory");
    gpu::check(state.vk.BindBufferMemory(state.device, buffer_, memory_, 0), "binding");
    void* mapped = nullptr;
    gpu::check(state.vk.MapMemory(state.device, memory_, 0, VK_WHOLE_SIZE, 0, &mapped), "mapping");
    switch_ = new (mapped) ShaderSwitch;
    void* const loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NOLOAD);
    const VkBufferDeviceAddressInfo which{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                          buffer_};
    address_ = reinterpret_cast<PFN_vkGetBufferDeviceAddress>(
        dlsym(loader, "vkGetBufferDeviceAddress"))(state.device, &which);
    dlclose(loader);
  }

  void TearDown() override {
    if (!buffer_) return;
    const gpu::Device::State& state = device().state();
    state.vk.DestroyBuffer(state.device, buffer_, nullptr);
    state.vk.FreeMemory(state.device, memory_, nullptr);
  }

  Shader switched(Shader shader) const {
    const std::vector<Word> words = add_switch(shader.words, address_, default_context()).words;
    EXPECT_EQ(newly_invalid(shader.words, words), std::nullopt);
    shader.words = words;
    return shader;
  }

  // The switch of shaders[at] gives what the patches give, and when off what the original gives.
  void expect_like_the_patches(const std::vector<Shader>& shaders, std::size_t at) {
    const auto expect_same = [&](const Shader& reference, const char* mode) {
      const auto picture_with = [&](const Shader& shader) {
        std::vector<Shader> pipeline = shaders;
        pipeline[at] = shader;
        const Picture picture = draw(pipeline, {.depth = true});
        return std::pair(picture.colors, picture.depth);
      };
      EXPECT_EQ(picture_with(switched(shaders[at])), picture_with(reference)) << mode;
    };
    *switch_ = {};
    expect_same(shaders[at], "off");
    *switch_ = {.mode = SwitchMode::Hide};
    expect_same(patched(shaders[at], "hide"), "hide");
    *switch_ = {.mode = SwitchMode::Paint};
    const std::array<double, 4> color = parse_color("3366cc80").value();
    for (std::size_t n = 0; n < 4; ++n) switch_->color[n] = static_cast<float>(color[n]);
    expect_same(try_patch(shaders[at], "paint:color=3366cc80"), "paint");
  }

  ShaderSwitch* switch_ = nullptr;

 private:
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  std::uint64_t address_ = 0;
};

Shader gradient() { return fragment("color = vec4(uv, dFdx(uv.x), 1);"); }

TEST_F(Switch, InFragmentShaders) {
  for (const Word version : kVersions) {
    expect_like_the_patches({fragment("color = uv.xyxy; if (uv.x < 0.25) discard;"
                                      "if (uv.x < 0.5) return; color *= 2;",
                                      {{}, version})},
                            0);
  }
  expect_like_the_patches({fragment("color = uv.xyxy;", {"layout(early_fragment_tests) in;"})}, 0);
  expect_like_the_patches({fragment("color = vec4(1); gl_FragDepth = uv.x;")}, 0);
  // The older validation layer warns of a shader that writes no colour.
  if (stack() == "current") expect_like_the_patches({fragment("gl_FragDepth = uv.x;")}, 0);
}

TEST_F(Switch, InEarlierStages) {
  for (const std::size_t at : {0, 1, 2, 3}) {
    expect_like_the_patches({vertex(), tess_control(), tess_evaluation(), geometry(), gradient()},
                            at);
  }
}

TEST_F(Switch, InMeshShaders) {
  for (const char* body : {"", "barrier();"}) expect_like_the_patches({mesh(body), gradient()}, 0);
}

TEST_F(Switch, ReachesCommandsThatAreRecorded) {
  const Shader shader = switched(glsl(Stage::Compute, R"(
    layout(binding = 0) buffer B { uint runs; };
    void main() { ++runs; })"));
  const auto afterwards = [&](const std::function<void()>& again) {
    for (const SwitchMode mode : {SwitchMode::Hide, SwitchMode::Hide, SwitchMode::Off}) {
      switch_->mode = mode;
      again();
    }
  };
  const gpu::Resources left =
      dispatch(shader, {.resources = {{gpu::storage<Word>(0, {0})}}, .afterwards = afterwards});
  EXPECT_EQ(gpu::values_of<Word>(left.buffers[0].bytes)[0], 2U);
}

TEST_F(Switch, KeepsEarlyTestsThatMatterAndSaysSo) {
  const Source early{"layout(early_fragment_tests) in;"};
  const Shader discards = fragment("if (uv.x < 0.5) discard; color = vec4(1);", early);
  EXPECT_EQ(draw({switched(discards)}, {.depth = true}).depth,
            draw({discards}, {.depth = true}).depth);
  EXPECT_TRUE(contains(add_switch(discards.words, 16, {}).hide_limit, "early tests"));

  const Shader plain = fragment("color = vec4(1);", early);
  EXPECT_EQ(add_switch(plain.words, 16, {}).hide_limit, "");
  EXPECT_TRUE(add_switch(plain.words, 16, {}).depends_on.has(PipelinePart::AlphaToCoverage));
  EXPECT_NE(add_switch(plain.words, 16, in_pipeline({.alpha_to_coverage = true})).hide_limit, "");
}

TEST(SwitchedCode, NeverSkipsABarrier) {
  const Switched result = add_switch(compute("barrier(); result = x;").words, 16, {});
  EXPECT_TRUE(result.words.empty());
  EXPECT_TRUE(contains(result.hide_limit, "barrier"));
}

TEST(SwitchedCode, KeepsTheCorpusValid) {
  std::size_t changed = 0;
  for (const CorpusModule& module : corpus()) {
    try {
      const std::vector<Word> words = add_switch(module.words, 0x123456780, {}).words;
      if (words.empty()) continue;
      ++changed;
      EXPECT_EQ(newly_invalid(module.words, words), std::nullopt) << module.name;
    } catch (const std::runtime_error& error) {
      ADD_FAILURE() << module.name << " was left out: " << error.what();
    }
  }
  EXPECT_GT(changed, corpus().size() * 3 / 4);
}

}  // namespace
}  // namespace shadermend::test
