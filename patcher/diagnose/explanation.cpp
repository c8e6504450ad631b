#include "diagnose/explanation.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "diagnose/translated_forms.hpp"

namespace shadermend::diagnose {
namespace {

using Values = std::vector<double>;

// Indexed by Sink.
constexpr std::array<std::string_view, 9> kSinkTexts{
    "an output", "the colour output", "the depth output", "the position", "an output",
    "a buffer",  "an image",          "shared memory",    "memory"};

// The double with the float's shortest digits, so that 0.1F does not read as 0.10000000149.
double widened(Word bits) {
  const auto number = std::bit_cast<float>(bits);
  std::array<char, 32> digits{};
  const char* const end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  double wide = number;
  if (std::isfinite(number)) std::from_chars(digits.data(), end, wide);
  return wide;
}

bool is_unsigned_operation(Instruction site) {
  return site.op() == spv::OpUDiv || site.op() == spv::OpUMod || site.glsl() == GLSLstd450UClamp;
}

Values values_of(const FaultTable::Entry& report, Instruction site) {
  if ((report.flags & FaultTable::kHasOperands) == 0) return {};
  const Fault fault = Tag{report.tag}.fault();
  const auto as_signed = [&](std::size_t at) -> double {
    return static_cast<std::int32_t>(report.operands[at]);
  };
  if (fault == Fault::LoopLimit) return {as_signed(0)};
  if (fault == Fault::Index || fault == Fault::BufferIndex) {
    return {as_signed(0), static_cast<double>(report.operands[1])};
  }
  const Type type = site.arg(0).type();
  std::size_t count = fault == Fault::ZeroNormalize ? type.components() : site.arg_count();
  if (site.glsl() == GLSLstd450Modf || site.glsl() == GLSLstd450Frexp) count = 1;
  Values values;
  for (std::size_t at = 0; at < std::min(count, kMaxOperands); ++at) {
    const bool is_signed =
        fault == Fault::Shift ? site.arg(at).type().is_signed() : !is_unsigned_operation(site);
    values.push_back(type.is_float() ? widened(report.operands[at])
                     : is_signed     ? as_signed(at)
                                     : report.operands[at]);
  }
  return values;
}

std::string_view operator_of(spv::Op op) {
  switch (op) {
    case spv::OpFAdd: return "+";
    case spv::OpFSub: return "-";
    case spv::OpFMul:
    case spv::OpDot:
    case spv::OpVectorTimesScalar: return "*";
    case spv::OpFDiv:
    case spv::OpUDiv:
    case spv::OpSDiv: return "/";
    case spv::OpFMod:
    case spv::OpFRem:
    case spv::OpUMod:
    case spv::OpSMod:
    case spv::OpSRem: return "%";
    case spv::OpShiftLeftLogical: return "<<";
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic: return ">>";
    default: return {};
  }
}

// How arithmetic can have made a NaN, for when its operands were not kept.
std::string possible_cause(spv::Op op) {
  switch (op) {
    case spv::OpFAdd:
    case spv::OpFSub: return "inf - inf";
    case spv::OpFMul:
    case spv::OpVectorTimesScalar: return "0 * inf";
    case spv::OpFDiv: return "0 / 0 or inf / inf";
    case spv::OpFMod:
    case spv::OpFRem: return "x % 0 or inf % y";
    case spv::OpDot: return "0 * inf or inf - inf in a dot product";
    case spv::OpOuterProduct:
    case spv::OpMatrixTimesScalar:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix: return "0 * inf or inf - inf in a matrix product";
    default: return std::string(grammar::name_of(grammar::Vocabulary::Opcode, op));
  }
}

// "pow(-0.004, 2.5)", "0 / 0", or just a name if the operands were not kept.
std::string expression(Instruction site, const Values& values) {
  using grammar::Vocabulary;
  std::vector<std::string> texts;
  for (const double value : values) texts.push_back(number_text(value));
  if (site.glsl() == GLSLstd450Bad) {
    if (texts.empty()) return possible_cause(site.op());
    return joined(texts, " " + std::string(operator_of(site.op())) + " ") +
           (site.op() == spv::OpDot ? " in a dot product" : "");
  }
  std::string name = lower_case(grammar::name_of(Vocabulary::Extended, site.glsl()));
  if (name.ends_with("clamp") || name == "fmix") name.erase(0, 1);
  return texts.empty() ? "a call of " + name : name + "(" + joined(texts) + ")";
}

std::string place_read_by(Instruction site) {
  if (site.op() != spv::OpLoad) {
    const std::string_view name = grammar::name_of(grammar::Vocabulary::Opcode, site.op());
    return name.starts_with("OpImage") ? "a texture" : "elsewhere";
  }
  switch (site.arg(0).type().definition().word(2)) {
    case spv::StorageClassInput: return "an input";
    case spv::StorageClassPushConstant: return "the push constants";
    case spv::StorageClassWorkgroup: return "shared memory";
    case spv::StorageClassUniform:
    case spv::StorageClassStorageBuffer:
    case spv::StorageClassPhysicalStorageBuffer: return "a buffer";
    default: return "memory";
  }
}

bool multiplies(Instruction site) {
  return operator_of(site.op()) == "*" || site.glsl() == GLSLstd450Fma;
}

bool divides_exponentials(Instruction division) {
  return is_sum_of_exponentials(division.arg(0)) && is_sum_of_exponentials(division.arg(1));
}

// Each of these sets the kind and the patch, and returns a remark on what the instruction stands
// for.

std::string classify_length(Instruction scale, Finding& finding) {
  if (!is_length(scale)) return {};
  finding.kind = Fault::ZeroNormalize;
  return ", which normalizes a zero vector,";
}

// legacy-mul mends any, but a patch for the infinity's source changes less.
std::string classify_zero_times(Instruction infinity, bool is_negative, Finding& finding) {
  const GLSLstd450 source = infinity ? infinity.glsl() : GLSLstd450Bad;
  if (is_negative && (source == GLSLstd450Log || source == GLSLstd450Log2)) {
    finding.patch = "safe-log";
    return is_part_of_pow(infinity) ? ", which is pow(0, 0)," : "";
  }
  if (infinity && infinity.op() == spv::OpFDiv && is_length(producer_of(infinity.arg(1)))) {
    finding.patch = "finite-div";
    return classify_length(producer_of(infinity.arg(1)), finding);
  }
  finding.patch = source == GLSLstd450InverseSqrt ? "safe-sqrt" : "legacy-mul";
  return classify_length(infinity, finding);
}

std::string classify_arithmetic(Instruction site, Finding& finding) {
  const Values& values = finding.values;
  if (values.size() < 2) {
    // The operands were not kept, so the instruction must tell.
    if (site.op() == spv::OpFMul || site.op() == spv::OpVectorTimesScalar) {
      finding.patch = "legacy-mul";
    } else if (site.op() == spv::OpFDiv) {
      finding.patch = divides_exponentials(site) ? "finite-exp" : "finite-div";
    }
    return {};
  }
  if (site.glsl() == GLSLstd450FMix && values.size() == 3 &&
      (std::isnan(values[0] * (1 - values[2])) || std::isnan(values[1] * values[2]))) {
    finding.patch = "legacy-mul";
  }
  if (multiplies(site) && std::isnan(values[0] * values[1])) {
    const std::size_t at = std::isinf(values[0]) ? 0 : 1;
    return classify_zero_times(producer_of(site.arg(at)), values[at] < 0, finding);
  }
  if (site.op() != spv::OpFDiv) return {};
  if (values[0] == 0 && values[1] == 0) {
    finding.patch = "finite-div";
    return classify_length(producer_of(site.arg(1)), finding);
  }
  if (divides_exponentials(site)) finding.patch = "finite-exp";
  return {};
}

std::string classify_nan(Instruction site, Finding& finding) {
  const Values& values = finding.values;
  const auto any_is = [&](bool (*test)(double)) { return std::ranges::any_of(values, test); };
  // From a constant, or from memory that was never written or is too large to follow.
  if (any_is([](double value) { return std::isnan(value); })) {
    finding.kind = Fault::IncomingNan;
    finding.origin = Origin::Received;
    return {};
  }
  switch (finding.kind) {
    case Fault::NegativeRoot: finding.patch = "safe-sqrt"; break;
    case Fault::InverseTrig: finding.patch = "safe-trig"; break;
    case Fault::NegativeLog:
      finding.patch = "safe-log";
      if (!is_part_of_pow(site)) break;
      finding.kind = Fault::NegativePow;
      return ", which is pow of a negative base,";
    case Fault::NegativePow:
    case Fault::ZeroNormalize:
      if (any_is([](double value) { return std::isinf(value); })) {
        finding.kind = Fault::InvalidArithmetic;
      } else {
        finding.patch = finding.kind == Fault::NegativePow ? "safe-pow" : "safe-sqrt";
      }
      break;
    default: return classify_arithmetic(site, finding);
  }
  return {};
}

void explain_nan(Instruction site, Finding& finding) {
  const std::string remark = finding.kind == Fault::IncomingNan ? "" : classify_nan(site, finding);
  const auto sink = std::min(static_cast<std::size_t>(finding.sink), kSinkTexts.size() - 1);
  const std::string reached = " reached " + std::string(kSinkTexts[sink]);
  if (finding.kind == Fault::IncomingNan) {
    finding.message = "a NaN came in from " + place_read_by(site) + ", and" + reached;
    return;
  }
  finding.message = expression(site, finding.values) + remark + " is undefined, and its " +
                    (finding.origin == Origin::Made ? "NaN" + reached
                                                    : "result" + reached + "; here it was no NaN");
}

void explain_conversion(Instruction site, Finding& finding) {
  finding.message = number_text(finding.values.at(0)) + " does not fit the " +
                    std::to_string(site.type().width()) + "-bit " +
                    (site.op() == spv::OpConvertFToS ? "signed" : "unsigned") +
                    " integer that it is converted to";
  finding.patch = "saturate-convert";
}

}  // namespace

std::string number_text(double number) {
  if (std::isnan(number)) return "nan";
  if (number == std::trunc(number) && std::abs(number) < 1e10) {
    return std::to_string(static_cast<std::int64_t>(number));
  }
  std::array<char, 32> digits{};
  // Enough to tell 1.0000001 from 1.
  const int precision = std::abs(std::abs(number) - 1) < 1e-3 ? 8 : 4;
  char* const end =
      std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, precision)
          .ptr;
  return {digits.data(), end};
}

