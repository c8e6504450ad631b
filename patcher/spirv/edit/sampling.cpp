#include "spirv/edit/sampling.hpp"

#include <vector>

namespace shadermend {

void use_gradients(Builder& b, Instruction sample) {
  Module& module = b.module();
  const spv::Op op = sample.op();
  const Value coordinate = sample.arg(1);
  if (coordinate.type().width() != 32) return;
  const bool projects =
      op == spv::OpImageSampleProjImplicitLod || op == spv::OpImageSampleProjDrefImplicitLod;
  const bool compares = op == spv::OpImageSampleDrefImplicitLod ||
                        op == spv::OpImageSampleProjDrefImplicitLod ||
                        op == spv::OpImageSparseSampleDrefImplicitLod;

  // The array layer, or the divisor, follows these components.
  const Word shape = module.definition(sample.arg(0).type().definition().word(2)).word(3);
  const Word count = shape == spv::Dim1D ? 1 : shape == spv::Dim3D || shape == spv::DimCube ? 3 : 2;
  const Type type = module.float_type(count);
  Value place = b.each_component(type, [&](Word index) { return b.component(coordinate, index); });
  if (projects) place = b.binary(spv::OpFDiv, place, b.extract(coordinate, count));
  Value across = b.op(spv::OpDPdx, type, {place});
  Value down = b.op(spv::OpDPdy, type, {place});

  const std::size_t mask_at = compares ? 6 : 5;
  const Word mask = sample.size() > mask_at ? sample.word(mask_at) : 0;
  std::size_t next = mask_at + 1;
  if ((mask & spv::ImageOperandsBiasMask) != 0) {
    Value bias(module, sample.word(next++));
    if (bias.type().width() != 32) bias = b.op(spv::OpFConvert, module.float_type(), {bias});
    const Value scale = b.glsl(GLSLstd450Exp2, {bias});
    across = b.mul(across, scale);
    down = b.mul(down, scale);
  }
  std::vector<Word> words;
  for (std::size_t at = 1; at < mask_at; ++at) words.push_back(sample.word(at));
  words.insert(words.end(),
               {(mask & ~Word{spv::ImageOperandsBiasMask}) | spv::ImageOperandsGradMask,
                across.id(), down.id()});
  while (next < sample.size()) words.push_back(sample.word(next++));
  // Each explicit form is numbered just after its implicit one.
  sample.rewrite(static_cast<spv::Op>(op + 1), words);
}

}  // namespace shadermend
