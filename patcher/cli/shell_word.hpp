#pragma once

#include <string>
#include <string_view>

namespace shadermend {

// As one word for a shell, and printable.
std::string shell_word(std::string_view text);

}  // namespace shadermend
