// The private variables in which an invocation keeps its faults until it ends. They are written
// with selects: a branch at each check would cost ten times as much.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "instrument/fault.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

// A latch is a uvec4 of a tag and three operands. Conditions and operands are scalars or vectors;
// of a vector, one faulty component is kept.
class Latches {
 public:
  explicit Latches(Module& module) : module_(module) {}

  Module& module() const { return module_; }
  bool empty() const { return faults_.empty() && !nans_; }

  // A fault that is reported wherever its result goes. The first of each kind is kept.
  void add_fault(Builder& b, Fault fault, Id site, Value condition,
                 const std::vector<Value>& operands);
  // The operands that made a NaN, in case it reaches a sink. Sites share these latches, so a report
  // may have to go without.
  void add_operands(Builder& b, Fault fault, Id site, Value condition,
                    const std::vector<Value>& operands);
  // The tags of a scalar or a vector that leaves the shader.
  void add_nans(Builder& b, Value tags, Sink sink);

  // One that starts as zero.
  Value add_variable(Type type);

  const std::vector<Value>& variables() const { return variables_; }
  const std::vector<Value>& faults() const { return faults_; }
  const std::vector<Value>& operands() const { return operands_; }
  // A uvec4 of tags with their sinks, or null.
  Value nans() const { return nans_; }

 private:
  static constexpr std::size_t kDomainLatches = 4, kArithmeticLatches = 2;
  enum class Keep : std::uint8_t { First, Last };

  void latch(Builder& b, Value variable, Keep keep, Tag tag, Value condition,
             const std::vector<Value>& operands);
  Id write_helper(Value variable, Keep keep, Word components, std::size_t operands);

  Module& module_;
  std::vector<Value> variables_;
  std::vector<Value> faults_;
  std::vector<Value> operands_;
  Value nans_;

  std::array<Value, kFaultCount> by_fault_;
  std::array<Value, kDomainLatches + kArithmeticLatches> shared_;
  std::size_t domain_sites_ = 0;
  std::size_t arithmetic_sites_ = 0;
  Word scalar_sinks_ = 0;
  std::map<std::array<Word, 3>, Id> helpers_;  // By variable, components and operands.
};

}  // namespace shadermend
