#include "cli/target_options.hpp"

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "rules/driver.hpp"

namespace shadermend {
namespace {

// Calls `find`, which gives all that a name stands for.
template <class Find>
std::vector<std::uint32_t> all_named(Find find) {
  try {
    return find();
  } catch (const BadValue& error) {
    throw UsageError(error.what());
  }
}

template <class Find>
std::uint32_t one_named(const std::string& name, Find find) {
  if (name.empty()) return 0;
  const std::vector<std::uint32_t> found = all_named([&] { return find(name); });
  if (found.size() != 1) throw UsageError("'" + name + "' stands for several; name one");
  return found[0];
}

std::optional<Stage> stage_named(const std::string& name) {
  if (name.empty()) return std::nullopt;
  return static_cast<Stage>(one_named(name, stages_named));
}

std::optional<std::string> if_given(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace

std::vector<Argument> TargetOptions::arguments() {
  const ValueSyntax stage =
      one_of("STAGE", std::span(kStageNames).first(static_cast<std::size_t>(Stage::Other)));
  ValueSyntax features = list_of("FEATURE", kFeatureNames);
  features.words.emplace_back("all");
  return {
      {"--assume", &features_, features,
       "A feature that the device has enabled, by Vulkan's name; a glob, or `all`; may be given "
       "again"},
      {"--robust-buffers", &robust_buffers_, "", "The device has robustBufferAccess2 enabled"},
      {"--sample-shading", &sample_shading_, "", "The pipeline turns sample shading on"},
      {"--stage", &stage_, stage, "The stage that the pipeline uses the module for"},
      {"--entry", &entry_, "NAME", "With --stage: the entry point that it uses (main)"},
      {"--last-stage", &last_stage_, stage, "The pipeline's last stage before rasterization"},
      {"--app", &app_, "NAME", "For rules: the application's name"},
      {"--engine", &engine_, "NAME", "For rules: the engine's name"},
      {"--exe", &exe_, "NAME", "For rules: the executable's file name"},
      {"--driver", &driver_, "NAME", "For rules: the driver, such as mesa-radv"},
      {"--driver-version", &driver_version_, "VERSION", "For rules: its version, such as 24.1.7"},
      {"--vendor", &vendor_, "NAME", "For rules: the vendor, such as amd or 0x1002"},
      {"--device", &device_, "NAME", "For rules: the device's name, or its id such as 0x73bf"},
  };
}

Context TargetOptions::context() const {
  Context context;
  for (const std::string& list : features_) {
    for (const std::string_view name : split(list, ",")) {
      const std::string_view glob = same_ignoring_case(name, "all") ? "*" : name;
      for (const auto feature :
           all_named([&] { return positions_named(glob, "feature", kFeatureNames); })) {
        context.features.add(static_cast<Feature>(feature));
      }
    }
  }
  // No pipeline can turn it on without the feature.
  if (sample_shading_) context.features.add(Feature::SampleRateShading);
  context.robust_buffers = robust_buffers_;
  context.pipeline.sample_shading = sample_shading_;
  context.pipeline.stage = stage_named(stage_);
  context.pipeline.last_stage = stage_named(last_stage_);
  if (context.pipeline.stage) {
    context.pipeline.entry = entry_.empty() ? std::string_view("main") : entry_;
  } else if (!entry_.empty()) {
    throw UsageError("--entry needs --stage");
  }
  return context;
}

Target TargetOptions::target() const {
  Target target{if_given(app_), if_given(engine_), if_given(exe_)};
  if ((driver_ + driver_version_ + vendor_ + device_).empty()) return target;
  const std::optional<std::uint32_t> device_id = parse_hex_id(device_);
  target.device = {.name = device_id ? "" : device_,
                   .vendor_id = one_named(vendor_, vendors_named),
                   .device_id = device_id.value_or(0),
                   .driver_id = one_named(driver_, drivers_named),
                   .driver_info = driver_version_};
  if (!driver_version_.empty() && driver_version_text(*target.device).empty()) {
    throw UsageError("bad --driver-version '" + driver_version_ + "'; write it as in 24.1.7");
  }
  return target;
}

}  // namespace shadermend
