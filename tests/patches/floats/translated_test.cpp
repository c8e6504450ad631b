// Bugs in the forms that DXVK, vkd3d and dxil-spirv give them, and the patches that the catalogue
// names for those forms. scripts/clients runs the same bugs through a real translator.
#include <bit>

#include "support/by_hand.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// DXVK and vkd3d keep each register in a vector, and load it again for each operand.
Shader with_registers(const std::string& body) {
  return compute("r0 = vec4(x, y, 0, 0); " + body, {.declarations = "vec4 r0, r1;"});
}

// A `ne r0.x, |r0.x|, |r0.x|`, which DXVK writes as an equality with its answers swapped.
TEST(Translated, IsnanSeesAComparisonOfMagnitudesLoadedFromARegister) {
  ByHand parts;
  parts.capabilities = R"(%glsl = OpExtInstImport "GLSL.std.450")";
  parts.globals = R"(
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %register = OpTypePointer Private %vec4
    %r0 = OpVariable %register Private)";
  const Shader broken = by_hand(R"(
    %real = OpBitcast %float %x
    %all = OpCompositeConstruct %vec4 %real %real %real %real
    OpStore %r0 %all
    %first = OpLoad %vec4 %r0
    %first_x = OpCompositeExtract %float %first 0
    %left = OpExtInst %float %glsl FAbs %first_x
    %second = OpLoad %vec4 %r0
    %second_x = OpCompositeExtract %float %second 0
    %right = OpExtInst %float %glsl FAbs %second_x
    %equal = OpFOrdEqual %bool %left %right
    %answer = OpSelect %uint %equal %2u %1u
    OpStore %out %answer
    OpReturn)",
                                parts);
  const auto answer = [](const Shader& shader, float x) {
    return run_on(defective(shader, "folded-isnan"),
                  std::vector{std::bit_cast<Word>(x), Word{0}})[1];
  };
  EXPECT_EQ(answer(broken, kNan), 2);
  EXPECT_EQ(answer(patched(broken, "isnan"), kNan), 1);
  EXPECT_EQ(answer(patched(broken, "isnan"), -3), 2);
}

TEST(Translated, IsnanLeavesAComparisonOfOtherMagnitudes) {
  for (const char* body :
       {"result = R(abs(r0.x) != abs(r0.y));", "result = R(abs(r0.x) != r0.x);"}) {
    EXPECT_FALSE(try_patch(with_registers(body), "isnan").changed) << body;
  }
}

// Wine's HLSL compiler moves each operand to a register of its own first.
TEST(Translated, IsnanFollowsCopiesThroughRegisters) {
  for (const char* body : {"r1.x = r0.x; r1.y = r0.x; result = R(r1.x != r1.y);",
                           "r1.w = r0.x; r0.y = 5.0; result = R(r1.w != r0.x);",
                           "r1 = r0; result = R(any(notEqual(r0, r1)));",
                           "r1 = r0.wzyx; result = R(any(notEqual(r0.xy, r1.wz)));"}) {
    const Shader broken = with_registers(body);
    const Shader mended = defective(patched(broken, "isnan"), "folded-isnan");
    EXPECT_EQ(execute(defective(broken, "folded-isnan"), kNan, 1.0F), 0) << body;
    EXPECT_EQ(execute(mended, kNan, 1.0F), 1) << body;
    EXPECT_EQ(execute(mended, 3.0F, 1.0F), 0) << body;
  }
}

TEST(Translated, IsnanLeavesRegistersThatMayDiffer) {
  for (const std::string change : {"r0.x = y;", "r1.x = r0.y;", "r1 = r0.yxzw;", "r1[int(y)] = y;",
                                   "if (y > 0.0) r0.x = y;", "modf(y, r1.x);", "change();"}) {
    const Shader shader =
        compute("r0 = vec4(x, y, 0, 0); r1 = r0;" + change + "result = R(r0.x != r1.x);",
                {.declarations = "vec4 r0, r1; void change() { r0.x = 1.0; }"});
    EXPECT_FALSE(try_patch(shader, "isnan").changed) << change;
  }
  const Shader in_part = with_registers("r1 = r0.xxzw; result = R(any(notEqual(r0.xy, r1.xy)));");
  EXPECT_FALSE(try_patch(in_part, "isnan").changed);
}

