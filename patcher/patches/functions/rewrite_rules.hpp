// Patterns with the functions that replace them, indexed by the instruction that each ends with.
#pragma once

#include <string>
#include <vector>

#include "patches/functions/operand_filter.hpp"

namespace shadermend {

class RewriteRules {
 public:
  struct Overload {
    Pattern pattern;
    const Library::Function* replacement = nullptr;
    std::size_t rule = 0;  // In names().
  };
  // One form of one overload's root.
  struct Candidate {
    const Overload* overload = nullptr;
    std::uint16_t form = 0;
    // These two are the pattern's, which is seldom in the cache.
    FlatType result;
    bool serves_vectors = false;
    OperandFilter filter;
  };
  // In the order in which they are to be tried. An overload's forms are neighbours.
  struct Candidates {
    void add(const Candidate& candidate);

    std::vector<Candidate> all;
    std::vector<FilterGroup> groups;  // Of their filters, in the same order.
  };

  RewriteRules() = default;
  RewriteRules(const RewriteRules&) = delete;
  RewriteRules& operator=(const RewriteRules&) = delete;

  void add(const std::string& rule, Pattern pattern, const Library::Function& replacement);
  // Once all are added.
  void index();

  const std::vector<std::string>& names() const { return names_; }
  // A module that has none of these has no match.
  std::span<const Enumerant> triggers() const { return triggers_; }
  // Nor has one that lacks an operation of each pattern.
  bool may_match(const ModuleSummary& summary) const;
  // The instructions that a match can end with.
  std::span<const Enumerant> roots() const { return roots_; }
  // Null if there are none.
  const Candidates* candidates(Instruction root) const;

 private:
  void index(const Overload& overload);

  std::vector<std::string> names_;
  std::vector<Overload> overloads_;
  std::vector<Enumerant> triggers_;
  std::vector<Enumerant> roots_;
  // By overload, then by operation: the instructions that could be it.
  std::vector<std::vector<std::vector<Enumerant>>> needs_;
  // By the root's key. Those with an assembled result are at 0, and with OpBitcast.
  std::vector<Candidates> candidates_;
};

}  // namespace shadermend
