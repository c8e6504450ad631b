// Reads a function through the same analysis as a shader, so both come out in the same terms.
#include <algorithm>
#include <map>
#include <set>

#include "pass/option_value.hpp"
#include "patches/functions/pattern.hpp"
#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/equal_values.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/ir/float_mode.hpp"

namespace shadermend {
namespace {

using Term = Pattern::Term;
using Kind = Term::Kind;
using TermIndex = Pattern::TermIndex;

[[noreturn]] void refuse(const std::string& cause) { throw BadPatchConfig(cause); }

std::string quoted_name(Instruction named, const std::string& otherwise) {
  const std::string_view name = named.module().name(named.id());
  return name.empty() ? otherwise : "'" + std::string(name.substr(0, name.find('('))) + "'";
}

void check_instruction(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op == spv::OpFunctionCall) {
    refuse("calls " + quoted_name(instruction.arg(0).definition(), "a function") +
           "; write its expression out, or make it a macro");
  }
  if (instruction.glsl() == GLSLstd450Modf || instruction.glsl() == GLSLstd450Frexp ||
      op == spv::OpCopyMemory) {
    refuse("writes through a pointer, as modf does");
  }
  if (!is_access_chain(op)) return;
  for (std::size_t at = 1; at < instruction.arg_count(); ++at) {
    if (!instruction.arg(at).constant()) refuse("has an index that is not a constant");
  }
}

class PatternReader {
 public:
  explicit PatternReader(const ValueOrigins& origins)
      : origins_(origins), module_(origins.module()) {}

  Pattern read(Id function) {
    const Id returned = read_body(module_.definition(function));
    pattern_.result = type_of(returned);
    read_results(returned);
    for (std::size_t at = 0; at < parameters_.size(); ++at) check_use(at);
    pattern_.accepts_precise |= !chains_arithmetic_;
    return std::move(pattern_);
  }

 private:
  struct Parameter {
    Instruction declaration;
    Id type;
    std::size_t first;  // In Pattern::parameters.
    std::size_t size;
  };

  FlatType type_of(Id value) const { return origins_.types().of_value(value); }

  TermIndex add(Term term) {
    if (pattern_.terms.size() >= kMaxPatternTerms) {
      refuse("has more than " + std::to_string(kMaxPatternTerms) + " scalar terms");
    }
    const bool is_operation = !term.forms.empty();
    const auto index = static_cast<TermIndex>(pattern_.terms.size());
    pattern_.terms.push_back(std::move(term));
    if (is_operation) add_equivalent_forms(pattern_, index);
    return index;
  }

  // A negation is exact, so it only hands a rounded value on.
  TermIndex add_operation(Instruction operation, Term term) {
    const bool takes_rounded =
        std::ranges::any_of(term.forms.front().operands, [&](const Pattern::Operand& operand) {
          const Term& given = pattern_.terms[operand.term];
          return rounded_.contains(given.kind == Kind::Part ? given.first : operand.term);
        });
    const TermIndex index = add(std::move(term));
    const bool negates = operation.op() == spv::OpFNegate;
    if (negates ? !takes_rounded : !is_float_arithmetic(operation)) return index;
    chains_arithmetic_ |= takes_rounded && !negates;
    rounded_.insert(index);
    return index;
  }

  // Returns the value that it returns.
  Id read_body(Instruction function) {
    std::vector<Instruction> body;
    for (Instruction at = function.next(); at.op() != spv::OpFunctionEnd; at = at.next()) {
      if (at.op() == spv::OpLoopMerge) refuse("has a loop");
      body.push_back(at);
    }
    if (std::ranges::count(body, spv::OpLabel, &Instruction::op) != 1) {
      refuse("has a branch; to choose between values, write mix(a, b, condition)");
    }
    Id returned = 0;
    for (const Instruction instruction : body) {
      check_instruction(instruction);
      if (instruction.op() == spv::OpFunctionParameter) add_parameter(instruction);
      if (instruction.op() == spv::OpReturnValue) returned = instruction.word(1);
    }
    if (returned == 0 || type_of(returned).columns == 0) {
      refuse("must return a scalar, a vector or a matrix");
    }
    return returned;
  }

