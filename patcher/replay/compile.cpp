#include "replay/compile.hpp"

#include <deque>

#include "gpu/rays.hpp"
#include "replay/companions.hpp"
#include "replay/graphics.hpp"
#include "replay/requirements.hpp"

namespace shadermend::replay {
namespace {

// The create-infos of a pipeline's stages, and what they point to.
class StageInfos {
 public:
  StageInfos(gpu::Submission& submission, const std::vector<Reflection>& shaders) {
    for (const Reflection& reflection : shaders) {
      const Shader& shader = reflection.shader();
      VkPipelineShaderStageCreateInfo& info =
          infos.emplace_back(submission.stage({shader.words, shader.stage}));
      info.pName = shader.entry.c_str();
      if (shader.constants.empty()) continue;
      Constants& constants = constants_.emplace_back();
      std::set<Word> ids;
      for (const auto& [id, size, bits] : shader.constants) {
        if (!ids.insert(id).second) continue;
        constants.entries.push_back({id, gpu::size_of(constants.values) * Word{sizeof bits}, size});
        constants.values.push_back(bits);
      }
      constants.info = {gpu::size_of(constants.entries), constants.entries.data(),
                        std::span(constants.values).size_bytes(), constants.values.data()};
      info.pSpecializationInfo = &constants.info;
    }
  }

  std::vector<VkPipelineShaderStageCreateInfo> infos;

 private:
  struct Constants {
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<std::uint64_t> values;
    VkSpecializationInfo info;
  };
  std::deque<Constants> constants_;
};

std::vector<Reflection> whole_pipeline(const gpu::ShaderDevice& device, std::vector<Shader> given) {
  std::vector<Reflection> shaders;
  for (Shader& shader : given) {
    device.require_declarations_of(shader.words);
    if (find_stage(shaders, shader.stage) != nullptr)
      throw gpu::Unsupported("it has a stage twice");
    require_support(device, shaders.emplace_back(std::move(shader)));
  }
  shaders = completed(std::move(shaders), device.info.is_cpu && device.has("tessellationShader"));
  if (shaders.size() > 1 && find_stage(shaders, Stage::Compute) != nullptr) {
    throw gpu::Unsupported("its stages cannot share a pipeline");
  }
  for (const Reflection& shader : shaders) {
    device.require_declarations_of(shader.shader().words);
    require_support(device, shader);
  }
  return shaders;
}

void compile_in_steps(const gpu::ShaderDevice& device, Pipeline pipeline,
                      Callback<void(Step)> begin) {
  const std::vector<Reflection> shaders = whole_pipeline(device, std::move(pipeline.shaders));
  const Stage first = shaders.front().stage();
  // Lavapipe compiles as it prepares a dispatch or a draw, even one with nothing to do. A GPU
  // might shade the one vertex, and its driver has compiled by then.
  const bool is_used = device.info.is_cpu;

  gpu::Submission submission(device);
  DescriptorSets sets(submission, layout_for(device, shaders, pipeline.layout));
  std::optional<Graphics> graphics;
  if (first < Stage::Compute) graphics.emplace(submission, device, shaders);
  if (is_used) {
    sets.bind(graphics                  ? VK_PIPELINE_BIND_POINT_GRAPHICS
              : first == Stage::Compute ? VK_PIPELINE_BIND_POINT_COMPUTE
                                        : VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
              graphics ? graphics->inputs() : InputAttachments());
  }

  begin(Step::Creating);
  suffer(pipeline.fault);
  const StageInfos stages(submission, shaders);
  std::optional<gpu::RayPipeline> rays;
  if (graphics) {
    graphics->bind_new_pipeline(stages.infos, sets.pipeline_layout());
  } else if (first == Stage::Compute) {
    submission.bind_new_pipeline(
        VK_PIPELINE_BIND_POINT_COMPUTE, submission.vk.CreateComputePipelines,
        VkComputePipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                    .stage = stages.infos[0],
                                    .layout = sets.pipeline_layout()});
  } else {
    rays.emplace(submission, stages.infos, sets.pipeline_layout());
  }
  if (!is_used) return;

  begin(Step::FirstUse);
  if (graphics) {
    graphics->draw_nothing();
  } else if (rays) {
    rays->trace(0);
  } else {
    submission.vk.CmdDispatch(submission.commands, 0, 1, 1);
  }
  submission.finish();
}

}  // namespace

Result compile(const gpu::ShaderDevice& device, Pipeline pipeline, Callback<void(Step)> begin) {
  Step step = Step::Preparing;
  try {
    compile_in_steps(device, std::move(pipeline), [&](Step next) { begin(step = next); });
    return {Result::Kind::Compiled, step};
  } catch (const gpu::Unsupported& error) {
    return {Result::Kind::Skipped, step, error.what()};
  } catch (const gpu::Error& error) {
    return {step == Step::Preparing ? Result::Kind::Skipped : Result::Kind::Rejected, step,
            error.what()};
  } catch (const std::exception& error) {
    return {Result::Kind::Skipped, step,
            std::string("no pipeline can be made of it: ") + error.what()};
  }
}

}  // namespace shadermend::replay
