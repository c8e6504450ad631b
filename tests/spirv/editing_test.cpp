#include <algorithm>
#include <random>

#include "spirv/edit/shadow.hpp"
#include "spirv/ir/builder.hpp"
#include "support/harness.hpp"
#include "support/validators.hpp"

namespace shadermend::test {
namespace {

// Holds the words that its module points into.
struct Editing {
  explicit Editing(const Shader& shader) : words(shader.words), module(words, scan(words)) {}

  Shader result() const {
    Shader shader = from_words(module.write());
    EXPECT_EQ(refused_by_all(shader.words).value_or(""), "") << listing(shader);
    return shader;
  }

  std::vector<Word> words;
  Module module;
};

// The addition is in a loop's header, between its OpPhi and its merge.
Shader loop(const std::string& decorations = {}) {
  return assembly(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    )" + decorations +
                  R"(
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %bool = OpTypeBool
    %float = OpTypeFloat 32
    %local = OpTypePointer Function %float
    %one = OpConstant %float 1
    %special = OpSpecConstant %float 2
    %main = OpFunction %void None %fn
    %start = OpLabel
    %variable = OpVariable %local Function
    OpBranch %header
    %header = OpLabel
    %x = OpPhi %float %one %start %sum %header
    %y = OpPhi %float %one %start %x %header
    %sum = OpFAdd %float %x %y
    %more = OpFOrdLessThan %bool %sum %special
    OpLoopMerge %end %header None
    OpBranchConditional %more %header %end
    %end = OpLabel
    OpReturn
    OpFunctionEnd)");
}

TEST(Builder, WritesOnlyWhereCodeIsLegal) {
  Editing editing(loop());
  Module& module = editing.module;
  const Value one = module.real(module.float_type(), 1);
  for (const Instruction place :
       module.find({spv::OpPhi, spv::OpVariable, spv::OpBranchConditional})) {
    Builder::before(place).negate(one);
  }
  for (const Instruction place : module.find({spv::OpLabel, spv::OpPhi, spv::OpLoopMerge})) {
    Builder::after(place).negate(one);
  }
  EXPECT_EQ(count(editing.result(), spv::OpFNegate), 10);
}

TEST(Builder, AReplacementTakesTheOldIdAndLeavesTheOperationItsDecorations) {
  Editing editing(loop("OpDecorate %sum NoContraction\nOpDecorate %sum RelaxedPrecision"));
  Module& module = editing.module;
  const Instruction sum = module.find({spv::OpFAdd}).at(0);
  const Id id = sum.id();
  Value moved;
  Value doubled;
  EXPECT_TRUE(Builder::replace(sum, [&](Builder& b, Instruction old) {
    moved = b.clone_op(old);
    return doubled = b.mul(moved, 2);
  }));
  EXPECT_TRUE(module.decoration(moved.id(), spv::DecorationNoContraction));
  EXPECT_TRUE(module.decoration(doubled.id(), spv::DecorationNoContraction));
  EXPECT_FALSE(module.decoration(doubled.id(), spv::DecorationRelaxedPrecision));
  EXPECT_FALSE(module.decoration(id, spv::DecorationNoContraction));
  EXPECT_EQ(module.definition(id).arg(0), doubled);
  editing.result();
}

TEST(Module, DissolvesDecorationGroups) {
  Editing editing(
      loop("OpDecorate %x RelaxedPrecision\n"
           "OpDecorate %group RelaxedPrecision\n%group = OpDecorationGroup\n"
           "OpGroupDecorate %group %x %sum"));
  const Id sum = editing.module.find({spv::OpFAdd}).at(0).id();
  EXPECT_TRUE(editing.module.decoration(sum, spv::DecorationRelaxedPrecision));
  EXPECT_EQ(count(editing.result(), spv::DecorationRelaxedPrecision), 2);
}

TEST(Module, SharesConstantsAndTypesButNotSpecializationsOrStructs) {
  Editing editing(loop());
  Module& module = editing.module;
  const Type scalar = module.float_type();
  module.real(scalar, 1);
  EXPECT_EQ(module.edits(), 0);
  EXPECT_EQ(module.real(scalar, 2).definition().op(), spv::OpConstant);
  EXPECT_NE(module.type(spv::OpTypeStruct, {scalar.id()}),
            module.type(spv::OpTypeStruct, {scalar.id()}));
  for (int round = 0; round < 2; ++round) {
    for (Word number = 0; number < 1000; ++number) module.uint(number);
  }
  EXPECT_EQ(count(editing.result(), spv::OpConstant), 1002);
}

TEST(Module, EncodesNarrowConstants) {
  Editing editing(loop());
  Module& module = editing.module;
  const Type half = module.type(spv::OpTypeFloat, {16});
  const std::pair<double, Word> halves[]{{1, 0x3C00},    {-2.5, 0xC100}, {65504, 0x7BFF},
                                         {1e6, 0x7C00},  {0x1p-24, 1},   {0, 0},
                                         {2049, 0x6800}, {2051, 0x6802}, {2047.9, 0x6800}};
  for (const auto& [number, bits] : halves) EXPECT_EQ(module.real(half, number).constant(), bits);
  EXPECT_EQ(module.bits(module.integer_type(8, true), 0x80).definition().word(3), 0xFFFFFF80);
  EXPECT_EQ(module.bits(module.integer_type(8, false), ~0ULL).definition().word(3), 0xFF);
}

TEST(Module, SearchesAndWritesWhatAPlainWalkSeesAfterAnyEdits) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Editing editing(loop());
    Module& module = editing.module;
    std::mt19937 random(seed);
    const auto walk = [&] {
      std::vector<Instruction> all;
      for (const Instruction each : module.section(Section::Functions)) all.push_back(each);
      return all;
    };
    std::vector<Instruction> model = walk();
    for (unsigned edits = seed % 25; edits != 0; --edits) {
      const Instruction place = model[random() % model.size()];
      const Instruction other = model[random() % model.size()];
      const auto put_before_place = [&](Instruction added) {
        model.insert(std::ranges::find(model, place), added);
      };
      switch (random() % 5) {
        case 0:
          // Runs of every length, some long enough to outgrow the storage.
          for (unsigned run = random() % (edits % 4 == 0 ? 400 : 4); run != 0; --run) {
            put_before_place(module.insert_before(
                place, random() % 2 == 0 ? spv::OpBranch : spv::OpReturnValue, {run}));
          }
          break;
        case 1:
          module.move_before(place, other);
          if (other != place && std::erase(model, other) != 0) put_before_place(other);
          break;
        case 2: place.rewrite(spv::OpBranch, {seed + 1}); break;
        case 3:
          if (place.size() > 1) place.set_word(1, place.word(1));
          break;
        default: place.remove(); std::erase(model, place);
      }
    }
    std::vector<Instruction> branches = walk();
    ASSERT_EQ(branches, model) << seed;
    for (std::size_t at = 1; at < model.size(); ++at)
      ASSERT_EQ(model[at].previous(), model[at - 1]);
    std::vector<Word> code;
    for (const Instruction each : branches) {
      code.insert(code.end(), each.words().begin(), each.words().end());
    }
    const std::vector<Word> written = module.write();
    EXPECT_TRUE(std::ranges::equal(Words(written).last(code.size()), code)) << seed;
    std::erase_if(branches, [](Instruction each) { return each.op() != spv::OpBranch; });
    EXPECT_EQ(std::vector<Instruction>(module.find({spv::OpBranch})), branches) << seed;
  }
}

