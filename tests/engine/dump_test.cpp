#include <sys/resource.h>

#include <thread>

#include "engine/dump.hpp"
#include "engine/pipeline_record.hpp"
#include "engine/record.hpp"
#include "session.hpp"
#include "spirv/binary/fingerprint.hpp"

namespace shadermend::test {
namespace {

using Names = std::vector<std::string>;

class Dumping : public testing::Test {
 protected:
  TempFolder folder;
  std::string dump = folder / "new/dump";
  std::vector<Word> words = busy_shader();
  std::string hash = hash_of(words);
};

TEST_F(Dumping, WritesTheOriginalThePatchedVariantAndARecord) {
  const Target target{"Har\"bour\xff", "DXVK", "h.exe",
                      Target::Device{"gpu", 0x1002, 1, 3, 24 << 22}};
  const Session session(
      {.patches = "fragcoord-half-pixel:offset=0.25,compute-builtins", .dump = dump},
      LogLevel::Warn, target);
  const ShaderResult mended = session.mend(words);
  session.engine.record_name(module_hash(words), "../water\n");
  EXPECT_EQ(
      files_in(folder / "new"),
      (Names{"dump/" + hash + ".json", "dump/" + hash + ".patched.spv", "dump/" + hash + ".spv"}));
  EXPECT_EQ(read_words(dump + "/" + hash + ".spv"), words);
  EXPECT_EQ(read_words(dump + "/" + hash + ".patched.spv"), mended.words);

  const ShaderRecord record = read_dump(dump).records.at(0);
  EXPECT_EQ(record.name, "../water\n");
  EXPECT_EQ(record.app, "Har\"bour\xef\xbf\xbd");
  EXPECT_EQ(record.driver + " " + record.driver_version, "mesa-radv 24.0.0");
  EXPECT_EQ(record.stages(), Stages{Stage::Fragment});
  EXPECT_EQ(record.entry_points.at(0).name, "main");
  Names outcomes;
  for (const auto& outcome : record.variants.at(0).outcomes) {
    outcomes.push_back(outcome.patch + " " + std::string(kOutcomeNames[int(outcome.kind)]));
  }
  std::sort(outcomes.begin(), outcomes.end());
  EXPECT_EQ(outcomes,
            (Names{"compute-builtins nothing to do", "fragcoord-half-pixel:offset=0.25 applied"}));
}

TEST_F(Dumping, ANormalExitExcusesOnlyPipelinesThatHaveNotHung) {
  const Log log(LogLevel::Off, {});
  const auto start = std::chrono::steady_clock::now();
  Dump writer(dump, log);
  const auto begin_on_another_thread = [&](std::uint64_t shader) {
    std::thread([&] { writer.add_pipeline({{{shader, Stage::Compute, "main"}}}); }).join();
  };
  std::vector<std::string> errors;
  begin_on_another_thread(1);
  begin_on_another_thread(1);
  writer.excuse_other_threads(std::chrono::steady_clock::now() + std::chrono::seconds(10));
  EXPECT_EQ(unfinished_pipelines(dump, errors).size(), 1U);
  writer.excuse_other_threads(start + std::chrono::seconds(9));
  begin_on_another_thread(2);
  EXPECT_EQ(unfinished_pipelines(dump, errors).size(), 0U);
  EXPECT_EQ(pipeline_files(dump, errors).size(), 1U);
}

TEST_F(Dumping, KeepsAPipelinesVariantUntilTheSettingsChange) {
  const Session session({.patches = "fragcoord-half-pixel", .dump = dump});
  session.mend(words);
  const ShaderResult shaded = session.mend(words, {Stage::Fragment, "main", true});
  session.mend(words);
  const ShaderRecord record = read_dump(dump).records.at(0);
  ASSERT_EQ(record.variants.size(), 2U);
  EXPECT_EQ(record.variants[1].pipeline, "sample shading");
  EXPECT_EQ(read_words(dump + "/" + record.variants[1].file), shaded.words);

  Session({.dump = dump}).mend(words);
  EXPECT_EQ(files_in(dump), (Names{hash + ".json", hash + ".spv"}));
}

TEST_F(Dumping, NeverRevertsAnEdit) {
  const std::string name = "new/dump/" + hash;
  const std::vector<Word> edit = plain_shader();
  Session({.patches = "isnan", .dump = dump}).mend(words);
  folder.write(name + ".spv", edit);
  folder.write(name + ".patched.spv", edit);
  for (const char* patches : {"isnan", "isnan", "fragcoord-half-pixel", ""}) {
    const ShaderResult result = Session({.patches = patches, .dump = dump}).mend(words);
    EXPECT_EQ(read_words(folder / (name + ".spv")), edit);
    EXPECT_EQ(read_words(folder / (name + ".patched.spv")), edit);
    EXPECT_EQ(read_words(unedited_path(dump, module_hash(words))), words);
    EXPECT_EQ(files_in(dump).size(), result.changed() ? 5U : 4U);
    if (!result.changed()) continue;
    EXPECT_EQ(read_words(dump + "/" + read_dump(dump).records.at(0).variants.at(0).file),
              result.words);
  }
  const Session replacing({.dump = dump, .replace = dump});
  EXPECT_EQ(replacing.mend(words).words, edit);
  EXPECT_FALSE(contains(replacing.logged(), "replaces nothing"));
}

TEST_F(Dumping, RenewsWhatIsCutShortOrOutOfDate) {
  Session({.patches = "isnan", .dump = dump}).mend(words);
  folder.write("new/dump/" + hash + ".spv", "");
  const ShaderResult result =
      Session({.patches = "fragcoord-half-pixel", .dump = dump}).mend(words);
  EXPECT_EQ(read_words(dump + "/" + hash + ".spv"), words);
  EXPECT_EQ(read_words(dump + "/" + hash + ".patched.spv"), result.words);
  EXPECT_EQ(files_in(dump).size(), 3U);
}

TEST_F(Dumping, ARecordWithoutAFingerprintOpensWhole) {
  folder.write("new/dump/" + hash + ".spv", words);
  folder.write("new/dump/" + hash + ".patched.spv", plain_shader());
  folder.write("new/dump/" + hash + ".json",
               R"({"bytes": 4, "entry_points": [], "name": "water",
    "source": "", "error": "", "application": {"name": "", "engine": "", "exe": "Game.exe"},
    "driver": {"name": "", "version": "", "vendor": "", "device": ""}, "settings": "0000000000000001",
    "forms": [{"pipeline": "", "file": ")" +
                   hash + R"(.patched.spv", "replacement": "", "patches": []}]})");
  const DumpContents contents = read_dump(dump);
  EXPECT_EQ(contents.errors, Names{});
  EXPECT_EQ(contents.records.at(0).name, "water");
  EXPECT_EQ(contents.records.at(0).fingerprint, fingerprint(words));

