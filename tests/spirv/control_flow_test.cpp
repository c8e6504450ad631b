#include "spirv/analysis/control_flow.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/by_hand.hpp"

namespace shadermend::test {
namespace {

TEST(Blocks, OneThatDoesNotEndIsRefusedWhereverItIs) {
  constexpr std::size_t kBranches = 40;
  std::string body;
  for (std::size_t at = 0; at < kBranches; ++at) {
    body += fmt::format("OpBranch %b{0}\n%b{0} = OpLabel\n", at);
  }
  const Shader shader = by_hand(body + "OpReturn");
  for (std::size_t at = 0; at <= kBranches; ++at) {
    Module module(shader.words, scan(shader.words));
    EXPECT_EQ(ControlFlow(module).order().size(), kBranches + 1);
    module.find({spv::OpBranch, spv::OpReturn}).at(at).remove();
    EXPECT_THROW(ControlFlow{module}, Malformed) << at;
  }
}

}  // namespace
}  // namespace shadermend::test
