#include "spirv/binary/resources.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace shadermend {
namespace {

// More than any device has.
constexpr Word kMaxCountedLocations = 256;

// Declarations come before their uses, so one pass in order needs no recursion.
class Reader {
 public:
  std::set<Resource> read(Words module) {
    for_each_instruction(module, [&](Words instruction) { add(instruction); });
    return std::move(resources_);
  }

 private:
  struct Type {
    std::uint64_t locations = 1;
    bool wide = false;             // A 64-bit scalar.
    std::set<Word> own_locations;  // Those that a block's members name.
    Id block = 0;                  // The struct that it is, holds or points to.
  };

  void add(Words instruction) {
    const auto word = [&](std::size_t at) { return at < instruction.size() ? instruction[at] : 0; };
    switch (opcode_of(instruction[0])) {
      case spv::OpDecorate: decorations_[{word(1), word(2)}] = word(3); break;
      case spv::OpMemberDecorate:
        if (word(3) == spv::DecorationLocation) member_locations_[{word(1), word(2)}] = word(4);
        break;
      case spv::OpConstant:
      case spv::OpSpecConstant: constants_[word(2)] = word(3); break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat: types_[word(1)].wide = word(2) == 64; break;
      case spv::OpTypeVector:
        repeat(word(1), word(2), types_[word(2)].wide && word(3) > 2 ? 2 : 1);
        break;
      case spv::OpTypeMatrix: repeat(word(1), word(2), word(3)); break;
      case spv::OpTypeArray:
        repeat(word(1), word(2), std::max<Word>(constants_[word(3)], 1));
        break;
      case spv::OpTypePointer: repeat(word(1), word(3), 1); break;
      case spv::OpTypeStruct:
        if (instruction.size() > 1) add_struct(word(1), instruction.subspan(2));
        break;
      case spv::OpVariable: add_variable(word(2), types_[word(1)], word(3)); break;
      default: break;
    }
  }

  void repeat(Id id, Id element, Word count) {
    const std::uint64_t each = types_[element].locations;
    types_[id].locations = std::min<std::uint64_t>(each * count, kMaxCountedLocations);
    types_[id].block = types_[element].block;
  }

  void add_struct(Id id, Words members) {
    Type type{.locations = 0, .block = id};
    for (Word member = 0; member < members.size(); ++member) {
      const std::uint64_t count = types_[members[member]].locations;
      type.locations = std::min<std::uint64_t>(type.locations + count, kMaxCountedLocations);
      const auto first = member_locations_.find({id, member});
      if (first == member_locations_.end()) continue;
      for (Word at = 0; at < count && type.own_locations.size() < kMaxCountedLocations; ++at) {
        type.own_locations.insert(first->second + at);
      }
    }
    types_[id] = std::move(type);
  }

  void add_variable(Id id, const Type& type, Word storage) {
    using Kind = Resource::Kind;
    if (const auto binding = decorations_.find({id, spv::DecorationBinding});
        binding != decorations_.end()) {
      const Word set = decorations_[{id, spv::DecorationDescriptorSet}];
      resources_.insert({Kind::Binding, set, binding->second});
    }
    if (storage == spv::StorageClassPushConstant) resources_.insert({Kind::PushConstants});
    if (storage != spv::StorageClassInput && storage != spv::StorageClassOutput) return;
    const Kind kind = storage == spv::StorageClassInput ? Kind::Input : Kind::Output;
    for (const Word location : types_[type.block].own_locations) {
      resources_.insert({kind, 0, location});
    }
    const auto first = decorations_.find({id, spv::DecorationLocation});
    if (first == decorations_.end()) return;
    for (Word at = 0; at < type.locations && first->second + at < kMaxCountedLocations; ++at) {
      resources_.insert({kind, 0, first->second + at});
    }
  }

  std::map<std::pair<Id, Word>, Word> decorations_;
  std::map<std::pair<Id, Word>, Word> member_locations_;
  std::map<Id, Word> constants_;
  std::map<Id, Type> types_;
  std::set<Resource> resources_;
};

}  // namespace

std::string Resource::text() const {
  switch (kind) {
    case Kind::Binding: return "set " + std::to_string(set) + " binding " + std::to_string(number);
    case Kind::Input: return "input location " + std::to_string(number);
    case Kind::Output: return "output location " + std::to_string(number);
    case Kind::PushConstants: break;
  }
  return "push constants";
}

std::set<Resource> resources_of(Words module) { return Reader().read(module); }

}  // namespace shadermend
