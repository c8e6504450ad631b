// The files that are installed, and their removal.
#include <gtest/gtest.h>

#include "install/installed.hpp"
#include "support/text.hpp"

namespace shadermend::test {
namespace {

namespace fs = std::filesystem;

TEST(Prefix, NothingInItLeadsBackToTheCheckout) {
  need_program("readelf");
  const Installed copy;
  int binaries = 0;
  for (const std::string& name : files_in(copy.prefix())) {
    std::string text = read_file(copy / name);
    if (text.starts_with("\177ELF")) {
      ++binaries;
      text = succeed({"readelf", "--dynamic", copy / name}).out;
      EXPECT_FALSE(contains(text, "PATH)")) << name;
      EXPECT_FALSE(contains(text, "SPIRV")) << name;
    }
    for (const std::string& place :
         {source_folder() + "/", build_folder() + "/", std::string(".deps")}) {
      EXPECT_FALSE(contains(text, place)) << name;
    }
  }
  EXPECT_GE(binaries, 3);
}

TEST(Prefix, UninstallLeavesOnlyTheUsersFiles) {
  const Installed copy;
  const std::vector<std::string> others{"bin/other", "share/shadermend/rules.d/mine.toml",
                                        "share/vulkan/implicit_layer.d/other.json"};
  for (const std::string& name : others) write_file(copy / name, "");
  EXPECT_EQ(run_command({copy / "share/shadermend/uninstall", "--help"}).status, 2);
  ASSERT_TRUE(file_exists(copy.program()));
  succeed({copy / "share/shadermend/uninstall"});
  EXPECT_EQ(files_in(copy.prefix()), others);
  EXPECT_FALSE(fs::exists(copy / "share/doc/shadermend"));
}

TEST(Prefix, HasSamplesThatItsProgramCompiles) {
  const Installed copy;
  const std::string samples = copy / "share/shadermend/samples/";
  EXPECT_EQ(files_in(samples + "rewrite"), files_in(source_folder() + "/samples/rewrite"));
  succeed({copy.program(), "compile", samples + "rewrite/fuse.glsl", "-o", copy / "fuse.spv"});
  succeed({copy.program(), "compile", samples + "library/math.glsl", "-o", copy / "math.spv"});
}

TEST(Prefix, HasTheLicenceOfEachLibraryThatIsCompiledIn) {
  if (!file_exists("/etc/debian_version")) skip("other systems may not keep every licence");
  const Installed copy;
  const std::string folder = copy / "share/doc/shadermend/third-party/";
  for (const auto& [library, holder] :
       std::map<std::string, std::string>{{"CLI11", "Cincinnati"},
                                          {"fmt", "Zverovich"},
                                          {"glslang", "3Dlabs"},
                                          {"libstdc++", "RUNTIME LIBRARY EXCEPTION"},
                                          {"nlohmann-json", "Lohmann"},
                                          {"SPIRV-Cross", "Apache"},
                                          {"SPIRV-Headers", "Khronos"},
                                          {"SPIRV-Tools", "Khronos"},
                                          {"toml++", "Gillard"},
                                          {"Vulkan-Headers", "Khronos"},
                                          {"xxHash", "Collet"}}) {
    EXPECT_TRUE(contains(read_file(folder + library + ".txt"), holder)) << library;
  }
  // The files of SPIRV-Tools and libstdc++ only point to these.
  EXPECT_TRUE(contains(read_file(folder + "Apache-2.0.txt"), "TERMS AND CONDITIONS"));
  EXPECT_TRUE(contains(read_file(folder + "GPL.txt"), "TERMS AND CONDITIONS"));
  for (const std::string& name : files_in(folder)) EXPECT_FALSE(fs::is_symlink(folder + name));
}

TEST(Prefix, RunWarnsOfA32BitProgramWhenThatLayerIsMissing) {
  const Installed copy;
  fs::remove(copy / LIBRARY_DIR "/libVkLayer_shadermend_patch_32.so");
  const TempFolder folder;
  // Only the start of an ELF header: the warning comes before the program fails to start.
  fs::permissions(folder.write("old-game", std::string_view("\177ELF\1\0", 6)),
                  fs::perms::owner_all);
  const std::string warning = "old-game is a 32-bit program";
  EXPECT_TRUE(contains(
      run_command({copy.program(), "run", "--", "./old-game"}, {.folder = folder.path()}).err,
      warning));
  EXPECT_TRUE(contains(run_command({copy.program(), "run", "--", "old-game"},
                                   {.environment = {{"PATH", folder.path()}}})
                           .err,
                       warning));
  EXPECT_EQ(succeed({copy.program(), "run", "--", "true"}).err, "");
}

TEST(InstallScript, RefusesABadPrefixBeforeItBuilds) {
  const TempFolder folder;
  const auto refusal = [](const std::string& prefix) {
    const Ran ran = run_command({source_folder() + "/scripts/install", prefix});
    EXPECT_NE(ran.status, 0);
    return ran.err;
  };
  EXPECT_TRUE(contains(refusal(folder / "a:b"), "allow no :"));
  EXPECT_TRUE(contains(refusal(folder.write("file", "") + "/below"), "file is not a folder"));
  EXPECT_TRUE(contains(refusal(""), "the prefix is empty"));
  EXPECT_TRUE(contains(refusal("--32"), "unknown option '--32'"));
}

}  // namespace
}  // namespace shadermend::test
