#pragma once

#include <vector>

#include "base/callback.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::reduce {

inline std::vector<Word> without_instructions(Words module, Callback<bool(Words)> is_dropped) {
  std::vector<Word> kept(module.begin(), module.begin() + kHeaderWords);
  for_each_instruction(module, [&](Words each) {
    if (!is_dropped(each)) kept.insert(kept.end(), each.begin(), each.end());
  });
  return kept;
}

}  // namespace shadermend::reduce
