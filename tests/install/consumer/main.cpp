// Patches the module on standard input with the list in its argument, to standard output.
#include <cstdio>
#include <shadermend/shadermend.hpp>
#include <stdexcept>

int main(int /*count*/, char** arguments) try {
  std::vector<std::uint32_t> words;
  for (std::uint32_t word = 0; std::fread(&word, 4, 1, stdin) == 1;) words.push_back(word);
  const auto result = shadermend::Patcher(arguments[1], {"all"}).patch(words.data(), words.size());
  std::fwrite(result.words.data(), 4, result.words.size(), stdout);
  return result.words.empty() ? 1 : 0;
} catch (const std::invalid_argument& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
