// `shadermend probe`, as a user runs it.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "pass/registry.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/stack.hpp"
#include "support/text.hpp"
#include "support/with_layer.hpp"

namespace shadermend::test {
namespace {

using Json = nlohmann::json;

Ran probe(std::vector<std::string> arguments, const Environment& environment = {}) {
  need_driver();
  arguments.insert(arguments.begin(), "probe");
  return run_program(arguments, {environment});
}

Json report_of(std::vector<std::string> arguments, const Environment& environment = {}) {
  arguments.emplace_back("--json");
  const Ran ran = probe(arguments, environment);
  if (ran.status != 0) fail(ran.err);
  return Json::parse(ran.out);
}

Json check_in(const Json& report, const std::string& name) {
  for (const Json& check : report["checks"]) {
    if (check["name"] == name) return check;
  }
  fail("there is no check " + name);
}

struct WholeRun {
  Json report;
  std::string rules;
  std::string messages;
};

// Once, with validation beneath. It prints to standard output, which the probe sends aside.
const WholeRun& whole_run() {
  static const WholeRun kRun = [] {
    const TempFolder folder;
    const Ran ran = probe({"--json", "-o", folder / "rules.toml"},
                          {{"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"},
                           {"VK_KHRONOS_VALIDATION_LOG_FILENAME", folder.write("validation", "")}});
    if (ran.status != 0) fail(ran.err);
    return WholeRun{Json::parse(ran.out), read_file(folder / "rules.toml"),
                    ran.err + read_file(folder / "validation")};
  }();
  return kRun;
}

bool on_lavapipe() { return stack() == "system" || stack() == "current"; }

bool is_known_fault(const Json& check) {
  const std::string name = check["name"];
  if (stack() == "system" || stack() == "swiftshader") return name == "buffers-in-branch";
  return stack() == "current" &&
         (name == "wrapped-index" || name == "sparse-sample" || name == "nearest-report");
}

TEST(Probe, ItsChecksAreValidVulkan) { EXPECT_FALSE(contains(whole_run().messages, "VUID")); }

TEST(Probe, FindsTheDriversKnownFaultsAndNoOthers) {
  if (stack() == "gpu") skip("what this GPU's driver gets right is not known");
  for (const Json& check : whole_run().report["checks"]) {
    EXPECT_EQ(check["verdict"] == "broken", is_known_fault(check)) << check;
    EXPECT_NE(check["effect"], "breaks") << check;
    if (check["patched"]["result"] == "not run" && !check["patch"].get<std::string>().empty()) {
      EXPECT_TRUE(contains(check["patched"]["detail"].get<std::string>(), "the device")) << check;
    }
  }
}

TEST(Probe, LavapipeNeedsIsnan) {
  if (!on_lavapipe()) skip("this is about lavapipe");
  const auto& [report, rules, messages] = whole_run();
  EXPECT_EQ(report["needed"],
            stack() == "current" ? Json::array({"isnan", "clamp-index"}) : Json::array({"isnan"}));
  EXPECT_EQ(check_in(report, "nan-computed")["verdict"], "differs");
  EXPECT_EQ(check_in(report, "pixel-centre")["verdict"], "ok");
  EXPECT_TRUE(contains(rules, "\npatches = [\"isnan\"]"));
  EXPECT_TRUE(contains(rules, "\n# patches = [\"safe-pow\"]"));
  EXPECT_TRUE(contains(rules, "\ndriver = \"mesa-llvmpipe\"\ndriver-version = \"2"));
  EXPECT_FALSE(contains(rules, "fragcoord-half-pixel"));
}

TEST(Probe, WritesARuleForJustThePatchesThatMendedSomething) {
  const auto& [report, rules, messages] = whole_run();
  std::set<std::string> mending;
  for (const Json& check : report["checks"]) {
    if (check["effect"] == "mends") mending.insert(check["patch"].get<std::string>());
  }
  for (const Json& patch : report["harmful"]) mending.erase(patch.get<std::string>());
  ASSERT_FALSE(mending.empty());
  for (const Json& check : report["checks"]) {
    const std::string patch = check["patch"];
    EXPECT_EQ(rules.find("patches = [\"" + patch + "\"]") != std::string::npos,
              mending.contains(patch))
        << patch;
  }
}

TEST(Probe, ACommentedRuleWorksOnceItsMarksAreOff) {
  const TempFolder folder;
  const auto verdict = [&](const std::string& rules) {
    return report_of(
        {"--with-layer", "--only", "negative-root"},
        layer_environment(
            {{"SHADERMEND_RULES", folder.write("rules.toml", rules)}}))["checks"][0]["verdict"];
  };
  const std::string rules = probe({"--only", "negative-root", "-o", "-"}).out;
  const std::size_t start = rules.find("\n# [[rule]]");
  if (start == std::string::npos && stack() == "gpu") skip("this driver does not need safe-sqrt");
  std::string active = rules.substr(0, start);
  std::istringstream lines(rules.substr(start + 1));
  for (std::string line; std::getline(lines, line);) active += "\n" + line.substr(1);
  EXPECT_EQ(verdict(rules), "differs");
  EXPECT_EQ(verdict(active), "ok");
}

TEST(Probe, ReportsItsOwnTimeAndTheDrivers) {
  const Json& seconds = whole_run().report["seconds"];
  EXPECT_GT(seconds["driver"], 0);
  EXPECT_GT(seconds["startup"], 0);
  EXPECT_GT(seconds["total"], seconds["driver"].get<double>() + seconds["startup"].get<double>());
}

TEST(Probe, CoversTheMainPatchesTheEmulationsAndTheFloatIntegerAndMemoryGroups) {
  const std::string checks = whole_run().report["checks"].dump();
  for (const std::string patch : {"mul-extended", "num-workgroups", "private-io"}) {
    EXPECT_TRUE(contains(checks, "\"patch\":\"" + patch));
  }
  for (const Patch* patch : all_patches()) {
    if (patch->group == Group::Main || patch->group == Group::Floats ||
        patch->group == Group::Integers || patch->group == Group::Memory) {
      EXPECT_TRUE(contains(checks, "\"patch\":\"" + std::string(patch->name)));
    }
  }
}

TEST(Probe, ItsManualListsEveryCheck) {
  const std::string manual = read_file(source_folder() + "/docs/reference/probe.md");
  for (const Json& check : whole_run().report["checks"]) {
    const std::string patch = check["patch"];
    const std::size_t name =
        manual.find("`" + check["name"].get<std::string>() + "`", manual.find("\n## The checks"));
    ASSERT_NE(name, std::string::npos) << check;
    EXPECT_TRUE(manual.substr(manual.rfind('\n', name))
                    .starts_with(patch.empty() ? "\n| None |" : "\n| `" + patch + "` |"))
        << check;
  }
}

struct Simulation {
  std::string defect;
  std::string checks;
  std::string verdict;
};

TEST(Probe, FindsEachSimulatedDefectAndVerifiesItsMend) {
  const Simulation simulations[] = {{"integer-fragcoord", "fragcoord-half-pixel", "broken"},
                                    {"no-derived-builtins", "compute-builtins", "broken"},
                                    {"folded-isnan", "isnan", "differs"},
                                    {"no-mul-high", "mul-extended", "broken"},
                                    {"crash-on:op=OpUMulExtended", "mul-extended", "broken"},
                                    {"no-num-workgroups", "num-workgroups", "broken"},
                                    {"no-array-length", "array-length", "broken"},
                                    {"dirty-memory", "zero-locals,zero-shared", "differs"}};
  ASSERT_EQ(std::size(simulations), all_defects().size());
  for (const auto& [defect, checks, verdict] : simulations) {
    const Json report = report_of({"--defects", defect, "--only", checks});
    EXPECT_EQ(report["defects"], Json::array({defect}));
    for (const Json& check : report["checks"]) {
      EXPECT_EQ(check["verdict"], verdict) << check;
      EXPECT_EQ(check["effect"], "mends") << check;
      const Json& advised = report[defect == "dirty-memory" ? "optional" : "needed"];
      EXPECT_EQ(std::count(advised.begin(), advised.end(), check["patch"]), 1) << report;
      // Some of these differ without the defect too, but in another way.
      if (check["name"] != "nan-computed") {
        EXPECT_NE(check["bare"], check_in(whole_run().report, check["name"])["bare"]) << check;
      }
    }
  }
}

TEST(Probe, ADefectIsBlamedOnlyOnItsOwnChecks) {
  if (stack() == "gpu") skip("what this GPU's driver gets right is not known");
  const Json report = report_of(
      {"--defects", "integer-fragcoord,no-derived-builtins,no-mul-high,no-num-workgroups"});
  const std::string own = "fragcoord-half-pixel compute-builtins mul-extended num-workgroups";
  for (const Json& check : report["checks"]) {
    const std::string patch = check["patch"];
    const bool is_own = !patch.empty() && own.find(patch) != std::string::npos;
    EXPECT_EQ(check["verdict"] == "broken", is_own || is_known_fault(check)) << check;
  }
}

TEST(Probe, ItsRulesMendTheDriverThroughTheLayer) {
  const TempFolder folder;
  const std::string rules = folder / "new folder/driver.toml";
  const Ran ran = probe({"--defects", "integer-fragcoord", "--only", "pixel-centre", "-o", rules});
  EXPECT_TRUE(contains(ran.out, "fragcoord-half-pixel mends it"));
  EXPECT_TRUE(contains(read_file(rules), "Simulated defects were on"));
  EXPECT_EQ(run_program({"check", rules}).status, 0);

  Environment layer = layer_environment({{"SHADERMEND_DEFECTS", "integer-fragcoord"}});
  const auto verdict = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--only", "pixel-centre"});
    return report_of(arguments, layer)["checks"][0]["verdict"];
  };
  EXPECT_EQ(verdict({}), "ok") << "the layer is off unless it is asked for";
  EXPECT_EQ(verdict({"--with-layer"}), "broken");
  layer["SHADERMEND_RULES"] = rules;
  EXPECT_EQ(verdict({"--with-layer"}), "ok");

