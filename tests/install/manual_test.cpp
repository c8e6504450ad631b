// The man page as man shows it, and completion as each shell does it on a terminal.
#include <gtest/gtest.h>

#include <sstream>

#include "install/installed.hpp"
#include "pass/registry.hpp"
#include "support/text.hpp"

namespace shadermend::test {
namespace {

constexpr const char* kCommands[] = {
#define COMMAND(name) #name,
#include "cli/commands.inc"
#undef COMMAND
};

TEST(ManPage, HasEveryOptionExampleAndPatch) {
  need_program("man");
  const Installed copy;
  const Ran page = succeed({"man", "--warnings", "-M", copy / "share/man", "shadermend"},
                           {.environment = {{"MANWIDTH", "200"}, {"LC_ALL", "C.UTF-8"}}});
  EXPECT_EQ(page.err, "");
  for (const std::string command : kCommands) {
    const std::size_t start = page.out.find("\n   " + command + "\n");
    ASSERT_NE(start, std::string::npos) << command;
    const std::string section = page.out.substr(start, page.out.find("Examples:", start) - start);
    std::istringstream help(run_program({command, "--help"}).out);
    for (std::string line; std::getline(help, line);) {
      if (line.starts_with("  shadermend ")) {
        EXPECT_TRUE(contains(page.out, line));
      } else if (line.starts_with("  -")) {
        EXPECT_TRUE(contains(section, line.substr(0, line.find("  ", 2))));
      }
    }
  }
  for (const auto& patches : {all_patches(), all_defects()}) {
    for (const Patch* patch : patches) EXPECT_TRUE(contains(page.out, std::string(patch->summary)));
  }
}

// What is typed after "shadermend", before a tab; and the command line that results.
constexpr std::pair<const char*, const char*> kCompletions[] = {
    {"insp", "inspect"},
    {"help insp", "help inspect"},
    {"run --vali", "run --validate"},
    {"run -p compute-b", "run -p compute-builtins"},
    {"run -p isnan,neut", "run -p isnan,neutral"},
    {"run --patches=tess-limit:max=8,safe-po", "run --patches=tess-limit:max=8,safe-pow"},
    {"run --defects folded", "run --defects folded-isnan"},
    {"run --log de", "run --log debug"},
    {"run --dump sha", "run --dump shaders"},
    {"run -p isnan -- ./ga", "run -p isnan -- ./game"},
    {"patch --assume sampleR", "patch --assume sampleRateShading"},
    {"patch --stage frag", "patch --stage fragment"},
    {"patch --no-validate wa", "patch --no-validate water fall.spv"},
    {"list safe-po", "list safe-pow"},
    {"live cl", "live clear"},
    {"live list --js", "live list --json"},
    {"live patch 1c14 safe-po", "live patch 1c14 safe-pow"},
    {"live save -o wa", "live save -o water fall.spv"},
    {"answer un", "answer undo"},
    {"diff --color ne", "diff --color never"},
};

// `start` defines shadermend() to add its arguments to the file `lines`.
void expect_completions(const std::string& shell, const std::string& start) {
  need_program(shell.substr(0, shell.find(' ')));
  need_program("script");
  const TempFolder folder;
  folder.write("water fall.spv", "");
  folder.write("shaders/a", "");
  folder.write("shadow.txt", "");
  std::filesystem::permissions(folder.write("game", ""), std::filesystem::perms::owner_all);
  folder.write("start", start);
  std::string keys = "source ./start\n";
  std::string expected;
  for (const auto& [typed, completed] : kCompletions) {
    keys += "shadermend " + std::string(typed) + "\t\n";
    expected += std::string(completed) + "\n";
  }
  succeed({"script", "--quiet", "--command", shell, "/dev/null"},
          {.environment = {{"HOME", folder.path()},
                           {"TERM", "vt100"},
                           {"SHARE", build_folder() + "/share"}},
           .input = keys + "exit\n",
           .folder = folder.path()});
  std::string lines = read_file(folder / "lines");
  // Shells differ in whether a folder keeps its slash.
  if (const auto at = lines.find("/\n"); at != std::string::npos) lines.erase(at, 1);
  EXPECT_EQ(lines, expected);
}

constexpr const char* kRecord = "shadermend() { echo \"$*\" >>lines; }\n";
constexpr const char* kBash = R"(source "$SHARE/bash-completion/completions/shadermend")";

TEST(Completion, InBash) { expect_completions("bash --norc", kRecord + std::string(kBash)); }

TEST(Completion, InBashWithItsCompletionPackage) {
  const std::string package = "/usr/share/bash-completion/bash_completion";
  if (!file_exists(package)) missing("bash-completion is not installed");
  expect_completions("bash --norc", kRecord + ("source " + package + "\n") + kBash);
}

TEST(Completion, InZsh) {
  expect_completions("zsh -f", kRecord + std::string(R"(fpath+=("$SHARE/zsh/site-functions")
autoload compinit && compinit -u -D)"));
}

TEST(Completion, InFish) {
  expect_completions("fish --no-config", R"(function shadermend; echo $argv >>lines; end
source "$SHARE/fish/vendor_completions.d/shadermend.fish")");
}

}  // namespace
}  // namespace shadermend::test
