// A GLSL file that the user keeps saving, with the files that it includes.
#pragma once

#include <map>
#include <optional>

#include "ipc/messages.hpp"
#include "os/files.hpp"

namespace shadermend::live {

// It goes by what the files hold, so it makes no difference how an editor saves them.
class EditedSource {
 public:
  explicit EditedSource(Path file) : file_(std::move(file)) {}

  // They differ from what was last compiled.
  bool has_changed() const { return texts() != compiled_; }
  // And from one call to the next they have not, so the editor has finished writing.
  bool has_been_saved();

  // The code and the sources. Throws std::runtime_error, with a line for each error.
  ipc::Change compile();

 private:
  using Texts = std::map<Path, std::optional<std::string>>;

  Texts texts() const;

  Path file_;
  std::vector<Path> included_;
  Texts compiled_;
  Texts last_seen_;
};

}  // namespace shadermend::live
