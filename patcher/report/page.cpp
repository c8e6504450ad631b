#include "report/page.hpp"

#include <zlib.h>

#include <cctype>
#include <new>

#include "base/text.hpp"

namespace shadermend::report {
namespace {

#include "page.inc"

// So that no name can end the element that it is in.
std::string without_tags(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char letter : json) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

std::string json_element(const std::string& id, std::string_view json) {
  return "<script type=\"application/json\" id=\"" + id + "\">" + without_tags(json) +
         "</script>\n";
}

// A file's name may hold any bytes.
std::string quoted_url(std::string_view path) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string url = "\"";
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || std::string_view("/._-").find(letter) != std::string::npos) {
      url += letter;
    } else {
      url += {'%', kDigits[byte >> 4], kDigits[byte & 15]};
    }
  }
  return url + '"';
}

std::vector<Bytef> deflated(std::string_view text) {
  uLongf size = ::compressBound(text.size());
  std::vector<Bytef> bytes(size);
  if (::compress(bytes.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size()) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  bytes.resize(size);
  return bytes;
}

// Without padding, which browsers do not need.
std::string to_base64(const std::vector<Bytef>& bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  unsigned bits = 0;
  unsigned count = 0;
  for (const Bytef byte : bytes) {
    bits = bits << 8 | byte;
    for (count += 8; count >= 6; count -= 6) text += kDigits[bits >> (count - 6) & 63];
  }
  if (count != 0) text += kDigits[bits << (6 - count) & 63];
  return text;
}

}  // namespace

std::string page_start(std::string_view index_json, const std::vector<std::string>& files) {
  std::vector<std::string> urls;
  urls.reserve(files.size());
  for (const std::string& file : files) urls.push_back(quoted_url(file));
  return std::string(kPageHtml) + "<style>\n" + kPageCss + "</style>\n" +
         json_element("index", index_json) + json_element("files", "[" + joined(urls, ",") + "]") +
         "<script>\n" + kPageJs + "</script>\n";
}

std::string inline_part(std::string_view script) {
  return "<script>" + std::string(script) + "</script>\n";
}

std::string part_script(std::size_t number, std::string_view details_json) {
  return "takePart(" + std::to_string(number) + ", " + without_tags(details_json) + ");\n";
}

std::string compressed_part_script(std::size_t number, std::string_view details_json) {
  return part_script(number, '"' + to_base64(deflated(details_json)) + '"');
}

}  // namespace shadermend::report
