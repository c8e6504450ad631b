// What the entries of a Fossilize archive hold. Each function throws FileError.
#pragma once

#include "archive/archive.hpp"
#include "engine/pipeline_record.hpp"
#include "rules/target.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

// The words are not checked.
std::vector<Word> module_in(Archive& archive, const ArchiveEntry& entry);

// Only `app` and `engine`.
Target application_in(Archive& archive, const ArchiveEntry& entry);

// As of set 0.
std::vector<LayoutRecord::Binding> set_layout_in(Archive& archive, const ArchiveEntry& entry);

// These two name other entries by their hashes. 0 stands for none.
struct ArchivedLayout {
  std::vector<std::uint64_t> sets;
  Word push_constant_bytes = 0;
};
ArchivedLayout pipeline_layout_in(Archive& archive, const ArchiveEntry& entry);

struct ArchivedPipeline {
  std::vector<StageRecord> stages;
  std::uint64_t layout = 0;
};
ArchivedPipeline pipeline_in(Archive& archive, const ArchiveEntry& entry);

}  // namespace shadermend
