#pragma once

#include <nlohmann/json.hpp>

namespace shadermend {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD, and all but ASCII is escaped, so no name can steer a
// terminal. An `indent` of -1 gives one line.
inline std::string json_text(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace shadermend
