#include "bench/modules.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <set>
#include <spirv-tools/optimizer.hpp>

#include "os/files.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::bench {
namespace {

bool optimize(Words module, ToolsPass pass) {
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  optimizer.SetMessageConsumer([](auto&&...) {});
  optimizer.RegisterPass(pass == ToolsPass::Null ? spvtools::CreateNullPass()
                                                 : spvtools::CreateGraphicsRobustAccessPass());
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  std::vector<Word> output;
  return optimizer.Run(module.data(), module.size(), &output, options);
}

}  // namespace

const Modules& corpus() {
  static std::vector<std::vector<Word>> files;
  static Modules modules;
  if (!modules.empty()) return modules;
  const char* const chosen = std::getenv("SHADERMEND_TEST_CORPUS");
  const Path folder = chosen ? chosen : CORPUS_FOLDER;
  std::set<Path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (has_extension(entry, ".spv")) paths.insert(entry);
  }
  for (const Path& path : paths) files.push_back(read_module(path));
  if (files.empty()) throw FileError(folder, "it holds no .spv file");
  // One that SPIRV-Tools cannot read would flatter it.
  for (const Words module : files) {
    if (tools_accept(module, ToolsPass::Null)) modules.push_back(module);
  }
  return modules;
}

Modules corpus_where(const std::function<bool(Words)>& wanted) {
  Modules modules;
  std::ranges::copy_if(corpus(), std::back_inserter(modules), wanted);
  return modules;
}

Modules changed_by(const PatchSet& patch_set) {
  return corpus_where([&](Words module) { return !patch(module, patch_set).words.empty(); });
}

Patched patch(Words module, const PatchSet& patch_set) {
  return apply_patches(module, scan(module), patch_set, {Features::all()});
}

std::function<void()> patching(Modules modules, PatchSet patch_set) {
  return [modules = std::move(modules), patch_set = std::move(patch_set)] {
    for (const Words module : modules) benchmark::DoNotOptimize(patch(module, patch_set));
  };
}

std::function<void()> bare_walk(Modules modules) {
  return [modules = std::move(modules)] {
    for (const Words module : modules) {
      std::array<bool, 1024> seen{};
      for (std::size_t at = kHeaderWords; at < module.size(); at += length_of(module[at])) {
        seen[module[at] % seen.size()] = true;
      }
      benchmark::DoNotOptimize(seen);
    }
  };
}

std::function<void()> tools_pass(Modules modules, ToolsPass pass) {
  return [modules = std::move(modules), pass] {
    for (const Words module : modules) optimize(module, pass);
  };
}

bool tools_accept(Words module, ToolsPass pass) { return optimize(module, pass); }

}  // namespace shadermend::bench
