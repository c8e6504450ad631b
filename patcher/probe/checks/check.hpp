// A small shader, what it should give, and the patch that should make it so.
#pragma once

#include <functional>
#include <optional>

#include "gpu/device.hpp"
#include "pass/host_layout.hpp"

namespace shadermend::probe {

// Why the expected value is expected.
enum class Basis : std::uint8_t {
  Specification,
  // The specification lets a driver assume that there are no NaNs, but a shader that tests for
  // one plainly expects an answer.
  NanTest,
  Assumption,  // The specification leaves the value open, and applications depend on it.
  // The same, but the shader's behaviour is undefined, so even a crash is within the specification.
  Undefined,
};

// What was seen instead of the expected values; nothing if they came.
using Complaint = std::optional<std::string>;

// A check supplies in set 1 what the layer would. Of its own set, patches know that binding 1 has
// a range there, and that binding 2 is an array of two.
inline constexpr std::array<DescriptorBinding, 2> kProbeBindings{
    {{0, 1, 1, false, Ranges::Stored}, {0, 2, 2}}};
inline constexpr HostLayout kProbeLayout{.own_set = 1, .bindings = kProbeBindings};

inline constexpr std::string_view kGlslVersion = "#version 460\n";

struct CheckProgram {
  std::vector<std::pair<Stage, std::string>> sources;  // GLSL, without the line kGlslVersion.
  // Runs the shaders of `sources`, which may have been patched, and judges their values.
  std::function<Complaint(gpu::Device&, const std::vector<gpu::Shader>&)> judge;
};

struct Check {
  std::string_view patch_name() const { return std::string_view(patch).substr(0, patch.find(':')); }

  std::string name;
  // As in a patch list; empty if none is known. All checks of one patch give it the same options.
  std::string patch;
  Basis basis = Basis::Assumption;
  std::string expectation;
  CheckProgram program;
  std::vector<gpu::Shader> shaders;
};

std::vector<Check> builtin_checks();
std::vector<Check> float_checks();
std::vector<Check> integer_checks();
std::vector<Check> memory_checks();
std::vector<Check> known_fault_checks();
// All of those, with no `shaders` yet.
std::vector<Check> uncompiled_checks();

}  // namespace shadermend::probe
