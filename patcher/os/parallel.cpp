#include "os/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "os/console.hpp"

namespace shadermend {

void for_each_in_parallel(std::size_t count, const std::string& noun,
                          const std::function<void(std::size_t)>& work) {
  // Each thread reserves address space for a stack and a heap of its own.
  constexpr std::size_t kMostThreads = 8;
  const Progress progress(noun, count);
  std::atomic<std::size_t> next{0};
  std::atomic<std::size_t> done{0};
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      work(index);
      progress.show(++done);
    }
  };
  const std::size_t threads =
      std::min({std::size_t{std::thread::hardware_concurrency()}, kMostThreads, count});
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(drain));
  drain();
  for (std::future<void>& other : others) other.get();
}

}  // namespace shadermend