// The polynomial is Abramowitz and Stegun's 4.4.45.
TEST(Translated, SafeSqrtMendsAcosJustPastOne) {
  const Shader broken = with_registers(
      "r1.x = abs(r0.x) * -0.0187293 + 0.074261; r1.x = r1.x * abs(r0.x) - 0.2121144;"
      "r1.x = r1.x * abs(r0.x) + 1.5707288; r1.y = 1.0 - abs(r0.x); r1.y = sqrt(r1.y);"
      "result = r1.x * r1.y;");
  const Shader mended = patched(broken, "safe-sqrt");
  EXPECT_TRUE(std::isnan(execute(broken, 1.0000001F, 0.0F)));
  EXPECT_NEAR(execute(mended, 1.0000001F, 0.0F), 0, 1e-3);
  EXPECT_NEAR(execute(mended, 0.5F, 0.0F), std::acos(0.5), 1e-3);
}

// The first reduces the angle as DXBC does, and the second is DXIL's.
TEST(Translated, FiniteDivMendsAtan2AtTheOrigin) {
  for (const char* body : {"r1.x = max(abs(r0.x), abs(r0.y)); r1.x = 1.0 / r1.x;"
                           "r1.y = min(abs(r0.x), abs(r0.y)); r1.x = r1.x * r1.y;",
                           "r1.x = y / x;"}) {
    const Shader broken = with_registers(body + std::string("result = r1.x;"));
    const Shader mended = patched(broken, "finite-div");
    EXPECT_TRUE(std::isnan(execute(broken, 0.0F, 0.0F))) << body;
    EXPECT_EQ(execute(mended, 0.0F, 0.0F), 0) << body;
    EXPECT_NEAR(execute(mended, 4.0F, 1.0F), 0.25, 1e-6) << body;
  }
}

// DXVK caps a Direct3D 9 reciprocal from above only.
TEST(Translated, FiniteDivMendsTheReciprocalOfMinusZero) {
  const Shader broken =
      with_registers("r1.x = min(1.0 / r0.y, 3.4028234e38); result = r0.x * r1.x;");
  EXPECT_TRUE(std::isnan(execute(broken, 0.0F, -0.0F)));
  EXPECT_EQ(execute(patched(broken, "finite-div"), 0.0F, -0.0F), 0);
}

// DXVK writes dp2, dp3 and dp4 as a multiply and a chain of fma.
TEST(Translated, LegacyMulSeesADotProductInPieces) {
  const Shader broken =
      with_registers("r1 = vec4(3, 2, 0, 0); result = fma(r0.x, r0.y, r1.x * r1.y);");
  EXPECT_TRUE(std::isnan(execute(broken, kInf, 0.0F)));
  EXPECT_EQ(execute(patched(broken, "legacy-mul"), kInf, 0.0F), 6);
}

TEST(Translated, ZeroLocalsMendsAnOutputThatIsCopiedFromARegister) {
  const Shader broken = fragment("o0.xy = uv; color = o0;", {.declarations = "vec4 o0;"});
  const auto blue = [](const Shader& shader) {
    return shade(defective(shader, "dirty-memory"))[2];
  };
  EXPECT_NE(blue(patched(broken, "zero-outputs")), 0);
  EXPECT_EQ(blue(patched(broken, "zero-locals")), 0);
}

// Direct3D defines ibfe and ubfe where the field runs past bit 31, and translators pass that on.
TEST(Translated, LowerBitsEndsAFieldAtTheTopBit) {
  const Shader of_signed =
      patched(compute<int>("result = bitfieldExtract(x, y, z);"), "lower-bits");
  EXPECT_EQ(execute(of_signed, -0x20000000, 28, 8), -2);
  EXPECT_EQ(execute(of_signed, 0x60000000, 28, 8), 6);
  EXPECT_EQ(execute(of_signed, -1, 28, 0), 0);
  const Shader of_unsigned =
      patched(compute<Word, Word, int>("result = bitfieldExtract(x, y, z);"), "lower-bits");
  EXPECT_EQ(execute(of_unsigned, Word{0xE0000000}, 28, 8), 14);
}

}  // namespace
}  // namespace shadermend::test
