// What a value's own definition proves about it, so that a patch can skip a needless guard.
#pragma once

#include "spirv/ir/module.hpp"

namespace shadermend {

// Whether `x` is a constant scalar or vector, and each component passes the test. The first gives
// the test zero-extended bits; the second is for floats.
bool constant_bits_are(Value x, Callback<bool(std::uint64_t)> test);
bool constant_reals_are(Value x, Callback<bool(double)> test);

// Of a float or an integer, in every component. A denormal counts as 0: a driver may flush it.
bool is_never_zero(Value x);
// Of a float. It may still be NaN.
bool is_never_negative(Value x);

// The largest finite number of a float type.
double largest_float(Type type);

}  // namespace shadermend
