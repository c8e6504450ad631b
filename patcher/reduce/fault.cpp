#include "reduce/fault.hpp"

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "os/last_lines.hpp"
#include "os/process_tree.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::reduce {

Fault::Showing DriverFault::try_on(const replay::Pipeline& pipeline) {
  replay::Result result = pool_.compile(treatment_.broken(pipeline));
  if (result.kind == replay::Result::Kind::Compiled) return Showing::Gone;
  if (!result.fails_like(result_)) return Showing::Different;
  result_ = std::move(result);
  return Showing::Same;
}

TestFault::TestFault(const std::string& command, double seconds, const Signals& signals)
    : script_(trimmed(command)), seconds_(seconds), signals_(signals) {
  const auto is_in_script = [&](const char* use) { return script_.find(use) != std::string::npos; };
  if (std::ranges::none_of(std::array{"$1", "${1", "$@"}, is_in_script)) script_ += " \"$1\"";
}

Fault::Showing TestFault::try_on(const replay::Pipeline& pipeline) {
  const Path candidate = scratch_.path() / "candidate.spv";
  const Path log = scratch_.path() / "output";
  write_file(candidate, bytes_of(pipeline.shaders.at(0).words));
  std::filesystem::remove(log);
  last_ending_ = ProcessTree({"/bin/sh", "-c", script_, "sh", candidate},
                             {.output = log, .seconds = seconds_}, signals_)
                     .wait();
  if (last_ending_.succeeded()) {
    output_ = last_output();
    return Showing::Same;
  }
  const bool has_answered =
      last_ending_.kind == Ending::Kind::Exit && last_ending_.number <= kStatusAfterSignal;
  return has_answered ? Showing::Gone : Showing::Different;
}

std::string TestFault::text() const {
  if (output_.empty()) return "the test exits with 0";
  return "the test says '" + joined(split(output_.back(), " \t"), " ") + "'";
}

std::vector<std::string> TestFault::last_output() const {
  return last_lines(scratch_.path() / "output");
}

std::string TestFault::last_run() const {
  const std::vector<std::string> lines = last_output();
  return last_ending_.text() + (lines.empty() ? "" : ", after '" + lines.back() + "'");
}

}  // namespace shadermend::reduce
