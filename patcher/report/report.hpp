#pragma once

#include <functional>
#include <span>
#include <string>

#include "diagnose/finding.hpp"
#include "engine/record.hpp"

namespace shadermend {

struct ReportSource {
  Path folder;  // Of the patched variants.
  // The application's code, by its hash. Throws FileError.
  std::function<std::vector<Word>(std::uint64_t)> read_original;
};

// A page that needs no other file.
std::string report_page(const ReportSource& source, std::span<const ShaderRecord> records,
                        std::span<const diagnose::Finding> findings);

}  // namespace shadermend
