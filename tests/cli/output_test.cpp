#include <filesystem>

#include "base/text.hpp"
#include "program.hpp"
#include "spirv/binary/fingerprint.hpp"
#include "spirv/binary/strings.hpp"
#include "support/stack.hpp"

namespace shadermend::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

class Output : public Program {
 protected:
  Output() {
    folder.write("dump/" + busy_hash + ".spv", busy);
    folder.write("in.spv", busy);
    folder.write("in.spvasm", disassemble(plain));
  }
  Ran write(Names command, const Names& more) const {
    command.emplace_back("-o");
    command.insert(command.end(), more.begin(), more.end());
    return run(command);
  }
  void expect_only_force_replaces(const Names& command, const std::string& name,
                                  const char* cause) const {
    const std::string before = read_file(folder / name);
    fs::remove(folder / "link");
    fs::create_symlink(name, folder / "link");
    for (const std::string& output : {name, std::string("link")}) {
      EXPECT_TRUE(refuses(write(command, {output}), 1, cause)) << command[0];
      EXPECT_EQ(read_file(folder / name), before);
    }
    EXPECT_EQ(write(command, {"link", "--force"}).status, 0);
    EXPECT_NE(read_file(folder / name), before);
  }

  const std::vector<Names> commands{
      {"patch", "-p", "isnan", "in.spv"}, {"compile", "in.spvasm"}, {"report", "dump"}};
};

TEST_F(Output, OnlyForceReplacesAFileOfAnotherKind) {
  for (const Names& command : commands) {
    folder.write("notes.html", "<!DOCTYPE html>\nA day's work\n");
    expect_only_force_replaces(command, "notes.html", "it is not a");
    EXPECT_EQ(write(command, {"notes.html"}).status, 0) << "its own kind";
    EXPECT_EQ(write(command, {folder.write("empty", "")}).status, 0);
  }
  expect_only_force_replaces({"report", "dump"}, "dump/" + busy_hash + ".spv", "it is not a");
}

TEST_F(Output, OnlyForceReplacesAReadOnlyFile) {
  for (const Names& command : commands) {
    ASSERT_EQ(write(command, {command[0]}).status, 0);
    folder.write(command[0], read_file(folder / command[0]) + "more");
    fs::permissions(folder / command[0], fs::perms::owner_read);
    expect_only_force_replaces(command, command[0], "read-only");
  }
}

TEST_F(Output, OnlyForceReplacesTheSource) {
  fs::create_symlink("in.spvasm", folder / "link");
  EXPECT_TRUE(refuses(write(commands[1], {"link"}), 2, "overwrite the source"));
  EXPECT_EQ(write(commands[1], {"link", "--force"}).status, 0);
}

TEST_F(Output, AFolderThatCannotBeWrittenGivesOneError) {
  for (const std::string name : {"a.spv", "b.spv", "deep/c.spv"}) {
    folder.write("in/" + name, busy);
    fs::permissions(folder.write("out/" + name, plain), fs::perms::owner_read);
  }
  // Not even root can make a file in the second.
  for (const char* output : {"out", "/proc/self"}) {
    const Ran ran = write({"patch", "-p", "isnan", "in"}, {output});
    EXPECT_EQ(ran.status, 1);
    EXPECT_EQ(split(ran.err, "\n").size(), 1U) << ran.err;
  }
}

TEST_F(Output, ATildeIsTheHomeFolder) {
  folder.write("home/in.spv", busy);
  folder.write("home/fix.toml", "[[rule]]\npatches = 'isnan'\n");
  const Ran ran = run({"patch", "--rules=~/fix.toml", "~/in.spv", "--output=~/out.spv"},
                      {{"HOME", folder / "home"}});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_NE(read_words(folder / "home/out.spv"), busy);
}