  void add_parameter(Instruction declaration) {
    const Type given = declaration.type();
    const Type type = given.op() == spv::OpTypePointer ? given.pointee() : given;
    const OpaqueShape opaque = OpaqueShape::of(type);
    const FlatType flat = origins_.types().of(type.id());
    if (!opaque && flat.columns == 0) {
      refuse("takes a struct or an array, " + parameter_name(declaration, parameters_.size()));
    }
    const std::size_t size = opaque ? 1 : flat.size;
    parameters_.push_back({declaration, type.id(), pattern_.parameters.size(), size});
    for (std::size_t at = 0; at < size; ++at) {
      pattern_.parameters.push_back(
          add({.kind = opaque ? Kind::Opaque : Kind::Parameter, .type = flat, .opaque = opaque}));
      is_used_.push_back(false);
    }
  }

  static std::string parameter_name(Instruction declaration, std::size_t at) {
    return "its parameter " + quoted_name(declaration, std::to_string(at + 1));
  }

  void check_use(std::size_t at) const {
    const Parameter& parameter = parameters_[at];
    const auto first = is_used_.begin() + static_cast<std::ptrdiff_t>(parameter.first);
    const auto used = std::count(first, first + static_cast<std::ptrdiff_t>(parameter.size), true);
    if (static_cast<std::size_t>(used) == parameter.size) return;
    refuse((used == 0 ? "does not use " : "uses only some components of ") +
           parameter_name(parameter.declaration, at) + ", so no shader could give it a value");
  }

  void read_results(Id returned) {
    const FlatType result = pattern_.result;
    const ValuePart first = origins_.of({returned, 0});
    bool is_one_value = type_of(first.value).size == result.size;
    bool is_cast = type_of(first.value).columns != 0 && type_of(first.value).kind != result.kind;
    for (Word index = 0; index < result.size; ++index) {
      is_one_value &= origins_.of({returned, index}) == ValuePart{first.value, index};
      pattern_.results.push_back(term_for({returned, index}, 0));
    }
    const auto computes = [&](TermIndex index) {
      return pattern_.terms[index].kind != Kind::Parameter &&
             pattern_.terms[index].kind != Kind::Constant;
    };
    is_cast &= is_one_value;
    if (!is_cast && std::ranges::none_of(pattern_.results, computes)) {
      refuse("computes nothing: it only returns parameters or constants");
    }
    // Casts are looked through, but for the last: what is never a float must not match one.
    for (TermIndex& index : pattern_.results) {
      if (!is_cast) break;
      index = add({.kind = Kind::ByComponent,
                   .type = result,
                   .forms = {{spv::OpBitcast, 0, 1, false, {{index}}}}});
    }
    pattern_.is_assembled = !is_one_value || type_of(first.value).columns == 0 ||
                            pattern_.operation_behind(pattern_.results.front()).forms.empty();
  }

  TermIndex term_for(ValuePart part, int depth) {
    if (depth > kMaxPatternDepth) {
      refuse("nests more than " + std::to_string(kMaxPatternDepth) + " operations");
    }
    const FlatType type = type_of(part.value);
    const ValuePart origin = origins_.of(part);
    if (const auto bits = origins_.constant(origin)) {
      return add({.kind = Kind::Constant, .type = type, .number = *bits});
    }
    const auto known = terms_.find({origin.value, origin.index});
    if (known != terms_.end()) return known->second;
    const TermIndex term = new_term(origin, type, depth);
    return terms_[{origin.value, origin.index}] = term;
  }

