#include "patches/memory/written_first.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

// What a value is, or what a pointer's target holds. The first three are of LocalInvocationId.
enum Own : Word { Unknown, AlongX, AlongY, AlongZ, LocalId, LocalIndex, Escaped };
enum Contents : Word { Untouched, Written, Published, Exposed };
enum Label : Word { Unmet, Ahead, Passed };

constexpr unsigned kMaxCalls = 32;        // In an entry point.
constexpr std::size_t kMaxCallees = 256;  // In a module. Each costs a walk of the call graph.

bool orders_shared_memory(Instruction barrier) {
  constexpr Word kWanted =
      Word{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsWorkgroupMemoryMask;
  const auto scope = barrier.arg(1).constant();
  return barrier.arg(0).constant() == Word{spv::ScopeWorkgroup} &&
         (scope == Word{spv::ScopeWorkgroup} || scope == Word{spv::ScopeDevice}) &&
         (barrier.arg(2).constant().value_or(0) & kWanted) == kWanted;
}

// Reads an entry point's function in the module's order, up to its first way out. The tables are as
// large as the module, so they serve all its entry points.
class FirstWrites {
 public:
  FirstWrites(Module& module, const Usage& usage)
      : usage_(usage),
        module_(module),
        own_(module_.id_space()),
        roots_(module_.id_space()),
        contents_(module_.id_space()),
        labels_(module_.id_space()) {
    for (const Instruction variable : module_.variables(spv::StorageClassWorkgroup)) {
      roots_[variable.id()] = variable.id();
      ++variables_;
    }
    for (const Instruction input : module_.variables(spv::StorageClassInput)) {
      const auto builtin = module_.decoration_value(input.id(), spv::DecorationBuiltIn);
      if (builtin == Word{spv::BuiltInLocalInvocationId}) own_[input.id()] = LocalId;
      if (builtin == Word{spv::BuiltInLocalInvocationIndex}) own_[input.id()] = LocalIndex;
    }
  }

  std::vector<Id> read(const EntryPoint& entry) {
    entry_ = &entry;
    for (Instruction at = entry.function(); at && !is_settled() && goes_on_after(at);)
      at = at.next();
    for (const Id variable : progress_.touched) contents_[variable] = Untouched;
    std::ranges::sort(progress_.published);
    return std::exchange(progress_, {}).published;
  }

 private:
  using Size = std::optional<std::array<std::uint64_t, 3>>;

  // Within one entry point.
  struct Progress {
    std::size_t labels_ahead = 0;
    bool is_run_by_all = false;
    unsigned calls = 0;
    bool knows_size = false;
    Size size;
    std::vector<Id> touched;
    std::vector<Id> written;  // Since the latest barrier.
    std::vector<Id> published;
  };

  // Only a variable's first use can be the write that fills it.
  bool is_settled() const {
    return progress_.touched.size() == variables_ && progress_.written.empty();
  }

  bool goes_on_after(Instruction at) {
    switch (at.op()) {
      case spv::OpLabel: enter(at); return true;
      case spv::OpLoopMerge:
      case spv::OpSelectionMerge:
      case spv::OpBranch:
      case spv::OpBranchConditional:
      case spv::OpSwitch: note_targets(at); return true;
      case spv::OpControlBarrier:
        if (progress_.is_run_by_all && orders_shared_memory(at)) publish();
        return true;
      case spv::OpStore: store(at); return true;
      case spv::OpLoad:
        expose(at.word(3));
        if (progress_.is_run_by_all) own_[at.id()] = own_.get(at.word(3));
        return true;
      case spv::OpFunctionCall:
        note_operands(at);
        return expose_callee(at.word(3)) && ++progress_.calls < kMaxCalls;
      case spv::OpMemoryBarrier: return true;
      default:
        if (module_.is_debug_info(at)) return true;
        note_operands(at);
        // Whatever else has no result may end the invocation.
        return at.id() != 0 || at.op() == spv::OpImageWrite || at.op() == spv::OpAtomicStore;
    }
  }

  // Every invocation runs a block, and once, if no branch so far leads beyond it.
  void enter(Instruction label) {
    if (std::exchange(labels_[label.id()], Passed) == Ahead) --progress_.labels_ahead;
    const Instruction next = module_.next(label, {spv::OpLoopMerge, spv::OpLabel});
    progress_.is_run_by_all = progress_.labels_ahead == 0 && next.op() != spv::OpLoopMerge;
  }

  void note_targets(Instruction branch) {
    branch.for_each_id([&](std::size_t at) {
      const Id id = branch.word(at);
      if (module_.definition(id).op() != spv::OpLabel || labels_.get(id) != Unmet) return;
      labels_[id] = Ahead;
      ++progress_.labels_ahead;
    });
  }

  void expose(Id pointer) {
    if (const Id root = roots_.get(pointer)) set_contents(root, Exposed);
  }

  bool expose_callee(Id function) {
    if (!callees_.contains(function)) {
      if (callees_.size() == kMaxCallees) return false;
      std::vector<Id>& shared = callees_[function];
      for (const Id variable : usage_.variables(function)) {
        if (roots_.get(variable) != 0) shared.push_back(variable);
      }
    }
    for (const Id variable : callees_[function]) expose(variable);
    return true;
  }

  void set_contents(Id variable, Contents contents) {
    if (std::exchange(contents_[variable], contents) == Untouched) {
      progress_.touched.push_back(variable);
    }
  }

  void publish() {
    for (const Id variable : progress_.written) {
      if (std::exchange(contents_[variable], Published) == Written)
        progress_.published.push_back(variable);
    }
    progress_.written.clear();
  }

  bool is_local(Id id) const {
    const Instruction variable = module_.find_definition(id);
    return variable.op() == spv::OpVariable && variable.word(3) == spv::StorageClassFunction;
  }

  Word own_result(Instruction at) const {
    const Word source = at.size() > 3 ? own_.get(at.word(3)) : Unknown;
    if (source == Unknown || source == Escaped) return Unknown;
    if (at.op() == spv::OpBitcast) {
      return at.type().is_integer() && at.type().width() == 32 ? source : Unknown;
    }
    if (source != LocalId || at.size() != 5) return Unknown;
    std::uint64_t axis = 3;
    if (at.op() == spv::OpCompositeExtract) axis = at.word(4);
    if (is_access_chain(at.op())) axis = at.arg(1).constant().value_or(axis);
    return axis < 3 ? AlongX + static_cast<Word>(axis) : Unknown;
  }

  // Literals are taken for ids too, which at worst loses a proof.
  void note_operands(Instruction at) {
    const bool derives = derives_pointer(at.op());
    if (derives) roots_[at.id()] = roots_.get(at.word(3));
    const std::size_t literals = at.op() == spv::OpCompositeExtract ? 4 : at.size();
    for (std::size_t word = 1; word < literals && at.op() != spv::OpVariable; ++word) {
      if (!derives) expose(at.word(word));
      if (is_local(at.word(word))) own_[at.word(word)] = Escaped;
    }
    if (const Word own = own_result(at)) own_[at.id()] = own;
  }

  void store(Instruction at) {
    const Id pointer = at.word(1);
    if (is_local(pointer) && own_.get(pointer) != Escaped) {
      own_[pointer] = progress_.is_run_by_all ? own_.get(at.word(2)) : Unknown;
    }
    const Id root = roots_.get(pointer);
    if (root == 0 || !progress_.is_run_by_all || contents_.get(root) != Untouched) return;
    if (!covers_variable(access_path(at.arg(0)))) return;
    set_contents(root, Written);
    progress_.written.push_back(root);
  }

  // Whether each element is some invocation's.
  bool covers_variable(const AccessPath& path) {
    if (path.root.definition().op() != spv::OpVariable) return false;
    if (!std::exchange(progress_.knows_size, true)) progress_.size = fixed_workgroup_size(*entry_);
    const Size& size = progress_.size;
    Type type = path.root.type().pointee();
    EnumSet<Word> used;
    for (const Value index : path.indices) {
      const Word own = own_.get(index.id());
      if (!size || type.op() != spv::OpTypeArray || used.has(own)) return false;
      const auto [x, y, z] = *size;
      const bool is_axis = own >= AlongX && own <= AlongZ;
      if (!is_axis && (own != LocalIndex || path.indices.size() > 1)) return false;
      if (type.length() != (is_axis ? (*size)[own - AlongX] : x * y * z)) return false;
      used.add(own);
      type = type.element();
    }
    return true;
  }

  const Usage& usage_;
  Module& module_;
  std::size_t variables_ = 0;  // The shared ones.
  IdMap own_;
  IdMap roots_;  // The shared variable that a pointer leads into.
  IdMap contents_;
  IdMap labels_;
  std::map<Id, std::vector<Id>> callees_;  // With the shared variables that each uses.
  const EntryPoint* entry_ = nullptr;
  Progress progress_;
};

}  // namespace

std::vector<std::vector<Id>> shared_written_first(std::span<const EntryPoint> entries,
                                                  const Usage& usage) {
  std::vector<std::vector<Id>> written(entries.size());
  if (entries.empty()) return written;
  Module& module = entries[0].module();
  // With these, variables overlap, pointers cannot be followed, or a barrier need not publish.
  for (const spv::Capability capability :
       {spv::CapabilityWorkgroupMemoryExplicitLayoutKHR, spv::CapabilityVariablePointers,
        spv::CapabilityVulkanMemoryModel}) {
    if (module.has_capability(capability)) return written;
  }
  if (!module.summary().has(spv::OpControlBarrier)) return written;
  FirstWrites writes(module, usage);
  for (std::size_t at = 0; at < entries.size(); ++at) written[at] = writes.read(entries[at]);
  return written;
}

}  // namespace shadermend::patches
