// The files that a GLSL source includes.
#pragma once

#include <glslang/Public/ShaderLang.h>

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "os/files.hpp"

namespace shadermend {

// glslang pastes file names into #line directives, so it knows each file only by a label.
class GlslIncludes final : public glslang::TShader::Includer {
 public:
  static constexpr const char* kRootLabel = "file#0";

  GlslIncludes(const std::string& file_name, std::string_view source, std::vector<Path> folders,
               std::vector<Path>* included);

  IncludeResult* includeLocal(const char* name, const char* includer, std::size_t depth) override;
  IncludeResult* includeSystem(const char* name, const char* includer, std::size_t depth) override;
  void releaseInclude(IncludeResult* /*result*/) override {}

  // A line of glslang's log, with the file's name for the label. One with no label is put at
  // line 1.
  std::string located(std::string_view error) const;
  // The file that has `word` on that line; the first file if none has.
  std::string file_with(std::size_t line, std::string_view word) const;

 private:
  struct File {
    Path path;
    Path identity;  // With links resolved.
    std::string text;
    std::size_t includer = 0;
  };

  std::optional<std::size_t> index_of(std::string_view label) const;
  IncludeResult* include(std::string name, std::size_t includer, bool is_local);
  Path find(const std::string& name, std::size_t includer, bool is_local) const;
  void refuse_cycle(const File& file) const;

  std::vector<Path> folders_;
  std::vector<Path>* included_;
  std::deque<File> files_;
  std::deque<IncludeResult> results_;
  std::set<Path> once_;  // Those with #pragma once.
  std::size_t bytes_ = 0;
  std::string error_;
};

}  // namespace shadermend
