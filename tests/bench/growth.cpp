// Memory, and how time and memory grow with a module.
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>

#include "base/workspace.hpp"
#include "bench/heap.hpp"
#include "bench/modules.hpp"
#include "bench/sections.hpp"
#include "configs/every_config.hpp"
#include "diff/diff.hpp"
#include "toolchain/spirv_tools.hpp"

namespace shadermend::bench {
namespace {

constexpr std::string_view kFrame = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %1 "main" %2
  OpExecutionMode %1 LocalSize 8 8 1
  OpDecorate %2 BuiltIn LocalInvocationIndex
  %void = OpTypeVoid
  %action = OpTypeFunction %void
  %3 = OpTypeBool
  %4 = OpTypeInt 32 0
  %5 = OpTypeFloat 32
  %6 = OpConstant %4 1
  %length = OpConstant %4 64
  %array = OpTypeArray %5 %length
  %array_pointer = OpTypePointer Private %array
  %7 = OpTypePointer Private %5
  %input = OpTypePointer Input %4
  %2 = OpVariable %input Input
  %8 = OpVariable %array_pointer Private
  %1 = OpFunction %void None %action
  %9 = OpLabel
  %10 = OpLoad %4 %2
)";

// One function of `sites` loops, each with an index and a test for NaN. Stores pad a site to 600
// bytes, so that 100,000 of them come near the limits on both size and ids.
std::vector<Word> module_with(Word sites) {
  enum : std::uint8_t { Bool = 3, Uint, Float, One, Pointer, Array, Entry, End };
  std::vector<Word> words = assemble(std::string(kFrame) + "OpReturn\nOpFunctionEnd\n");
  words.resize(words.size() - 2);
  const auto add = [&](spv::Op op, std::initializer_list<Word> operands) {
    words.push_back(static_cast<Word>(operands.size() + 1) << spv::WordCountShift | op);
    words.insert(words.end(), operands);
  };
  Id next = words[3];
  for (Id previous = Entry; sites != 0; --sites) {
    const Id header = next++, index = next++, goes_on = next++, body = next++, element = next++,
             value = next++, is_nan = next++, sum = next++, following = next++, merge = next++;
    add(spv::OpBranch, {header});
    add(spv::OpLabel, {header});
    add(spv::OpPhi, {Uint, index, One, previous, following, body});
    add(spv::OpULessThan, {Bool, goes_on, index, End});
    add(spv::OpLoopMerge, {merge, body, 0});
    add(spv::OpBranchConditional, {goes_on, body, merge});
    add(spv::OpLabel, {body});
    add(spv::OpAccessChain, {Pointer, element, Array, index});
    add(spv::OpLoad, {Float, value, element});
    add(spv::OpIsNan, {Bool, is_nan, value});
    add(spv::OpFAdd, {Float, sum, value, value});
    for (int store = 0; store < 33; ++store) add(spv::OpStore, {element, sum});
    add(spv::OpIAdd, {Uint, following, index, One});
    add(spv::OpBranch, {header});
    add(spv::OpLabel, {previous = merge});
  }
  add(spv::OpReturn, {});
  add(spv::OpFunctionEnd, {});
  words[3] = next;
  return words;
}

double mebibytes(Words module) { return static_cast<double>(module.size_bytes()) / 0x1p20; }

void require_applied(Words module, const PatchSet& patch_set) {
  const Patched patched = patch(module, patch_set);
  for (const Outcome& outcome : patched.outcomes) {
    if (outcome.kind == Outcome::Kind::Declined) throw Declined(outcome.reason);
  }
  if (patched.words.empty()) throw Declined("the generated module was not changed");
}

// In a loop, the C library hands the last round's pages to a small module, but never to a large
// one.
std::function<void()> on_fresh_memory(std::function<void()> work) {
  return [work = std::move(work)] {
    work();
    Workspace::free_kept();
    malloc_trim(0);
  };
}

Figure peak(Words module, const PatchSet& patch_set) {
  Workspace::free_kept();  // Or the last module's would serve, and not be counted.
  return known(static_cast<double>(peak_bytes([&] { patch(module, patch_set); })));
}

// Compilers give every loop's counter the same name.
std::vector<Word> with_names(std::vector<Word> module) {
  std::vector<Word> names;
  const Word* first_decoration = nullptr;
  for_each_instruction(module, [&](Words words) {
    const spv::Op op = opcode_of(words[0]);
    if (op == spv::OpDecorate && first_decoration == nullptr) first_decoration = words.data();
    if (op != spv::OpPhi) return;
    names.insert(names.end(), {3U << spv::WordCountShift | spv::OpName, words[2], 'i'});
  });
  module.insert(module.begin() + (first_decoration - module.data()), names.begin(), names.end());
  return module;
}

void diff_growth(Table& table) {
  std::vector<Figure> times;
  for (const Word sites : {100, 1'000, 10'000}) {
    const std::vector<Word> before = with_names(module_with(sites));
    const std::vector<Word> after = patch(before, test::patch_set_from("neutral")).words;
    times.push_back(table.time(on_fresh_memory([=] { diff_text(before, after, false); })));
    if (times.size() == 1) continue;
    table.row(fmt::format("diff, up to {:.1f} MiB", mebibytes(before)),
              times.back() / times[times.size() - 2], "x the time", at_most(12));
  }
}

}  // namespace

void memory(Table& table) {
  const std::vector<Word> large = module_with(10'000);
  for (const auto& [title, list, target] : {std::tuple{"The main three", kMainThree, at_most(8)},
                                            std::tuple{"neutral", "neutral", at_most(10)}}) {
    const PatchSet patch_set = test::patch_set_from(list);
    const auto share = [&](Words module) {
      return (peak(module, patch_set)() - 65536) / static_cast<double>(module.size_bytes());
    };
    std::vector<double> shares{share(large)};
    for (const Words module : corpus()) shares.push_back(share(module));
    std::ranges::sort(shares, std::greater());
    table.row(fmt::format("{}, beyond 64 KB, at worst", title), known(shares[0]), "module sizes",
              target);
    table.row("The same, but for that module", known(shares.at(1)), "module sizes");
  }
}

void growth(Table& table) {
  static const std::array kModules{module_with(1'000), module_with(10'000), module_with(100'000)};
  for (const std::string list : {kMainThree, "clamp-index", "loop-limit", "neutral"}) {
    const PatchSet patch_set = test::patch_set_from(list);
    std::vector<Figure> fresh;
    std::vector<Figure> repeated;
    for (const Words module : kModules) {
      require_applied(module, patch_set);
      fresh.push_back(table.time(on_fresh_memory(patching({module}, patch_set))));
      repeated.push_back(table.time(patching({module}, patch_set)));
    }
    for (std::size_t step = 1; step < kModules.size(); ++step) {
      const std::string title =
          fmt::format("{}, up to {:.0f} MiB", list == kMainThree ? "The main three" : list,
                      mebibytes(kModules[step]));
      table.row(title, fresh[step] / fresh[step - 1], "x the time", at_most(12));
      table.row(title + ", on a used heap", repeated[step] / repeated[step - 1], "x the time");
      table.row(title, peak(kModules[step], patch_set) / peak(kModules[step - 1], patch_set),
                "x the memory", at_most(12));
    }
  }
  diff_growth(table);
}

}  // namespace shadermend::bench
