#include "report/report.hpp"

#include "os/replace_file.hpp"
#include "os/signals.hpp"
#include "report/page.hpp"
#include "report/part_folder.hpp"
#include "report/parts.hpp"

namespace shadermend::report {

void stream_report(const Source& source, const Index& index,
                   Callback<void(std::string_view)> write) {
  write(page_start(index.json));
  for_each_part(source, index, [&](const std::string& script) { write(inline_part(script)); });
  write(kPageEnd);
}

std::optional<Path> write_report(const Source& source, const Index& index, const Path& page,
                                 std::uint64_t page_limit) {
  std::error_code ignored;
  if (!is_symlink(page, ignored)) refuse_read_only_folder(page.parent_path());
  const Signals signals;
  PartFolder folder(page);
  std::vector<std::string> held;
  std::uint64_t bytes = 0;
  for_each_part(source, index, [&](const std::string& script) {
    signals.wait({});
    bytes += script.size();
    held.push_back(script);
    if (bytes <= page_limit) return;
    for (const std::string& each : held) folder.add(each);
    held.clear();
  });
  std::string text = page_start(index.json, folder.files());
  for (const std::string& script : held) text += inline_part(script);
  text += kPageEnd;
  replace_file(page, text);
  folder.keep();
  return folder.files().empty() ? std::nullopt : std::optional(folder.path());
}

}  // namespace shadermend::report
