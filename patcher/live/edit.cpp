#include "live/edit.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "live/edited_source.hpp"
#include "live/editor.hpp"
#include "live/outcome.hpp"
#include "live/successors.hpp"
#include "os/console.hpp"
#include "os/replace_file.hpp"
#include "os/terminal.hpp"
#include "toolchain/decompile_isolated.hpp"

namespace shadermend::live {
namespace {

constexpr std::chrono::milliseconds kTimeBetweenLooks{20};
// An editor that ends sooner, with nothing saved, has handed the file to a window of its own.
constexpr std::chrono::seconds kQuickestEdit{5};

EditableGlsl decompiled(Client& client, std::uint64_t hash) {
  const std::vector<Word> words = client.code_of(hash);
  try {
    return decompile_for_editing(words);
  } catch (const DecompileError& error) {
    throw std::runtime_error("shader " + hash_text(hash) +
                             " cannot be decompiled: " + error.what());
  }
}

class EditSession {
 public:
  EditSession(Client client, std::uint64_t hash, const Path& file, const Signals& signals)
      : client_(std::move(client)),
        successors_(client_, signals),
        hash_(hash),
        file_(file),
        name_(printable(file.native())),
        source_(file),
        signals_(signals) {}

  bool run() {
    open_file();
    Editor editor(file_, signals_);
    bool is_done = false;
    try {
      is_done = follow_editor(editor);
      if (!is_done) follow_file(editor.is_named());
    } catch (const Stopped&) {
      print_aside("\n");
    }
    if (source_.has_changed()) {
      apply();
    } else if (is_done && ::isatty(STDERR_FILENO) != 0) {
      print_errors();  // The editor had the screen.
    }
    if (const std::optional<std::string> failure = editor.failure()) {
      throw std::runtime_error(*failure + "; the source stays in " + file_.string());
    }
    print_aside(has_applied_ ? "The source is in " + name_ +
                                   "; `shadermend live save -o fix.toml` keeps the change.\n"
                             : "Nothing has changed. The source is in " + name_ + ".\n");
    return errors_.empty();
  }

 private:
  void open_file() {
    std::error_code ignored;
    if (std::filesystem::exists(file_, ignored) && !std::filesystem::is_empty(file_, ignored)) {
      print_aside("Going on with " + name_ + "; delete it to start from the original.\n");
      return apply();
    }
    const auto [text, failure] = decompiled(client_, hash_);
    replace_file(file_, text);
    print_aside("Decompiled shader " + hash_text(hash_) + " to " + name_ + ".\n");
    try {
      source_.compile();
      if (!failure.empty()) print_warning("it is not the same as the original: " + failure);
    } catch (const std::runtime_error& error) {
      print_warning("it does not compile as it is: " +
                    std::string(split(error.what(), "\n").at(0)));
    }
  }

  // Whether the user is done when it ends.
  bool follow_editor(Editor& editor) {
    const auto start = Client::Clock::now();
    const std::size_t saves = saves_;
    while (editor.is_running()) {
      try {
        signals_.wait(kTimeBetweenLooks);
      } catch (const Stopped& stop) {
        // The editor has the keyboard, and some use that key.
        if (stop.status != kStatusAfterSignal + SIGINT || !is_in_foreground()) throw;
      }
      if (source_.has_been_saved()) apply();
    }
    return editor.failure() || saves_ != saves || source_.has_changed() ||
           Client::Clock::now() - start > kQuickestEdit;
  }

  void follow_file(bool has_editor) {
    print_aside(std::string(has_editor ? "" : "EDITOR is not set, so open the file yourself. ") +
                "Each save shows in the application. " +
                (is_in_foreground() ? "Press Enter" : "Press Ctrl-C") + " when you are done.\n");
    while (!signals_.wait(kTimeBetweenLooks, is_in_foreground() ? STDIN_FILENO : -1)) {
      if (source_.has_been_saved()) apply();
      if (!has_application()) return print_aside(client_.title() + " has ended.\n");
    }
    discard_typed_input();
  }

  bool has_application() {
    if (client_.state() == Client::State::Running) return true;
    std::optional<Client> next = successors_.look();
    if (next) client_ = std::move(*next);
    return next.has_value();
  }

  void apply() {
    ++saves_;
    errors_.clear();
    try {
      ipc::Change change = source_.compile();
      change.shaders = {ipc::Selector::Kind::Hash, hash_};
      if (!has_application()) throw Gone(client_.title() + " has ended");
      const ipc::Reply reply = client_.call({ipc::Request::Kind::Add, std::move(change)});
      print_shortfalls(reply, true);
      print(name_ + ": " + outcome_text(reply) + ".\n");
      has_applied_ = true;
    } catch (const Stopped&) {
      throw;
    } catch (const Gone& gone) {
      errors_ = std::string(gone.what()) + "; save again when it is back";
    } catch (const std::runtime_error& error) {
      errors_ = std::string(error.what()) + "\nthe last good version stays";
    }
    print_errors();
  }

  void print_errors() const {
    for (const std::string_view line : split(errors_, "\n")) print_error(line);
  }

  Client client_;
  Successors successors_;
  std::uint64_t hash_;
  Path file_;
  std::string name_;
  EditedSource source_;
  const Signals& signals_;
  std::size_t saves_ = 0;
  bool has_applied_ = false;
  std::string errors_;  // Of the last save.
};

}  // namespace

bool edit_shader(Client client, std::uint64_t hash, const Path& file, const Signals& signals) {
  return EditSession(std::move(client), hash, file, signals).run();
}

}  // namespace shadermend::live