  TermIndex new_term(ValuePart origin, FlatType type, int depth) {
    const Instruction definition = module_.definition(origin.value);
    if (const auto input = builtin_read_by(origins_, origin)) {
      return add(
          {.kind = Kind::Input, .type = type, .number = input->builtin, .index = input->index});
    }
    const Computation computation = Computation::of(definition);
    if (computation.key == 0) return parameter_at(definition, origin.index);
    pattern_.accepts_precise |= is_precise(definition);
    Pattern::Form form{computation.key, computation.literal, computation.count};
    if (computation.by_component) {
      for (std::uint8_t at = 0; at < computation.count; ++at) {
        const Id operand = computation.operand(at);
        const Word index = type_of(operand).size == 1 ? 0 : origin.index;
        form.operands.push_back({term_for({operand, index}, depth + 1), at});
      }
      return add_operation(definition,
                           {.kind = Kind::ByComponent, .type = type, .forms = {std::move(form)}});
    }
    if (!wholes_.contains(origin.value)) {
      add_whole_operands(computation, form, depth + 1);
      wholes_[origin.value] = add_operation(
          definition,
          {.kind = Kind::Whole, .type = type_of(origin.value), .forms = {std::move(form)}});
    }
    return add(
        {.kind = Kind::Part, .type = type, .index = origin.index, .first = wholes_[origin.value]});
  }

  void add_whole_operands(const Computation& computation, Pattern::Form& form, int depth) {
    Word coordinates = 0;
    for (std::uint8_t at = 0; at < computation.count; ++at) {
      const Id operand = computation.operand(at);
      if (at == 0 && operation_traits(computation.key).takes_image) {
        const OpaqueShape image = OpaqueShape::of(Value(module_, operand).type());
        coordinates = coordinate_size(computation.key, image.dimensions, image.arrayed);
        form.operands.push_back({opaque_term({module_, operand}, depth)});
        continue;
      }
      const bool is_coordinate = at == 1 && coordinates != 0;
      const FlatType type = type_of(operand);
      if (type.size == 0) refuse("has an operand that cannot be matched");
      const auto parts = static_cast<std::uint8_t>(is_coordinate ? coordinates : type.size);
      for (std::uint8_t index = 0; index < parts; ++index) {
        form.operands.push_back(
            {term_for({operand, index}, depth), at, index, is_coordinate ? FlatType() : type});
      }
    }
  }

  TermIndex opaque_term(Value value, int depth) {
    if (depth > kMaxPatternDepth) refuse("has an image that cannot be matched");
    const ImageSource source = ImageSource::of(value);
    if (source.sampler) {
      return add({.kind = Kind::Combined,
                  .first = opaque_term(source.value, depth + 1),
                  .second = opaque_term(source.sampler, depth + 1)});
    }
    const Instruction definition = source.value.definition();
    if (definition.op() != spv::OpImage) return parameter_at(definition, 0);
    return add({.kind = Kind::ImageOf, .first = opaque_term(definition.arg(0), depth + 1)});
  }

  // `read` is a parameter, or a load from one that nothing has written to.
  TermIndex parameter_at(Instruction read, Word index) {
    const AccessPath path =
        read.op() == spv::OpLoad ? access_path(read.arg(0)) : AccessPath{read.value()};
    const auto parameter =
        std::ranges::find(parameters_, path.root.definition(), &Parameter::declaration);
    if (parameter == parameters_.end()) {
      refuse(
          "uses a value that it has not set, or one that it copied with over 16 scalars at once");
    }
    Id type = parameter->type;
    for (const Value step : path.indices) {
      index += origins_.types().enter(type, step.constant().value_or(0)).value_or(kMaxComponents);
    }
    if (index >= parameter->size) refuse("has an index out of range");
    is_used_[parameter->first + index] = true;
    return pattern_.parameters[parameter->first + index];
  }

  const ValueOrigins& origins_;
  Module& module_;
  Pattern pattern_;
  std::vector<Parameter> parameters_;
  std::vector<bool> is_used_;  // As Pattern::parameters.
  std::map<std::pair<Id, Word>, TermIndex> terms_;
  std::map<Id, TermIndex> wholes_;
  std::set<TermIndex> rounded_;  // The results of float arithmetic.
  bool chains_arithmetic_ = false;
};

}  // namespace

Pattern read_pattern(const ValueOrigins& origins, Id function) {
  return PatternReader(origins).read(function);
}

}  // namespace shadermend
