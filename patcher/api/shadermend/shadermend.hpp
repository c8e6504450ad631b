// shadermend's patches without the layer: SPIR-V words in, words and outcomes out. Needs C++17.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace shadermend {

// A set of patches for one device. It never changes, so any threads may share it or its copies.
class __attribute__((visibility("default"))) Patcher {
 public:
  struct Description {
    std::string name;
    std::string summary;
    bool neutral = false;  // A correct program stays correct.
  };

  // What is known of the pipeline that the module is for.
  struct Pipeline {
    enum class LastStage { Unknown, Vertex, TessEvaluation, Geometry, Mesh };

    // sampleShadingEnable is set, and minSampleShading x samples > 1.
    bool sample_shading = false;
    bool robust_buffers = false;  // robustBufferAccess2 is in force.
    // The last stage before rasterization. If it is unknown, the module's own is taken for it.
    LastStage last_stage = LastStage::Unknown;
  };

  struct Outcome {
    enum class Kind { NothingToDo, Applied, Declined };

    std::string patch;
    Kind kind = Kind::NothingToDo;
    std::uint32_t sites = 0;
    std::string reason;  // Why it declined, or a remark. For people: the wording may change.
  };

  struct Result {
    std::vector<std::uint32_t> words;  // Empty if nothing changed: use the original.
    std::vector<Outcome> outcomes;     // In the order that the patches ran.
    std::string error;                 // Why the module could not be read. The rest is then empty.
  };

  // Every patch that can be chosen.
  static std::vector<Description> patches();

  // `list` is as in SHADERMEND_PATCHES: "isnan,fragcoord-half-pixel:offset=-0.5". `features` are
  // Vulkan's names for what the device has enabled, or "all". Throws std::invalid_argument.
  explicit Patcher(std::string_view list, const std::vector<std::string>& features = {});

  // `count` is in words. Throws only std::bad_alloc.
  Result patch(const std::uint32_t* words, std::size_t count) const;
  Result patch(const std::uint32_t* words, std::size_t count, const Pipeline& pipeline) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace shadermend
