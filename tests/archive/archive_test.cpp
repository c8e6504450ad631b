#include <zlib.h>

#include "archive/archive_writer.hpp"
#include "archive/module_list.hpp"
#include "base/text.hpp"
#include "cli/program.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kMarble = "5db596974de4db08";

class Archives : public Program {
 protected:
  struct Read {
    std::size_t modules = 0;
    std::string errors;
  };
  Read read_all(const std::string& bytes) const {
    const ModuleList modules(folder.write("a.foz", bytes));
    Read read{0, shadermend::joined(modules.errors(), "\n")};
    for (std::size_t at = 0; at < modules.size(); ++at) {
      try {
        EXPECT_EQ(module_hash(modules.read(at)), modules.archived_hash(at));
        ++read.modules;
      } catch (const FileError& error) {
        read.errors += error.what();
      }
    }
    return read;
  }
  // With one word of the marble's header changed: 0 is the stored size, and 3 the full size.
  std::string with_field(std::size_t field, std::uint32_t value) const {
    return std::string(marbles).replace(marble + 40 + field * 4, 4, little_endian(value));
  }

  // Recorded by Fossilize's own layer.
  const std::string marbles = read_file(source_folder() + "/tests/archive/marbles.foz");
  const std::size_t marble = marbles.find("000000000000000000000004" + std::string(kMarble));
};

TEST_F(Archives, GivesEachModuleThatFossilizeRecorded) {
  const Read read = read_all(marbles);
  EXPECT_EQ(read.modules, 7U);
  EXPECT_EQ(read.errors, "");
}

TEST_F(Archives, MayBeCutOffAnywhere) {
  const std::size_t end = marble + 56 + 2756;
  for (const std::size_t size : {marble, marble + 1, marble + 55, marble + 56, end - 1, end}) {
    const Read read = read_all(marbles.substr(0, size));
    EXPECT_EQ(read.modules, size == end ? 4U : 3U) << size;
    EXPECT_EQ(read.errors, "") << size;
  }
  for (const std::size_t size : {0, 5, 16, 20})
    EXPECT_EQ(read_all(marbles.substr(0, size)).errors, "");
}

TEST_F(Archives, ADamagedEntryIsNamedAndTheRestIsRead) {
  std::string flipped = marbles;
  flipped[marble + 500] ^= 1;
  const std::pair<std::string, const char*> cases[] = {
      {flipped, "checksum"},
      {with_field(0, 0xffffffff), "4294967295 bytes"},
      {with_field(0, 100000), "100000 bytes"},
      {with_field(0, 4000), "4000 bytes"},
      {with_field(0, static_cast<std::uint32_t>(marbles.size() - marble - 56)), "cannot be right"},
      {with_field(0, 100), "checksum"},
      {with_field(0, 0), "0 bytes"},
      {with_field(1, 7), "compression 7"},
      {with_field(3, 0xfffffff0), "4294967280 bytes"},
      {with_field(3, 3000), "does not decompress"}};
  for (const auto& [bytes, cause] : cases) {
    const Read read = read_all(bytes);
    EXPECT_EQ(read.modules, 6U) << cause;
    EXPECT_TRUE(contains(read.errors, "module " + std::string(kMarble))) << cause;
    EXPECT_TRUE(contains(read.errors, cause));
  }
  const Read nameless = read_all(std::string(marbles).replace(marble, 8, "????????"));
  EXPECT_EQ(nameless.modules, 6U);
  EXPECT_TRUE(contains(nameless.errors, "from byte " + std::to_string(marble)));
}

TEST_F(Archives, ASizeThatEndsOnALaterEntryHidesNothing) {
  const std::string hidden = module_entry(plain) + module_entry(busy);
  constexpr std::uint32_t kRightSize = 2756;
  const std::string size = little_endian(kRightSize + static_cast<std::uint32_t>(hidden.size()));
  const std::size_t end = marble + 56 + kRightSize;
  std::string deflated = std::string(marbles).insert(end, hidden).replace(marble + 40, 4, size);
  // The full size does not rule it out.
  deflated.replace(marble + 52, 4, size);
  const std::string unsummed = std::string(deflated).replace(marble + 48, 4, little_endian(0));
  const std::string stored = std::string(deflated).replace(marble + 44, 4, little_endian(1));
  const std::pair<std::string, std::size_t> cases[] = {
      {deflated, 8}, {unsummed, 8}, {stored, 8}, {deflated.substr(0, end + hidden.size()), 5}};
  for (const auto& [bytes, modules] : cases) {
    const Read read = read_all(bytes);
    EXPECT_EQ(read.modules, modules);
    EXPECT_TRUE(contains(read.errors, "module " + std::string(kMarble)));
    EXPECT_TRUE(contains(read.errors, "cannot be right"));
  }
}

TEST_F(Archives, AHiddenEntryIsFoundAtAnyDistance) {
  const std::string hidden = module_entry(plain);
  for (const std::size_t around : {0, 4050, 12250, 192470}) {
    for (std::size_t distance = around; distance < around + 90; distance += 7) {
      std::string hiding = archive_entry(1, 1, std::string(distance, '?') + hidden);
      EXPECT_EQ(read_all(archive_of({hiding.replace(44, 4, little_endian(2))})).modules, 1U)
          << distance;
    }
  }
}

