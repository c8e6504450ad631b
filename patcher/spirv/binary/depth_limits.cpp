#include "spirv/binary/depth_limits.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace shadermend {
namespace {

struct Extent {
  std::uint64_t depth = 0;
  std::uint64_t members = 1;
};

// The types that an instruction makes another of.
Words inner_types(Words instruction) {
  const auto from = [&](std::size_t at) {
    return instruction.subspan(std::min(at, instruction.size()));
  };
  switch (opcode_of(instruction[0])) {
    case spv::OpTypeStruct: return from(2);
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: return from(2).first(from(2).empty() ? 0 : 1);
    case spv::OpTypePointer: return from(3);
    default: return {};
  }
}

enum class Pointers : std::uint8_t { EndNesting, AreALevel };

// A type is declared after its parts, so one pass will do.
Extent largest_type(Words module, Pointers pointers) {
  std::map<Id, Extent> extents;
  Extent largest;
  for_each_instruction(module, [&](Words instruction) {
    const Words inner = inner_types(instruction);
    const bool is_pointer = opcode_of(instruction[0]) == spv::OpTypePointer;
    if (inner.empty() || (is_pointer && pointers == Pointers::EndNesting)) return;
    Extent outer{.members = 0};
    for (const Id id : inner) {
      const auto known = extents.find(id);
      const Extent part = known == extents.end() ? Extent{} : known->second;
      outer.depth = std::max(outer.depth, part.depth + 1);
      outer.members = std::min<std::uint64_t>(outer.members + part.members, kMaxTypeMembers + 1);
    }
    if (is_pointer) outer.members = 1;
    extents[instruction[1]] = outer;
    largest = {std::max(largest.depth, outer.depth), std::max(largest.members, outer.members)};
  });
  return largest;
}

// Takes off the functions that nothing calls, a round at a time. Those in or below a cycle remain,
// and count as one chain.
std::size_t call_depth(Words module) {
  struct Function {
    std::vector<Id> callees;
    std::size_t callers = 0;
  };
  std::map<Id, Function> functions;
  Id current = 0;
  for_each_instruction(module, [&](Words instruction) {
    if (instruction.size() < 4) return;
    if (opcode_of(instruction[0]) == spv::OpFunction) current = instruction[2];
    if (opcode_of(instruction[0]) != spv::OpFunctionCall) return;
    functions[current].callees.push_back(instruction[3]);
    ++functions[instruction[3]].callers;
  });
  std::vector<Id> round;
  for (const auto& [id, function] : functions) {
    if (function.callers == 0) round.push_back(id);
  }
  std::size_t remaining = functions.size();
  std::size_t depth = 0;
  for (; !round.empty(); ++depth) {
    remaining -= round.size();
    std::vector<Id> next;
    for (const Id id : round) {
      for (const Id callee : functions.at(id).callees) {
        if (--functions.at(callee).callers == 0) next.push_back(callee);
      }
    }
    round = std::move(next);
  }
  return depth + remaining;
}

std::optional<std::string> complaint_about(Words module, Extent largest) {
  if (largest.depth > kMaxTypeNesting) {
    return "its types are nested deeper than the limit of " + std::to_string(kMaxTypeNesting);
  }
  if (call_depth(module) > kMaxCallDepth) {
    return "its calls are nested deeper than the limit of " + std::to_string(kMaxCallDepth);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> depth_complaint(Words module) {
  return complaint_about(module, largest_type(module, Pointers::EndNesting));
}

std::optional<std::string> tools_limit_complaint(Words module) {
  const Extent largest = largest_type(module, Pointers::AreALevel);
  if (auto complaint = complaint_about(module, largest)) return complaint;
  if (largest.members <= kMaxTypeMembers) return std::nullopt;
  return "a type has more nested members than the limit of " + std::to_string(kMaxTypeMembers);
}

}  // namespace shadermend
