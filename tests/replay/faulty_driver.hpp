// Shaders for a driver with the simulated defect crash-on.
#pragma once

#include <algorithm>

#include "archive/archive_writer.hpp"
#include "cli/program.hpp"
#include "support/stack.hpp"

namespace shadermend::test {

inline constexpr const char* kCrash = "crash-on:op=OpUMulExtended";
inline constexpr const char* kHang = "crash-on:op=OpUMulExtended:how=hang";

class FaultyDriver : public Program {
 protected:
  void SetUp() override { need_driver(); }

  // As find_client runs them: `x` is -1, and the result must be 1.
  static std::vector<Word> for_client(const std::string& body, const std::string& more = "") {
    return glsl(Stage::Compute,
                "layout(local_size_x = 1) in;\n"
                "layout(binding = 0) buffer Data { float x; uint result; };\n" +
                    more + "void main() {" + body + "}")
        .words;
  }
  std::vector<Word> innocent_numbered(Word number) const {
    std::vector<Word> words = innocent;
    std::ranges::replace(words, Word{0x5eed5eed}, number + 2);
    return words;
  }
  // With a module of each number, and the guilty one in the middle.
  std::string write_archive(Word modules) const {
    std::vector<std::string> entries;
    for (Word at = 0; at < modules; ++at) {
      entries.push_back(module_entry(at == modules / 2 ? guilty : innocent_numbered(at)));
    }
    return folder.write("game.foz", archive_of(entries));
  }

  const std::vector<Word> innocent = for_client("result = x < 0 ? 1u : 0x5eed5eedu;");
  const std::vector<Word> guilty = for_client(R"(
      float sum = 0;
      for (int i = 0; i < 9; ++i) sum += x < i ? sin(x * i) : fract(x);
      uint high, low;
      umulExtended(floatBitsToUint(x), 2u, high, low);
      switch (low) { case 1: sum *= 2; break; case 2: sum = twice(sum); }
      result = sum < 100 ? high : 0;)",
                                              "float twice(float a) { return a + a; }\n");
  const std::string guilty_hash = hash_text(module_hash(guilty));
  const std::string client = build_folder() + "/tests/find_client";
};

}  // namespace shadermend::test
