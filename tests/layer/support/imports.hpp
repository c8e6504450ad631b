// Gives a library other functions in place of some that it imports. Nobody else's calls change.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace shadermend::layer_test {

class RedirectedImports {
 public:
  // By symbol.
  using Replacements = std::map<std::string_view, void*>;

  // Throws if the library imports none of them.
  RedirectedImports(const std::string& library, const Replacements& replacements);
  ~RedirectedImports();
  RedirectedImports(const RedirectedImports&) = delete;
  RedirectedImports& operator=(const RedirectedImports&) = delete;

 private:
  std::vector<std::pair<void**, void*>> originals_;
};

template <class Function>
void* address(Function* function) {
  return reinterpret_cast<void*>(function);
}

}  // namespace shadermend::layer_test
