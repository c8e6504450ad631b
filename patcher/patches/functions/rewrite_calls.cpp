#include "patches/functions/rewrite_calls.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "spirv/ir/builder.hpp"

namespace shadermend {
namespace {

using Site = RewriteSites::Site;
using Parameter = Library::Parameter;

Word size_of(Shape shape) { return Word{shape.components} * shape.columns; }

Shape widened(Shape shape, Word lanes) {
  shape.components = static_cast<std::uint8_t>(shape.components * lanes);
  return shape;
}

Word scalars_in(Type type) {
  if (type.op() == spv::OpTypeArray || type.op() == spv::OpTypeMatrix) {
    return static_cast<Word>(type.length().value_or(0)) * scalars_in(type.element());
  }
  if (type.op() != spv::OpTypeStruct) return type.components();
  Word sum = 0;
  for (const Id member : type.definition().args()) sum += scalars_in({type.module(), member});
  return sum;
}

Value scalar_at(Builder& b, ValuePart part) {
  const Value whole(b.module(), part.value);
  const spv::Op op = whole.type().op();
  if (op != spv::OpTypeMatrix && op != spv::OpTypeArray && op != spv::OpTypeStruct) {
    return b.component(whole, part.index);
  }
  for (Word at = 0;; ++at) {
    const Word size = scalars_in(whole.type().element(at));
    if (part.index < size) return scalar_at(b, {b.extract(whole, at).id(), part.index});
    part.index -= size;
  }
}

// A value of `type` with these scalars.
Value gather(Builder& b, std::span<const ValuePart> parts, Type type) {
  const Value first(b.module(), parts[0].value);
  const Type own = first.type();
  bool is_whole =
      own == type || (own.is_vector() && type.is_vector() && own.components() == parts.size());
  for (Word index = 0; index < parts.size(); ++index) {
    is_whole &= parts[index] == ValuePart{first.id(), index};
  }
  if (is_whole) return b.bitcast(first, type);
  if (type.op() == spv::OpTypeMatrix) {
    const Word rows = type.element().components();
    std::vector<Value> columns;
    for (Word at = 0; at < parts.size(); at += rows) {
      columns.push_back(gather(b, parts.subspan(at, rows), type.element()));
    }
    return b.construct(type, columns);
  }
  return b.each_component(
      type, [&](Word index) { return b.bitcast(scalar_at(b, parts[index]), type.scalar()); });
}

// Calls `linked` once for each lane, through variables for what it takes by pointer.
Value call_for_lanes(Builder& b, const Library::Function& function, Id linked,
                     const LinkOptions& options, Word lanes, std::span<const Value> inputs) {
  Module& module = b.module();
  SmallVector<Value> locals;  // By input.
  auto opaque = options.opaque.begin();
  for (const Parameter& parameter : function.parameters) {
    if (parameter.opaque && (opaque++)->sampler_type != 0) locals.push_back({});
    locals.push_back({});
    if (!parameter.by_pointer) continue;
    const Type pointer = module.pointer(spv::StorageClassFunction, parameter.shape.in(module));
    locals.back() = b.op(spv::OpVariable, pointer, std::array{Word{spv::StorageClassFunction}});
  }
  const auto call = [&](Word lane) {
    SmallVector<Word> operands{linked};
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      const Value input = lanes == 1 ? inputs[at] : b.extract(inputs[at], lane);
      if (locals[at]) b.store(locals[at], input);
      operands.push_back((locals[at] ? locals[at] : input).id());
    }
    return b.op(spv::OpFunctionCall, function.result.in(module), operands);
  };
  return lanes == 1 ? call(0) : b.each_component(widened(function.result, lanes).in(module), call);
}

class CallWriter {
 public:
  CallWriter(const RewriteSites& found, Linker& linker) : found_(found), linker_(linker) {}

  // `sites` are all those of `old`.
  Value replace(Builder& b, Instruction old, std::span<const Site> sites) {
    const Type type = old.type();
    original_ = {};
    const bool is_whole = !type.is_vector() || !sites[0].overload->pattern.serves_vectors();
    if (is_whole) return b.bitcast(call(b, sites), type);
    std::array<Value, kMaxComponents> components;
    while (!sites.empty()) {
      const std::span<const Site> group = sites.first(lanes_in_one_call(sites));
      sites = sites.subspan(group.size());
      const Value result = call(b, group);
      if (group.size() == type.components()) return b.bitcast(result, type);
      for (Word lane = 0; lane < group.size(); ++lane) {
        components[group[lane].first_component] =
            b.bitcast(b.component(result, lane), type.scalar());
      }
    }
    return b.each_component(type, [&](Word index) {
      return components[index] ? components[index] : b.extract(original(b, old), index);
    });
  }

 private:
  // What the root gave. Its own id goes to the replacement.
  Value original(Builder& b, Instruction root) {
    if (!original_) original_ = b.clone_op(root);
    return original_;
  }