  const ShaderResult result = Session({.patches = "isnan", .dump = dump}).mend(words);
  EXPECT_EQ(read_words(dump + "/" + hash + ".patched.spv"), result.words);
  EXPECT_TRUE(file_exists(dump + "/" + hash + ".patched-" + hash_of(plain_shader()) + ".spv"))
      << "nothing tells whether it was edited";
}

TEST_F(Dumping, WritesCodeThatIsNotSpirvToo) {
  const std::vector<Word> garbage{1, 2, 3};
  Session({.dump = dump}).mend(garbage);
  EXPECT_EQ(read_words(dump + "/" + hash_of(garbage) + ".spv"), garbage);
  EXPECT_NE(read_dump(dump).records.at(0).error, "");
}

TEST_F(Dumping, SeveralWritersShareAFolder) {
  const auto write = [&] {
    const Session session({.patches = "isnan", .dump = dump});
    for (Word generator = 0; generator < 40; ++generator) {
      std::vector<Word> own = words;
      own[2] = generator;
      session.mend(own);
    }
    EXPECT_EQ(session.logged(), "");
  };
  std::thread other(write);
  write();
  other.join();
  EXPECT_EQ(files_in(dump).size(), 3U * 40);
  EXPECT_EQ(read_dump(dump).errors, Names{});
}

TEST_F(Dumping, AFolderThatCannotBeMadeGivesOneWarning) {
  const Session session({.patches = "isnan", .dump = folder.write("file", "") + "/dump"});
  EXPECT_TRUE(session.mend(words).changed());
  EXPECT_TRUE(contains(session.logged(), "file/dump: Not a directory"));
  EXPECT_EQ(session.lines_logged(), 1U);
}

TEST_F(Dumping, AReadOnlyFolderGivesOneWarning) {
  // Not even root can make a file there.
  const Session session({.patches = "isnan", .dump = "/proc/self"});
  EXPECT_TRUE(session.mend(words).changed());
  session.mend(plain_shader());
  EXPECT_TRUE(contains(session.logged(), "cannot dump shaders: /proc/self/" + hash));
  EXPECT_EQ(session.lines_logged(), 1U);
}

TEST_F(Dumping, AFullFolderGivesOneWarningAndNoHalfFile) {
  const Session session({.patches = "isnan", .dump = dump});
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{words.size() * sizeof(Word) - 1, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const bool changed = session.mend(words).changed() && session.mend(words).changed();
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_TRUE(changed);
  EXPECT_EQ(session.lines_logged(), 1U);
  EXPECT_EQ(files_in(dump), Names{});
}

TEST_F(Dumping, ARecordCannotNameAnotherFile) {
  Session({.patches = "isnan", .dump = dump}).mend(words);
  ShaderRecord record = read_dump(dump).records.at(0);
  record.variants[0].file = "../precious";
  write_record(dump, record);
  const std::string precious = folder.write("new/precious", "");
  EXPECT_TRUE(contains(read_dump(dump).errors.at(0), "not a patched variant"));
  Session({.dump = dump}).mend(words);
  EXPECT_TRUE(file_exists(precious));
}

}  // namespace
}  // namespace shadermend::test
