// Direct3D lets a shader index past the array that it declares, as far as the bound buffer goes. A
// driver that loads only the declared part of a buffer then reads something else.
#include <algorithm>
#include <map>

#include "pass/pass.hpp"
#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/entry_points.hpp"

namespace shadermend::patches {
namespace {

// The types from a variable's to its last array, which ends the list.
struct Tail {
  struct Level {
    Type type;
    Word member = Module::kNoMember;  // That leads on, if it is a struct.
    Type longer;
  };

  Value variable;
  std::vector<Level> levels;
  Word old_length = 0;
  Word new_length = 0;  // 0: as long as the buffer.
  bool is_used_whole = false;
  std::vector<std::pair<Instruction, Word>> pointers;  // With the level that each points to.
  std::vector<Instruction> past_array;                 // The chains that index it.
  bool may_overrun = false;
};

class Lengthener {
 public:
  explicit Lengthener(Pass& pass) : pass_(pass), module_(pass.module()) {}

  void run() {
    for (const auto storage : {spv::StorageClassUniform, spv::StorageClassStorageBuffer}) {
      for (const Instruction variable : module_.variables(storage)) add_tail(variable.value());
    }
    if (tails_.empty()) return;
    places_ = IdMap(module_.id_space());
    for (Word index = 0; index < tails_.size(); ++index) {
      places_[tails_[index].variable.id()] = place_of(index, 0);
    }
    for (const Instruction chain :
         module_.find({spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpCopyObject})) {
      follow(chain);
    }
    if (std::ranges::none_of(tails_, &Tail::may_overrun)) return;
    find_whole_uses();
    std::vector<Relisting> aliases;
    for (Tail& tail : tails_) {
      if (!tail.may_overrun) continue;
      declare_longer_types(tail);
      if (tail.is_used_whole) {
        aliases.push_back({tail.variable, add_alias(tail)});
      } else {
        retype(tail);
      }
      pass_.count();
    }
    if (!aliases.empty()) relist(module_, aliases);
    copy_member_names();
  }

 private:
  static constexpr Word kMaxLevels = 8;
  static Word place_of(Word tail, Word level) { return (tail + 1) * kMaxLevels + level; }

  // Members need not be declared in the order of their offsets.
  std::pair<Word, Word> last_member(Type block) {
    const auto [known, is_new] = last_members_.try_emplace(block.id(), Module::kNoMember, 0);
    if (!is_new) return known->second;
    for (const Instruction decoration : module_.decorations(block.id())) {
      if (decoration.op() == spv::OpMemberDecorate && decoration.word(3) == spv::DecorationOffset &&
          decoration.word(4) >= known->second.second) {
        known->second = {decoration.word(2), decoration.word(4)};
      }
    }
    return known->second;
  }

  void add_tail(Value variable) {
    Tail tail{variable};
    Type type = variable.type().pointee();
    if (type.op() != spv::OpTypeStruct) {
      if (!points_to_descriptor_array(variable.type())) return;
      tail.levels.push_back({type});
      type = type.element();
    }
    const std::size_t block_level = tail.levels.size();
    std::uint64_t offset = 0;
    while (type.op() == spv::OpTypeStruct && tail.levels.size() + 1 < kMaxLevels) {
      const auto [member, start] = last_member(type);
      if (member == Module::kNoMember) return;
      offset += start;
      tail.levels.push_back({type, member});
      type = type.element(member);
    }
    if (type.op() != spv::OpTypeArray || tail.levels.size() == block_level) return;
    const auto length = type.length();
    const Word stride = module_.decoration_value(type.id(), spv::DecorationArrayStride).value_or(0);
    if (!length || stride == 0) return;
    tail.old_length = *length;

    const bool is_storage = descriptor_behind(variable.type()) == Descriptor::StorageBuffer;
    const Tail::Level& block = tail.levels[block_level];
    const bool can_be_unsized = is_storage && tail.levels.size() == block_level + 1 &&
                                block.member + 1 == block.type.length();
    if (!can_be_unsized) {
      Word bytes = pass_.options().integer("bytes");
      if (!is_storage) bytes = std::min(bytes, pass_.max_uniform_range());
      if (offset >= bytes || (bytes - offset) / stride <= *length) return;
      tail.new_length = static_cast<Word>((bytes - offset) / stride);
    }
    tail.levels.push_back({type});
    tails_.push_back(std::move(tail));
  }

  void follow(Instruction chain) {
    const Word place = places_.get(chain.word(3));
    if (place == 0) return;
    const Word index = place / kMaxLevels - 1;
    Tail& tail = tails_[index];
    Word level = place % kMaxLevels;
    for (std::size_t at = 1; at < chain.arg_count(); ++at, ++level) {
      const auto constant = chain.arg(at).constant();
      if (level + 1 == tail.levels.size()) {
        tail.past_array.push_back(chain);
        tail.may_overrun |= largest_index(chain.arg(at)) >= tail.old_length;
        return;
      }
      const Word member = tail.levels[level].member;
      if (member != Module::kNoMember && constant != member) return;
    }
    places_[chain.id()] = place_of(index, level);
    tail.pointers.emplace_back(chain, level);
  }

