#include "archive/module_list.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "os/console.hpp"
#include "toolchain/decompile_isolated.hpp"

namespace shadermend {
namespace {

class Decompile final : public Command {
 public:
  Syntax syntax() override {
    return {.summary = "Turn SPIR-V into GLSL that you can edit and compile again",
            .details =
                "Lines that start with `#pragma shadermend` hold what GLSL cannot say, such as the "
                "stage, the entry point's name, the SPIR-V version and the float controls. "
                "`shadermend compile` reads them, so it needs no flags.",
            .examples = {"shadermend decompile dump/1c14a8731e0f4f3d.spv -o water.glsl",
                         "shadermend compile water.glsl -o replace/1c14a8731e0f4f3d.spv"},
            .arguments = {
                {"IN", &in_, "", "A SPIR-V file", true},
                {"-o,--output", &out_, "OUT", "The file to write; - for standard output", true},
                {"--entry", &entry_, "NAME", "Only this entry point, of a module that has several"},
                {"--force", &force_, "", "Replace a file that exists, with any edits in it"}}};
  }

  int run() override {
    if (!force_) refuse_to_overwrite(out_, in_, "the module");
    const std::vector<Word> words = read_checked_module(in_);
    const auto [text, failure] = decompiled(words);
    if (!force_) refuse_to_lose_edits(text);
    write_output(out_, text);
    if (!failure.empty())
      print_warning(in_ + ": it cannot replace the original until you edit it: " + failure);
    return kExitSuccess;
  }

 private:
  EditableGlsl decompiled(Words words) const try {
    if (entry_.empty()) return decompile_for_editing(words);
    return {decompile_isolated(words, {.entry = entry_}), ""};
  } catch (const DecompileError& error) {
    throw FileError(in_, std::string("it cannot be decompiled: ") + error.what());
  }

  void refuse_to_lose_edits(const std::string& text) const {
    std::error_code ignored;
    if (is_standard_output(out_) || !std::filesystem::is_regular_file(out_, ignored)) return;
    refuse_read_only(out_);
    const std::uintmax_t size = std::filesystem::file_size(out_, ignored);
    if (size == 0 || (size == text.size() && read_file(out_, text.size()) == text)) return;
    throw FileError(out_, "it exists, and may hold your edits; --force replaces it");
  }

  std::string in_;
  std::string out_;
  std::string entry_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> decompile_command() { return std::make_unique<Decompile>(); }

}  // namespace shadermend
