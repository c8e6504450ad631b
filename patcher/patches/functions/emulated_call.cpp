#include "patches/functions/emulated_call.hpp"

#include "spirv/ir/builder.hpp"

namespace shadermend {
namespace {

bool returns_value(const Library::Function& function) {
  return function.result.kind != Shape::Kind::Void;
}

// In the order of BuiltinUse: the inputs, then the results.
std::vector<Shape> shapes_of(const Library::Function& function, std::size_t inputs) {
  std::vector<Shape> shapes;
  shapes.reserve(function.parameters.size() + 1);
  for (const Library::Parameter& parameter : function.parameters) shapes.push_back(parameter.shape);
  if (returns_value(function)) {
    shapes.insert(shapes.begin() + static_cast<std::ptrdiff_t>(inputs), function.result);
  }
  return shapes;
}

// Calls the function with `inputs`, and returns its results. `locals` has a variable for each
// parameter that glslang passes by pointer.
std::vector<Value> call(Builder& b, const Library::Function& function, Id linked,
                        std::span<const Value> inputs, std::span<const Value> locals) {
  Module& module = b.module();
  std::vector<Word> operands{linked};
  for (std::size_t at = 0; at < locals.size(); ++at) {
    Value argument;
    if (at < inputs.size()) {
      argument = b.bitcast(inputs[at], function.parameters[at].shape.in(module));
      if (locals[at]) b.store(locals[at], argument);
    }
    operands.push_back((locals[at] ? locals[at] : argument).id());
  }
  std::vector<Value> results;
  const Value returned = b.op(spv::OpFunctionCall, function.result.in(module), operands);
  if (returns_value(function)) results.push_back(returned);
  for (const Value output : locals.subspan(inputs.size())) results.push_back(b.load(output));
  return results;
}

std::vector<Value> call_by_component(Builder& b, const Library::Function& function, Id linked,
                                     std::span<const Value> inputs, std::span<const Value> locals,
                                     const std::vector<Type>& types) {
  std::vector<std::vector<Value>> parts(types.size());
  for (Word component = 0; component < types[0].components(); ++component) {
    std::vector<Value> scalars;
    for (const Value input : inputs) scalars.push_back(b.component(input, component));
    const std::vector<Value> results = call(b, function, linked, scalars, locals);
    for (std::size_t at = 0; at < types.size(); ++at) {
      parts[at].push_back(b.bitcast(results[at], types[at].scalar()));
    }
  }
  std::vector<Value> results;
  for (std::size_t at = 0; at < types.size(); ++at) {
    results.push_back(b.construct(types[at], parts[at]));
  }
  return results;
}

}  // namespace

std::optional<BuiltinUse> BuiltinUse::of(Instruction instruction, const GlslBuiltin& builtin) {
  const bool has_pointer = builtin.has(GlslBuiltin::kWritesThroughPointer);
  const std::size_t first = builtin.hidden_arguments();
  const std::size_t end = first + builtin.inputs();
  if (!builtin.is_compiled_to(instruction) || instruction.arg_count() != end + has_pointer) {
    return std::nullopt;
  }
  const Type type = instruction.type();
  if (builtin.has(GlslBuiltin::kVectorsOnly) && !type.is_vector()) return std::nullopt;

  BuiltinUse use;
  use.inputs.reserve(builtin.inputs());
  for (std::size_t at = first; at < end; ++at) use.inputs.push_back(instruction.arg(at));
  if (has_pointer) {
    use.out_pointer = instruction.arg(end);
    use.results = {type, use.out_pointer.type().pointee()};
  } else if (builtin.signature.find('>') != std::string_view::npos) {
    use.results = {type.element(0), type.element(1)};
  } else {
    use.results = {type};
  }
  if (builtin.has(GlslBuiltin::kArgumentsReversed)) {
    std::reverse(use.inputs.begin(), use.inputs.end());
  }
  return use;
}

Fit fit_of(const Library::Function& function, const GlslBuiltin& builtin, const BuiltinUse& use) {
  const std::vector<Shape> wanted = shapes_of(function, use.inputs.size());
  const Word size = use.results[0].components();
  bool whole = true;
  bool scalars = builtin.has(GlslBuiltin::kByComponent) && size > 1;
  bool cast = false;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    const bool is_input = at < use.inputs.size();
    const Shape have =
        Shape::of(is_input ? use.inputs[at].type() : use.results.at(at - use.inputs.size()));
    const Shape want = wanted[at];
    const bool same_kind = have.kind == want.kind || (have.is_integer() && want.is_integer());
    if (!same_kind || have.width != want.width || have.columns != want.columns) return Fit::None;
    cast |= have.kind != want.kind;
    whole &= have.components == want.components;
    scalars &=
        want.components == 1 && (have.components == size || (is_input && have.components == 1));
  }
  if (whole) return cast ? Fit::Cast : Fit::Exact;
  if (scalars) return cast ? Fit::ScalarsCast : Fit::Scalars;
  return Fit::None;
}

Id adapt(Module& module, FunctionLibrary::Overload overload, Id linked, const BuiltinUse& use,
         Type pair) {
  const Library::Function& function = *overload.function;
  const Fit fit = fit_of(function, *overload.builtin, use);
  const auto is_by_pointer = [](Library::Parameter parameter) { return parameter.by_pointer; };
  if (fit == Fit::Exact &&
      std::none_of(function.parameters.begin(), function.parameters.end(), is_by_pointer)) {
    return linked;
  }
  std::vector<Type> parameters;
  for (const Value input : use.inputs) parameters.push_back(input.type());
  const auto body = [&](Builder& b, std::span<const Value> inputs) {
    std::vector<Value> locals;
    for (const Library::Parameter& parameter : function.parameters) {
      Value local;
      if (parameter.by_pointer) {
        const Type pointer = module.pointer(spv::StorageClassFunction, parameter.shape.in(module));
        local = b.op(spv::OpVariable, pointer, std::array{Word{spv::StorageClassFunction}});
      }
      locals.push_back(local);
    }
    std::vector<Value> results =
        fit >= Fit::Cast ? call(b, function, linked, inputs, locals)
                         : call_by_component(b, function, linked, inputs, locals, use.results);
    for (std::size_t at = 0; at < results.size(); ++at) {
      results[at] = b.bitcast(results[at], use.results[at]);
    }
    if (!pair) return results[0];
    if (overload.builtin->has(GlslBuiltin::kResultsReversed)) std::swap(results[0], results[1]);
    return b.construct(pair, results);
  };
  return Builder::function(pair ? pair : use.results[0], parameters, body);
}

}  // namespace shadermend
