#include "patches/functions/image_builtins.hpp"

#include <algorithm>

#include "spirv/analysis/computation.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {
namespace {

struct ImageBuiltin {
  std::string_view name;
  spv::Op op;  // For a shadow sampler, its form that compares.
  // A letter for each parameter after the image and any coordinate: bias, lod, the gradients x and
  // y, offset, the lod or sample of a fetch, and the component or reference of a gather.
  std::string_view operands;
};

constexpr ImageBuiltin kImageBuiltins[] = {
    {"texture", spv::OpImageSampleImplicitLod, ""},
    {"texture", spv::OpImageSampleImplicitLod, "b"},
    {"textureOffset", spv::OpImageSampleImplicitLod, "o"},
    {"textureOffset", spv::OpImageSampleImplicitLod, "ob"},
    {"textureLod", spv::OpImageSampleExplicitLod, "l"},
    {"textureLodOffset", spv::OpImageSampleExplicitLod, "lo"},
    {"textureGrad", spv::OpImageSampleExplicitLod, "xy"},
    {"textureGradOffset", spv::OpImageSampleExplicitLod, "xyo"},
    {"textureProj", spv::OpImageSampleProjImplicitLod, ""},
    {"textureProj", spv::OpImageSampleProjImplicitLod, "b"},
    {"textureProjLod", spv::OpImageSampleProjExplicitLod, "l"},
    {"textureProjGrad", spv::OpImageSampleProjExplicitLod, "xy"},
    {"textureGather", spv::OpImageGather, ""},
    {"textureGather", spv::OpImageGather, "c"},
    {"textureGatherOffset", spv::OpImageGather, "o"},
    {"textureGatherOffset", spv::OpImageGather, "oc"},
    {"texelFetch", spv::OpImageFetch, ""},
    {"texelFetch", spv::OpImageFetch, "f"},
    {"texelFetchOffset", spv::OpImageFetch, "fo"},
    {"textureSize", spv::OpImageQuerySize, ""},
    {"textureSize", spv::OpImageQuerySizeLod, "f"},
    {"textureQueryLod", spv::OpImageQueryLod, ""},
    {"textureQueryLevels", spv::OpImageQueryLevels, ""},
    {"textureSamples", spv::OpImageQuerySamples, ""},
    {"imageLoad", spv::OpImageRead, ""},
    {"imageLoad", spv::OpImageRead, "f"},
    {"imageSize", spv::OpImageQuerySize, ""},
    {"imageSamples", spv::OpImageQuerySamples, ""},
};

constexpr Shape floats(Word count) {
  return {Shape::Kind::Float, 32, static_cast<std::uint8_t>(count)};
}
constexpr Shape ints(Word count) {
  return {Shape::Kind::Signed, 32, static_cast<std::uint8_t>(count)};
}

// One builtin, on one type of image.
class ImageOverload {
 public:
  ImageOverload(const ImageBuiltin& builtin, OpaqueShape image)
      : builtin_(builtin),
        image_(image),
        op_(builtin.op),
        coordinates_(coordinate_size(operation_key(op_), image.dimensions, image.arrayed)),
        axes_(coordinate_size(spv::OpImageQueryLod, image.dimensions, false)),
        samples_(op_ <= spv::OpImageSampleProjExplicitLod),
        compares_(image.shadow && (samples_ || op_ == spv::OpImageGather)) {}

  bool is_for(const Library::Function& function) const {
    const auto rest = std::span(function.parameters).subspan(1);
    return suits_image() && function.result == result() &&
           std::ranges::equal(rest, parameters(), {}, &Library::Parameter::shape);
  }

  Value call(Builder& b, std::span<const Value> inputs) const {
    Module& module = b.module();
    Value image = inputs[0];
    if (image_.kind == OpaqueShape::Kind::Combined && !needs_sampler()) {
      image = b.op(spv::OpImage, Type(module, image.type().definition().word(2)), {image});
    }
    std::vector<Word> words{image.id()};
    std::size_t next = 1;
    if (coordinates_ != 0) words.push_back(inputs[next++].id());
    if (compares_) {
      words.push_back(
          (has_reference_in_coordinate() ? b.extract(inputs[1], coordinates_) : inputs[next++])
              .id());
    }
    const std::string_view letters = builtin_.operands;
    const auto input = [&](char letter) { return inputs[next + letters.find(letter)].id(); };
    const auto has = [&](char letter) { return letters.find(letter) != letters.npos; };
    if (op_ == spv::OpImageGather && !compares_) {
      words.push_back(has('c') ? input('c') : module.uint(0).id());
    }
    const Word level =
        image_.multisampled ? spv::ImageOperandsSampleMask : spv::ImageOperandsLodMask;
    const std::size_t mask_at = words.size();
    const bool takes_mask = op_ != spv::OpImageQuerySizeLod;
    for (const auto& [letter, bit] : {std::pair<char, Word>{'b', spv::ImageOperandsBiasMask},
                                      {'l', spv::ImageOperandsLodMask},
                                      {'f', level},
                                      {'x', spv::ImageOperandsGradMask},
                                      {'y', spv::ImageOperandsGradMask},
                                      {'o', spv::ImageOperandsConstOffsetMask}}) {
      if (!has(letter)) continue;
      if (takes_mask && words.size() == mask_at) words.push_back(0);
      if (takes_mask) words[mask_at] |= bit;
      words.push_back(input(letter));
    }
    // The form that compares follows a sample's by two, and a gather's by one.
    const auto op = static_cast<spv::Op>(op_ + (!compares_ ? 0 : samples_ ? 2 : 1));
    return b.op(op, result().in(module), words);
  }

