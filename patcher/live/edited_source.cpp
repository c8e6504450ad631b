#include "live/edited_source.hpp"

#include <utility>

#include "engine/validation.hpp"
#include "spirv/binary/module_file.hpp"
#include "toolchain/glsl.hpp"
#include "toolchain/source_text.hpp"

namespace shadermend::live {
namespace {

std::optional<std::string> text_if_readable(const Path& path) {
  std::error_code ignored;
  try {
    if (std::filesystem::is_regular_file(path, ignored)) return read_file(path, kMaxModuleBytes);
  } catch (const FileError&) {
    return std::nullopt;  // Compiling gives the cause.
  }
  return std::nullopt;
}

Path whole_path(const Path& path) { return std::filesystem::absolute(path).lexically_normal(); }

}  // namespace

EditedSource::Texts EditedSource::texts() const {
  Texts all{{file_, text_if_readable(file_)}};
  for (const Path& path : included_) all.emplace(path, text_if_readable(path));
  return all;
}

bool EditedSource::has_been_saved() {
  const Texts before = std::exchange(last_seen_, texts());
  // Some editors move the old file away first.
  return last_seen_ == before && last_seen_ != compiled_ && last_seen_.at(file_);
}

ipc::Change EditedSource::compile() {
  // As they were before compiling, so that a save meanwhile counts as another.
  const Texts before = texts();
  std::vector<Word> words;
  std::exception_ptr failure;
  included_.clear();
  try {
    words = compile_glsl(read_source(file_), std::nullopt,
                         {.file_name = file_, .included = &included_});
  } catch (const std::runtime_error&) {
    failure = std::current_exception();
  }
  compiled_ = texts();
  for (auto& [path, text] : compiled_) {
    if (before.contains(path)) text = before.at(path);
  }
  if (failure) std::rethrow_exception(failure);
  if (const std::optional<std::string> error = validator_complaint(words, Features::all())) {
    throw FileError(file_, "the result is not valid SPIR-V: " + *error);
  }

  // Named from the folder that holds them all, so that each #include finds its file in a copy.
  Path root = whole_path(file_).parent_path();
  for (const Path& path : included_) {
    while (*whole_path(path).lexically_relative(root).begin() == "..") root = root.parent_path();
  }
  ipc::Change change{.code = std::string(bytes_of(words))};
  for (const auto& [path, text] : compiled_) {
    change.sources.insert(path == file_ ? change.sources.begin() : change.sources.end(),
                          {whole_path(path).lexically_relative(root), text.value_or("")});
  }
  return change;
}

}  // namespace shadermend::live
