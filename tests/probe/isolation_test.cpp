// Checks that stand in for a driver which crashes, hangs or is lost. No test in this executable may
// open a device itself, since the probe forks.
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "probe/report.hpp"
#include "probe/verdict.hpp"
#include "support/stack.hpp"
#include "support/text.hpp"

namespace shadermend::test {
namespace {

using probe::Check;
using probe::Effect;
using probe::Verdict;
using Kind = probe::Run::Kind;

Check check_named(std::string_view name) {
  for (const Check& check : probe::all_checks()) {
    if (check.name == name) return check;
  }
  fail("there is no check " + std::string(name));
}

enum class When : std::uint8_t { Bare, Patched, Always };

// A real check that first meets with `mishap`.
Check troubled(When when, void (*mishap)(), std::string_view name = "invocation-ids") {
  Check check = check_named(name);
  check.program.judge = [=, real = check](gpu::Device& device, const auto& shaders) {
    const bool bare = shaders[0].words == real.shaders[0].words;
    if (when == When::Always || bare == (when == When::Bare)) mishap();
    return real.program.judge(device, shaders);
  };
  return check;
}

void crash() { raise(SIGKILL); }

probe::Report probe_of(const std::vector<Check>& checks, const probe::Options& options = {}) {
  need_driver();
  return run_probe(checks, options);
}

TEST(ProbeIsolation, OneProcessRunsEveryCheck) {
  const auto report = probe_of({check_named("invocation-ids"), check_named("pixel-centre")});
  EXPECT_EQ(report.processes, 1U);
  EXPECT_EQ(report.findings[1].patched.kind, Kind::Wrong) << "half a pixel too many";
  EXPECT_EQ(effect_of(report.findings[1]), Effect::NotNeeded);
}

TEST(ProbeIsolation, ACrashIsAResultAndTheRestGoOn) {
  const auto report = probe_of({troubled(When::Bare, crash), check_named("workgroup-count")});
  const probe::Finding& crashed = report.findings[0];
  EXPECT_EQ(crashed.bare.kind, Kind::Crashed);
  EXPECT_EQ(verdict_of(crashed), Verdict::Broken);
  EXPECT_EQ(effect_of(crashed), Effect::Mends);
  EXPECT_EQ(verdict_of(report.findings[1]), Verdict::Ok);
  EXPECT_EQ(report.processes, 2U);
  EXPECT_TRUE(contains(probe_table(report), "it crashed with signal 9"));
  EXPECT_TRUE(contains(probe_json(report), "\"crashed\""));
  EXPECT_TRUE(contains(rule_file_for(report), "\npatches = [\"compute-builtins\"]"));
}

TEST(ProbeIsolation, AHangIsAResultAndTheRestGoOn) {
  Check hanging = troubled(When::Bare, [] { pause(); });
  Check idle = hanging;
  // Nothing that takes time runs under the short limit.
  hanging.patch = idle.patch = "isnan";
  idle.program.judge = [](gpu::Device&, const auto&) { return std::nullopt; };
  const auto report = probe_of({hanging, idle}, {.seconds_per_run = 2});
  EXPECT_EQ(report.findings[0].bare.kind, Kind::Hung);
  EXPECT_EQ(effect_of(report.findings[0]), Effect::NotTried);
  EXPECT_EQ(verdict_of(report.findings[1]), Verdict::Ok);
}

TEST(ProbeIsolation, ADriverThatIsStillAtWorkGetsItsProcessorTime) {
  // As on a busy machine: it outlasts the limit, and has had little of the processor.
  Check slowed = check_named("invocation-ids");
  slowed.patch = "isnan";
  slowed.program.judge = [](gpu::Device&, const auto&) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2500);
    while (std::chrono::steady_clock::now() < end) usleep(10'000);
    return std::nullopt;
  };
  EXPECT_EQ(probe_of({slowed}, {.seconds_per_run = 2}).findings[0].bare.kind, Kind::Right);
}

TEST(ProbeIsolation, ALostDeviceIsOpenedAgain) {
  const auto report = probe_of(
      {troubled(When::Always, [] { throw gpu::Error("lost"); }), check_named("workgroup-count")});
  EXPECT_EQ(report.findings[0].bare.kind, Kind::Failed);
  EXPECT_EQ(effect_of(report.findings[0]), Effect::DoesNotMend);
  EXPECT_EQ(verdict_of(report.findings[1]), Verdict::Ok);
  EXPECT_EQ(report.processes, 3U);
  EXPECT_TRUE(mends_in(report).empty());
}

TEST(ProbeIsolation, APatchThatBreaksOneCheckGetsNoRuleForMendingAnother) {
  const auto report = probe_of({troubled(When::Bare, crash), troubled(When::Patched, crash)});
  EXPECT_EQ(effect_of(report.findings[0]), Effect::Mends);
  EXPECT_EQ(effect_of(report.findings[1]), Effect::Breaks);
  EXPECT_FALSE(contains(rule_file_for(report), "compute-builtins"));
  EXPECT_TRUE(contains(probe_table(report), "but compute-builtins breaks it"));
  EXPECT_TRUE(contains(probe_table(report), "Left out  compute-builtins"));
}

TEST(ProbeIsolation, ACrashBreaksTheSpecificationUnlessBehaviourIsUndefined) {
  const auto report = probe_of(
      {troubled(When::Bare, crash, "pow-domain"), troubled(When::Bare, crash, "index-past-end")});
  EXPECT_EQ(verdict_of(report.findings[0]), Verdict::Broken);
  EXPECT_EQ(verdict_of(report.findings[1]), Verdict::Differs);
  EXPECT_TRUE(contains(rule_file_for(report), "\npatches = [\"safe-pow\"]"));
  EXPECT_TRUE(contains(rule_file_for(report), "\n# patches = [\"clamp-index\"]"));
}

TEST(ProbeIsolation, TheDriverIsNotBlamedForAMissingFeatureOrOurOwnFault) {
  const auto report =
      probe_of({troubled(When::Always, [] { throw gpu::Unsupported("the device lacks it"); }),
                troubled(When::Always, [] { throw std::out_of_range("our fault"); })});
  EXPECT_EQ(report.processes, 1U);
  EXPECT_TRUE(contains(probe_table(report), "the device lacks it"));
  EXPECT_TRUE(contains(probe_table(report), "0 broken, 0 differs, 0 ok, 2 skipped"));
}

}  // namespace
}  // namespace shadermend::test