TEST_F(Archives, APayloadMayLookLikeAnEntry) {
  const std::string payload = std::string(100000, '?') + module_entry(plain);
  const auto checksum = static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(payload.data()), payload.size()));
  for (const std::uint32_t sum : {checksum, 0U}) {
    const std::string entry = archive_entry(1, 1, payload).replace(48, 4, little_endian(sum));
    const Read read = read_all(archive_of({entry, entry, module_entry(busy)}));
    EXPECT_EQ(read.modules, 1U);
    EXPECT_EQ(read.errors, "");
  }
}

// Summing each of these payloads would read 200 GB.
TEST_F(Archives, EverySizeMayReachToTheEnd) {
  constexpr std::size_t kCount = 10000;
  const std::string last = archive_entry(1, 1, std::string(std::size_t{20} << 20, '?'));
  std::string bytes = archive_of({});
  for (std::size_t left = kCount; left-- > 0;) {
    const std::string size = little_endian(static_cast<std::uint32_t>(56 * left + last.size()));
    bytes.append(last, 0, 40).append(size).append(little_endian(2)).append("sum?").append(size);
  }
  const ModuleList modules(folder.write("a.foz", bytes + last + module_entry(plain)));
  EXPECT_EQ(modules.errors().size(), kCount);
  EXPECT_EQ(modules.size(), 1U);
}

TEST_F(Archives, APayloadMustHoldWhatItSays) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"varintOffset":0,"varintSize":9,"codeSize":8})", "outside the entry"},
      {R"({"varintOffset":0,"varintSize":2,"codeSize":4})", "longer"},
      {R"({"varintOffset":0,"varintSize":2,"codeSize":40})", "shorter"},
      {R"({"varintOffset":0,"varintSize":2,"codeSize":4000000000000})", "limit"},
      {R"({"varintOffset":-1,"varintSize":2,"codeSize":8})", "not what Fossilize writes"},
      {R"({"code":"AwIjBw==","codeSize":8})", "not as long"},
      {"{", "not what Fossilize writes"}};
  for (const auto& [object, cause] : cases) {
    const Read read = read_all(archive_of(
        {object_entry(4, "shaderModules", 1, object, {"\0\1\2", 3}), module_entry(plain)}));
    EXPECT_EQ(read.modules, 1U);
    EXPECT_TRUE(contains(read.errors, cause));
  }
}

TEST_F(Archives, CommandsTakeSteamsFolder) {
  folder.write("570/fozpipelinesv6/a.foz", with_field(2, 1));
  folder.write("570/fozpipelinesv6/run.1/b.FOZ", marbles + module_entry(busy));
  folder.write("570/fozpipelinesv6/empty.foz", "");
  folder.write("570/fozpipelinesv6/whitelist.foz", archive_of({archive_entry(4, 99, "")}));
  folder.write("570/mesa/foz_cache.foz",
               archive_of({archive_entry(4, 7, "code").replace(0, 2, "9f")}));

  EXPECT_TRUE(contains(output_of({"patch", "-p", "isnan", "--assume", "all", "570", "-o", "out"}),
                       "8 modules: 1 changed, 7 unchanged, 0 failed"));
  EXPECT_EQ(hash_text(module_hash(read_words(folder / "out/5db596974de4db08.spv"))), kMarble);
  EXPECT_NE(read_words(folder / ("out/" + busy_hash + ".spv")), busy);
  EXPECT_EQ(from_json(output_of({"inspect", "--json", "570"}), "len({m['hash'] for m in data})"),
            "8");
  EXPECT_TRUE(contains(output_of({"report", "570", "-o", "page.html"}), "8 shaders"));
  EXPECT_TRUE(contains(read_file(folder / "page.html"), "OpIsNan"));
}

TEST_F(Archives, CommandsTakeAnArchiveOrOneOfItsModules) {
  folder.write("a:b.foz", marbles);
  const std::string one = "a:b.foz:" + std::string(kMarble);
  EXPECT_TRUE(contains(output_of({"inspect", "a:b.foz"}), one + "\n"));
  EXPECT_TRUE(contains(output_of({"inspect", "--assembly", one}), "Pow"));
  EXPECT_TRUE(contains(output_of({"report", "a:b.foz", "-o", "page.html"}), "7 shaders"));
  output_of({"patch", "-p", "safe-pow", one, "-o", "one.spv"});
  EXPECT_TRUE(contains(output_of({"diff", one, "one.spv"}), "FAbs"));
  EXPECT_TRUE(refuses(run({"inspect", "a:b.foz:0000000000000001"}), 1, "holds no module"));
  folder.write("huge.foz", with_field(0, 0xffffffff));
  EXPECT_TRUE(refuses(run({"inspect", "huge.foz:" + std::string(kMarble)}), 1, "4294967295 bytes"));
  EXPECT_TRUE(refuses(run({"diff", "a:b.foz", "one.spv"}), 1, "a:b.foz:HASH"));
  EXPECT_TRUE(refuses(run({"inspect", folder.write("x.foz", "PK zipped")}), 1, "not a Fossilize"));

  folder.write("bad.foz", with_field(2, 1));
  EXPECT_TRUE(refuses(run({"patch", "-p", "safe-pow", "bad.foz", "-o", "out"}), 1, "checksum"));
  EXPECT_EQ(files_in(folder / "out").size(), 6U);
}

}  // namespace
}  // namespace shadermend::test
