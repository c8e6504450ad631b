// What the user is told of a change.
#pragma once

#include "ipc/messages.hpp"

namespace shadermend::live {

// The reply's warnings, and a line for each reason why pipelines are not changed. Declines are left
// out unless they are `expected_to_apply`.
void print_shortfalls(const ipc::Reply& reply, bool expected_to_apply);

// "3 pipelines changed".
std::string outcome_text(const ipc::Reply& reply);

}  // namespace shadermend::live
