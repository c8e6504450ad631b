#include "spirv/link/opaque_shape.hpp"

#include <array>

namespace shadermend {

OpaqueShape OpaqueShape::of(Type type) {
  if (type.op() == spv::OpTypeSampler) return {Kind::Sampler};
  const bool is_combined = type.op() == spv::OpTypeSampledImage;
  const Instruction image =
      is_combined ? type.module().definition(type.definition().word(2)) : type.definition();
  if (image.op() != spv::OpTypeImage) return {};
  return {.kind = is_combined ? Kind::Combined : Kind::Image,
          .texel = Shape::of(Type(type.module(), image.word(2))),
          .dimensions = image.word(3),
          .shadow = image.word(4) == 1,
          .arrayed = image.word(5) != 0,
          .multisampled = image.word(6) != 0,
          .storage = image.word(7) == 2};
}

std::string OpaqueShape::glsl_name() const {
  if (kind == Kind::Sampler) return "sampler";
  constexpr std::array kNames{"1D", "2D", "3D", "Cube", "2DRect", "Buffer"};
  std::string name = texel.kind == Shape::Kind::Signed     ? "i"
                     : texel.kind == Shape::Kind::Unsigned ? "u"
                                                           : "";
  if (dimensions >= kNames.size()) return name + (multisampled ? "subpassInputMS" : "subpassInput");
  name += kind == Kind::Combined ? "sampler" : storage ? "image" : "texture";
  name += kNames[dimensions];
  return name + (multisampled ? "MS" : "") + (arrayed ? "Array" : "") + (shadow ? "Shadow" : "");
}

}  // namespace shadermend
