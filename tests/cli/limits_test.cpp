// Input past a limit is refused within a cap on memory and processor time.
#include <filesystem>

#include "program.hpp"
#include "support/stack.hpp"

namespace shadermend::test {
namespace {

using Names = std::vector<std::string>;

// A compute shader, put together word by word, since the tools are too slow for these.
class Outsize {
 public:
  // Arrays of one element, or structures of two members.
  Outsize& nested(spv::Op op, unsigned depth) {
    for (Id inner = kUint; depth-- > 0; inner = next_++) {
      add(types_, op, {next_, inner, op == spv::OpTypeArray ? kOne : inner});
    }
    return *this;
  }

  // Each function calls the one before it, and the entry point is the last.
  std::vector<Word> words(unsigned functions = 1) {
    std::vector<Word> code;
    Id last = 0;
    for (; functions-- > 0; last = next_, next_ += 3) {
      add(code, spv::OpFunction, {kVoid, next_, 0, kSignature});
      add(code, spv::OpLabel, {next_ + 1});
      if (last != 0) add(code, spv::OpFunctionCall, {kVoid, next_ + 2, last});
      add(code, spv::OpReturn, {});
      add(code, spv::OpFunctionEnd, {});
    }
    std::vector<Word> module{spv::MagicNumber, kVersion1_0, 0, next_, 0};
    add(module, spv::OpCapability, {spv::CapabilityShader});
    add(module, spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
    add(module, spv::OpEntryPoint, {spv::ExecutionModelGLCompute, last, 'm'});
    add(module, spv::OpExecutionMode, {last, spv::ExecutionModeLocalSize, 1, 1, 1});
    add(module, spv::OpTypeVoid, {kVoid});
    add(module, spv::OpTypeFunction, {kSignature, kVoid});
    add(module, spv::OpTypeInt, {kUint, 32, 0});
    add(module, spv::OpConstant, {kUint, kOne, 1});
    module.insert(module.end(), types_.begin(), types_.end());
    module.insert(module.end(), code.begin(), code.end());
    return module;
  }

 private:
  static constexpr Id kVoid = 1, kSignature = 2, kUint = 3, kOne = 4;

  static void add(std::vector<Word>& words, spv::Op op, std::initializer_list<Word> operands) {
    words.push_back(static_cast<Word>(operands.size() + 1) << spv::WordCountShift | op);
    words.insert(words.end(), operands);
  }

  std::vector<Word> types_;
  Id next_ = 5;
};

class Limits : public Program {
 protected:
  // In 256 MiB of address space and 2 seconds of processor time.
  Ran capped(Names arguments) const {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip("a sanitizer needs more address space than the cap");
#endif
    arguments.insert(
        arguments.begin(),
        {"sh", "-c", R"(ulimit -v 262144 && ulimit -t 2 && exec "$0" "$@")", program_path()});
    return run_command(arguments, {.folder = folder.path()});
  }

  void expect_refused(const std::string& file, const std::string& cause) const {
    for (const Names& words : {Names{"patch", "-p", "neutral", file, "-o", "out.spv"},
                               Names{"inspect", file}, Names{"diff", file, file}}) {
      EXPECT_TRUE(refuses(capped(words), 1, file + ": " + cause)) << words[0];
    }
    EXPECT_FALSE(file_exists(folder / "out.spv"));
  }

  void expect_valid(Words words) const {
    const Ran ran = capped({"inspect", folder.write("at-limit.spv", words)});
    EXPECT_TRUE(contains(ran.out, " bytes, valid\n")) << ran.err;
  }

  std::string sparse_file(const std::string& name, std::uintmax_t bytes) const {
    std::filesystem::resize_file(folder.write(name, ""), bytes);
    return name;
  }
};

TEST_F(Limits, IdBound) {
  folder.write("ids.spv", std::vector<Word>{spv::MagicNumber, kVersion1_0, 0, 4'000'000'000, 0});
  expect_refused("ids.spv", "its id bound 4000000000 is past the limit of 4194303");
  std::vector<Word> at_limit = busy;
  at_limit[3] = kMaxIdBound;
  expect_valid(at_limit);
}

TEST_F(Limits, ModuleSize) {
  for (const std::string& file : {sparse_file("over.spv", kMaxModuleBytes + 4),
                                  sparse_file("huge.spv", std::uintmax_t{8} << 30)}) {
    expect_refused(file, "larger than the limit of 64 MiB");
  }
  EXPECT_TRUE(refuses(capped({"inspect", "/dev/zero"}), 1, "larger than the limit of 64 MiB"));
}

TEST_F(Limits, TypeNesting) {
  expect_valid(Outsize().nested(spv::OpTypeArray, 255).words());
  for (const unsigned depth : {256, 100'000}) {
    folder.write("deep.spv", Outsize().nested(spv::OpTypeArray, depth).words());
    expect_refused("deep.spv", "its types are nested deeper than the limit of 255");
  }
}

TEST_F(Limits, TypeMembers) {
  expect_valid(Outsize().nested(spv::OpTypeStruct, 20).words());
  for (const unsigned doublings : {21, 200}) {
    folder.write("wide.spv", Outsize().nested(spv::OpTypeStruct, doublings).words());
    expect_refused("wide.spv", "a type has more nested members than the limit of 1048576");
  }
}

TEST_F(Limits, CallDepth) {
  expect_valid(Outsize().words(1024));
  for (const unsigned depth : {1025, 30'000}) {
    folder.write("calls.spv", Outsize().words(depth));
    expect_refused("calls.spv", "its calls are nested deeper than the limit of 1024");
  }
}

TEST_F(Limits, RuleFileSize) {
  folder.write("in.spv", busy);
  for (const std::string& file :
       {sparse_file("over.toml", (8 << 20) + 1), sparse_file("huge.toml", std::uintmax_t{8} << 30),
        std::string("/dev/zero")}) {
    const std::string cause = file + ": larger than the limit of 8 MiB";
    EXPECT_TRUE(refuses(capped({"check", file}), 1, cause));
    EXPECT_TRUE(refuses(capped({"patch", "--rules", file, "in.spv", "-o", "out.spv"}), 1, cause));
  }
  EXPECT_FALSE(file_exists(folder / "out.spv"));
}

TEST_F(Limits, AReplacementPastOneIsNotUsed) {
  folder.write("in.spv", busy);
  folder.write("replace/" + busy_hash + ".spv", Outsize().words(30'000));
  sparse_file("replace/0000000000000001.spv", std::uintmax_t{8} << 30);
  EXPECT_TRUE(refuses(capped({"patch", "--replace", "replace", "in.spv", "-o", "out.spv"}), 1,
                      "the limit of 1024"));
  EXPECT_EQ(read_words(folder / "out.spv"), busy);
}

}  // namespace
}  // namespace shadermend::test
