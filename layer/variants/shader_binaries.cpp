#include "variants/shader_binaries.hpp"

#include <cstring>

#include "base/multiples.hpp"

namespace shadermend::layer {
namespace {

constexpr std::size_t kAlignment = 16;

struct Directory {
  static constexpr std::uint64_t kMagic = 0x737261762D646D73;  // "smd-vars"
  struct Part {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  std::uint64_t magic = kMagic;
  std::uint64_t size = sizeof(Directory);  // With the binaries that follow.
  std::array<Part, kDrawStates> parts;
};
static_assert(sizeof(Directory) % kAlignment == 0);

}  // namespace

VkResult pack_binaries(VkDevice device, PFN_vkGetShaderBinaryDataEXT get,
                       const ShaderVariants& variants, std::size_t* size, void* data) {
  const auto& handles = variants.handles;
  Directory directory;
  for (DrawState state = 0; state < kDrawStates; ++state) {
    Directory::Part& part = directory.parts[state];
    part = directory.parts[std::ranges::find(handles, handles[state]) - handles.begin()];
    if (part.offset != 0) continue;
    std::size_t bytes = 0;
    if (const VkResult result = get(device, handles[state], &bytes, nullptr)) return result;
    part = {directory.size, bytes};
    directory.size += next_multiple(bytes, kAlignment);
  }
  const bool fits = data == nullptr || *size >= directory.size;
  *size = fits ? static_cast<std::size_t>(directory.size) : 0;
  if (!fits) return VK_INCOMPLETE;
  if (data == nullptr) return VK_SUCCESS;

  std::memset(data, 0, *size);
  std::memcpy(data, &directory, sizeof directory);
  for (DrawState state = 0; state < kDrawStates; ++state) {
    auto bytes = static_cast<std::size_t>(directory.parts[state].size);
    std::byte* const place = static_cast<std::byte*>(data) + directory.parts[state].offset;
    if (const VkResult result = get(device, handles[state], &bytes, place)) return result;
  }
  return VK_SUCCESS;
}

std::span<const std::byte> unpack_binary(const VkShaderCreateInfoEXT& info, DrawState state) {
  Directory directory;
  if (info.codeType != VK_SHADER_CODE_TYPE_BINARY_EXT || info.codeSize < sizeof directory)
    return {};
  std::memcpy(&directory, info.pCode, sizeof directory);
  const auto is_inside = [&](const Directory::Part& part) {
    return part.offset % kAlignment == 0 && part.offset <= info.codeSize && part.size != 0 &&
           part.size <= info.codeSize - part.offset;
  };
  if (directory.magic != Directory::kMagic || !std::ranges::all_of(directory.parts, is_inside))
    return {};
  const Directory::Part& part = directory.parts[state];
  return {static_cast<const std::byte*>(info.pCode) + part.offset,
          static_cast<std::size_t>(part.size)};
}

}  // namespace shadermend::layer
