#ifndef XLA_LITE_ANALYSIS_LIVE_BYTES_H_
#define XLA_LITE_ANALYSIS_LIVE_BYTES_H_

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "xla_lite/analysis/timeline.h"

namespace xla_lite {

// Sums bytes that are each live for a range of slots.
class LiveBytes {
 public:
  // A range may include the slot `end`, at which the caller takes the outputs.
  explicit LiveBytes(Slot end) : changes_(end + 2) {}

  // From `begin` up to, but not including, `end`. Negative bytes take back what
  // two ranges count twice.
  void Add(int64_t begin, int64_t end, int64_t bytes) {
    changes_[begin] += bytes;
    changes_[end] -= bytes;
  }

  std::vector<int64_t> BySlot() && {
    std::partial_sum(changes_.begin(), changes_.end(), changes_.begin());
    return std::move(changes_);
  }

 private:
  std::vector<int64_t> changes_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_ANALYSIS_LIVE_BYTES_H_
