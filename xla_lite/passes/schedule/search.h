#ifndef XLA_LITE_PASSES_SCHEDULE_SEARCH_H_
#define XLA_LITE_PASSES_SCHEDULE_SEARCH_H_

#include <cstdint>
#include <stop_token>

#include "absl/functional/function_ref.h"
#include "xla_lite/passes/schedule/memory_graph.h"

namespace xla_lite {

struct SearchOptions {
  // The higher, the nearer to the floor a peak must be to end the search.
  int effort = 1;
  int threads = 0;
  bool starts_nested = false;
  // This much of the load exists anyway, so a lower peak is worth nothing.
  int64_t free_bytes = 0;
  // This computation's part of the steps that the module may take.
  int64_t steps = 0;
  std::stop_token stop = {};
};

struct SearchResult {
  Order order;
  int64_t peak = 0;
  int64_t floor = 0;  // No order of this graph and its callees is lower.
};

// `progress` is told the fraction of the steps used.
SearchResult SearchOrder(const MemoryGraph& graph, const SearchOptions& options,
                         absl::FunctionRef<void(double)> progress);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_SEARCH_H_
