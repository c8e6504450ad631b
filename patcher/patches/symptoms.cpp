// The only place that says which patch is for which symptom. Each list has the faults that are
// common in shipped games first, then those of young drivers, and last the patches that hide a
// fault without mending it or that need an option.
#include "pass/symptoms.hpp"

#include <algorithm>
#include <span>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "pass/patch.hpp"

namespace shadermend {
namespace patches {
#define PATCH(name) extern const Patch name;
#include "patches/running_order.inc"
#undef PATCH

namespace {

// clang-format off
constexpr const Patch* kFlicker[] = {
    &invariant_position,
    &zero_locals,
    &command_barrier,
    &nonuniform,
    &discard_to_demote,
    &zero_shared,
    &strong_barriers,
    &coherent,
    &shared_barriers,
    &precise_math,
    &zero_outputs,
    &isnan,
    &nan_minmax,
    &safe_sqrt,
    &safe_pow,
    &safe_log,
    &finite_div,
    &preserve_nan,
    &safe_trig,
    &legacy_mul,
    &explicit_lod,
    &hoist_derivatives,
    &round_trip,
    &point_size,
    &nan_to_zero,
    &force_sample_shading,
    &folded_isnan,
};
constexpr const Patch* kBlackPixels[] = {
    &isnan,
    &safe_pow,
    &safe_log,
    &safe_sqrt,
    &finite_div,
    &nan_minmax,
    &zero_locals,
    &legacy_mul,
    &finite_exp,
    &preserve_nan,
    &safe_trig,
    &discard_to_demote,
    &full_precision,
    &compute_builtins,
    &spec_composites,
    &inline_images,
    &nan_to_zero,
    &float_controls,
    &emulate,
    &rewrite,
    &show_nan,
    &folded_isnan,
    &no_derived_builtins,
};
constexpr const Patch* kHang[] = {
    &clamp_index,
    &clamp_descriptor,
    &loop_limit,
    &coherent,
    &saturate_convert,
    &safe_div,
    &tess_limit,
    &full_subgroups,
    &no_unroll,
    &round_trip,
    &no_optimize,
    &subgroup_size,
};
constexpr const Patch* kZFighting[] = {
    &invariant_position,
    &precise_math,
    &full_precision,
    &clamp_depth,
};
constexpr const Patch* kGarbage[] = {
    &zero_locals,
    &zero_shared,
    &nonuniform,
    &clamp_index,
    &command_barrier,
    &strong_barriers,
    &coherent,
    &shared_barriers,
    &long_arrays,
    &zero_outputs,
    &discard_to_demote,
    &full_precision,
    &saturate_convert,
    &mask_shift,
    &safe_div,
    &safe_trig,
    &explicit_lod,
    &hoist_derivatives,
    &round_trip,
    &full_subgroups,
    &no_optimize,
    &compute_builtins,
    &clamp_descriptor,
    &num_workgroups,
    &array_length,
    &mul_extended,
    &lower_bits,
    &lower_pack,
    &private_io,
    &scalarize,
    &inline_images,
    &point_size,
    &subgroup_size,
    &spec_constant,
    &float_controls,
    &emulate,
    &rewrite,
    &dirty_memory,
    &no_derived_builtins,
    &no_mul_high,
    &no_num_workgroups,
    &no_array_length,
};
constexpr const Patch* kMisplaced[] = {
    &fragcoord_half_pixel,
    &fragcoord_center,
    &flip_y,
    &clip_depth,
    &drop_builtin,
    &fragcoord_flip_y,
    &integer_fragcoord,
};
constexpr const Patch* kCrash[] = {
    &clamp_index,
    &clamp_descriptor,
    &safe_div,
    &no_optimize,
    &private_io,
    &inline_images,
    &spec_composites,
    &no_unroll,
    &round_trip,
    &drop_builtin,
    &mul_extended,
    &lower_bits,
    &scalarize,
    &array_length,
    &spec_constant,
    &crash_on,
};
// clang-format on

// Patches and defects.
std::span<const Patch* const> ranked(Symptom symptom) {
  switch (symptom) {
    case Symptom::Flicker: return kFlicker;
    case Symptom::BlackPixels: return kBlackPixels;
    case Symptom::Hang: return kHang;
    case Symptom::ZFighting: return kZFighting;
    case Symptom::Garbage: return kGarbage;
    case Symptom::Misplaced: return kMisplaced;
    case Symptom::Crash: return kCrash;
  }
  return {};
}

std::vector<const Patch*> ranked(Symptom symptom, bool defects) {
  std::vector<const Patch*> found;
  for (const Patch* patch : ranked(symptom)) {
    if ((patch->group == Group::Defects) == defects) found.push_back(patch);
  }
  return found;
}

}  // namespace
}  // namespace patches

std::optional<Symptom> symptom_named(std::string_view name) {
  const auto matches = [&](std::string_view word) { return same_ignoring_case(word, name); };
  for (std::size_t at = 0; at < kSymptomNames.size(); ++at) {
    if (matches(kSymptomNames[at]) ||
        std::ranges::any_of(split(kSymptomNames[at], " ,"), matches)) {
      return static_cast<Symptom>(at);
    }
  }
  return std::nullopt;
}

std::vector<const Patch*> patches_for(Symptom symptom) { return patches::ranked(symptom, false); }
std::vector<const Patch*> defects_for(Symptom symptom) { return patches::ranked(symptom, true); }

bool has_symptom(const Patch& patch, Symptom symptom) {
  return std::ranges::count(patches::ranked(symptom), &patch) != 0;
}

}  // namespace shadermend
