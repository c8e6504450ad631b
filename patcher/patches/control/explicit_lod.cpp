// An implicit level of detail comes from derivatives, which are undefined in divergent flow.
#include "pass/pass.hpp"
#include "spirv/analysis/uniformity.hpp"

namespace shadermend::patches {
namespace {

bool has_reference(spv::Op op) {
  return op == spv::OpImageSampleDrefImplicitLod || op == spv::OpImageSampleProjDrefImplicitLod ||
         op == spv::OpImageSparseSampleDrefImplicitLod ||
         op == spv::OpImageSparseSampleProjDrefImplicitLod;
}

// Operands follow in the order of the mask's bits: Bias, Lod, the offsets, MinLod, the rest.
bool make_explicit(Builder& b, Instruction sample) {
  Module& module = b.module();
  const std::size_t mask_at = has_reference(sample.op()) ? 6 : 5;
  const Word mask = sample.size() > mask_at ? sample.word(mask_at) : 0;
  std::vector<Word> words;
  for (std::size_t at = 1; at < mask_at; ++at) words.push_back(sample.word(at));
  constexpr Word kGone = spv::ImageOperandsBiasMask | Word{spv::ImageOperandsMinLodMask};
  words.push_back((mask & ~kGone) | spv::ImageOperandsLodMask);
  words.push_back(module.real(module.float_type(), 0).id());

  std::size_t next = mask_at + 1;
  if ((mask & spv::ImageOperandsBiasMask) != 0) ++next;
  for (const Word offset : {spv::ImageOperandsConstOffsetMask, spv::ImageOperandsOffsetMask}) {
    if ((mask & offset) != 0) words.push_back(sample.word(next++));
  }
  if ((mask & spv::ImageOperandsMinLodMask) != 0) {
    // The finer levels may not be resident.
    Value least(module, sample.word(next++));
    if (least.type().width() != 32) least = b.op(spv::OpFConvert, module.float_type(), {least});
    words[mask_at] = b.glsl(GLSLstd450FMax, {least, 0.0}).id();
  }
  while (next < sample.size()) words.push_back(sample.word(next++));
  // Each explicit form is numbered just after its implicit one.
  sample.rewrite(static_cast<spv::Op>(sample.op() + 1), words);
  return true;
}

void run(Pass& pass) {
  if (pass.options().text("where") == "all") return pass.edit(make_explicit);
  if (!can_diverge(pass.module().summary())) return;
  const ControlFlow flow(pass.module());
  const Uniformity uniformity(flow, UniformScope::Quad);
  if (uniformity.gave_up())
    pass.remark("the flow is too intricate to follow, so all samples count");
  pass.edit([&](Builder& b, Instruction sample) {
    return uniformity.is_divergent_at(sample) && make_explicit(b, sample);
  });
}

}  // namespace

extern constexpr Patch explicit_lod{
    .name = "explicit-lod",
    .group = Group::Control,
    .summary = "Makes samples with an implicit level of detail read level 0.",
    .mends =
        "Pixels or lines sparkle along edges, because a texture is sampled in divergent control "
        "flow, where its derivatives are undefined.",
    .cost =
        "It adds no instructions, but without mipmaps distant textures alias and read more "
        "memory.",
    .declines =
        "It leaves samples with an explicit level or gradients. A bias is dropped; a sample with "
        "a minimum level reads that level.",
    .options = {{.name = "where",
                 .type = OptionType::Keyword,
                 .summary = "With divergent, only samples that part of a quad can reach without "
                            "the rest: in a branch or loop, or after a discard. The others keep "
                            "their mipmaps.",
                 .fallback = "all",
                 .keywords = "all|divergent"}},
    .triggers = {spv::OpImageSampleImplicitLod, spv::OpImageSampleDrefImplicitLod,
                 spv::OpImageSampleProjImplicitLod, spv::OpImageSampleProjDrefImplicitLod,
                 spv::OpImageSparseSampleImplicitLod, spv::OpImageSparseSampleDrefImplicitLod,
                 spv::OpImageSparseSampleProjImplicitLod,
                 spv::OpImageSparseSampleProjDrefImplicitLod},
    .eliminates = true,
    .run = run,
};

}  // namespace shadermend::patches
