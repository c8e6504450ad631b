#include "control/shader_list.hpp"

#include <algorithm>

#include "engine/record.hpp"
#include "live/live.hpp"

namespace shadermend::layer {

std::vector<ipc::ShaderInfo> ShaderList::shaders() {
  std::vector<ipc::ShaderInfo> all;
  std::unordered_map<std::uint64_t, std::size_t> places;
  std::unordered_map<std::uint64_t, LastingNames> names;
  for (ShaderInUse& known : known_shaders()) {
    const auto [place, is_new] = places.try_emplace(known.hash, all.size());
    if (is_new) {
      LastingNames& own = names[known.hash];
      if (const auto earlier = names_.find(known.hash); earlier != names_.end()) {
        own = earlier->second;
      } else if (const std::optional<std::vector<Word>> code = original_code(known.hash)) {
        ShaderRecord record = describe_shader(*code);
        own = {record.fingerprint.value_or(0), std::move(record.translator_name)};
      }
      all.push_back({known.hash, own.fingerprint, own.translator_name, std::move(known.name)});
    }
    ipc::ShaderInfo& shader = all[place->second];
    shader.stages.emplace_back(name_of(known.stage));
    shader.uses += known.uses;
    shader.is_replaced |= !known.replacement.empty();
    for (std::string& patch : known.patches) {
      if (std::ranges::count(shader.patches, patch) == 0)
        shader.patches.push_back(std::move(patch));
    }
  }
  names_ = std::move(names);
  std::ranges::stable_sort(all, std::greater(), &ipc::ShaderInfo::uses);
  return all;
}

}  // namespace shadermend::layer
