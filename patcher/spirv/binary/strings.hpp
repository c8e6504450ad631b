// A module's OpStrings.
#pragma once

#include <string_view>

#include "spirv/binary/words.hpp"

namespace shadermend {

// Calls visit(Id, std::string_view) for each. They come before the functions, so it stops there.
template <class Visit>
void for_each_string(Words module, Visit visit) {
  for (std::size_t at = kHeaderWords; at < module.size();) {
    const Word length = length_of(module[at]);
    const spv::Op op = opcode_of(module[at]);
    if (length == 0 || length > module.size() - at || op == spv::OpFunction) return;
    if (op == spv::OpString && length > 2) {
      visit(module[at + 1], literal_string(module.subspan(at + 2, length - 2)));
    }
    at += length;
  }
}

// The name that DXVK or vkd3d-proton gave the Direct3D shader behind this module, which all its
// variants share: "FS_<SHA-1>", "fs.<MD5>" or "<hash>.dxil", say. Empty if there is none.
std::string_view translator_name(Words module);

}  // namespace shadermend
