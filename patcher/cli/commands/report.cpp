#include "report/report.hpp"

#include <unordered_map>
#include <unordered_set>

#include "archive/module_list.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "diagnose/read_findings.hpp"
#include "os/console.hpp"

namespace shadermend {
namespace {

// Adds the archives' modules that the dump lacks. Returns the place of each in `modules`.
std::unordered_map<std::uint64_t, std::size_t> add_archived(const ModuleList& modules,
                                                            DumpContents& dump) {
  std::unordered_set<std::uint64_t> known;
  for (const ShaderRecord& record : dump.records) known.insert(record.hash);
  std::unordered_map<std::uint64_t, std::size_t> places;
  for (std::size_t at = 0; at < modules.size(); ++at) {
    if (!modules.is_archived(at)) continue;
    try {
      ShaderRecord record = describe_shader(modules.read(at));
      if (!known.insert(record.hash).second) continue;
      places[record.hash] = at;
      dump.records.push_back(std::move(record));
    } catch (const FileError& error) {
      dump.errors.emplace_back(error.what());
    }
  }
  return places;
}

class Report final : public Command {
 public:
  Syntax syntax() override {
    return {.summary = "Make one HTML page of a dump: its shaders, and what patches did to them",
            .examples = {"shadermend run -p neutral --dump shaders -- ./game",
                         "shadermend report shaders -o report.html"},
            .arguments = {
                {"DUMP", &folder_, "PATH",
                 "A folder that --dump wrote, a Fossilize archive, or a folder of archives", true},
                {"-o,--output", &out_, "FILE", "The page to write", true},
                {"--force", &force_, "", kForceHelp}}};
  }

  int run() override {
    if (!force_) refuse_to_destroy(out_, FileKind::Report);
    const bool is_dump = !is_archive(folder_);
    DumpContents dump = is_dump ? read_dump(folder_) : DumpContents();
    const ModuleList modules(folder_);
    for (const std::string& error : modules.errors()) print_warning(error);
    const auto archived = add_archived(modules, dump);
    for (const std::string& error : dump.errors) print_warning(error);
    if (dump.records.empty()) {
      if (!is_dump) throw FileError(folder_, "the archive holds no shader that can be read");
      throw FileError(folder_, "no dumped shader there; `shadermend run --dump` writes them");
    }
    const diagnose::Findings found =
        is_dump ? diagnose::read_findings(folder_) : diagnose::Findings();
    for (const std::string& warning : found.warnings) print_warning(warning);
    const auto read_original = [&](std::uint64_t hash) {
      const auto place = archived.find(hash);
      return place != archived.end() ? modules.read(place->second)
                                     : read_module(unedited_path(folder_, hash));
    };
    write_output(out_, report_page({folder_, read_original}, dump.records, found.findings));
    if (!is_standard_output(out_)) {
      print(printable(out_) + ": " + counted(dump.records.size(), "shader") + "\n");
    }
    return kExitSuccess;
  }

 private:
  std::string folder_;
  std::string out_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<Report>(); }

}  // namespace shadermend
