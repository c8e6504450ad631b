// Messages as bytes, the same in 32- and 64-bit processes. A number takes eight bytes, and a text
// or a list follows its length. A struct's fields() gives its members.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace shadermend::ipc {

class BadMessage : public std::runtime_error {
 public:
  BadMessage() : std::runtime_error("a malformed message") {}
};

template <class Value>
void append_encoded(std::string& bytes, const Value& value) {
  if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
    const auto number = static_cast<std::uint64_t>(value);
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    append_encoded(bytes, value.size());
    bytes += value;
  } else if constexpr (requires { value.size(); }) {
    append_encoded(bytes, value.size());
    for (const auto& item : value) append_encoded(bytes, item);
  } else {
    std::apply([&](const auto&... field) { (append_encoded(bytes, field), ...); },
               Value::fields(value));
  }
}

template <class Value>
void take_decoded(std::string_view& bytes, Value& value) {
  if constexpr (requires { Value::fields(value); }) {
    std::apply([&](auto&... field) { (take_decoded(bytes, field), ...); }, Value::fields(value));
  } else {
    std::uint64_t number = 0;
    if (bytes.size() < sizeof number) throw BadMessage();
    std::memcpy(&number, bytes.data(), sizeof number);
    bytes.remove_prefix(sizeof number);
    if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      value = static_cast<Value>(number);
      if (static_cast<std::uint64_t>(value) != number) throw BadMessage();
    } else if constexpr (std::is_same_v<Value, std::string>) {
      if (number > bytes.size()) throw BadMessage();
      value = bytes.substr(0, static_cast<std::size_t>(number));
      bytes.remove_prefix(value.size());
    } else {
      // One at a time, so that a false length reserves nothing.
      for (; number != 0; --number) take_decoded(bytes, value.emplace_back());
    }
  }
}

template <class Value>
std::string encoded(const Value& value) {
  std::string bytes;
  append_encoded(bytes, value);
  return bytes;
}

// Throws BadMessage.
template <class Value>
Value decoded(std::string_view bytes) {
  Value value{};
  take_decoded(bytes, value);
  if (!bytes.empty()) throw BadMessage();
  return value;
}

}  // namespace shadermend::ipc