 private:
  bool needs_sampler() const {
    return samples_ || op_ == spv::OpImageGather || op_ == spv::OpImageQueryLod;
  }
  bool has_reference_in_coordinate() const { return compares_ && samples_ && coordinates_ < 4; }

  bool suits_image() const {
    if (image_.kind < OpaqueShape::Kind::Image || image_.dimensions > spv::DimBuffer) return false;
    if (image_.storage != builtin_.name.starts_with("image")) return false;
    if (needs_sampler() && image_.kind != OpaqueShape::Kind::Combined) return false;
    // GLSL leaves a component of these coordinates unused, or moves one.
    const bool is_awkward = coordinates_ == 1 || op_ >= spv::OpImageSampleProjImplicitLod;
    if (compares_ && samples_ && is_awkward) return false;
    const bool has_levels = !image_.storage && !image_.multisampled &&
                            image_.dimensions != spv::DimBuffer &&
                            image_.dimensions != spv::DimRect;
    const bool takes_level = builtin_.operands.starts_with('f');
    switch (op_) {
      case spv::OpImageQuerySize:
      case spv::OpImageQuerySizeLod: return takes_level == has_levels;
      case spv::OpImageFetch:
      case spv::OpImageRead: return takes_level == (has_levels || image_.multisampled);
      default: return !compares_ || !builtin_.operands.ends_with('c');
    }
  }

  std::vector<Shape> parameters() const {
    std::vector<Shape> shapes;
    if (coordinates_ != 0) {
      const Word size = coordinates_ + (has_reference_in_coordinate() ? 1 : 0);
      shapes.push_back(needs_sampler() ? floats(size) : ints(size));
    }
    if (compares_ && !has_reference_in_coordinate()) shapes.push_back(floats(1));
    for (const char letter : builtin_.operands) {
      const Word size = letter == 'x' || letter == 'y' || letter == 'o' ? axes_ : 1;
      shapes.push_back(letter == 'o' || letter == 'f' || letter == 'c' ? ints(size) : floats(size));
    }
    return shapes;
  }

  Shape result() const {
    if (op_ == spv::OpImageQueryLod) return floats(2);
    if (op_ >= spv::OpImageQueryLevels) return ints(1);
    if (op_ >= spv::OpImageQuerySizeLod) {
      return ints((image_.dimensions == spv::DimCube ? 2 : axes_) + (image_.arrayed ? 1 : 0));
    }
    Shape texel = image_.texel;
    texel.components = compares_ && samples_ ? 1 : 4;
    return texel;
  }

  const ImageBuiltin& builtin_;
  OpaqueShape image_;
  spv::Op op_;
  Word coordinates_;
  Word axes_;
  bool samples_;
  bool compares_;
};

}  // namespace

std::vector<std::string_view> image_builtin_names() {
  std::vector<std::string_view> names;
  for (const ImageBuiltin& builtin : kImageBuiltins) {
    if (names.empty() || names.back() != builtin.name) names.push_back(builtin.name);
  }
  return names;
}

Id add_builtin_call(Module& module, std::string_view name, const Library::Function& function) {
  if (function.parameters.empty()) return 0;
  for (const ImageBuiltin& builtin : kImageBuiltins) {
    const ImageOverload overload(builtin, function.parameters.front().opaque);
    if (builtin.name != name || !overload.is_for(function)) continue;
    const Type given =
        module.next(module.definition(function.id), {spv::OpFunctionParameter}).type();
    std::vector<Type> types{given.op() == spv::OpTypePointer ? given.pointee() : given};
    for (const Library::Parameter& parameter : std::span(function.parameters).subspan(1)) {
      types.push_back(parameter.shape.in(module));
    }
    return Builder::function(
        function.result.in(module), types,
        [&](Builder& b, std::span<const Value> inputs) { return overload.call(b, inputs); });
  }
  return 0;
}

}  // namespace shadermend
