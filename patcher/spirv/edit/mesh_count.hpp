// Takes the count of a mesh shader's workgroups there from its task shader, in three more words at
// the end of their payload. Neither change may reach the driver without the other.
#pragma once

#include <vector>

#include "spirv/analysis/entry_points.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

// `b` is in the code of `mesh`. Throws Declined if `task` could not send it.
Value receive_mesh_count(Builder& b, const EntryPoint& mesh, Words task);
// Whether the module declares the builtin, and so may ask for that change.
bool reads_workgroup_count(Words mesh);
// Whether the module has had that change.
bool receives_mesh_count(Words mesh);

// The task shader for such a module. Throws Declined or Malformed.
std::vector<Word> send_mesh_count(Words task, Words mesh);

}  // namespace shadermend
