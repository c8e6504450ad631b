#include <algorithm>

#include "pass/registry.hpp"
#include "pass/symptoms.hpp"
#include "program.hpp"

namespace shadermend::test {
namespace {

using Usage = Program;
using List = Program;
using Running = Program;

TEST_F(Usage, EveryCommandHasHelpWithExamples) {
  EXPECT_TRUE(contains(output_of({"--version"}), "shadermend 0."));
  const std::string overview = output_of({"--help"});
  for (const std::string name : {"run", "patch", "list", "inspect", "diff", "report", "check"}) {
    EXPECT_TRUE(contains(overview, "\n  " + name + " "));
    EXPECT_TRUE(contains(output_of({name, "--help"}), "Examples:\n  shadermend "));
  }
}

TEST_F(Usage, WrongUsageIsStatus2AndNamesTheNearestWord) {
  EXPECT_TRUE(refuses(run({}), 2, "Usage:"));
  EXPECT_TRUE(refuses(run({"pacth"}), 2, "did you mean 'patch'"));
  EXPECT_TRUE(refuses(run({"list", "--jsno"}), 2, "did you mean '--json'"));
  EXPECT_TRUE(refuses(run({"list", "isnna"}), 2, "did you mean 'isnan'"));
  EXPECT_FALSE(contains(run({"list", "--defects", "neutral"}).err, "did you mean 'neutral'"));
  EXPECT_TRUE(refuses(run({"list", "isnan", "more"}), 2, "unexpected argument 'more'"));
  EXPECT_TRUE(refuses(run({"patch", "a.spv", "b.spv"}), 2, "missing -o OUT"));
  EXPECT_TRUE(refuses(run({"diff", "a", "b", "-U", "x"}), 2, "takes a number"));
  EXPECT_TRUE(refuses(run({"patch", "-p", "tess-limit:max=0", "a", "-o", "b"}), 2,
                      "'max' takes a number from 1 to 64"));
  EXPECT_TRUE(refuses(run({"patch", "-p", "isnna", "a", "-o", "b"}), 2, "did you mean 'isnan'"));
  EXPECT_TRUE(refuses(run({"patch", "--assume", "sampleRateShadin", "a", "-o", "b"}), 2,
                      "sampleRateShading"));
  EXPECT_TRUE(refuses(run({"run", "-p", "isnan"}), 2, "missing the command"));
  EXPECT_TRUE(refuses(run({"run", "--dmup", "d", "--", "true"}), 2, "did you mean '--dump'"));
  EXPECT_TRUE(refuses(run({"run", "-p", "isnan:preserv=1", "--", "true"}), 2, "'preserve'"));
}

TEST_F(List, ShowsTheWholeRegistry) {
  const std::string text = output_of({"list"});
  std::string names;
  for (const Patch* patch : all_patches()) {
    EXPECT_TRUE(contains(text, "\n  " + std::string(patch->name) + " "));
    names += std::string(patch->name) + (patch->neutral ? "=True " : "=False ");
  }
  EXPECT_EQ(from_json(output_of({"list", "--json"}),
                      "''.join(f\"{p['name']}={p['neutral']} \" for p in data if p['summary'])"),
            names);
  EXPECT_FALSE(contains(text, "folded-isnan"));
  EXPECT_TRUE(contains(output_of({"list", "--defects"}), "folded-isnan"));
  EXPECT_EQ(from_json(output_of({"list", "--defects", "--json"}), "len(data)"),
            std::to_string(all_defects().size()));
}

TEST_F(List, DescribesOnePatch) {
  const std::string text = output_of({"list", "Fragcoord-Half-Pixel"});
  for (const char* part : {"Mends", "Cost", "Declines", "offset", "0.5"})
    EXPECT_TRUE(contains(text, part));
  EXPECT_EQ(from_json(output_of({"list", "isnan", "--json"}), "data[0]['options'][0]['name']"),
            "preserve");
}

TEST_F(List, EveryPatchSaysWhatItMendsAndCosts) {
  EXPECT_EQ(from_json(output_of({"list", "--json"}),
                      "[p['name'] for p in data if not (p['mends'] and p['cost'] and "
                      "all(o['summary'] for o in p['options']))]"),
            "[]");
}

TEST_F(List, FindsPatchesBySymptom) {
  const std::string text = output_of({"list", "hang"});
  EXPECT_TRUE(contains(text, "\n  loop-limit "));
  EXPECT_FALSE(contains(text, "flip-y"));
  EXPECT_EQ(output_of({"list", "black"}), output_of({"list", "Black pixels"}));
}

TEST_F(List, RanksASymptomsPatchesInEveryFormat) {
  const std::string page = output_of({"list", "--markdown"});
  for (std::size_t at = 0; at < kSymptomNames.size(); ++at) {
    const std::string symptom(kSymptomNames[at]);
    const std::string text = output_of({"list", symptom});
    std::string names;
    std::string links;
    std::size_t position = 0;
    for (const Patch* patch : patches_for(static_cast<Symptom>(at))) {
      const std::string name(patch->name);
      names += name + ",";
      links += (links.empty() ? "[" : ", [") + name + "](#" + name + ")";
      position = text.find("\n  " + name + " ", position + 1);
      ASSERT_NE(position, std::string::npos) << symptom << ": " << name;
    }
    EXPECT_EQ(
        from_json(output_of({"list", symptom, "--json"}), "''.join(p['name'] + ',' for p in data)"),
        names);
    EXPECT_TRUE(contains(page, "| " + symptom + " | " + links + " |"));
  }
  EXPECT_EQ(patches_for(Symptom::ZFighting).front()->name, "invariant-position");
  EXPECT_TRUE(contains(output_of({"list", "--defects", "garbage"}), "dirty-memory"));
  EXPECT_FALSE(contains(output_of({"list", "garbage"}), "dirty-memory"));
}

TEST_F(List, EveryMendHasASymptom) {
  EXPECT_EQ(from_json(output_of({"list", "--json"}),
                      "[p['name'] for p in data if not p['symptoms'] and "
                      "p['group'] != 'Finding a shader']"),
            "[]");
}

TEST_F(List, TheManualsPageOpensWithTheSymptoms) {
  const std::string page = output_of({"list", "--markdown"});
  const std::string opening = page.substr(0, page.find("\n## "));
  for (const std::string symptom : {"flicker", "black pixels", "hang", "z-fighting", "garbage"}) {
    EXPECT_TRUE(contains(opening, "\n| " + symptom + " | ["));
  }
  for (const Patch* patch : all_patches()) {
    EXPECT_TRUE(contains(page, "\n### " + std::string(patch->name) + "\n"));
  }
}

TEST_F(List, TheManualsPageIsCurrent) {
  EXPECT_TRUE(output_of({"list", "--markdown"}) ==
              read_file(source_folder() + "/docs/reference/patches.md"))
      << "run: build/release/bin/shadermend list --markdown > docs/reference/patches.md";
}

TEST_F(Running, PassesTheCommandsWordsAndStatusThrough) {
  const Ran ran =
      run({"run", "--", "sh", "-c", "printf '%s|' \"$@\"; exit 7", "sh", "[a,b]", "--", "-h", ""});
  EXPECT_EQ(ran.status, 7);
  EXPECT_EQ(ran.out, "[a,b]|--|-h||");
  EXPECT_EQ(output_of({"run", "-p", "isnan", "printf", "%s", "-p"}), "-p");
  EXPECT_TRUE(refuses(run({"run", "--", "./absent"}), 127, "cannot run ./absent"));
}

TEST_F(Running, SetsTheVariablesWithAbsolutePaths) {
  folder.write("fix.toml", "");
  const Ran ran = run({"run", "-p", "isnan", "-p", "compute-builtins", "--rules", "fix.toml",
                       "--dump", "d", "--", "env"},
                      {{"XDG_DATA_DIRS", std::nullopt}});
  for (const std::string& line :
       {std::string("SHADERMEND=1"), std::string("SHADERMEND_PATCHES=isnan,compute-builtins"),
        "SHADERMEND_RULES=" + folder / "fix.toml", "SHADERMEND_DUMP=" + folder / "d"}) {
    EXPECT_TRUE(contains(ran.out, line + "\n"));
  }
  EXPECT_TRUE(
      contains(ran.out, "XDG_DATA_DIRS=" + build_folder() + "/share:/usr/local/share:/usr/share"));
  EXPECT_TRUE(refuses(run({"run", "--rules", "absent.toml", "--", "true"}), 1,
                      "absent.toml: No such file"));
}

TEST_F(Running, RefusesRulesWhosePathsTheLayerWouldSplit) {
  folder.write("a:b/one.toml", "");
  folder.write("a:b/two.toml", "");
  const auto with = [&](const std::string& rules) {
    return run_program({"run", "--rules", rules, "--", "true"}, {.folder = folder / "a:b"});
  };
  EXPECT_EQ(with("one.toml").status, 0);
  EXPECT_TRUE(refuses(with("one.toml:two.toml"), 1, "a:b/one.toml: beside other rules"));
}

TEST_F(Running, RefusesToRunWithoutTheLayer) {
  folder.write("bin/keep", "");
  run_command({"cp", program_path(), folder / "bin"});
  EXPECT_TRUE(
      refuses(run_command({folder / "bin/shadermend", "run", "--", "true"}), 1, "not installed"));
}

TEST_F(Usage, AValueThatIsMissingEmptyOrRepeatedIsNamed) {
  EXPECT_TRUE(refuses(run({"patch", "a", "-o"}), 2, "missing the value after -o"));
  EXPECT_TRUE(refuses(run({"run", "--dump", "--", "true"}), 2, "missing the value after --dump"));
  EXPECT_TRUE(refuses(run({"patch", "a", "-o", ""}), 2, "-o OUT is empty"));
  EXPECT_TRUE(refuses(run({"inspect", ""}), 2, "FILE is empty"));
  EXPECT_TRUE(refuses(run({"patch", "a", "-o", "b", "-o", "c"}), 2, "given more than once"));
  EXPECT_TRUE(refuses(run({"patch", "--", "a", "-o", "b"}), 2, "'-o' comes after --"));
  EXPECT_TRUE(refuses(run({"patch", "--stage", "Pixel", "a", "-o", "b"}), 2, "mean 'fragment'"));
}

TEST_F(Usage, RulesThatAreReadAreNeverOverwritten) {
  const std::string rules = "[[rule]]\npatches = 'isnan'\n";
  folder.write("fix/a.toml", rules);
  folder.write("in.spv", busy);
  for (const char* place : {"fix/a.toml", "fix"}) {
    EXPECT_TRUE(refuses(run({"patch", "--rules", place, "in.spv", "-o", "fix/a.toml"}), 2,
                        "would overwrite the rules"));
  }
  EXPECT_EQ(read_file(folder / "fix/a.toml"), rules);
}

TEST_F(Usage, AFileOfTheWrongKindIsNamed) {
  folder.write("in.spv", busy);
  EXPECT_TRUE(refuses(run({"check", "in.spv"}), 1, "in.spv:1: this is not UTF-8 text"));
  folder.write("replace/" + busy_hash + ".frag.glsl", "void main() {}");
  const std::vector<std::string> words{"patch", "--replace", "replace", "in.spv", "-o", "out.spv"};
  EXPECT_TRUE(refuses(run(words), 0, ".frag.glsl replaces nothing: `shadermend compile`"));
  folder.write("replace/" + busy_hash + ".spv", plain);
  EXPECT_FALSE(contains(run(words).err, "replaces nothing"));
}

TEST_F(Usage, CheckWarnsOfHiddenExtensionsThatNoDeviceIsKnownToHave) {
  const auto check = [&](const std::string& names) {
    return run({"check", folder.write("a.toml", "[[rule]]\nhide-extensions = [" + names + "]")});
  };
  EXPECT_EQ(check("'vk_ext_MESH_shader'").err, "");
  EXPECT_TRUE(refuses(check("'VK_EXT_mesh_shadr'"), 0, "did you mean 'VK_EXT_mesh_shader'"));
  EXPECT_TRUE(refuses(check("'VK_KHR_surface'"), 0, "a.toml:1: rule hides an unknown device"));
  std::string many;
  for (int name = 0; name < 1000; ++name) many += "'VK_EXT_" + std::to_string(name) + "',";
  EXPECT_EQ(std::ranges::count(check(many).err, '\n'), 20);
}

TEST_F(Running, SaysWhenTheLayerIsDisabledAndTakesZeroForNo) {
  const auto with = [&](const std::string& value) {
    return run({"run", "--", "printenv", "SHADERMEND_DISABLE"}, {{"SHADERMEND_DISABLE", value}});
  };
  for (const char* value : {"1", "true"}) EXPECT_TRUE(refuses(with(value), 0, "stays off"));
  for (const char* value : {"0", ""}) EXPECT_EQ(with(value).status, 1) << "it is still set";
}

}  // namespace
}  // namespace shadermend::test
