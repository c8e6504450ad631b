#include "diff/diff.hpp"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

#include "base/text.hpp"
#include "diff/alignment.hpp"
#include "diff/listing.hpp"
#include "os/console.hpp"

namespace shadermend {
namespace {

using Kind = DiffLine::Kind;
using Listing = PackedLines;

// The listing with each id that has only a number, such as %12, changed by `change`.
template <class Change>
Listing with_numbers(const Listing& listing, Change change) {
  Listing changed;
  std::string result;
  for (std::size_t number = 0; number < listing.size(); ++number) {
    const std::string_view line = listing[number];
    result.clear();
    bool in_string = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
      result += line[at];
      if (in_string && line[at] == '\\' && at + 1 < line.size()) {
        result += line[++at];
      } else if (line[at] == '"') {
        in_string = !in_string;
      } else if (line[at] == '%' && !in_string) {
        const std::string_view name = line.substr(at + 1, line.find(' ', at) - at - 1);
        if (const std::optional<std::uint64_t> id = parse_unsigned(name, 10)) {
          result += change(*id);
          at += name.size();
        }
      }
    }
    changed.add(result);
  }
  return changed;
}

std::optional<std::uint64_t> number_defined_by(std::string_view line) {
  if (!line.starts_with('%')) return std::nullopt;
  return parse_unsigned(line.substr(1, line.find(' ') - 1), 10);
}

Listing without_numbers(const Listing& listing) {
  return with_numbers(listing, [](std::uint64_t) { return ""; });
}

// Ids whose instructions line up, numbers apart, are taken to be the same. Others get new numbers.
Listing renumbered(const Listing& after, const Listing& before, std::uint64_t first_free) {
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<std::uint64_t, std::uint64_t> numbers(&memory);
  for (const auto& [old_line, new_line] : align(without_numbers(before), without_numbers(after))) {
    const std::optional<std::uint64_t> old_id = number_defined_by(before[old_line]);
    const std::optional<std::uint64_t> new_id = number_defined_by(after[new_line]);
    if (old_id && new_id) numbers[*new_id] = *old_id;
  }
  return with_numbers(after, [&](std::uint64_t id) {
    const auto [entry, is_new] = numbers.try_emplace(id, first_free);
    if (is_new) ++first_free;
    return std::to_string(entry->second);
  });
}

std::string line_text(const DiffLine& line, bool colour) {
  // An OpSource can hold a whole file.
  constexpr std::size_t kLongestContext = 200;
  if (line.kind == Kind::Gap) return coloured("@@ " + line.text + " @@", Colour::Cyan, colour);
  const std::string text = static_cast<char>(line.kind) + indented(line.text);
  if (line.kind != Kind::Same) {
    return coloured(text, line.kind == Kind::Added ? Colour::Green : Colour::Red, colour);
  }
  return text.size() > kLongestContext ? printable(text.substr(0, kLongestContext)) + "..." : text;
}

// `pairs` are their alignment.
Diff diff_of(const Listing& before, const Listing& after, std::vector<LinePair> pairs) {
  Diff diff{.removed = before.size() - pairs.size(), .added = after.size() - pairs.size()};
  diff.lines.reserve(before.size() + diff.added);
  const auto add = [&](Kind kind, std::string_view line) {
    diff.lines.push_back({kind, std::string(line)});
  };
  pairs.emplace_back(before.size(), after.size());
  std::size_t old_line = 0;
  std::size_t new_line = 0;
  for (const auto& [old_same, new_same] : pairs) {
    while (old_line < old_same) add(Kind::Removed, before[old_line++]);
    while (new_line < new_same) add(Kind::Added, after[new_line++]);
    if (old_line < before.size()) add(Kind::Same, before[old_line++]);
    ++new_line;
  }
  return diff;
}

Listing packed(const std::vector<std::string>& lines) {
  Listing listing;
  for (const std::string& line : lines) listing.add(line);
  return listing;
}

}  // namespace

Diff diff_listings(const std::vector<std::string>& before, const std::vector<std::string>& after) {
  const Listing old_listing = packed(before);
  const Listing new_listing = packed(after);
  return diff_of(old_listing, new_listing, align(old_listing, new_listing));
}

Diff diff_modules(Words before, Words after, Ids ids) {
  const Listing old_listing = packed_listing_of(before);
  const Listing new_listing = packed_listing_of(after);
  std::vector<LinePair> pairs = align(old_listing, new_listing);
  // True numbers are worth a few more lines.
  const auto is_much_shorter = [&](std::size_t same_lines) {
    const std::size_t all = old_listing.size() + new_listing.size();
    return (all - 2 * same_lines) * 3 < (all - 2 * pairs.size()) * 2;
  };
  // No numbering saves the lines by which the lengths differ.
  if (ids == Ids::MayDiffer && is_much_shorter(std::min(old_listing.size(), new_listing.size()))) {
    const Listing other = renumbered(new_listing, old_listing, before[3]);
    std::vector<LinePair> other_pairs = align(old_listing, other);
    if (is_much_shorter(other_pairs.size())) {
      Diff diff = diff_of(old_listing, other, std::move(other_pairs));
      diff.renumbered = true;
      return diff;
    }
  }
  return diff_of(old_listing, new_listing, std::move(pairs));
}

std::vector<DiffLine> excerpt(const std::vector<DiffLine>& lines, std::size_t context) {
  const auto is_change = [](const DiffLine& line) { return line.kind != Kind::Same; };
  std::vector<DiffLine> shown;
  for (auto at = lines.begin(); at != lines.end();) {
    if (is_change(*at)) {
      shown.push_back(*at++);
      continue;
    }
    const auto end = std::find_if(at, lines.end(), is_change);
    const auto count = static_cast<std::size_t>(end - at);
    const std::size_t head = at == lines.begin() ? 0 : std::min(context, count);
    const std::size_t tail = end == lines.end() ? 0 : std::min(context, count);
    if (head + tail + 1 < count) {
      shown.insert(shown.end(), at, at + static_cast<std::ptrdiff_t>(head));
      shown.push_back({Kind::Gap, counted(count - head - tail, "unchanged line")});
      at = end - static_cast<std::ptrdiff_t>(tail);
    }
    shown.insert(shown.end(), at, end);
    at = end;
  }
  return shown;
}

std::string diff_text(Words before, Words after, bool colour, std::size_t context) {
  if (std::equal(before.begin(), before.end(), after.begin(), after.end())) {
    return "The modules are identical.\n";
  }
  const Diff diff = diff_modules(before, after);
  if (diff.added + diff.removed == 0) {
    return "The modules differ only in their headers or in the numbers of their ids.\n";
  }
  std::string text;
  for (const DiffLine& line : excerpt(diff.lines, context)) text += line_text(line, colour) + "\n";
  return text + counted(diff.removed, "line") + " removed, " + std::to_string(diff.added) +
         " added" +
         (diff.renumbered ? "; the second module's ids are renumbered to match the first's\n"
                          : "\n");
}

}  // namespace shadermend
