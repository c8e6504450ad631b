#include "base/plain_json.hpp"

#include <array>
#include <nlohmann/json.hpp>

namespace shadermend {
namespace {

using Json = nlohmann::json;

// A tree is printed and destroyed by recursion.
constexpr std::size_t kMaxDepth = 16;
constexpr std::size_t kMaxValues = 1'000'000;

std::string escaped(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

class PlainJson::Reader final : public Json::json_sax_t {
 public:
  // The document becomes the one item of `holder`.
  explicit Reader(PlainJson& holder) : open_{&holder} {}

  bool string(std::string& text) override { return add(PlainJson(text)); }
  bool number_unsigned(std::uint64_t count) override { return add(PlainJson(count)); }
  bool null() override { return add_other(); }
  bool boolean(bool) override { return add_other(); }
  bool number_integer(std::int64_t) override { return add_other(); }
  bool number_float(double, const std::string&) override { return add_other(); }
  bool binary(Json::binary_t&) override { return add_other(); }

  bool start_array(std::size_t) override { return open(Kind::Array); }
  bool start_object(std::size_t) override { return open(Kind::Object); }
  bool end_array() override { return close(); }
  bool end_object() override { return close(); }
  bool key(std::string& name) override {
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
    throw BadJson(error.what());
  }

 private:
  bool add(PlainJson value) {
    if (++values_ > kMaxValues)
      throw BadJson("more than " + std::to_string(kMaxValues) + " values");
    open_.back()->add(std::exchange(key_, {}), std::move(value));
    return true;
  }
  bool add_other() { return add(PlainJson(Kind::Other)); }

  bool open(Kind kind) {
    if (open_.size() > kMaxDepth) throw BadJson("nested deeper than " + std::to_string(kMaxDepth));
    add(PlainJson(kind));
    open_.push_back(&open_.back()->items_.back());
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  std::vector<PlainJson*> open_;
  std::string key_;
  std::size_t values_ = 0;
};

PlainJson PlainJson::parse(std::string_view text) {
  PlainJson holder = array();
  Reader reader(holder);
  Json::sax_parse(text, &reader);
  return std::move(holder.items_.front());
}

const PlainJson& PlainJson::at(std::string_view key, Kind kind) const {
  constexpr std::array kNames{"text", "count", "array", "object", "value"};
  for (const PlainJson& item : items_) {
    if (item.key_ == key && item.kind_ == kind) return item;
  }
  throw BadJson(std::string("no ") + kNames[static_cast<std::size_t>(kind)] + " named '" +
                std::string(key) + "'");
}

std::string PlainJson::dump() const {
  std::string out;
  append_to(out, "\n");
  return out;
}

void PlainJson::append_to(std::string& out, const std::string& margin) const {
  switch (kind_) {
    case Kind::Text: out += escaped(text_); return;
    case Kind::Count: out += std::to_string(count_); return;
    case Kind::Other: out += "null"; return;
    default: break;
  }
  const bool is_object = kind_ == Kind::Object;
  const std::string inner = margin + "  ";
  out += is_object ? '{' : '[';
  for (const PlainJson& item : items_) {
    out += inner;
    if (is_object) out += escaped(item.key_) + ": ";
    item.append_to(out, inner);
    out += &item == &items_.back() ? margin : ",";
  }
  out += is_object ? '}' : ']';
}

}  // namespace shadermend
