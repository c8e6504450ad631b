// An installed copy patches applications of both widths.
#include <gtest/gtest.h>

#include "install/installed.hpp"
#include "support/text.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kI386 = I386;

void expect_main_job(const Installed& copy, const std::string& client, const std::string& bits,
                     const Environment& environment = {}) {
  for (const std::string way : {"run", "implicit", "explicit"}) {
    Launch launch{environment};
    if (way != "run") launch.environment["XDG_DATA_DIRS"] = copy / "share";
    const Ran ran = succeed({source_folder() + "/tests/install/main_job.sh", way, copy.program(),
                             build_folder() + client, bits},
                            launch);
    EXPECT_EQ(ran.err, "") << way;
  }
}

TEST(MovedPrefix, PatchesAnApplicationInEachWay) {
  need_driver();
  expect_main_job(Installed(), "/tests/install_client", std::to_string(8 * sizeof(void*)));
}

TEST(MovedPrefix, PatchesA32BitApplicationInEachWay) {
  if (kI386.empty()) skip("the 32-bit layer is not built; scripts/test --32-bit builds it");
  need_stack("system", "has a 32-bit loader and driver");
  const std::string libraries = std::string(kI386) + "/usr/lib/i386-linux-gnu";
  const std::string driver = libraries + "/libvulkan_lvp.so";
  if (!file_exists(driver)) missing("there is no 32-bit lavapipe; run scripts/setup 32-bit-test");
  const TempFolder folder;
  const std::string manifest =
      folder.write("driver.json", R"({"file_format_version": "1.0.0", "ICD": {"api_version": )"
                                  R"("1.3.0", "library_path": "libvulkan_lvp.so"}})");
  expect_main_job(
      Installed(), "/32/tests/install_client_32", "32",
      {{"VK_DRIVER_FILES", manifest},
       {"LD_LIBRARY_PATH", libraries + ":" + std::string(kI386) + "/lib/i386-linux-gnu"}});
}

TEST(MovedPrefix, CheckNamesItsLibraries) {
  need_driver();
  const Installed copy;
  const std::string stem = copy / LIBRARY_DIR "/libVkLayer_shadermend_patch";
  const std::string out = succeed({copy.program(), "check"}).out;
  EXPECT_TRUE(contains(out, "`shadermend run`: found; the loader loads " + stem + ".so\n"));
  EXPECT_TRUE(
      contains(out, "32-bit programs:   " + (kI386.empty() ? "not installed" : stem + "_32.so")));
}

}  // namespace
}  // namespace shadermend::test
