// toml++, set up for a layer: no streams or locale at run time, and little recursion.
#pragma once

#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#define TOML_FLOAT_CHARCONV 1
#define TOML_MAX_NESTED_VALUES 6
// Text such as "[=" trips assertions on the way to a proper error. Under NDEBUG toml++ would make
// them assumptions, which is worse.
#define TOML_ASSERT(condition) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")
