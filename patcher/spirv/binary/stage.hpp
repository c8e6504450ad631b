#pragma once

#include <array>
#include <string_view>

#include "base/enum_set.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

// The graphics stages are in pipeline order.
enum class Stage : std::uint8_t {
  Vertex,
  TessControl,
  TessEvaluation,
  Geometry,
  Task,
  Mesh,
  Fragment,
  Compute,
  RayGeneration,
  Intersection,
  AnyHit,
  ClosestHit,
  Miss,
  Callable,
  Other,
};
using Stages = EnumSet<Stage>;

inline constexpr Stages kWorkgroupStages{Stage::Compute, Stage::Task, Stage::Mesh};
// Those that can be the last before rasterization.
inline constexpr Stages kPositionStages{Stage::Vertex, Stage::TessEvaluation, Stage::Geometry,
                                        Stage::Mesh};

// Indexed by Stage.
inline constexpr std::array<std::string_view, 15> kStageNames{
    "vertex",  "tess-control", "tess-evaluation", "geometry", "task",        "mesh", "fragment",
    "compute", "raygen",       "intersection",    "any-hit",  "closest-hit", "miss", "callable",
    "other"};

constexpr std::string_view name_of(Stage stage) {
  return kStageNames[static_cast<std::size_t>(stage)];
}

constexpr Stage stage_of(Word execution_model) {
  switch (execution_model) {
    case spv::ExecutionModelVertex: return Stage::Vertex;
    case spv::ExecutionModelTessellationControl: return Stage::TessControl;
    case spv::ExecutionModelTessellationEvaluation: return Stage::TessEvaluation;
    case spv::ExecutionModelGeometry: return Stage::Geometry;
    case spv::ExecutionModelTaskNV:
    case spv::ExecutionModelTaskEXT: return Stage::Task;
    case spv::ExecutionModelMeshNV:
    case spv::ExecutionModelMeshEXT: return Stage::Mesh;
    case spv::ExecutionModelFragment: return Stage::Fragment;
    case spv::ExecutionModelGLCompute: return Stage::Compute;
    case spv::ExecutionModelRayGenerationKHR: return Stage::RayGeneration;
    case spv::ExecutionModelIntersectionKHR: return Stage::Intersection;
    case spv::ExecutionModelAnyHitKHR: return Stage::AnyHit;
    case spv::ExecutionModelClosestHitKHR: return Stage::ClosestHit;
    case spv::ExecutionModelMissKHR: return Stage::Miss;
    case spv::ExecutionModelCallableKHR: return Stage::Callable;
    default: return Stage::Other;
  }
}

}  // namespace shadermend
