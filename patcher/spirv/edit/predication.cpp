#include "spirv/edit/predication.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>

#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/edit/loops.hpp"
#include "spirv/edit/new_edges.hpp"
#include "spirv/edit/plain_types.hpp"

namespace shadermend {
namespace {

constexpr auto kMayTakeImage = [] {
  std::array<bool, 256> table{};
  for (Word key = 0; key < table.size(); ++key) {
    const auto op = static_cast<spv::Op>(key);
    table[key] = (op < spv::OpLoad || op > spv::OpAccessChain) && !takes_only_data(op);
  }
  return table;
}();

class Predicator {
 public:
  explicit Predicator(Module& module)
      : module_(module), types_(module), recomputed_(module.id_space()) {}

  // The instruction is in the block `label`. Returns the label of the code after it.
  Id branch_around(Instruction instruction, Value condition, Id label) {
    const Id inside = module_.fresh_id();
    const Id merge = module_.fresh_id();
    const Instruction rest = instruction.next();
    module_.insert_before(instruction, spv::OpSelectionMerge, {merge, 0});
    module_.insert_before(instruction, spv::OpBranchConditional, {condition.id(), inside, merge});
    module_.insert_before(instruction, spv::OpLabel, {inside});
    const Instruction branch = module_.insert_before(rest, spv::OpBranch, {merge});
    module_.insert_before(rest, spv::OpLabel, {merge});
    condition_ = condition;
    recompute_operands(instruction, 0);
    condition_ = {};

    const Id id = instruction.id();
    if (id == 0 || instruction.type().op() == spv::OpTypeVoid) return merge;
    const Type type = instruction.type();
    instruction.set_word(2, module_.fresh_id());
    copy_decorations(id, instruction.id());
    const std::optional<Conversion> conversion = conversion_for_phi(type);
    Value value = instruction.value();
    if (conversion)
      value = Builder::before(branch).op(conversion->there, conversion->type, {value});
    const Value zero = conversion || types_.is_plain(type)
                           ? module_.null(value.type())
                           : module_.constant(spv::OpUndef, type, {});
    const Id phi = conversion ? module_.fresh_id() : id;
    module_.insert_before(rest, spv::OpPhi,
                          {value.type().id(), phi, value.id(), inside, zero.id(), label});
    if (conversion) module_.insert_before(rest, conversion->back, {type.id(), id, phi});
    return merge;
  }

  // OpSampledImage must be in the block that uses it.
  void keep_sampled_image(Instruction user) {
    if (!kMayTakeImage[OpcodeFilter::key_of(user.op())]) return;
    user.for_each_id([&](std::size_t at) {
      const Instruction definition = module_.find_definition(user.word(at));
      if (definition && definition.op() == spv::OpSampledImage) recompute(user, at, 0);
    });
  }

  // An access chain or a descriptor's load can itself be out of bounds.
  [[gnu::noinline]] void erase_unused_originals() {
    if (originals_.empty()) return;
    IdMap mentions(module_.id_space());  // A literal that looks like the id only keeps it alive.
    // By their low bits, which rules out nearly every word with one load.
    constexpr Word kLargestMask = 0xFFFF;
    const Word mask = std::min(std::bit_ceil(module_.id_space().dense) - 1, kLargestMask);
    SmallVector<bool, 0> may_be_original(module_.workspace());
    may_be_original.resize(mask + 1);
    for (const Id id : originals_) may_be_original[id & mask] = true;
    module_.read_runs(Section::Functions, [&](Words words) {
      const auto is_likely = [table = may_be_original.data(), mask](Word word) {
        return table[word & mask];
      };
      for (auto at = words.begin(); (at = std::find_if(at, words.end(), is_likely)) != words.end();
           ++at) {
        if (recomputed_.get(*at) != 0) ++mentions[*at];
      }
    });
    while (!originals_.empty()) {
      const Id id = originals_.back();
      originals_.pop_back();
      if (mentions.get(id) != 1) continue;
      const Instruction original = module_.definition(id);
      for (const Word word : original.words().subspan(1)) {
        if (recomputed_.get(word) != 0 && --mentions[word] == 1) originals_.push_back(word);
      }
      module_.erase(original);
    }
  }

 private:
  static constexpr unsigned kMaxDepth = 8;

  struct Conversion {
    Type type;
    spv::Op there;
    spv::Op back;
  };

