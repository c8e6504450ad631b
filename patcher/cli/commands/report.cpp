#include "report/report.hpp"

#include <fstream>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "diagnose/suspects.hpp"
#include "os/console.hpp"
#include "os/signals.hpp"

namespace shadermend {
namespace {

class Report final : public Command {
 public:
  Syntax syntax() override {
    return {.summary = "Make an HTML page of a dump: its shaders, and what patches did to them",
            .details =
                "The code of a large dump goes in a folder beside the page: report_files for "
                "report.html. Standard output always gets one page.",
            .examples = {"shadermend run -p neutral --dump shaders -- ./game",
                         "shadermend report shaders -o report.html"},
            .arguments = {
                {"DUMP", &input_, "PATH",
                 "A folder that --dump wrote, a Fossilize archive, or a folder of archives", true},
                {"-o,--output", &out_, "FILE", "The page to write", true},
                {"--page-limit", &page_mebibytes_, "MIB",
                 "The most code that the page itself holds (32)"},
                {"--force", &force_, "", kForceHelp}}};
  }

  int run() override try {
    if (!is_standard_output(out_)) refuse_folder(out_);
    if (!force_) refuse_to_destroy(out_, FileKind::Report);
    std::vector<std::string> errors;
    const diagnose::Suspects suspects = diagnose::read_suspects(input_, errors);
    for (const std::string& error : errors) print_warning(error);
    const report::Source source(input_, suspects);
    const report::Index index = report::index_of(source);
    if (is_standard_output(out_)) {
      report::stream_report(source, index, print);
      return kExitSuccess;
    }
    const std::optional<Path> folder = write(source, index);
    print(printable(out_) + ": " + counted(index.shaders, "shader") + "\n");
    if (folder) {
      print("Their code is in " + printable(folder->native()) +
            ", which must stay beside the page.\n");
    }
    print(diagnose::suspects_text(suspects));
    return kExitSuccess;
  } catch (const Stopped& stop) {
    return stop.status;
  }

 private:
  std::optional<Path> write(const report::Source& source, const report::Index& index) const {
    if (is_plain_file(out_)) {
      return report::write_report(source, index, out_, std::uint64_t{page_mebibytes_} << 20);
    }
    std::ofstream pipe(out_, std::ios::binary);
    report::stream_report(source, index, [&](std::string_view text) {
      if (!(pipe << text << std::flush)) throw FileError(out_, last_error_text());
    });
    return std::nullopt;
  }

  std::string input_;
  std::string out_;
  unsigned page_mebibytes_ = 32;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<Report>(); }

}  // namespace shadermend
