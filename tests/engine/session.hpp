// An engine with a log that a test can read.
#pragma once

#include "engine/engine.hpp"
#include "support/process.hpp"
#include "support/shaders.hpp"
#include "support/text.hpp"

namespace shadermend::test {

struct Session {
  explicit Session(const Settings& settings, LogLevel level = LogLevel::Warn,
                   const Target& target = {.app = "Harbour"})
      : log(level, scratch / "log"), configuration(settings, log), engine(configuration, target) {}

  ShaderResult mend(Words words, const PipelineState& pipeline = {}) const {
    return engine.mend(words, {Features::all(), pipeline},
                       pipeline.stage ? LogMode::Repeat : LogMode::First);
  }
  std::string logged() const { return read_file(scratch / "log"); }
  std::size_t lines_logged() const { return split(logged(), "\n").size(); }
  std::string final_log() const {
    configuration.log_summary();
    return logged();
  }

  TempFolder scratch;
  Log log;
  Configuration configuration;
  Engine engine;
};

// isnan and fragcoord-half-pixel both have work in the first, and no patch of the main three has
// in the second.
inline std::vector<Word> busy_shader() {
  return fragment("color = vec4(gl_FragCoord.xy, isnan(u[0].x), 1);").words;
}
inline std::vector<Word> plain_shader() { return fragment("color = vec4(uv, 0, 1);").words; }
inline std::string hash_of(Words words) { return hash_text(module_hash(words)); }

}  // namespace shadermend::test
