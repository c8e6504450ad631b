#include "support/stack.hpp"

#include <gtest/gtest.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <filesystem>

#include "support/current_tools.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"

namespace shadermend::test {
namespace {

namespace fs = std::filesystem;

bool in_ci() { return variable("CI") == "true"; }

std::string lavapipe_under(const std::string& prefix) {
  utsname machine{};
  uname(&machine);
  const std::string stem = prefix + "/share/vulkan/icd.d/lvp_icd.";
  const std::string named = stem + machine.machine + ".json";
  return fs::exists(named) ? named : stem + "json";
}

// Empty for the stack "gpu", which takes the drivers that the loader finds.
std::string driver_manifest() {
  if (stack() == "system") return lavapipe_under("/usr");
  if (stack() == "current") return lavapipe_under(current_folder());
  return stack() == "swiftshader" ? "/usr/lib/chromium/vk_swiftshader_icd.json" : "";
}

// Links to the few libraries that make the current stack. Its whole lib/ on the search path would
// also swap the libraries of every shell and X server that a test starts.
std::string link_current_libraries() {
  const std::string folder = build_folder() + "/tests/current-libraries";
  fs::create_directories(folder);
  for (const char* name :
       {"libvulkan.so.1", "libVkLayer_khronos_validation.so", "libstdc++.so.6", "libgcc_s.so.1"}) {
    std::error_code already_there;
    fs::create_symlink(current_folder() + "/lib/" + name, folder + "/" + name, already_there);
  }
  return folder;
}

void forget_users_settings() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("SHADERMEND_TEST_")) continue;
    // A container may need its variable to find a real GPU's driver.
    if (stack() == "gpu" && (text.starts_with("VK_DRIVER_") || text.starts_with("VK_ICD_")))
      continue;
    if (text.starts_with("SHADERMEND") || text.starts_with("VK_")) {
      names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

[[noreturn]] void end_test() {
  // GoogleTest catches this one without a word, as a result that was already reported.
  throw testing::AssertionException({testing::TestPartResult::kSkip, "", 0, "the test ended"});
}

[[noreturn]] void end_test(const Absence& absence) {
  if (absence.is_failure) fail(absence.reason);
  skip(absence.reason);
}

}  // namespace

const std::string& stack() {
  static const std::string kChosen = variable("SHADERMEND_TEST_STACK");
  static const std::string kDefault = "system";
  return kChosen.empty() ? kDefault : kChosen;
}

void skip(const std::string& reason) {
  [&] { GTEST_SKIP() << reason; }();
  end_test();
}

void fail(const std::string& reason) {
  ADD_FAILURE() << reason;
  end_test();
}

void missing(const std::string& reason) { end_test({reason, in_ci()}); }

void need_driver() {
  if (const auto absence = stack_absence()) end_test(*absence);
}

void need_program(const std::string& name) {
  if (!on_path(name)) missing(name + " is not installed");
}

void need_stack(std::string_view name, const std::string& why) {
  if (stack() != name) skip("only the stack '" + std::string(name) + "' " + why);
}

std::optional<Absence> stack_absence() {
  if (stack() == "gpu") return std::nullopt;
  const std::string manifest = driver_manifest();
  if (manifest.empty()) {
    return Absence{"SHADERMEND_TEST_STACK is '" + stack() +
                       "'; the stacks are system, current, swiftshader and gpu",
                   true};
  }
  if (fs::exists(manifest)) return std::nullopt;
  if (stack() == "current" && !on_path("micromamba")) {
    return Absence{
        "the stack 'current' is not installed, and scripts/setup needs micromamba for it", in_ci()};
  }
  return Absence{"the stack '" + stack() + "' is not installed: there is no " + manifest, in_ci()};
}

void enter_stack(char** argv) {
  if (has_current_tools() && !stack_absence()) {
    const std::string libraries = link_current_libraries();
    const std::string path = variable("LD_LIBRARY_PATH");
    if (!path.starts_with(libraries)) {
      setenv("LD_LIBRARY_PATH", (path.empty() ? libraries : libraries + ":" + path).c_str(), 1);
      execv(fs::read_symlink("/proc/self/exe").c_str(), argv);
      throw std::system_error(errno, std::generic_category(), "restarting on the current stack");
    }
  }
  forget_users_settings();
  static const TempFolder kHome;
  for (const char* name :
       {"XDG_RUNTIME_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"}) {
    setenv(name, kHome.path().c_str(), 1);
  }
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  setenv("__GL_SHADER_DISK_CACHE", "0", 1);
  setenv("NODEVICE_SELECT", "1", 1);
  if (stack() != "gpu") setenv("VK_DRIVER_FILES", driver_manifest().c_str(), 1);
  // Unlike VK_LAYER_PATH, this leaves the XDG folders in the search, after it.
  if (has_current_tools()) {
    setenv("VK_ADD_LAYER_PATH", (current_folder() + "/share/vulkan/explicit_layer.d").c_str(), 1);
  }
}

}  // namespace shadermend::test
