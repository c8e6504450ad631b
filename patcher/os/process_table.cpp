#include "os/process_table.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "os/files.hpp"

namespace shadermend {
namespace {

// Empty if the process has gone, or is another user's.
std::string read_proc(pid_t process, const Path& file) {
  try {
    return read_file(Path("/proc") / std::to_string(process) / file, std::size_t{256} << 20);
  } catch (const FileError&) {
    return {};
  }
}

std::optional<ProcessInfo> read_process(pid_t id) {
  // "ID (NAME) STATE ...", where the name may hold any character.
  const std::string line = read_proc(id, "stat");
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(')');
  if (close == std::string::npos || open > close) return std::nullopt;
  const std::vector<std::string_view> fields = split(std::string_view(line).substr(close + 1), " ");
  if (fields.size() < 20) return std::nullopt;
  // By its number in proc(5).
  const auto field = [&](std::size_t number) {
    return parse_unsigned(fields[number - 3], 10).value_or(0);
  };
  return ProcessInfo{.id = id,
                     .parent = static_cast<pid_t>(field(4)),
                     .session = static_cast<pid_t>(field(6)),
                     // The state is the main thread's, which others can outlive.
                     .is_zombie = fields[0] == "Z" && field(20) <= 1,
                     .started = field(22),
                     .cpu_ticks = field(14) + field(15) + field(16) + field(17),
                     .name = line.substr(open + 1, close - open - 1)};
}

}  // namespace

std::vector<ProcessInfo> descendants() {
  std::multimap<pid_t, ProcessInfo> by_parent;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const std::optional<std::uint64_t> id = parse_unsigned(entry->path().filename().native(), 10);
    if (!id) continue;
    if (const auto process = read_process(static_cast<pid_t>(*id))) {
      by_parent.emplace(process->parent, *process);
    }
  }
  std::vector<ProcessInfo> found;
  for (std::size_t next = 0; next <= found.size(); ++next) {
    const pid_t parent = next == 0 ? ::getpid() : found[next - 1].id;
    while (const auto child = by_parent.extract(parent)) found.push_back(child.mapped());
  }
  return found;
}

bool is_runnable(pid_t process) try {
  const auto can_run = [&](const Path& thread) {
    const std::string line = read_proc(process, "task" / thread.filename() / "stat");
    const std::size_t after_name = line.rfind(')');
    return after_name != std::string::npos && line.compare(after_name, 3, ") R") == 0;
  };
  return std::ranges::any_of(list_folder("/proc/" + std::to_string(process) + "/task"), can_run);
} catch (const FileError&) {
  return false;
}

bool has_mapped(const ProcessInfo& process, std::string_view name) {
  return read_proc(process.id, "maps").find(name) != std::string::npos;
}

bool is_wine_service(const ProcessInfo& process) {
  constexpr std::array<std::string_view, 7> kServices{
      "services.exe", "winedevice.exe", "plugplay.exe", "svchost.exe",
      "rpcss.exe",    "explorer.exe",   "tabtip.exe"};
  if (process.name.starts_with("wineserver")) return true;
  // Wine puts the program's Windows path in its command line. A game may have any name.
  return std::ranges::count(kServices, lower_case(process.name)) != 0 &&
         lower_case(read_proc(process.id, "cmdline")).starts_with(R"(c:\windows\)");
}

}  // namespace shadermend
