#include "xla_lite/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace xla_lite {

void ParallelFor(size_t count, int threads,
                 absl::FunctionRef<void(size_t)> task) {
  std::atomic<size_t> next = 1;
  auto work = [&] {
    for (size_t i = next++; i < count; i = next++) task(i);
  };
  std::vector<std::thread> helpers;
  if (count > 1) {
    const size_t limit =
        threads > 0 ? threads : std::thread::hardware_concurrency();
    for (size_t i = 1; i < std::min(limit, count); ++i) {
      helpers.emplace_back(work);
    }
  }
  // The caller's thread has freed the memory that the first task can reuse.
  if (count > 0) task(0);
  work();
  for (std::thread& helper : helpers) helper.join();
}

}  // namespace xla_lite
