// Steam's container has a /usr and an /etc of its own, and shows the system's under /run/host.
#pragma once

#include <filesystem>

namespace shadermend {

// It lies in one of the folders that the container does not take from the system.
bool is_replaced_in_container(const std::filesystem::path& path);

// Where this process finds what is at `path` outside the container, also through links that lead
// into those folders. `path` itself if it is there, or if nothing is found.
std::filesystem::path reachable(const std::filesystem::path& path);

}  // namespace shadermend
