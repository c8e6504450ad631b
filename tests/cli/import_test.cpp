#include "program.hpp"

namespace shadermend::test {
namespace {

class Importing : public Program {
 protected:
  Ran convert(const std::string& keys) const {
    folder.write("fix/pyroveil.json", R"({"version": 2, "type": "pyroveil", )" + keys + "}");
    return run({"import", "fix/pyroveil.json", "-o", "out/fix.toml"});
  }
  static std::string matching(const std::string& selector) {
    return R"("matches": [{)" + selector + R"(, "action": {"glsl-roundtrip": true}}])";
  }
  std::vector<Word> under_the_fix(const std::vector<Word>& module) const {
    folder.write("in.spv", module);
    output_of({"patch", "--rules", "out/fix.toml", "in.spv", "-o", "out.spv"});
    return read_words(folder / "out.spv");
  }
  bool picks(const std::vector<Word>& module) const { return under_the_fix(module) != module; }
};

TEST_F(Importing, AnyOneKeyOfAMatchPicksAShader) {
  ASSERT_EQ(convert(matching(R"("fossilizeModuleHash": "0x)" + busy_hash +
                             R"(", "spirvExecutionModel": 5, "opStringSearch": "a*[1].dxil")"))
                .status,
            0);
  EXPECT_TRUE(picks(busy));
  EXPECT_TRUE(picks(test::compute("result = x;").words));
  EXPECT_TRUE(picks(with_string(plain, "dir/a*[1].dxil.x")));
  EXPECT_FALSE(picks(with_string(plain, "dir/ab1.dxil.x")));
  EXPECT_FALSE(picks(plain));
}

TEST_F(Importing, ARangeOfHashesIncludesItsEnds) {
  const std::string quoted = '"' + busy_hash + '"';
  ASSERT_EQ(
      convert(matching(R"("fossilizeModuleHashRange": [)" + quoted + "," + quoted + "]")).status,
      0);
  EXPECT_TRUE(picks(busy));
  EXPECT_FALSE(picks(plain));
}

TEST_F(Importing, AShaderInTheCacheIsUsedAsItIs) {
  folder.write("fix/cache/" + busy_hash + ".spv", plain);
  ASSERT_EQ(
      convert(matching(R"("spirvExecutionModel": 4)") + R"(, "roundtripCache": "cache")").status,
      0);
  std::filesystem::remove_all(folder / "fix");
  EXPECT_EQ(under_the_fix(busy), plain);
}

TEST_F(Importing, AShaderInTheCacheThatNoMatchPicksIsLeftAlone) {
  const std::vector<Word> named = with_string(busy, "water.dxil");
  const std::string hash = hash_text(module_hash(named));
  folder.write("fix/cache/" + hash + ".spv", plain);
  folder.write("fix/cache/" + hash + ".orig.spv", named);
  const std::pair<std::string, bool> cases[] = {
      {R"("fossilizeModuleHash": ")" + hash + '"', true},
      {R"("fossilizeModuleHashRange": ["1", "ffffffffffffffff"])", true},
      {R"("opStringSearch": "water")", true},
      {R"("fossilizeModuleHashRange": ["1", "2"])", false},
      {R"("opStringSearch": "fire")", false},
      {R"("spirvExecutionModel": 5)", false}};
  for (const auto& [selector, is_picked] : cases) {
    std::filesystem::remove_all(folder / "out");
    ASSERT_EQ(convert(matching(selector) + R"(, "roundtripCache": "cache")").status, 0);
    EXPECT_EQ(under_the_fix(named), is_picked ? plain : named) << selector;
  }
}

TEST_F(Importing, NamesWhatItCannotConvertAndKeepsTheRest) {
  const Ran ran = convert(R"("disabledExtensions": ["VK_NV_raw_access_chains", "no \"name"],
      "extra": 1, "matches": [{"fossilizeModuleHash": "xyz", "spirvExecutionModel": 4,
                               "action": {"glsl-roundtrip": true, "other": true}}])");
  EXPECT_EQ(ran.status, 0);
  for (const char* part : {"disabledExtensions[1]", "extra", "matches[0].fossilizeModuleHash",
                           "matches[0].action.other"}) {
    EXPECT_TRUE(contains(ran.err, std::string("not converted: ") + part));
  }
  EXPECT_TRUE(contains(read_file(folder / "out/fix.toml"),
                       R"(hide-extensions = ["VK_NV_raw_access_chains"])"));
  EXPECT_TRUE(picks(plain));
}

TEST_F(Importing, TwiceAddsNothing) {
  const std::string keys = matching(R"("spirvExecutionModel": 4)");
  ASSERT_EQ(convert(keys).status, 0);
  const std::string first = read_file(folder / "out/fix.toml");
  folder.write("fix/pyroveil.json",
               "\xEF\xBB\xBF" + read_file(folder / "fix/pyroveil.json") + "\r\n");
  EXPECT_TRUE(contains(output_of({"import", "fix", "-o", "out/fix.toml"}), "already"));
  EXPECT_EQ(read_file(folder / "out/fix.toml"), first);
}

TEST_F(Importing, RefusesOtherFiles) {
  EXPECT_TRUE(refuses(convert("\n\n oops"), 1, "line 3"));
  EXPECT_TRUE(refuses(convert(R"("matches": [])"), 1, "nothing"));
  folder.write("other.json", "[1]");
  EXPECT_TRUE(refuses(run({"import", "other.json", "-o", "out/fix.toml"}), 1, "other.json"));
  EXPECT_FALSE(file_exists(folder / "out/fix.toml"));
}

}  // namespace
}  // namespace shadermend::test
