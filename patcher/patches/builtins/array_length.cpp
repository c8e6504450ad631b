// Metal has no way to ask a buffer for its size, and a young driver may not pass it on. Here the
// layer keeps the range of each storage buffer descriptor in its heap, and the shader divides it.
#include <map>

#include "pass/host_reader.hpp"
#include "spirv/analysis/descriptors.hpp"

namespace shadermend::patches {
namespace {

constexpr unsigned kMaxDerivations = 64;

bool is_variable(spv::Op op) { return op == spv::OpVariable || op == spv::OpUntypedVariableKHR; }

// Position is that of the buffer's range in the heap. A pointer to a whole array of buffers has
// that of its first, and also the array's last index.
enum class Companion : std::uint8_t { Position, LastIndex };

// Gives each pointer to a buffer the companions that it needs. They go wherever the pointer goes,
// through selects, OpPhis and calls.
class RangePositions {
 public:
  RangePositions(Module& module, HostReader& host) : module_(module), host_(host) {}

  // `b` writes at a use of the pointer.
  Value of(Builder& b, Value pointer, Companion kind = Companion::Position, unsigned depth = 0) {
    const Instruction source = pointer.definition();
    if (is_variable(source.op())) return of_variable(b, pointer, kind);
    const std::pair key(pointer.id(), kind);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    if (depth == kMaxDerivations) Pass::decline("a pointer to a buffer is derived too many times");
    const Value position = derive(source, kind, depth + 1);
    known_.emplace(key, position);
    return position;
  }

  // Gives the new OpPhis and parameters their values, which may call for more of them.
  void connect() {
    for (std::size_t done = 0; done < open_.size(); ++done) {
      const Open open = open_[done];
      if (open.pointer.op() == spv::OpPhi) {
        connect_phi(open.pointer, open.position, open.kind);
      } else {
        connect_calls(open.function, open.argument, open.kind);
      }
    }
  }

 private:
  struct Open {
    Instruction pointer;
    Instruction position;
    Companion kind;
    Id function = 0;
    std::size_t argument = 0;  // Of a call, whose first is the function.
  };

  Value of_variable(Builder& b, Value variable, Companion kind) {
    const DescriptorBinding* binding = host_.binding_of(variable);
    // The pipeline's entry point cannot use such a buffer, so this code never runs.
    if (binding == nullptr || binding->ranges == Ranges::None) return module_.uint(0);
    if (kind == Companion::LastIndex) return host_.last_descriptor(b, *binding);
    const Word column = binding->ranges == Ranges::Stored ? host_block::kStoredRanges
                                                          : host_block::kTransientRanges;
    return b.add(host_.block(b, host_block::row_of(binding->set) + column), binding->first_range);
  }

  Value derive(Instruction pointer, Companion kind, unsigned depth) {
    if (pointer.op() == spv::OpFunctionParameter) return add_parameter(pointer, kind);
    if (pointer.op() == spv::OpPhi) return add_phi(pointer, kind);
    // A null pointer has no length, but may be one of a choice.
    if (pointer.op() == spv::OpConstantNull || pointer.op() == spv::OpUndef) return module_.uint(0);
    Builder b = Builder::before(pointer);
    switch (pointer.op()) {
      case spv::OpCopyObject:
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain: return of_element(b, pointer, 0, kind, depth);
      case spv::OpUntypedAccessChainKHR:
      case spv::OpUntypedInBoundsAccessChainKHR: return of_element(b, pointer, 1, kind, depth);
      case spv::OpSelect: {
        const Value first = of(b, pointer.arg(1), kind, depth);
        return b.select(pointer.arg(0), first, of(b, pointer.arg(2), kind, depth));
      }
      default:
        Pass::decline("a pointer to a buffer comes from memory, arithmetic or a function's result");
    }
  }

  // The chain's base is its argument `at`. The only index that leads to a block picks a descriptor.
  Value of_element(Builder& b, Instruction chain, std::size_t at, Companion kind, unsigned depth) {
    const Value base = chain.arg(at);
    const Value first = of(b, base, kind, depth);
    if (chain.arg_count() == at + 1) return first;
    if (kind == Companion::LastIndex) return module_.uint(0);
    if (chain.arg_count() > at + 2 || (at == 1 && !is_untyped_descriptor_array(chain))) {
      Pass::decline("the shader asks for the length of an array in a part of a buffer");
    }
    Value index = chain.arg(at + 1);
    index = index.type().width() == 32 ? b.to_unsigned(index)
                                       : b.op(spv::OpUConvert, module_.uint_type(), {index});
    // A wild index must not take the shader out of the heap.
    const Value last = of(b, base, Companion::LastIndex, depth);
    return b.add(first, b.glsl(GLSLstd450UMin, {index, last}));
  }

  bool is_untyped_descriptor_array(Instruction chain) const {
    const Type type(module_, chain.word(3));
    return type.op() != spv::OpTypeStruct &&
           !module_.decoration(type.id(), spv::DecorationArrayStride);
  }