  // The same rule for another version, or another driver, does nothing here.
  for (const std::string scope : {"driver-version = \"0.0.7\"", "driver = \"moltenvk\""}) {
    std::string other = read_file(rules);
    const std::size_t line = other.find("\n" + scope.substr(0, scope.find('='))) + 1;
    ASSERT_NE(line, 0U) << other;
    other.replace(line, other.find('\n', line) - line, scope);
    layer["SHADERMEND_RULES"] = folder.write("other.toml", other);
    EXPECT_EQ(verdict({"--with-layer"}), "broken") << other;
  }
}

TEST(Probe, PrintsATableWithBothTimes) {
  const Ran ran =
      probe({"--only", "Invocation-Ids, pixel-centre", "--defects", "no-derived-builtins"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_TRUE(contains(ran.out, "broken: the driver breaks the specification\n  invocation-ids"));
  EXPECT_TRUE(contains(ran.out, "1 broken, 0 differs, 1 ok, 0 skipped"));
  EXPECT_TRUE(contains(ran.out, "-> compute-builtins mends it"));
  EXPECT_FALSE(contains(ran.out, "fragcoord-half-pixel"));
  EXPECT_TRUE(contains(ran.out, "of which the driver took"));
}

TEST(Probe, PicksAmongSeveralDevices) {
  need_stack("system", "is paired with a second driver");
  const std::string second = "/usr/lib/chromium/vk_swiftshader_icd.json";
  if (!file_exists(second)) missing("SwiftShader is not installed");
  const Environment both{{"VK_DRIVER_FILES", variable("VK_DRIVER_FILES") + ":" + second}};
  const auto driver = [&](const std::string& device) {
    return report_of({"--only", "packing", "--device", device}, both)["device"]["driver"];
  };
  EXPECT_EQ(driver("LLVMpipe"), "mesa-llvmpipe");
  EXPECT_EQ(driver("swiftshader"), "google-swiftshader");
  EXPECT_NE(driver("0"), driver("1"));

  const Ran ambiguous = probe({"--device", "e"}, both);
  EXPECT_EQ(ambiguous.status, 1);
  EXPECT_TRUE(contains(ambiguous.err, "several devices match 'e'"));
  const Ran unknown = probe({"--device", "2"}, both);
  EXPECT_EQ(unknown.status, 1);
  EXPECT_TRUE(contains(unknown.err, "SwiftShader"));
}

TEST(Probe, WithoutADriverItFailsAndWritesNothing) {
  const TempFolder folder;
  const Ran ran = probe({"-o", folder / "rules.toml"}, {{"VK_DRIVER_FILES", folder / "none.json"}});
  EXPECT_EQ(ran.status, 1);
  EXPECT_TRUE(contains(ran.err, "no Vulkan driver"));
  EXPECT_FALSE(file_exists(folder / "rules.toml"));
}

TEST(Probe, NamesWhatIsWrongWithItsArguments) {
  const std::pair<std::vector<std::string>, std::string> wrong[] = {
      {{"--defects", "folded-isnam"}, "folded-isnan"},
      {{"--only", "pixel-center"}, "pixel-centre"},
      {{"--timeout", "0"}, "--timeout"},
      {{"--shader", "a.spv"}, "--only, with one check"},
      {{"--shader", "a.spv", "--only", "packing", "--export", "bugs"}, "leave out --shader"},
      {{"--json", "-o", "-"}, "standard output"}};
  for (const auto& [arguments, message] : wrong) {
    const Ran ran = probe(arguments);
    EXPECT_EQ(ran.status, 2);
    EXPECT_TRUE(contains(ran.err, message));
  }
}

}  // namespace
}  // namespace shadermend::test