  // A parameter that is a component of the result can come from a load that is replaced.
  ValuePart argument(Builder& b, const Site& site, std::size_t at) {
    ValuePart part = found_.arguments_of(site)[at];
    const Pattern& pattern = site.overload->pattern;
    if (!pattern.is_assembled || std::ranges::count(pattern.results, pattern.parameters[at]) == 0) {
      return part;
    }
    if (part.value == site.root.id()) originals_[part.value] = original(b, site.root).id();
    if (const auto kept = originals_.find(part.value); kept != originals_.end()) {
      part.value = kept->second;
    }
    return part;
  }

  static std::size_t lanes_in_one_call(std::span<const Site> sites) {
    const auto is_scalar = [](const Parameter& parameter) {
      return !parameter.opaque && size_of(parameter.shape) == 1;
    };
    if (!std::ranges::all_of(sites[0].overload->replacement->parameters, is_scalar)) return 1;
    std::size_t count = 1;
    // Vulkan has no larger vector.
    while (count < sites.size() && count < 4 && sites[count].overload == sites[0].overload &&
           sites[count].match == sites[0].match) {
      ++count;
    }
    return count;
  }

  Value call(Builder& b, std::span<const Site> lanes) {
    Module& module = b.module();
    const Library::Function& function = *lanes[0].overload->replacement;
    const auto count = static_cast<Word>(lanes.size());
    LinkOptions options{lanes[0].match.precise, lanes[0].match.nan_aware};
    operands_.resize(1);
    std::size_t next = 0;
    for (const Parameter& parameter : function.parameters) {
      if (parameter.opaque) {
        options.opaque.push_back(pass_image(module, found_.arguments_of(lanes[0])[next++]));
        continue;
      }
      std::size_t size = 0;
      for (const Site& lane : lanes) {
        for (Word index = 0; index < size_of(parameter.shape); ++index) {
          parts_.at(size++) = argument(b, lane, next + index);
        }
      }
      next += size_of(parameter.shape);
      const Type type = widened(parameter.shape, count).in(module);
      operands_.push_back(gather(b, std::span(parts_).first(size), type).id());
    }
    const Type result = widened(function.result, count).in(module);
    Id& callee = callees_[{function.item, count, options}];
    if (callee == 0) callee = adapt(function, options, count, result);
    operands_[0] = callee;
    return b.op(spv::OpFunctionCall, result, operands_);
  }

  OpaqueArgument pass_image(Module& module, ValuePart argument) {
    const ImageSource source = ImageSource::of({module, argument.value});
    operands_.push_back(source.value.id());
    if (source.sampler) operands_.push_back(source.sampler.id());
    return {source.value.type().id(), source.sampler ? source.sampler.type().id() : 0,
            source.combined.id(), source.non_uniform || argument.index != 0};
  }

  // A function that takes the operands of the call at hand.
  Id adapt(const Library::Function& function, const LinkOptions& options, Word lanes, Type result) {
    const Id linked = linker_.link(function, options);
    if (lanes == 1 && std::ranges::none_of(function.parameters, &Parameter::by_pointer)) {
      return linked;
    }
    std::vector<Type> types;
    for (const Id operand : Words(operands_).subspan(1)) {
      types.push_back(Value(result.module(), operand).type());
    }
    const Id adapter =
        Builder::function(result, types, [&](Builder& b, std::span<const Value> inputs) {
          return call_for_lanes(b, function, linked, options, lanes, inputs);
        });
    linker_.adopt(adapter);
    return adapter;
  }

  const RewriteSites& found_;
  Linker& linker_;
  std::map<std::tuple<Word, Word, LinkOptions>, Id> callees_;
  SmallVector<Word, 16> operands_;
  std::array<ValuePart, kMaxComponents> parts_;  // Of one operand.
  Value original_;
  std::map<Id, Id> originals_;  // Of the roots that were their own arguments.
};

}  // namespace

std::vector<std::uint32_t> replace_sites(const RewriteSites& found, std::size_t rule_count,
                                         Linker& linker) {
  std::vector<std::uint32_t> counts(rule_count);
  CallWriter writer(found, linker);
  for (std::span<const Site> rest = found.sites; !rest.empty();) {
    std::size_t size = 0;
    for (; size < rest.size() && rest[size].root == rest[0].root; ++size) {
      const std::size_t rule = rest[size].overload->rule;
      if (size == 0 || rule != rest[size - 1].overload->rule) ++counts[rule];
    }
    Builder::replace(rest[0].root, [&](Builder& b, Instruction old) {
      return writer.replace(b, old, rest.first(size));
    });
    rest = rest.subspan(size);
  }
  for (const auto& [repeat, earlier] : found.repeats) {
    Builder::replace(repeat, [root = earlier](Builder& b, Instruction old) {
      return b.bitcast({b.module(), root}, old.type());
    });
  }
  return counts;
}

}  // namespace shadermend
