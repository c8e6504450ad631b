// The shaders that the runs have dumped. A translator makes several modules from one shader, and a
// rule names them all alike, so they count as one.
#pragma once

#include <map>

#include "engine/record.hpp"
#include "find/candidates.hpp"

namespace shadermend::find {

// By the name that a rule would give it.
std::uint64_t id_of(const ShaderRecord& record);

class Inventory {
 public:
  explicit Inventory(Path dump) : dump_(std::move(dump)) {}

  // The modules in the dump that have not been added yet.
  std::vector<Shader> survey(const Candidates& candidates) const;
  void add(const Shader& module);

  const Path& dump() const { return dump_; }
  bool empty() const { return ids_.empty(); }
  // Of the modules of these shaders, or of all, as they were when first needed.
  std::vector<ShaderRecord> records(const ShaderIds& shaders = {}) const;
  // As the last run left it.
  ShaderRecord latest_record(std::uint64_t hash) const;

 private:
  Path dump_;
  std::map<std::uint64_t, std::uint64_t> ids_;          // By hash.
  std::multimap<std::uint64_t, std::uint64_t> hashes_;  // By id.
  mutable std::map<std::uint64_t, ShaderRecord> records_;
};

}  // namespace shadermend::find
