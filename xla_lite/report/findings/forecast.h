// The device memory that a plan would need if some buffers were smaller.
//
// Arguments and outputs count in full. Temp follows the most that is in use at
// any moment, so a forecast allows for the next peak.
#ifndef XLA_LITE_REPORT_FINDINGS_FORECAST_H_
#define XLA_LITE_REPORT_FINDINGS_FORECAST_H_

#include <cstdint>
#include <map>
#include <vector>

#include "xla_lite/report/findings/buffer_graph.h"

namespace xla_lite {

struct Shrink {
  BufferId buffer;
  double share = 0;  // Of its size, that remains.
};

class Forecast {
 public:
  explicit Forecast(const BufferGraph& graph);

  // A buffer that is named twice keeps the smaller share.
  int64_t SavingOf(std::vector<Shrink> shrinks) const;

 private:
  struct Temp {
    int64_t allocated = 0;
    // By slot, the change in the bytes in use.
    std::vector<double> changes;
    double peak = 0;
  };

  const Allocation& AllocationOf(BufferId buffer) const;
  void Add(BufferId buffer, double share, std::vector<double>& changes) const;

  const BufferGraph& graph_;
  std::map<Color, Temp> temps_;
};

// The most of `buffers` that is in use at one moment.
int64_t PeakOf(const BufferGraph& graph, absl::Span<const BufferId> buffers);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_FINDINGS_FORECAST_H_