  bool can_cast_addresses() {
    for (const Instruction extension : module_.section(Section::Extensions)) {
      if (extension.string(1) == "SPV_KHR_physical_storage_buffer") return true;
    }
    return module_.version() >= kVersion1_5;
  }

  // A module that may only load and store a narrow type can have no OpPhi of it. An address has no
  // zero, and SwiftShader crashes on an undefined one.
  std::optional<Conversion> conversion_for_phi(Type type) {
    if ((type.is_float() || type.is_integer()) && type.width() < 32 && !types_.is_plain(type)) {
      const Word count = type.components();
      if (type.is_float()) return {{module_.float_type(count), spv::OpFConvert, spv::OpFConvert}};
      return {{module_.int_type(count), spv::OpSConvert, spv::OpSConvert}};
    }
    if (type.op() != spv::OpTypePointer ||
        type.storage() != spv::StorageClassPhysicalStorageBuffer) {
      return std::nullopt;
    }
    if (module_.has_capability(spv::CapabilityInt64)) {
      return {{module_.integer_type(64, false), spv::OpConvertPtrToU, spv::OpConvertUToPtr}};
    }
    if (!can_cast_addresses()) return std::nullopt;
    return {{module_.uint_type(2), spv::OpBitcast, spv::OpBitcast}};
  }

  void copy_decorations(Id from, Id to) {
    for (const Instruction decoration : module_.decorations(from)) {
      module_.copy_decoration(decoration, to);
    }
  }

  // SwiftShader reads a non-uniform descriptor for every invocation, active or not.
  void mask_descriptor_index(Instruction chain) {
    if (!is_access_chain(chain.op()) || chain.arg_count() < 2 ||
        !points_to_descriptor_array(chain.arg(0).type())) {
      return;
    }
    const Value index = chain.arg(1);
    if (!module_.decoration(index.id(), spv::DecorationNonUniform) &&
        !module_.decoration(chain.id(), spv::DecorationNonUniform)) {
      return;
    }
    const Value masked = Builder::before(chain).select(condition_, index, 0);
    module_.decorate(masked.id(), spv::DecorationNonUniform);
    chain.set_arg(1, masked);
  }

  void recompute_operands(Instruction user, unsigned depth) {
    user.for_each_id([&](std::size_t at) {
      const Instruction definition = module_.find_definition(user.word(at));
      if (definition && can_be_recomputed(definition)) recompute(user, at, depth);
    });
  }

  void recompute(Instruction user, std::size_t at, unsigned depth) {
    const Instruction original = module_.definition(user.word(at));
    const Value copy = Builder::before(user).op(original.op(), original.type(), original.args());
    copy_decorations(original.id(), copy.id());
    if (condition_) mask_descriptor_index(copy.definition());
    user.set_word(at, copy.id());
    if (recomputed_[original.id()]++ == 0) originals_.push_back(original.id());
    if (depth < kMaxDepth) recompute_operands(copy.definition(), depth + 1);
  }

  Module& module_;
  const PlainTypes types_;
  Value condition_;  // Of the branch that is being written.
  IdMap recomputed_;
  std::vector<Id> originals_;
};

}  // namespace

void predicate(const ControlFlow& flow, const std::vector<BlockInstruction>& sites,
               Callback<Value(Builder&, const BlockInstruction&)> condition) {
  Module& module = flow.module();
  std::map<BlockIndex, Id> first_labels;
  for (const auto& [index, instruction] : sites) {
    if (first_labels.contains(index)) continue;
    first_labels[index] =
        flow[index].is_loop() ? split_loop_header(flow, index) : flow[index].label.id();
  }
  const Instructions phis = module.find({spv::OpPhi});

  Predicator predicator(module);
  IdMap last_labels(module.id_space());
  auto site = sites.begin();
  for (const auto& [index, first_label] : first_labels) {
    Id label = first_label;
    for (Instruction at = site->instruction; at != flow[index].terminator;) {
      const Instruction next = at.next();
      if (site != sites.end() && site->instruction == at) {
        Builder b = Builder::before(at);
        label = predicator.branch_around(at, condition(b, *site++), label);
      } else {
        predicator.keep_sampled_image(at);
      }
      at = next;
    }
    last_labels[first_label] = label;
  }
  for (const Instruction phi : phis) {
    for (std::size_t at = 4; at < phi.size(); at += 2) {
      if (const Id last = last_labels.get(phi.word(at))) phi.set_word(at, last);
    }
  }
  predicator.erase_unused_originals();
}

}  // namespace shadermend