TEST_F(Output, EveryByteOfAStringSurvivesAssembly) {
  std::string text = "caf\xc3\xa9 \\\\x41 ;\\\" ";
  for (int byte = 1; byte < 256; ++byte) text += {'\\', static_cast<char>(byte)};
  const std::vector<Word> words = with_string(plain, text);
  folder.write("in.spv", words);
  const std::string listing = output_of({"inspect", "--assembly", "in.spv"});
  EXPECT_FALSE(contains(listing, "\x1b"));
  folder.write("in.spvasm", "; a \"comment\n" + listing);
  output_of({"compile", "in.spvasm", "-o", "out.spv"});
  const std::vector<Word> again = read_words(folder / "out.spv");
  const auto string_of = [](Words module) {
    std::string found;
    for_each_string(module, [&](Id, std::string_view each) { found = each; });
    return found;
  };
  EXPECT_GT(string_of(words).size(), 255U);
  EXPECT_EQ(string_of(again), string_of(words));
}

TEST_F(Output, NoLogIsAddedToARuleFile) {
  const std::string rules = "[[rule]]\npatches = 'isnan'\n";
  folder.write("fix.toml", rules);
  EXPECT_TRUE(refuses(run({"run", "--log-file", "fix.toml", "--", "true"}), 2, "would spoil"));
  EXPECT_TRUE(refuses(run({"run", "--log-file", "fix.toml", "--rulez"}), 2, "--rules"));
  EXPECT_EQ(read_file(folder / "fix.toml"), rules);
  folder.write("rules", rules);
  EXPECT_TRUE(refuses(run({"run", "--log-file", "rules", "--", "true"}), 2, "would spoil"));
  EXPECT_EQ(run({"run", "--rulez"}, {{"SHADERMEND_LOG_FILE", "rules"}}).status, 2);
  EXPECT_EQ(read_file(folder / "rules"), rules);
}

TEST_F(Output, NamesWhatPastingDidToACommandLine) {
  EXPECT_TRUE(refuses(run({"run", "-p", "\u201cisnan\u201d", "--", "true"}), 2, "curly quotes"));
  EXPECT_TRUE(refuses(run({"run", "-p\u00a0isnan", "--", "true"}), 2, "no-break space"));
}

TEST_F(Output, ProbeRenewsItsOwnRulesAndLosesNoEdit) {
  need_driver();
  const Names healthy{"probe", "--only", "pixel-centre"};
  const Names faulty{"probe", "--only", "pixel-centre", "--defects", "integer-fragcoord"};
  const std::string mine = "[[rule]]\nname = 'mine'\npatches = 'isnan'\n";
  ASSERT_EQ(write(healthy, {"driver.toml"}).status, 0);
  folder.write("driver.toml", mine + read_file(folder / "driver.toml") + mine);
  ASSERT_EQ(write(faulty, {"driver.toml"}).status, 0);
  const std::string text = read_file(folder / "driver.toml");
  EXPECT_TRUE(text.starts_with(mine) && text.ends_with(mine)) << text;
  EXPECT_TRUE(contains(output_of({"check", "driver.toml"}), "valid, 3 rules"));

  folder.write("mine.toml", mine);
  expect_only_force_replaces(faulty, "mine.toml", "did not write it");
}

TEST_F(Output, InspectAndTheReportNameAShaderSoThatARuleLasts) {
  const std::string name = "10ebb7780a0fdbbd.dxil";
  folder.write("in/named.spv", with_string(busy, name));
  folder.write("in/plain.spv", plain);
  const std::string print = hash_text(fingerprint(plain));
  EXPECT_EQ(from_json(output_of({"inspect", "--json", "in/plain.spv"}), "data['fingerprint']"),
            print);
  EXPECT_TRUE(contains(output_of({"inspect", "in/plain.spv"}), print));
  output_of({"patch", "-p", "isnan", "--exe", "Game.exe", "--dump", "named", "in", "-o", "out"});
  const std::string page = output_of({"report", "named", "-o", "-"});
  EXPECT_TRUE(contains(page, R"(exe = \"Game.exe\"\nstring = \")" + name));
  EXPECT_TRUE(contains(page, R"(exe = \"Game.exe\"\nfingerprint = \")" + print));
}

}  // namespace
}  // namespace shadermend::test
