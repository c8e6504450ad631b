// The layer's library is loaded into applications that bring their own C++ runtime.
#include <sstream>

#include "layer/support/mock_test.hpp"
#include "support/stack.hpp"

namespace shadermend::layer_test {
namespace {

// The last word of each line of the tool's output that holds `part`.
mock::Names last_words(std::vector<std::string> tool, std::string_view part) {
  test::need_program(tool[0]);
  tool.push_back(layer_library());
  const test::Ran ran = test::run_command(tool, {.environment = {{"LC_ALL", "C"}}});
  EXPECT_EQ(ran.status, 0) << ran.err;
  mock::Names words;
  std::istringstream lines(ran.out);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(part) != std::string::npos) words.insert(line.substr(line.rfind(' ') + 1));
  }
  return words;
}

TEST(Library, ExportsOneSymbol) {
  EXPECT_EQ(last_words({"nm", "--dynamic", "--defined-only"}, ""),
            mock::Names{"vkNegotiateLoaderLayerInterfaceVersion"});
}

TEST(Library, NeedsOnlyTheCRuntime) {
  mock::Names needed = last_words({"readelf", "--dynamic"}, "(NEEDED)");
  EXPECT_EQ(needed.erase("[libc.so.6]"), 1U);
  needed.erase("[libm.so.6]");
  needed.erase("[libgcc_s.so.1]");
  // The dynamic linker is a part of libc, and holds its thread-local storage.
  std::erase_if(needed, [](const std::string& name) { return name.starts_with("[ld-linux"); });
  EXPECT_EQ(needed, mock::Names{});
}

TEST(Library, LooksForLibrariesInNoFolderOfItsOwn) {
  EXPECT_EQ(last_words({"readelf", "--dynamic"}, "PATH)"), mock::Names{});
}

}  // namespace
}  // namespace shadermend::layer_test
