#include "instrument/tag_types.hpp"

#include <algorithm>

namespace shadermend {
namespace {

constexpr Word kMaxParts = 64;

Word capped(std::uint64_t parts) {
  return static_cast<Word>(std::min<std::uint64_t>(parts, kMaxParts + 1));
}

}  // namespace

Word member_count(Type type) { return type.is_vector() ? 0 : type.length().value_or(0); }

TagTypes::TagTypes(Module& module)
    : module_(module), plain_(module), parts_(module.id_space()), tag_types_(module.id_space()) {
  for (const Instruction type : module.section(Section::Globals)) {
    Word parts = 1;
    switch (type.op()) {
      case spv::OpTypeBool:
      case spv::OpTypeInt:
      case spv::OpTypeFloat: break;
      case spv::OpTypeVector: parts = type.word(3) <= 4 ? 1 : 0; break;
      case spv::OpTypeMatrix:
      case spv::OpTypeArray: {
        const std::uint64_t length = Type(module, type.id()).length().value_or(kMaxParts + 1);
        parts = capped(length * parts_.get(type.word(2)));
        break;
      }
      case spv::OpTypeStruct:
        parts = 0;
        if (std::ranges::all_of(type.args(), [&](Id member) { return parts_.get(member) != 0; })) {
          for (const Id member : type.args()) parts = capped(parts + parts_.get(member));
        }
        break;
      default: continue;
    }
    parts_[type.id()] = parts;
  }
}

// An aggregate of 16-bit numbers may be one that the module can only load and store.
bool TagTypes::can_take_apart(Type type) const {
  return can_tag(type) && parts_.get(type.id()) <= kMaxParts &&
         (member_count(type) == 0 || plain_.is_plain(type));
}

Type TagTypes::tags_for(Type type) {
  if (const Id known = tag_types_.get(type.id())) return {module_, known};
  const spv::Op op = type.op();
  Id id = 0;
  if (op == spv::OpTypeStruct || op == spv::OpTypeArray || op == spv::OpTypeMatrix) {
    const spv::Op kind = op == spv::OpTypeStruct ? op : spv::OpTypeArray;
    std::vector<Word> words{kind};
    if (kind == spv::OpTypeStruct) {
      for (const Id member : type.definition().args()) {
        words.push_back(tags_for({module_, member}).id());
      }
    } else {
      const auto length = type.length();
      words.push_back(tags_for(type.element()).id());
      words.push_back(length ? module_.uint(*length).id() : type.definition().word(3));
    }
    Id& shared = aggregates_[words];
    if (shared == 0) shared = module_.type(kind, Words(words).subspan(1)).id();
    id = shared;
  } else {
    id = module_.uint_type(type.components()).id();
  }
  tag_types_[type.id()] = id;
  return {module_, id};
}

Value TagTypes::from_parts(Builder& b, Value value, Callback<Value(Value part)> make) {
  const Word count = member_count(value.type());
  if (count == 0) return make(value);
  std::vector<Value> members;
  members.reserve(count);
  for (Word at = 0; at < count; ++at) members.push_back(from_parts(b, b.extract(value, at), make));
  return b.construct(tags_for(value.type()), members);
}

void TagTypes::for_each_part(Builder& b, Value tags, Type type, Callback<void(Value, Type)> visit) {
  const Word count = member_count(type);
  if (count == 0) return visit(tags, type);
  for (Word at = 0; at < count; ++at)
    for_each_part(b, b.extract(tags, at), type.element(at), visit);
}

}  // namespace shadermend