  void find_whole_uses() {
    for (const Instruction user :
         module_.find({spv::OpLoad, spv::OpStore, spv::OpCopyMemory, spv::OpFunctionCall,
                       spv::OpPhi, spv::OpSelect, spv::OpReturnValue, spv::OpPtrAccessChain,
                       spv::OpPtrEqual, spv::OpPtrNotEqual, spv::OpPtrDiff})) {
      const spv::Op op = user.op();
      const bool has_literals = op == spv::OpStore || op == spv::OpCopyMemory;
      for (const Id id : op == spv::OpLoad ? user.args().first(1)
                         : has_literals    ? user.args().first(2)
                                           : user.args()) {
        if (const Word place = places_.get(id)) tails_[place / kMaxLevels - 1].is_used_whole = true;
      }
    }
  }

  void copy_decorations(Id from, Id to) {
    for (const Instruction decoration : module_.decorations(from)) {
      module_.copy_decoration(decoration, to);
    }
  }

  // The old types may have other uses. The new ones come just before the variable.
  void declare_longer_types(Tail& tail) {
    const Instruction place = tail.variable.definition();
    Id inner = 0;
    for (auto level = tail.levels.rbegin(); level != tail.levels.rend(); ++level) {
      const Instruction old = level->type.definition();
      spv::Op op = old.op();
      std::vector<Word> words(old.words().begin() + 1, old.words().end());
      words[0] = module_.fresh_id();
      if (inner != 0) {
        words[1 + (level->member == Module::kNoMember ? 0 : level->member)] = inner;
      } else if (tail.new_length == 0) {
        op = spv::OpTypeRuntimeArray;
        words.pop_back();
      } else {
        const Type number = old.arg(1).type();
        if (number.width() != 32) Pass::decline("an array's length does not have 32 bits");
        words[2] = module_.fresh_id();
        module_.insert_before(place, spv::OpConstant, {number.id(), words[2], tail.new_length});
      }
      inner = module_.insert_before(place, op, words).id();
      level->longer = Type(module_, inner);
      copy_decorations(old.id(), inner);
      if (op != spv::OpTypeStruct) continue;
      if (const auto name = module_.name(old.id()); !name.empty()) module_.add_name(inner, name);
      structs_.emplace(old.id(), inner);
    }
  }

  void retype(const Tail& tail) {
    const spv::StorageClass storage = tail.variable.type().storage();
    const Type pointer = module_.pointer(storage, tail.levels[0].longer);
    module_.hoist(pointer.id());
    tail.variable.definition().set_word(1, pointer.id());
    for (const auto& [chain, level] : tail.pointers) {
      chain.set_word(1, module_.pointer(storage, tail.levels[level].longer).id());
    }
  }

  // A copy of the whole array or block needs the old type, so the binding is declared twice.
  Value add_alias(const Tail& tail) {
    const Id old = tail.variable.id();
    const Value alias = module_.add_variable(tail.variable.type().storage(), tail.levels[0].longer);
    if (descriptor_behind(tail.variable.type()) == Descriptor::StorageBuffer) {
      module_.undecorate(old, spv::DecorationRestrict);
      module_.decorate(old, spv::DecorationAliased);
    }
    copy_decorations(old, alias.id());
    for (const Instruction chain : tail.past_array) {
      const AccessPath path = access_path(chain.value());
      if (path.root != tail.variable)
        Pass::decline("a pointer goes through too many access chains");
      std::vector<Word> words{chain.word(1), chain.id(), alias.id()};
      for (const Value index : path.indices) words.push_back(index.id());
      chain.rewrite(spv::OpAccessChain, words);
      if (path.non_uniform) module_.decorate(chain.id(), spv::DecorationNonUniform);
    }
    return alias;
  }

  void copy_member_names() {
    if (!module_.summary().has(spv::OpMemberName)) return;
    module_.for_each(Section::Names, {spv::OpMemberName}, [&](Instruction name) {
      const auto [first, end] = structs_.equal_range(name.word(1));
      for (auto copy = first; copy != end; ++copy) {
        module_.insert_before(name, spv::OpMemberName, name.words().subspan(1))
            .set_word(1, copy->second);
      }
    });
  }

  Pass& pass_;
  Module& module_;
  std::vector<Tail> tails_;
  IdMap places_;                                      // Of the pointers to a level of a tail.
  std::map<Id, std::pair<Word, Word>> last_members_;  // With their offsets.
  std::multimap<Id, Id> structs_;                     // The copies of each.
};

void run(Pass& pass) { Lengthener(pass).run(); }

}  // namespace

extern constexpr Patch long_arrays{
    .name = "long-arrays",
    .group = Group::Memory,
    .summary = "Lengthens a block's last array when it is indexed at run time.",
    .mends =
        "Skinned models explode or lights are wrong, because the shader indexes past the array "
        "that it declares and expects the rest of the bound buffer. In a storage buffer the array "
        "becomes as long as the buffer. clamp-index then respects the new length.",
    .cost =
        "It adds no instructions, but a driver may no longer keep the block in registers. An index "
        "past a uniform buffer's own end is then safe only with robust buffer access.",
    .declines =
        "It leaves push constants, arrays that another member follows, and arrays whose length is "
        "a specialization constant.",
    .options = {{.name = "bytes",
                 .type = OptionType::Integer,
                 .summary = "The size to which a block grows. For a uniform block the layer lowers "
                            "it to the device's maxUniformBufferRange.",
                 .fallback = "65536",
                 .min = 16,
                 .max = 1 << 27}},
    .triggers = {spv::OpTypeArray},
    .run = run,
};

}  // namespace shadermend::patches
