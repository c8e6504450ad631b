#include "find/live_application.hpp"

#include "base/text.hpp"
#include "find/found_rules.hpp"
#include "find/wording.hpp"
#include "live/selection.hpp"
#include "os/console.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::find {
namespace {

// In the place of how a run ended.
constexpr const char* kAssumed = "assumed";
constexpr const char* kAnswered = "answered";

// For frames that were under way as the trial came into force.
constexpr std::chrono::milliseconds kTimeToShow{250};

}  // namespace

Observation LiveApplication::run(const Experiment& experiment, const SearchProgress& progress) {
  // With a patch on every shader it may get further than before.
  const bool collects =
      runs_ == 0 || (progress.phase == Phase::Patches && procedure_.shader.empty());
  Experiment limited = experiment;
  for (ExperimentRule& rule : limited) {
    if (rule.shaders.empty() && !procedure_.shader.empty()) {
      rule.shaders.assign(shaders_.begin(), shaders_.end());
    }
  }
  const std::vector<RuleDraft> rules = rules_of(limited, procedure_.candidates, inventory_, false);

  std::optional<Judgement> judgement;
  for (unsigned crashes = 0; !judgement;) {
    signals_.wait({});
    print_aside(progress_line(runs_ + 1, limited, progress, procedure_.candidates));
    link_.try_rules(rules.empty() ? "" : rule_file_text(rules), collects,
                    [&] { questioner_.release(); });
    judgement = judge(runs_ == 0, crashes);
  }

  Observation observation{judgement->verdict, judgement->ending};
  if (collects) {
    save_scene();
    // The shader that crashes it may never have been listed.
    const bool failed_by_crash = link_.has_crashed() && judgement->verdict != Verdict::Good;
    if (procedure_.hunts_crash || failed_by_crash || link_.client() == nullptr) save_dumps();
    observation.new_shaders = inventory_.survey(procedure_.candidates);
  }
  const std::size_t known = shaders_.size();
  recall(observation, !experiment.empty());
  const bool has_verdict = !procedure_.paint || !experiment.empty();
  print_aside(
      verdict_line(has_verdict ? verdict_name(judgement->verdict, procedure_.paint) : "done",
                   judgement->why, shaders_.size() - known));
  return observation;
}

void LiveApplication::recall(const Observation& observation, bool /*had_patches*/) {
  ++runs_;
  if (observation.ending != kAssumed) ++answers_;
  for (const Shader& module : observation.new_shaders) {
    inventory_.add(module);
    shaders_.insert(module.id);
  }
}

std::optional<Judgement> LiveApplication::judge(bool is_first, unsigned& crashes) {
  // Whoever starts a search on a running application has the fault in view.
  if (is_first && link_.has_run_throughout() && await_scene()) {
    return Judgement{Verdict::Bad, kAssumed, "the scene as it is"};
  }
  if (procedure_.test.empty()) {
    if (is_first) print_aside("  Bring the scene on screen, and then answer.\n");
    const std::optional<Verdict> answer = questioner_.ask(answers_ != 0, [&] { link_.watch(); });
    if (!answer) return std::nullopt;
    return Judgement{*answer, kAnswered, "your answer"};
  }

  std::optional<Judgement> judgement;
  if (await_scene()) {
    for (const auto end = live::Client::Clock::now() + kTimeToShow;
         live::Client::Clock::now() < end;) {
      signals_.wait(kTimeToShow / 5);
    }
    judgement = judge_.run_test({});
    link_.watch();
  }
  if (judgement && !link_.has_ended())
    return Judgement{judgement->verdict, kAnswered, judgement->why};
  // One crash may be an accident, unless it is the fault.
  if (!link_.has_crashed() || ++crashes < (procedure_.hunts_crash ? 1 : 2)) return std::nullopt;
  return Judgement{Verdict::Bad, kAnswered, "it crashed"};
}

// Until it uses shaders, and no more of them come. False if it ends first.
bool LiveApplication::await_scene() {
  constexpr unsigned kMostLooksWhileItGrows = 10;
  constexpr unsigned kLooksBeforeNotice = 20;
  std::size_t before = 0;
  for (unsigned empty = 0, growing = 0; !link_.has_ended(); link_.watch()) {
    const std::size_t count = scene().size();
    if (count != 0 && (count <= before || ++growing == kMostLooksWhileItGrows)) return true;
    if (count == 0 && ++empty == kLooksBeforeNotice) print_aside("  waiting for it to draw\n");
    if (procedure_.timeout != 0 && empty > procedure_.timeout * 10) {
      throw std::runtime_error("the application used no shader within the --timeout");
    }
    before = count;
    signals_.wait(std::chrono::milliseconds(100));
  }
  return false;
}

std::vector<ipc::ShaderInfo> LiveApplication::scene() try {
  if (link_.client() == nullptr) return {};
  std::vector<ipc::ShaderInfo> shaders = link_.client()->shaders();
  if (!procedure_.shader.empty() && runs_ == 0 && !shaders.empty()) {
    const ipc::Selector chosen = live::select_shaders(procedure_.shader, shaders);
    std::erase_if(shaders, [&](const ipc::ShaderInfo& shader) { return !chosen.selects(shader); });
  } else if (!procedure_.hunts_crash) {
    std::erase_if(shaders, [](const ipc::ShaderInfo& shader) { return shader.uses == 0; });
  }
  return shaders;
} catch (const live::Gone&) {
  return {};
}

void LiveApplication::save_scene() {
  create_folder(inventory_.dump());
  for (const ipc::ShaderInfo& shader : scene()) {
    if (std::filesystem::exists(original_path(inventory_.dump(), shader.hash))) continue;
    try {
      save(link_.client()->code_of(shader.hash), shader.name);
    } catch (const live::Gone&) {
      break;
    }
  }
  link_.watch();
}

void LiveApplication::save_dumps() {
  if (!procedure_.shader.empty()) return;
  for (const Path& folder : link_.dumps()) {
    std::error_code ignored;
    if (!std::filesystem::exists(folder, ignored)) continue;
    for (const ShaderRecord& record : read_dump(folder).records) {
      if (record.error.empty()) {
        save(read_module(original_path(folder, record.hash)), record.name);
      }
    }
  }
}

// As a dump has it. The application may have destroyed it since it was listed.
void LiveApplication::save(Words code, const std::string& name) const {
  const Path path = original_path(inventory_.dump(), module_hash(code));
  if (code.empty() || std::filesystem::exists(path)) return;
  const ipc::Greeting& about = link_.application();
  ShaderRecord record = describe_shader(code, {.app = about.app, .exe = about.exe});
  record.name = name;
  record.device = about.device;
  record.driver = about.driver;
  record.driver_version = about.driver_version;
  write_record(inventory_.dump(), record);
  write_file(path, bytes_of(code));
}

}  // namespace shadermend::find
