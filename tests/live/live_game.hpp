// Runs live_client under `shadermend run --live`, in a home folder of its own.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <csignal>
#include <cstring>
#include <thread>

#include "os/child_process.hpp"
#include "support/harness.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/stack.hpp"
#include "support/text.hpp"

namespace shadermend::test {

using Texts = std::vector<std::string>;
using gpu::Texel;

inline Texts operator+(Texts first, const Texts& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

// Only a hang makes it give up.
template <class Condition>
void wait_for(const std::string& what, Condition is_met) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(3);
  while (!is_met()) {
    if (std::chrono::steady_clock::now() > deadline) fail("waited in vain for " + what);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

inline constexpr Texel kMagenta{1, 0, 1, 1};

// A command that runs beside the test.
class Background : public ChildProcess {
 public:
  Background(const Texts& command, const std::string& folder, const std::string& name)
      : ChildProcess(command, {.folder = folder, .errors = fresh(folder + "/" + name + ".log")}),
        log_(folder + "/" + name + ".log") {}

  std::string output() const { return read_file(log_); }
  void wait_to_say(const std::string& text) {
    wait_for("'" + text + "'",
             [&] { return ending() || output().find(text) != std::string::npos; });
    if (output().find(text) == std::string::npos) fail("no '" + text + "' in:\n" + output());
  }
  int status() { return wait(180).status(); }
  int interrupt(int signal = SIGINT) {
    ::kill(id(), signal);
    return status();
  }

 private:
  static std::string fresh(const std::string& path) {
    write_file(path, "");
    return path;
  }

  std::string log_;
};

class LiveGame : public testing::Test {
 protected:
  static constexpr std::size_t kBroken = 2;

  void SetUp() override {
    need_driver();
    std::filesystem::create_directory(folder / "home");
    folder.write("game/vertex.spv", vertex().words);
    set_scene(4, kBroken);
  }

  // Its red is 0.25, but for pow() of a negative number; its green is its number.
  static std::vector<Word> shader(std::size_t number, bool is_broken = false) {
    static const std::vector<Word> kModel =
        fragment(
            "color = vec4(pow(abs(gl_FragCoord.y) * 123.0, gl_FragCoord.y + 1.5), 456.0, 0.75, 1);")
            .words;
    std::vector<Word> words = kModel;
    std::ranges::replace(words, std::bit_cast<Word>(123.0F),
                         std::bit_cast<Word>(is_broken ? -1.0F : 1.0F));
    std::ranges::replace(words, std::bit_cast<Word>(456.0F),
                         std::bit_cast<Word>(static_cast<float>(number)));
    return words;
  }
  static bool is_right(const Texel& pixel, std::size_t number) {
    return std::abs(pixel[0] - 0.25F) < 1e-3F && pixel[1] == static_cast<float>(number) &&
           pixel[2] == 0.75F;
  }

  void set_scene(std::size_t count, std::size_t broken) {
    hashes.clear();
    for (std::size_t number = 0; number < count; ++number) {
      const std::vector<Word> words = shader(number, number == broken);
      folder.write("game/scene/" + std::to_string(10000 + number) + ".spv", words);
      hashes.push_back(hash_text(module_hash(words)));
    }
  }

  Texts client() const { return {"--", build_folder() + "/tests/live_client", folder / "game"}; }
  void launch(const Texts& options = {"--live"}) {
    game.reset();
    std::filesystem::remove(folder / "game/frame");
    game.emplace(Texts{program_path(), "run"} + options + client(), folder.path(), "game");
  }
  void start(const Texts& options = {"--live"}) {
    launch(options);
    screen();
  }

  // A frame that was recorded after this call. It is empty if the game `may_end`, and does.
  std::vector<Texel> screen(bool may_end = false) {
    std::vector<Texel> frame;
    const auto number = [&] {
      if (!file_exists(folder / "game/frame")) return 0.0F;
      const std::string bytes = read_file(folder / "game/frame");
      frame = gpu::values_of<Texel>({bytes.begin(), bytes.end()});
      return frame.at(0)[0];
    };
    const float last = number();
    wait_for("a frame", [&] { return game->ending() || number() >= last + 2; });
    if (!game->ending()) return {frame.begin() + 1, frame.end()};
    if (!may_end) fail("the game has ended: " + game->ending()->text() + "\n" + game->output());
    return {};
  }
  bool is_clean() {
    const std::vector<Texel> pixels = screen();
    for (std::size_t at = 0; at < pixels.size(); ++at) {
      if (at == kBroken ? !std::isnan(pixels[at][0]) : !is_right(pixels[at], at)) return false;
    }
    return true;
  }

  Ran attempt(const Texts& arguments) const {
    return run_program(arguments, {.folder = folder.path()});
  }
  // What it prints, on both streams.
  std::string succeed(const Texts& arguments) const {
    const Ran ran = attempt(arguments);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.out + ran.err;
  }
  testing::AssertionResult refuses(const Texts& arguments, int status,
                                   const std::string& message) const {
    const Ran ran = attempt(arguments);
    if (ran.status == status) return contains(ran.err, message);
    return testing::AssertionFailure() << "status " << ran.status << ": " << ran.out << ran.err;
  }
  Background beside(const Texts& arguments) const {
    return {Texts{program_path()} + arguments, folder.path(), "command"};
  }
  bool has_left_nothing() const { return std::filesystem::is_empty(folder / "home"); }

  TempFolder folder;
  ScopedEnvironment environment{{{"HOME", folder / "home"},
                                 {"TMPDIR", folder.path()},
                                 {"FLATPAK_ID", {}},
                                 {"EDITOR", {}},
                                 {"VISUAL", {}}}};
  Texts hashes;
  std::optional<Background> game;
};

}  // namespace shadermend::test
