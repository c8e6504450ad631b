#include "replay/workload.hpp"

#include <algorithm>

#include "archive/payloads.hpp"
#include "base/text.hpp"

namespace shadermend::replay {
namespace {

using EntryTag = ArchiveEntry::Tag;

// The hash at the start of a name such as HASH.spv or HASH.patched.spv.
std::optional<std::uint64_t> hash_in_name(const Path& file) {
  const std::string name = file.filename();
  return parse_hash(std::string_view(name).substr(0, name.find('.')));
}

// A dump's own copy of a shader stands for that shader of the dump.
ModuleAddress address_of(const Path& input) {
  ModuleAddress address(input);
  std::error_code ignored;
  const Path folder = input.has_parent_path() ? input.parent_path() : ".";
  const std::optional<std::uint64_t> hash = hash_in_name(input);
  if (hash && is_directory(folder / kPipelinesFolder, ignored) &&
      equivalent(input, unedited_path(folder, *hash), ignored)) {
    address.place = folder;
    address.hash = hash;
  }
  return address;
}

// Of several applications, only what they have in common is known.
void merge_target(std::optional<Target>& known, const Target& another) {
  if (!known) known = another;
  for (const auto member : {&Target::app, &Target::engine, &Target::exe}) {
    if ((*known).*member != another.*member) ((*known).*member).reset();
  }
}

}  // namespace

Workload::Workload(const Path& input) : Workload(address_of(input)) {}

Workload::Workload(const ModuleAddress& address)
    : place_(address.place), modules_(place_), errors_(modules_.errors()) {
  index_modules();
  if (address.hash) {
    const auto found = by_hash_.find(*address.hash);
    if (found == by_hash_.end())
      throw FileError(place_, "it holds no module " + hash_text(*address.hash));
    only_ = found->second;
    chosen_ = {found->second};
  }
  for (const Path& dump : dumps_) read_dump(dump);
  read_archives();
}

void Workload::index_modules() {
  std::optional<Target> target;
  for (std::size_t at = 0; at < modules_.size(); ++at) {
    if (modules_.is_archived(at)) {
      by_hash_.emplace(modules_.archived_hash(at), at);
    } else if (const Path file = modules_.name(at);
               modules_.is_collection() && hash_in_name(file)) {
      const std::uint64_t hash = hash_in_name(file).value_or(0);
      const Path folder = file.parent_path();
      std::error_code ignored;
      if (file.filename().native().find(".patched") != std::string::npos &&
          exists(record_path(folder, hash), ignored)) {
        continue;
      }
      if (file == unedited_path(folder, hash)) by_hash_.emplace(hash, at);
      if (dumps_.insert(folder).second && exists(record_path(folder, hash), ignored)) {
        try {
          const ShaderRecord first = read_record(folder, hash);
          merge_target(target, {first.app, first.engine, first.exe});
        } catch (const FileError& error) {
          errors_.emplace_back(error.what());
        }
      }
    }
    chosen_.push_back(at);
  }
  target_ = target.value_or(Target());
}

void Workload::read_dump(const Path& folder) {
  for (const Path& file : pipeline_files(folder, errors_)) {
    try {
      const PipelineRecord record = read_pipeline(file);
      add_pipeline(record.stages,
                   record.layout ? &*layouts_.insert(*record.layout).first : nullptr);
    } catch (const FileError& error) {
      errors_.emplace_back(error.what());
    }
  }
}

// An entry may name one that is in a later archive, so each kind takes a pass of its own.
void Workload::read_archives() {
  const auto for_each = [&](std::initializer_list<EntryTag> tags, const auto& read) {
    std::set<std::pair<EntryTag, std::uint64_t>> seen;
    for (const Path& path : modules_.archives()) {
      Archive archive(path);
      std::vector<std::string> known_errors;
      const auto visit = [&](const ArchiveEntry& entry) {
        if (std::ranges::count(tags, entry.tag) == 0 || seen.contains({entry.tag, entry.hash}))
          return;
        try {
          read(archive, entry);
          if (modules_.archives().size() > 1) seen.emplace(entry.tag, entry.hash);
        } catch (const FileError& error) {
          errors_.emplace_back(error.what());
        }
      };
      archive.for_each_entry(visit, known_errors);
    }
  };
  std::optional<Target> target;
  std::unordered_map<std::uint64_t, std::vector<LayoutRecord::Binding>> sets{{0, {}}};
  for_each({EntryTag::Application, EntryTag::SetLayout},
           [&](Archive& archive, const ArchiveEntry& entry) {
             if (entry.tag == EntryTag::Application)
               return merge_target(target, application_in(archive, entry));
             sets[entry.hash] = set_layout_in(archive, entry);
           });
  if (target) target_ = *target;

  std::unordered_map<std::uint64_t, const LayoutRecord*> layouts;
  for_each({EntryTag::PipelineLayout}, [&](Archive& archive, const ArchiveEntry& entry) {
    constexpr std::size_t kMostSets = 64;
    const ArchivedLayout archived = pipeline_layout_in(archive, entry);
    LayoutRecord layout{{}, archived.push_constant_bytes};
    for (Word set = 0; set < archived.sets.size(); ++set) {
      const auto found = sets.find(archived.sets[set]);
      if (found == sets.end() || set == kMostSets) return;
      for (const auto& binding : found->second) layout.bindings.emplace_back(binding).set = set;
    }
    layouts[entry.hash] = &*layouts_.insert(std::move(layout)).first;
  });

  for_each({EntryTag::GraphicsPipeline, EntryTag::ComputePipeline, EntryTag::RayTracingPipeline},
           [&](Archive& archive, const ArchiveEntry& entry) {
             const ArchivedPipeline pipeline = pipeline_in(archive, entry);
             const auto layout = layouts.find(pipeline.layout);
             add_pipeline(pipeline.stages, layout == layouts.end() ? nullptr : layout->second);
           });
}

void Workload::add_pipeline(const std::vector<StageRecord>& stages, const LayoutRecord* layout) {
  const auto add = [&](std::span<const StageRecord> together) {
    std::vector<Use> uses;
    for (const auto& [hash, stage, entry, constants] : together) {
      const auto found = by_hash_.find(hash);
      if (found != by_hash_.end()) uses.push_back({found->second, stage, entry, constants});
    }
    if (uses.empty() || (only_ && std::ranges::count(uses, *only_, &Use::module) == 0)) return;
    CompactJob job{{}, layout};
    job.first.reserve(uses.size());
    for (Use& use : uses) job.first.push_back(&*uses_.insert(std::move(use)).first);
    const auto [place, is_new] = pipelines_.insert(std::move(job));
    if (is_new) order_.push_back(&*place);
  };
  if (std::ranges::all_of(stages,
                          [](const StageRecord& each) { return each.stage < Stage::Compute; })) {
    return add(stages);
  }
  // A ray-tracing pipeline has thousands of shaders, which drivers compile apart.
  for (const StageRecord& stage : stages) add({&stage, 1});
}

std::string Workload::name(std::size_t module) const {
  if (!modules_.is_archived(module)) return modules_.name(module);
  return place_.string() + ":" + hash_text(modules_.archived_hash(module));
}

ShaderRecord Workload::record(std::size_t module) const {
  ShaderRecord record = describe_shader(modules_.read(module), target_);
  try {
    record.name = read_record(Path(modules_.name(module)).parent_path(), record.hash).name;
  } catch (const FileError&) {
    return record;  // Only a dump knows what the application called it.
  }
  return record;
}

Job Workload::pipeline(std::size_t at) const {
  Job job{{}, order_.at(at)->second};
  for (const Use* use : order_[at]->first) job.uses.push_back(*use);
  return job;
}

std::vector<Use> Workload::recorded_uses(std::size_t module, Stage stage,
                                         std::string_view entry) const {
  std::vector<Use> found;
  for (auto use = uses_.lower_bound({module, stage, std::string(entry)});
       use != uses_.end() && use->module == module && use->stage == stage && use->entry == entry;
       ++use) {
    found.push_back(*use);
  }
  return found;
}

bool Workload::is_in_pipeline(std::size_t module) const {
  const auto use = uses_.lower_bound({module, Stage{}});
  return use != uses_.end() && use->module == module;
}

Pipeline Workload::load(const Job& job) const {
  Pipeline pipeline;
  for (const auto& [module, stage, entry, constants] : job.uses) {
    pipeline.shaders.push_back({modules_.read(module), stage, entry, constants});
  }
  if (job.layout != nullptr) pipeline.layout = *job.layout;
  return pipeline;
}

}  // namespace shadermend::replay
