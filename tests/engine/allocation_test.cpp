#include <cstdlib>
#include <new>

#include "session.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

// Not inlined, or the compiler would see free() meet `new`.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(size == 0 ? 1 : size);
}
[[gnu::noinline]] void* operator new(std::size_t size) {
  if (void* const memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace shadermend::test {
namespace {

TEST(Engine, AllocatesNothingForAModuleThatNothingConcerns) {
  const TempFolder folder;
  const std::vector<Word> plain = plain_shader();
  const std::vector<Word> busy = busy_shader();
  folder.write("replace/0000000000000001.spv", busy);
  const std::string rules =
      "[[rule]]\nstage = 'fragment'\nentry = 'ma*'\npatches = 'isnan'\n"
      "[[rule]]\nhash = '" +
      hash_of(plain) +
      "'\npatches = 'isnan'\n"
      "[[rule]]\nstring = '*water*'\npatches = 'neutral'\n";
  const Session session({.patches = "fragcoord-half-pixel,compute-builtins",
                         .rules = folder.write("rules.toml", rules),
                         .replace = folder / "replace",
                         .validate = true});
  allocations = 0;
  EXPECT_FALSE(session.mend(plain).changed());
  EXPECT_EQ(allocations, 0U);
  EXPECT_TRUE(session.mend(busy).changed());
  EXPECT_GT(allocations, 0U);
}

}  // namespace
}  // namespace shadermend::test
