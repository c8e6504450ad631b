#include "live/digests.hpp"

#include <bit>

#include "base/digest.hpp"

namespace shadermend::layer {

std::uint64_t inputs_digest(const Snapshot& snapshot, const Blueprint& blueprint,
                            std::span<const BuildPointer> libraries) {
  Digest digest;
  for (const ShaderPointer& shader : blueprint.all_shaders)
    digest.add(shader->plan_digest(snapshot));
  for (const BuildPointer& library : libraries) digest.add(library->code_digest);
  return digest.value();
}

std::uint64_t code_digest(const Preview& preview, std::span<const BuildPointer> libraries) {
  Digest digest;
  digest.add(preview.code_digest);
  for (const BuildPointer& library : libraries) digest.add(library->code_digest);
  return digest.value();
}

std::uint64_t switches_digest(const Preview& preview) {
  Digest digest;
  for (const Preview::Shader& each : preview.shaders) {
    digest.add(static_cast<std::uint64_t>(each.setting.mode));
    for (const float channel : each.setting.color) digest.add(std::bit_cast<Word>(channel));
  }
  return digest.value();
}

}  // namespace shadermend::layer
