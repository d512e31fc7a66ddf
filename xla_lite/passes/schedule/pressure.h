#ifndef XLA_LITE_PASSES_SCHEDULE_PRESSURE_H_
#define XLA_LITE_PASSES_SCHEDULE_PRESSURE_H_

#include <algorithm>
#include <cstdint>

#include "absl/types/span.h"

namespace xla_lite {

// A soft maximum: 1 for a load at the peak, and about 1/e for each `softness`
// below it. Its sum falls when one of many equal peaks does, which the maximum
// would not show. Basic arithmetic only, so every machine agrees on it.
class Pressure {
 public:
  Pressure(int64_t peak, int64_t softness)
      : zero_(peak - kPower * std::max<int64_t>(softness, 1)),
        scale_(1.0 / static_cast<double>(peak - zero_)) {}

  double operator()(absl::Span<const int64_t> loads) const {
    double sum = 0;
    for (int64_t load : loads) {
      if (load <= zero_) continue;
      double term = static_cast<double>(load - zero_) * scale_;
      for (int power = 1; power < kPower; power *= 2) term *= term;
      sum += term;
    }
    return sum;
  }

 private:
  static constexpr int kPower = 8;

  int64_t zero_;
  double scale_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_PRESSURE_H_
