// The page's text. All that comes from a dump goes into it as JSON, which its scripts show as text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shadermend::report {

// All that the first screen needs. `files` are the parts' paths from the page; without them,
// inline_part() of each must follow.
std::string page_start(std::string_view index_json, const std::vector<std::string>& files = {});
std::string inline_part(std::string_view script);
inline constexpr std::string_view kPageEnd = "</body>\n</html>\n";

// A script, because a page that is opened as a file may load no other kind of data.
std::string part_script(std::size_t number, std::string_view details_json);
std::string compressed_part_script(std::size_t number, std::string_view details_json);

}  // namespace shadermend::report
