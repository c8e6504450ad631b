// Finds a module's tests for NaN and infinity, however they are written.
#pragma once

#include "pass/pass.hpp"

namespace shadermend {

enum class FloatTest : std::uint8_t { IsNan, IsNotNan, IsInf };

// `make` gets the value that is tested, and answers as for Pass::replace.
void replace_nan_tests(Pass& pass, Callback<Value(Builder&, FloatTest, Value)> make);

}  // namespace shadermend
