// What a search asks for and what it is told. Searches know nothing of processes or files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shadermend::find {

using Indices = std::vector<std::size_t>;
using Hashes = std::vector<std::uint64_t>;

// One rule. Both lists are sorted.
struct ExperimentRule {
  bool operator==(const ExperimentRule&) const = default;

  Indices patches;  // Positions among the candidates.
  Hashes shaders;   // Empty: every shader.
};

// The rules of one run; none for a bare one.
using Experiment = std::vector<ExperimentRule>;

// Equal for equal trials.
std::uint64_t digest_of(const Experiment& experiment);

// For the search by painting: painted, not painted, and the paint covers everything.
enum class Verdict : std::uint8_t { Good, Bad, Broken };

struct Shader {
  std::uint64_t hash = 0;
  Indices patches;  // The candidates that may change it.
};

struct Observation {
  Verdict verdict = Verdict::Bad;
  std::string ending;               // How the command ended, in one word.
  std::vector<Shader> new_shaders;  // Those that no earlier run showed.
};

enum class Phase : std::uint8_t { Bare, Patches, Shaders, Confirming };

struct SearchProgress {
  Phase phase = Phase::Bare;
  // After this one, if there is a single cause. Each may have to be repeated.
  std::size_t experiments_left = 0;
  // Other sets of patches to try first, at worst, while nothing has mended it yet.
  std::size_t guesses_left = 0;
};

// The application, with whatever judges it.
class Subject {
 public:
  virtual ~Subject() = default;
  virtual Observation run(const Experiment& experiment, const SearchProgress& progress) = 0;
  // Tells it of a run from before the search was interrupted.
  virtual void recall(const Observation& /*observation*/) {}
};

struct Conclusion {
  enum class Kind : std::uint8_t {
    Found,
    NeverFailed,
    NoShaders,
    NothingApplies,  // No candidate changes any shader.
    NotFound,
    Unconfirmed,  // `fix` was good once, and bad in the last run.
  };

  Kind kind = Kind::NotFound;
  Experiment fix;
  bool is_minimal = true;  // Else too many shaders need it to find them all.
  Indices tried;           // The candidates that change some shader.
  Indices breakers;        // Those seen to break the run in a new way.
  std::size_t shaders = 0;
};

}  // namespace shadermend::find
