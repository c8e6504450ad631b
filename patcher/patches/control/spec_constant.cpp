// A constant without a SpecId keeps its default, and Vulkan ignores the application's entry for it.
#include <charconv>
#include <cmath>

#include "base/spelling.hpp"
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

struct Number {
  double real = 0;
  std::optional<std::uint64_t> magnitude;  // If it is whole.
};

Number value_option(const PatchConfig& options) {
  const std::string lower = lower_case(options.text("value"));
  if (lower == "true") return {1, 1};
  if (lower == "false") return {0, 0};
  const bool negative = lower.starts_with('-');
  const std::string_view text = std::string_view(lower).substr(negative || lower.starts_with('+'));
  const char* end = text.data() + text.size();
  const auto whole_text = [&](std::from_chars_result read) {
    return read.ec == std::errc() && read.ptr == end;
  };
  const bool is_hex = text.starts_with("0x");
  Number number;
  std::uint64_t magnitude = 0;
  if (whole_text(
          std::from_chars(text.data() + (is_hex ? 2 : 0), end, magnitude, is_hex ? 16 : 10))) {
    number = {static_cast<double>(magnitude), magnitude};
  } else if (text.starts_with('-') || !whole_text(std::from_chars(text.data(), end, number.real))) {
    throw BadPatchConfig("value must be true, false or a number, not '" + options.text("value") +
                         "'");
  }
  if (negative) number.real = -number.real;
  return number;
}

// Null if the type cannot hold the number.
Value as_constant(Type type, const Number& number) {
  Module& module = type.module();
  if (type.is_float()) {
    const double largest = type.width() == 16   ? 65504
                           : type.width() == 32 ? 0x1.FFFFFFp127
                                                : INFINITY;
    const bool overflows = std::isfinite(number.real) && std::abs(number.real) > largest;
    return overflows ? Value() : module.real(type, number.real);
  }
  if (!number.magnitude || !(type.is_bool() || type.is_integer())) return {};
  const std::uint64_t all = type.is_bool() ? 1 : ~std::uint64_t{0} >> (64 - type.width());
  const bool negative = number.real < 0;
  const std::uint64_t largest = type.is_signed() ? all / 2 + negative : negative ? 0 : all;
  if (*number.magnitude > largest) return {};
  return module.bits(type, negative ? 0 - *number.magnitude : *number.magnitude);
}

// The ids that are an array's length or a workgroup's size.
IdMap sizes(Module& module) {
  IdMap found(module.id_space());
  const auto add = [&](Words ids) {
    for (const Id id : ids) found[id] = 1;
  };
  for (const Instruction mode : module.section(Section::Modes)) {
    if (mode.word(2) == spv::ExecutionModeLocalSizeId) add(mode.words().subspan(3));
  }
  for (const Instruction global : module.section(Section::Globals)) {
    if (global.op() == spv::OpTypeArray) add(global.args().subspan(1));
    if (global.op() == spv::OpSpecConstantComposite &&
        module.decoration_value(global.id(), spv::DecorationBuiltIn) ==
            Word{spv::BuiltInWorkgroupSize}) {
      add(global.args());
    }
  }
  return found;
}

[[noreturn]] void decline(const Pass& pass, const std::string& reason) {
  Pass::decline("constant " + pass.options().text("id") + " " + reason);
}

void run(Pass& pass) {
  Module& module = pass.module();
  const Word id = pass.options().integer("id");
  const Number number = value_option(pass.options());
  std::optional<IdMap> is_size;
  for (const Instruction decoration : module.section(Section::Decorations)) {
    if (decoration.op() != spv::OpDecorate || decoration.word(2) != spv::DecorationSpecId ||
        decoration.word(3) != id) {
      continue;
    }
    const Instruction constant = module.definition(decoration.word(1));
    if (constant.op() < spv::OpSpecConstantTrue || constant.op() > spv::OpSpecConstant) {
      throw Malformed("a SpecId is on something that is not a scalar specialization constant");
    }
    const Value value = as_constant(constant.type(), number);
    if (!value) decline(pass, "has a type that cannot hold " + pass.options().text("value"));
    if (number.real < 1) {
      if (!is_size) is_size = sizes(module);
      if (is_size->get(constant.id()) != 0) decline(pass, "is a size, so it must be 1 or more");
    }
    const Instruction plain = value.definition();
    std::vector<Word> words{constant.word(1), constant.id()};
    words.insert(words.end(), plain.args().begin(), plain.args().end());
    const spv::Op boolean = number.real != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
    constant.rewrite(constant.type().is_bool() ? boolean : spv::OpSpecConstant, words);
    decoration.remove();
    pass.count();
  }
}

}  // namespace

extern constexpr Patch spec_constant{
    .name = "spec-constant",
    .group = Group::Control,
    .summary = "Pins a specialization constant, whatever value the application gives it.",
    .mends =
        "One variant of a shader is faulty, such as a quality level or a vendor's path, and the "
        "application's own settings cannot avoid it. Each shader numbers its constants in its own "
        "way, so choose the shaders with a rule.",
    .cost = "It costs nothing.",
    .declines =
        "It declines a value that the constant's type cannot hold, and a value below 1 for an "
        "array's length or a workgroup's size.",
    .options = {{.name = "id",
                 .type = OptionType::Integer,
                 .summary = "The constant's SpecId. To pin several, give the patch once for each.",
                 .required = true,
                 .min = 0,
                 .max = 4294967295.0,
                 .names_subject = true},
                {.name = "value",
                 .type = OptionType::Text,
                 .summary = "Its value: true, false, an integer in decimal or 0x hex, or a float.",
                 .required = true}},
    .triggers = {spv::DecorationSpecId},
    .check = [](const PatchConfig& options) { value_option(options); },
    .run = run,
};

}  // namespace shadermend::patches
