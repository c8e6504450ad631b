// JSON for code that must survive running out of memory. nlohmann/json parses and escapes, but its
// own tree is not used: that allocates in its destructor, where a failure ends the process.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace shadermend {

class BadJson : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class PlainJson {
 public:
  // Text, a count, an array with no items yet, and an object with no members yet.
  explicit PlainJson(std::string_view text) : kind_(Kind::Text), text_(text) {}
  explicit PlainJson(std::uint64_t count) : kind_(Kind::Count), count_(count) {}
  static PlainJson array() { return PlainJson(Kind::Array); }
  static PlainJson object() { return PlainJson(Kind::Object); }

  // To an array, and to an object.
  void add(PlainJson item) { items_.push_back(std::move(item)); }
  template <class Value>
  void add(std::string_view key, Value&& value) {
    items_.emplace_back(std::forward<Value>(value)).key_ = key;
  }

  // Indented. Bytes that are not UTF-8 become U+FFFD.
  std::string dump() const;

  bool has(std::string_view key) const {
    return std::ranges::find(items_, key, &PlainJson::key_) != items_.end();
  }

  // These throw BadJson: for bad syntax or a limit passed, and for a missing or mistyped member.
  static PlainJson parse(std::string_view text);
  const std::string& text_at(std::string_view key) const { return at(key, Kind::Text).text_; }
  std::uint64_t count_at(std::string_view key) const { return at(key, Kind::Count).count_; }
  const PlainJson& object_at(std::string_view key) const { return at(key, Kind::Object); }
  const std::vector<PlainJson>& items_at(std::string_view key) const {
    return at(key, Kind::Array).items_;
  }

 private:
  enum class Kind : std::uint8_t { Text, Count, Array, Object, Other };
  class Reader;

  explicit PlainJson(Kind kind) : kind_(kind) {}
  const PlainJson& at(std::string_view key, Kind kind) const;
  void append_to(std::string& out, const std::string& margin) const;

  Kind kind_;
  std::string key_;  // In the object that holds it.
  std::string text_;
  std::uint64_t count_ = 0;
  std::vector<PlainJson> items_;
};

}  // namespace shadermend
