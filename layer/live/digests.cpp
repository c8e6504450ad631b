#include "live/digests.hpp"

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

std::uint64_t tried_digest(const Preview& preview, std::span<const BuildPointer> libraries) {
  Digest digest;
  digest.add(code_digest(preview, libraries));
  for (const Preview::Shader& each : preview.shaders) {
    for (const std::string& error : each.errors) digest.add(error);
  }
  return digest.value();
}

}  // namespace shadermend::layer
