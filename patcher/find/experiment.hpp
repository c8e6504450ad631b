// What a search asks for and what it is told. Searches know nothing of processes or files.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shadermend::find {

using Indices = std::vector<std::size_t>;
// An id stands for all the modules that a rule would name alike.
using ShaderIds = std::vector<std::uint64_t>;

// One rule. Both lists are sorted.
struct ExperimentRule {
  bool operator==(const ExperimentRule&) const = default;

  Indices patches;    // Positions among the candidates.
  ShaderIds shaders;  // Empty: every shader.
  // In place of both: a position among device_candidates().
  std::optional<std::size_t> device_change;
};

// The rules of one run; none for a run without patches.
using Experiment = std::vector<ExperimentRule>;

struct PatchOnShader {
  auto operator<=>(const PatchOnShader&) const = default;

  std::uint64_t shader = 0;
  std::size_t patch = 0;
};

// A rule for each set of patches that some shader gets.
Experiment experiment_of(std::vector<PatchOnShader> pairs);
// Equal for equal experiments.
std::uint64_t digest_of(const Experiment& experiment);

// For the search by painting: painted, not painted, and the paint covers everything.
enum class Verdict : std::uint8_t { Good, Bad, Broken };

// One module of a shader.
struct Shader {
  std::uint64_t id = 0;
  Indices patches;  // The candidates that may change it.
  std::uint64_t hash = 0;
};

inline constexpr std::string_view kCrashed = "crash";
inline constexpr std::string_view kHung = "hang";

struct Observation {
  Verdict verdict = Verdict::Bad;
  std::string ending;               // One of the two words above, or the exit status.
  std::vector<Shader> new_shaders;  // The modules that no earlier run showed.
  // The shaders checked their own operands, which slows them and can hide a fault.
  bool was_instrumented = false;
  std::vector<PatchOnShader> leads;  // What those checks suggest, the likeliest first.

  bool has_verdict() const {
    return !was_instrumented || (verdict == Verdict::Bad && ending != kHung);
  }
};

enum class Phase : std::uint8_t { Bare, Patches, Shaders, Confirming };

struct SearchProgress {
  Phase phase = Phase::Bare;
  // After this one, if there is a single cause and no wrong verdict.
  std::size_t experiments_left = 0;
  // Other sets of patches to try first, at worst, while nothing has mended it yet.
  std::size_t guesses_left = 0;
  bool is_repeat = false;
  bool follows_contradiction = false;
};

// The application, with whatever judges it.
class Subject {
 public:
  virtual ~Subject() = default;
  virtual Observation run(const Experiment& experiment, const SearchProgress& progress) = 0;
  // Tells it of a run from before the search was interrupted.
  virtual void recall(const Observation& /*observation*/, bool /*had_patches*/) {}
};

struct Conclusion {
  enum class Kind : std::uint8_t {
    Found,
    NeverFailed,
    NoShaders,
    NothingApplies,  // No candidate changes any shader.
    NotFound,
    Unsure,  // The verdicts contradict each other too often.
  };

  Kind kind = Kind::NotFound;
  Experiment fix;
  bool is_minimal = true;  // Else it needs so many shaders that some may be named in vain.
  Indices tried;           // The candidates that change some shader.
  Indices breakers;        // Those seen to break the run in a new way.
  std::size_t shaders = 0;
  std::size_t device_changes = 0;  // That were tried in vain.
};

}  // namespace shadermend::find