TEST(Module, MovingAnInstructionToWhereItIsChangesNothing) {
  Editing editing(loop());
  Module& module = editing.module;
  for (const Instruction merge : module.find({spv::OpLoopMerge}))
    module.move_before(merge.next(), merge);
  EXPECT_EQ(module.write(), editing.words);
}

TEST(Module, GivesTheFirstOfTwoDeclarationsThatAreAlike) {
  Editing editing(loop());
  const Id first = editing.module.float_type().id();
  editing.module.append(Section::Globals, spv::OpTypeFloat, {editing.module.fresh_id(), 32});
  EXPECT_EQ(Editing(from_words(editing.module.write())).module.float_type().id(), first);
}

TEST(Module, FindsExactlyWhatIsWantedHoweverManyOpcodesThatIs) {
  Editing editing(fragment(R"(
    ivec2 n = ivec2(uv * uv + uv / 3.0 - uv);
    n = ((n * n + n / 3 - n % 5) << 2 >> 1 | n) & ~n ^ -n;
    color = vec4(n, n.x < 2 || n.y >= 3 ? -uv : uv * 2.0);)"));
  std::vector<Enumerant> wanted;
  std::vector<Instruction> expected;
  for (const Instruction each : editing.module.section(Section::Functions)) {
    if (each.op() == spv::OpLoad) continue;
    if (std::ranges::count(wanted, each.op(), &Enumerant::op) == 0) wanted.emplace_back(each.op());
    expected.push_back(each);
  }
  ASSERT_GT(wanted.size(), 20U);
  EXPECT_EQ(std::vector<Instruction>(editing.module.find(wanted)), expected);
}

TEST(Shadow, InterpolationGoesOnReadingTheRealInput) {
  Editing editing(fragment("color = vec4(interpolateAtCentroid(uv.y), uv, 1);"));
  Module& module = editing.module;
  const Value input = module.variables(spv::StorageClassInput).at(0).value();
  const Shadow shadow = make_shadows(module, std::array{input}, Original::Keep).at(0);
  EXPECT_EQ(shadow.copy, input);
  EXPECT_EQ(module.decoration_value(shadow.real.id(), spv::DecorationLocation), 0U);
  const Instruction interpolation = module.find({GLSLstd450InterpolateAtCentroid}).at(0);
  EXPECT_EQ(interpolation.arg(0).definition().arg(0), shadow.real);
  EXPECT_EQ(count(editing.result(), spv::StorageClassPrivate), 1);
}

}  // namespace
}  // namespace shadermend::test
