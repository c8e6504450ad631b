#include "report/report.hpp"

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "diagnose/read_findings.hpp"
#include "os/console.hpp"

namespace shadermend {
namespace {

class Report final : public Command {
 public:
  Syntax syntax() override {
    return {.summary = "Make one HTML page of a dump: its shaders, and what patches did to them",
            .examples = {"shadermend run -p neutral --dump shaders -- ./game",
                         "shadermend report shaders -o report.html"},
            .arguments = {
                {"DUMP", &folder_, "FOLDER", "A folder that --dump or SHADERMEND_DUMP wrote", true},
                {"-o,--output", &out_, "FILE", "The page to write", true},
                {"--force", &force_, "", kForceHelp}}};
  }

  int run() override {
    if (!force_) refuse_to_destroy(out_, FileKind::Report);
    const DumpContents dump = read_dump(folder_);
    for (const std::string& error : dump.errors) print_warning(error);
    if (dump.records.empty()) {
      throw FileError(folder_, "no dumped shader there; `shadermend run --dump` writes them");
    }
    const diagnose::Findings found = diagnose::read_findings(folder_);
    for (const std::string& warning : found.warnings) print_warning(warning);
    write_output(out_, report_page(folder_, dump.records, found.findings));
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
