#include "base/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace shadermend {

void Digest::add(std::string_view text) { value_ = XXH64(text.data(), text.size(), value_); }

void Digest::add(std::uint64_t number) { value_ = XXH64(&number, sizeof number, value_); }

}  // namespace shadermend