void explain(const FaultTable::Entry& report, Instruction site, Finding& finding) {
  const Tag tag{report.tag};
  finding.kind = tag.fault();
  finding.origin = tag.origin();
  finding.sink = tag.sink();
  finding.values = values_of(report, site);
  if (finding.sink != Sink::None) return explain_nan(site, finding);
  if (finding.values.empty()) throw Malformed("a report has no operands");

  const Values& values = finding.values;
  const auto say = [&](std::string_view why, std::string_view patch = {}) {
    finding.message = expression(site, values) + " is undefined" + std::string(why);
    finding.patch = patch;
  };
  switch (finding.kind) {
    case Fault::IntegerDivision: return say("", "safe-div");
    case Fault::Shift:
      return say(": the value has " + std::to_string(site.type().width()) + " bits", "mask-shift");
    case Fault::Clamp: return say(": its bounds are reversed");
    case Fault::Smoothstep: return say(": its first edge is not below its second");
    case Fault::Conversion: return explain_conversion(site, finding);
    case Fault::Index:
    case Fault::BufferIndex:
      finding.message = "index " + number_text(values[0]) + " is outside " +
                        (finding.kind == Fault::Index ? "an array or vector" : "a buffer's array") +
                        " of " + counted(static_cast<std::uint64_t>(values[1]), "element");
      finding.patch = "clamp-index";
      return;
    case Fault::LoopLimit:
      finding.message = "a loop passed " + number_text(values[0]) + " iterations, and was ended";
      finding.patch = "loop-limit:max=" + number_text(values[0]);
      return;
    default: throw Malformed("a report is of no known kind");
  }
}

}  // namespace shadermend::diagnose
