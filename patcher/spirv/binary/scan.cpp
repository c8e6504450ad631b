#include <algorithm>

#include "spirv/binary/grammar.hpp"
#include "spirv/binary/self_comparison.hpp"
#include "spirv/binary/summary.hpp"

namespace shadermend {
namespace {

// SPV_ARM_graph is newer than the oldest headers that the build accepts.
constexpr auto kOpGraphEnd = static_cast<spv::Op>(4186);

[[gnu::noinline]] void check_header(Words module) {
  if (module.empty() || module[0] != spv::MagicNumber) {
    throw Malformed("not SPIR-V: it does not start with the magic number");
  }
  if (module.size() < kHeaderWords) throw Malformed("truncated: it ends inside its header");
  if (module.size_bytes() > kMaxModuleBytes) {
    throw Malformed("larger than the limit of " + std::to_string(kMaxModuleBytes >> 20) + " MiB");
  }
  if (module[3] > kMaxIdBound) {
    throw Malformed("its id bound " + std::to_string(module[3]) + " is past the limit of " +
                    std::to_string(kMaxIdBound));
  }
}

[[noreturn, gnu::noinline]] void reject_length(Words module, const Word* instruction) {
  const std::string where =
      "the instruction at word " + std::to_string(instruction - module.data());
  throw Malformed(length_of(*instruction) == 0 ? where + " has a length of 0"
                                               : "truncated: " + where + " runs past the end");
}

bool can_end_module(spv::Op op) {
  return op == spv::OpFunctionEnd || op == kOpGraphEnd || op == spv::OpExtInst ||
         op == spv::OpLine || op == spv::OpNoLine || op == spv::OpExtInstWithForwardRefsKHR ||
         !grammar::layout_of(op).known;
}

// A module needs no function if it has a graph, or if it only exports variables and constants.
bool ends_whole(const ModuleSummary& summary, spv::Op last) {
  if (summary.has(spv::OpFunction) || summary.entry_points != 0) {
    return summary.has(spv::OpFunctionEnd) && can_end_module(last);
  }
  if (summary.has(spv::CapabilityLinkage) || !grammar::layout_of(last).known) return true;
  return summary.has(kOpGraphEnd) && can_end_module(last);
}

[[gnu::noinline]] void check_whole(const ModuleSummary& summary, spv::Op last) {
  if (!summary.has(spv::OpMemoryModel)) throw Malformed("truncated: it has no OpMemoryModel");
  if (!ends_whole(summary, last)) {
    throw Malformed("truncated: it does not end with a whole function or graph");
  }
  if (summary.entry_points > kMaxEntryPoints) {
    throw Malformed("it has more entry points than the limit of " +
                    std::to_string(kMaxEntryPoints));
  }
}

// The opcodes that tell more than their own presence. One lookup passes over the others.
constexpr auto kTellsMore = [] {
  std::array<bool, grammar::kCoreOpcodes> table{};
  for (const spv::Op op : {spv::OpCapability, spv::OpEntryPoint, spv::OpDecorate,
                           spv::OpMemberDecorate, spv::OpVariable, spv::OpExtInst,
                           spv::OpExtInstImport, spv::OpFOrdEqual, spv::OpFUnordNotEqual}) {
    table[op] = true;
  }
  return table;
}();

using Ring = std::array<const Word*, kComparisonLookback>;

// `count` instructions have gone into the ring before this one.
[[gnu::noinline]] bool compares_with_itself(Words comparison, const Ring& ring,
                                            std::uint32_t count) {
  Ring earlier;
  const std::uint32_t size = std::min<std::uint32_t>(count, ring.size());
  for (std::uint32_t back = 0; back < size; ++back) {
    earlier[back] = ring[(count - 1 - back) % ring.size()];
  }
  return same_value(comparison[3], comparison[4], {earlier.data(), size}) ||
         may_be_copies(comparison[3], comparison[4], {earlier.data(), size});
}

}  // namespace

[[gnu::flatten]] ModuleSummary scan(Words module) {
  check_header(module);
  ModuleSummary summary;
  Ring ring;
  std::uint32_t count = 0;
  // Debug information numbers its instructions as GLSL's are numbered.
  Id debug_set = 0;
  spv::Op op = spv::OpNop;
  const Word* const end = module.data() + module.size();
  for (const Word* at = module.data() + kHeaderWords; at != end;) {
    const Word length = length_at(at);
    if (length - 1 >= static_cast<std::size_t>(end - at)) reject_length(module, at);
    op = opcode_of(*at);
    if (op < kTellsMore.size() && !kTellsMore[op]) [[likely]] {
      summary.add(op);
    } else {
      summary.add(op);
      const Words words(at, length);
      if (can_test_for_nan(op)) {
        if (length == 5 && compares_with_itself(words, ring, count)) {
          summary.add(Idiom::FloatComparedWithItself);
        }
      } else if (op == spv::OpExtInstImport) {
        if (length > 2 && literal_string(words.subspan(2)).ends_with("DebugInfo.100")) {
          debug_set = at[1];
        }
      } else if (op == spv::OpEntryPoint) {
        if (length > 1) summary.stages.add(stage_of(at[1]));
        ++summary.entry_points;
      } else if (op != spv::OpExtInst || (length > 4 && at[3] != debug_set)) {
        for_each_operand_enumerant(words, [&](Enumerant each) { summary.add(each); });
      }
    }
    ring[count++ % ring.size()] = at;
    at += length;
  }
  summary.instructions = count;
  check_whole(summary, op);
  return summary;
}

}  // namespace shadermend
