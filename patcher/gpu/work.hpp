// What a Device can be asked to run, as plain data.
#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "spirv/binary/module_file.hpp"
#include "spirv/binary/stage.hpp"

namespace shadermend::gpu {

using Bytes = std::vector<std::uint8_t>;
using Texel = std::array<float, 4>;
using Extent = std::array<Word, 3>;

template <class T>
Bytes bytes_of(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
  return Bytes(first, first + values.size() * sizeof(T));
}

template <class T>
std::vector<T> values_of(const Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

struct Shader {
  std::vector<Word> words;
  Stage stage = Stage::Compute;
  std::string entry = "main";
  std::vector<std::pair<Word, Word>> constants;  // By SpecId; 32 bits each.
};

// Buffers, or textures, that share a set and a binding form a descriptor array, in their order.
struct Buffer {
  enum class Kind : std::uint8_t { Storage, Uniform };

  Word binding = 0;
  Bytes bytes;
  Kind kind = Kind::Storage;
  Word set = 0;
};

template <class T>
Buffer storage(Word binding, const std::vector<T>& values) {
  return {binding, bytes_of(values), Buffer::Kind::Storage};
}

template <class T>
Buffer uniform(Word binding, const std::vector<T>& values, Word set = 0) {
  return {binding, bytes_of(values), Buffer::Kind::Uniform, set};
}

// Two-dimensional, rgba32f, and sampled at the nearest texel of the nearest level.
struct Texture {
  enum class Kind : std::uint8_t {
    Combined,  // sampler2D
    Shadow,    // sampler2DShadow: passes where the reference is less than the texel's red
    Storage,   // image2D; its first level is read back
  };

  Word binding = 0;
  Word size = 1;  // The first level's width and height.
  std::vector<std::vector<Texel>> levels;
  Kind kind = Kind::Combined;
  Word set = 0;
};

// A texture with one mip level of each colour.
Texture mip_levels(Word binding, const std::vector<Texel>& colors);

// Visible to every stage.
struct Resources {
  std::vector<Buffer> buffers;
  std::vector<Texture> textures;
  Bytes push_constants;
};

// Called once the work is done. `again` submits the same commands and waits, with nothing to
// compile.
using Afterwards = std::function<void(const std::function<void()>& again)>;

struct Dispatch {
  Resources resources;
  Extent groups{1, 1, 1};
  Extent base{0, 0, 0};
  bool indirect = false;  // Takes `groups` from a buffer; there is then no base.
  Afterwards afterwards;
};

enum class Topology : std::uint8_t { Triangles, Points };
// Four components of 32 bits. Integers come back as the bits of a Texel.
enum class TargetFormat : std::uint8_t { Float, Unsigned };
enum class Blend : std::uint8_t { None, Add, TimesSecondSource };

struct Draw {
  Word width = 4;
  Word height = 4;
  Resources resources;

  Topology topology = Topology::Triangles;     // With tessellation shaders, patches of three.
  Word vertices = 3;                           // With a mesh shader, the number of workgroups.
  std::vector<std::vector<Texel>> attributes;  // By location, then by vertex.

  Word samples = 1;
  float min_sample_shading = -1;  // Negative: sampleShadingEnable is off.
  Word sample_mask = ~Word{0};

  std::vector<TargetFormat> targets{TargetFormat::Float};
  Texel clear{0, 0, 0, 0};
  Blend blend = Blend::None;
  bool depth = false;  // Adds a depth target, cleared to 1, that every fragment writes.
  bool depth_clamp = false;

  Afterwards afterwards;
};

struct Picture {
  const Texel& at(Word x, Word y, std::size_t target = 0) const {
    return colors.at(target).at(std::size_t{y} * width + x);
  }
  float depth_at(Word x, Word y) const { return depth.at(std::size_t{y} * width + x); }

  Word width = 0;
  Word height = 0;
  std::vector<std::vector<Texel>> colors;  // By target; rows from the top; samples averaged.
  std::vector<float> depth;                // Only of a draw with one sample.
  Resources resources;                     // As the shaders left them.
};

}  // namespace shadermend::gpu
