// What a reduction must keep: a failure of the driver's, or the verdict of a user's command.
#pragma once

#include "os/scratch_folder.hpp"
#include "replay/replay.hpp"

namespace shadermend::reduce {

class Fault {
 public:
  enum class Showing : std::uint8_t { Same, Gone, Different };

  virtual ~Fault() = default;
  // Throws Stopped.
  virtual Showing try_on(const replay::Pipeline& pipeline) = 0;
  // "the driver crashed with signal 11 (Segmentation fault) while creating the pipeline".
  virtual std::string text() const = 0;
  // What was printed when it last showed.
  virtual std::vector<std::string> output() const = 0;
};

class DriverFault final : public Fault {
 public:
  DriverFault(replay::DriverPool& pool, const replay::Treatment& treatment, replay::Result first)
      : pool_(pool), treatment_(treatment), result_(std::move(first)) {}

  Showing try_on(const replay::Pipeline& pipeline) override;
  std::string text() const override { return result_.text(); }
  std::vector<std::string> output() const override { return result_.output; }

 private:
  replay::DriverPool& pool_;
  const replay::Treatment& treatment_;
  replay::Result result_;
};

// The command gets the pipeline's first shader.
class TestFault final : public Fault {
 public:
  TestFault(const std::string& command, double seconds, const Signals& signals);

  Showing try_on(const replay::Pipeline& pipeline) override;
  std::string text() const override;
  std::vector<std::string> output() const override { return output_; }

  // For sh -c. It takes the path as $1, which is added at the end unless the command has it.
  const std::string& script() const { return script_; }
  // How the last run ended, and what it printed.
  std::string last_run() const;

 private:
  std::vector<std::string> last_output() const;

  std::string script_;
  double seconds_;
  const Signals& signals_;
  ScratchFolder scratch_{"test"};
  Ending last_ending_;
  std::vector<std::string> output_;
};

}  // namespace shadermend::reduce
