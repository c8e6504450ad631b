#include "toolchain/glsl_includes.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "toolchain/glsl_directives.hpp"
#include "toolchain/source_text.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend {
namespace {

constexpr std::string_view kFileLabel = "file#";
constexpr std::size_t kMaxIncludes = 4096;

Path without_links(const Path& path) {
  std::error_code error;
  const Path real = std::filesystem::canonical(path, error);
  return error ? path : real;
}

bool has_pragma_once(std::string_view text) {
  return std::ranges::any_of(glsl_directives(text), [](const GlslDirective& directive) {
    return directive.words == std::vector<std::string_view>{"pragma", "once"};
  });
}

}  // namespace

GlslIncludes::GlslIncludes(const std::string& file_name, std::string_view source,
                           std::vector<Path> folders, std::vector<Path>* included)
    : folders_(std::move(folders)), included_(included) {
  files_.push_back({file_name, without_links(file_name), std::string(source)});
}

// On a failure glslang calls includeSystem() next, which gives the cause.
GlslIncludes::IncludeResult* GlslIncludes::includeLocal(const char* name, const char* includer,
                                                        std::size_t /*depth*/) {
  return include(name, index_of(includer).value_or(0), true);
}

GlslIncludes::IncludeResult* GlslIncludes::includeSystem(const char* name, const char* includer,
                                                         std::size_t /*depth*/) {
  return include(name, index_of(includer).value_or(0), false);
}

GlslIncludes::IncludeResult* GlslIncludes::include(std::string name, std::size_t includer,
                                                   bool is_local) {
  if (!error_.empty()) return &results_.emplace_back("", error_.data(), error_.size(), nullptr);
  try {
    if (files_.size() > kMaxIncludes) {
      throw SourceError("more than " + counted(kMaxIncludes, "file") + " are included");
    }
    std::ranges::replace(name, '\\', '/');
    const Path path = find(name, includer, is_local);
    if (included_ != nullptr) included_->push_back(path);
    File file{path, without_links(path), "", includer};
    if (!once_.contains(file.identity)) {
      refuse_cycle(file);
      file.text = without_bom(read_source(path));
      if (has_pragma_once(file.text)) once_.insert(file.identity);
    }
    bytes_ += file.text.size();
    if (bytes_ > kMaxModuleBytes) {
      throw SourceError("the included files are larger than " +
                        std::to_string(kMaxModuleBytes >> 20) + " MiB");
    }
    const std::string label = std::string(kFileLabel) + std::to_string(files_.size());
    std::string& text = files_.emplace_back(std::move(file)).text;
    text += "\n\n";  // Its last line may have no end, or a backslash.
    return &results_.emplace_back(label, text.data(), text.size(), nullptr);
  } catch (const std::runtime_error& error) {
    error_ = error.what();
    return &results_.emplace_back("", error_.data(), error_.size(), nullptr);
  }
}

Path GlslIncludes::find(const std::string& name, std::size_t includer, bool is_local) const {
  std::vector<Path> folders = folders_;
  if (is_local || Path(name).is_absolute()) {
    folders.insert(folders.begin(), files_[includer].path.parent_path());
  }
  std::vector<std::string> searched;
  for (const Path& folder : folders) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(folder / name, ignored)) return folder / name;
    searched.push_back(folder.empty() ? "." : folder.string());
  }
  throw SourceError(searched.empty() ? "<" + name + "> needs a folder to look in; -I names one"
                                     : "no file " + name + " is in " + joined(searched, " or "));
}

// A file with an include guard may be entered a second time, but includes nothing then.
void GlslIncludes::refuse_cycle(const File& file) const {
  std::vector<std::string> cycle{file.path.string()};
  int entries = 0;
  for (std::size_t at = file.includer;; at = files_[at].includer) {
    if (entries == 0) cycle.push_back(files_[at].path.string());
    if (files_[at].identity == file.identity && ++entries == 2) break;
    if (at == 0) return;
  }
  std::ranges::reverse(cycle);
  throw SourceError("a file includes itself: " + joined(cycle, " -> "));
}

std::optional<std::size_t> GlslIncludes::index_of(std::string_view label) const {
  if (!label.starts_with(kFileLabel)) return std::nullopt;
  const std::optional<std::uint64_t> index = parse_unsigned(label.substr(kFileLabel.size()), 10);
  if (!index || *index >= files_.size()) return std::nullopt;
  return static_cast<std::size_t>(*index);
}

std::string GlslIncludes::located(std::string_view error) const {
  error = error.substr(0, error.rfind(" for header name: "));
  const std::string_view label = error.substr(0, error.find(':'));
  const std::optional<std::size_t> index = index_of(label);
  if (!index) return files_[0].path.string() + ":1: " + std::string(error);
  return files_[*index].path.string() + std::string(error.substr(label.size()));
}

std::string GlslIncludes::file_with(std::size_t line, std::string_view word) const {
  for (const File& file : files_) {
    std::string_view rest = file.text;
    for (std::size_t at = 1; at < line && !rest.empty(); ++at) {
      rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    }
    if (rest.substr(0, rest.find('\n')).find(word) != rest.npos) return file.path;
  }
  return files_[0].path;
}

}  // namespace shadermend
