// Makes one module smaller while it stays valid and keeps its fault.
#pragma once

#include "base/callback.hpp"
#include "os/signals.hpp"
#include "pass/context.hpp"

namespace shadermend::reduce {

struct ShrinkJudge {
  Features features;  // For the validator.
  Callback<bool(Words candidate)> has_fault;
  // Gets each module that has the fault and is smaller than all before it.
  Callback<void(Words best)> keep;
};

// A module that the validator refuses gains no other first complaint. Returns why spirv-reduce
// could not finish, if it could not. Throws Stopped.
std::optional<std::string> shrink(Words module, const ShrinkJudge& judge, const Signals& signals);

std::size_t instruction_count(Words module);

}  // namespace shadermend::reduce