  Value add_phi(Instruction pointer, Companion kind) {
    std::vector<Word> words{module_.uint_type().id(), module_.fresh_id()};
    words.insert(words.end(), pointer.args().begin(), pointer.args().end());
    const Instruction position = module_.insert_before(pointer, spv::OpPhi, words);
    open_.push_back({pointer, position, kind});
    return position.value();
  }

  void connect_phi(Instruction pointer, Instruction position, Companion kind) {
    for (std::size_t at = 0; at + 1 < pointer.arg_count(); at += 2) {
      Instruction end = pointer.arg(at + 1).definition();
      while (end && end.op() != spv::OpBranch && end.op() != spv::OpBranchConditional &&
             end.op() != spv::OpSwitch) {
        end = end.next();
      }
      if (!end) throw Malformed("an OpPhi names a block that does not branch");
      Builder b = Builder::before(end);
      position.set_arg(at, of(b, pointer.arg(at), kind));
    }
  }

  Value add_parameter(Instruction pointer, Companion kind) {
    std::size_t argument = 0;
    Instruction function = pointer;
    for (; function && function.op() != spv::OpFunction; function = function.previous()) {
      if (function.op() == spv::OpFunctionParameter) ++argument;
    }
    Instruction body = pointer;
    while (body && body.op() != spv::OpLabel && body.op() != spv::OpFunctionEnd) body = body.next();
    if (!function || !body) throw Malformed("a parameter is outside a function");

    const Words old_type = module_.definition(function.word(4)).args();
    std::vector<Word> types(old_type.begin(), old_type.end());
    types.push_back(module_.uint_type().id());
    function.set_word(4, module_.type(spv::OpTypeFunction, types).id());
    const Instruction position = module_.insert_before(
        body, spv::OpFunctionParameter, {module_.uint_type().id(), module_.fresh_id()});
    open_.push_back({pointer, position, kind, function.id(), argument});
    return position.value();
  }

  void connect_calls(Id function, std::size_t argument, Companion kind) {
    if (calls_.empty()) {
      for (const Instruction call : module_.find({spv::OpFunctionCall})) {
        calls_[call.word(3)].push_back(call);
      }
    }
    for (const Instruction call : calls_[function]) {
      Builder b = Builder::before(call);
      call.add_word(of(b, call.arg(argument), kind).id());
    }
  }

  Module& module_;
  HostReader& host_;
  std::map<std::pair<Id, Companion>, Value> known_;
  std::vector<Open> open_;
  std::map<Id, std::vector<Instruction>> calls_;
};

void run(Pass& pass) {
  Module& module = pass.module();
  HostReader host(pass, HostInput::BufferRanges,
                  "only the layer knows the ranges of buffers, and only in a pipeline");
  RangePositions positions(module, host);
  pass.replace([&](Builder& b, Instruction old) {
    host.require();
    const bool is_typed = old.op() == spv::OpArrayLength;
    const Value pointer = old.arg(is_typed ? 0 : 1);
    const Type block = is_typed ? pointer.type().pointee() : Type(module, old.word(3));
    if (is_typed && descriptor_behind(pointer.type()) != Descriptor::StorageBuffer) {
      Pass::decline("the shader asks for the length of an array that is in no storage buffer");
    }
    const Word member = old.words().back();
    const auto offset = module.decoration_value(block.id(), spv::DecorationOffset, member);
    const Word stride =
        module.decoration_value(block.element(member).id(), spv::DecorationArrayStride).value_or(0);
    if (!offset || stride == 0) Pass::decline("a run-time array has no offset or no stride");

    const Value range = host.heap(b, positions.of(b, pointer));
    const Value length = b.udiv(b.sub(b.glsl(GLSLstd450UMax, {range, *offset}), *offset), stride);
    return old.type().width() == 32 ? b.bitcast(length, old.type())
                                    : b.op(spv::OpUConvert, old.type(), {length});
  });
  positions.connect();
  host.finish();
}

}  // namespace

extern constexpr Patch array_length{
    .name = "array-length",
    .group = Group::Emulations,
    .summary = "Hides OpArrayLength from the driver; the layer supplies each buffer's range.",
    .mends =
        "Work on a storage buffer stops early or runs past its end, or the pipeline does not "
        "compile, because the driver cannot give the length of a run-time array.",
    .cost =
        "Each length takes two loads and a division. The layer follows every update of a storage "
        "buffer descriptor, and binds one more descriptor set at each dispatch or draw of the "
        "shader.",
    .declines =
        "It declines outside the layer, with descriptor buffers, where the layer cannot add its "
        "descriptor set to the pipeline, and where a variable pointer to a buffer comes from "
        "memory or from a function's result.",
    .triggers = {spv::OpArrayLength, spv::OpUntypedArrayLengthKHR},
    .eliminates = true,
    .run = run,
};

}  // namespace shadermend::patches
