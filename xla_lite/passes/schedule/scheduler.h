#ifndef XLA_LITE_PASSES_SCHEDULE_SCHEDULER_H_
#define XLA_LITE_PASSES_SCHEDULE_SCHEDULER_H_

#include <cstdint>
#include <functional>
#include <stop_token>

#include "xla_lite/assign/buffers.h"

namespace xla_lite {

// What the search counts. An idle output saves temp only if something fits in
// it, which no count of bytes can see, so each of these errs its own way.
enum class Weighing : uint8_t {
  kAllBytes,
  // Gives idle outputs almost no credit. Its floor means nothing.
  kOutputsCheap,
  // Only the buffers that fit in no output.
  kLargeOnly,
};

struct SchedulerOptions {
  // Multiplies the steps of the search. 0 allows just a few cuts.
  int effort = 1;
  int threads = 0;
  // Whether to start from NestedOrder() rather than from the lowest peak.
  bool starts_nested = false;
  Weighing weighing = Weighing::kAllBytes;
  // A search after the first takes fewer steps.
  bool is_first = true;
  bool keeps_launches = true;  // See FindEffectConstraints().
  std::function<void(double)> progress;
  // Ends the search early. The result is then a safe order, with no bounds.
  std::stop_token stop = {};
};

struct Rescheduled {
  Schedule schedule;
  int64_t device_peak = 0;  // Its temp bytes, if it packed perfectly.
  // Temp bytes that no order under the constraints can go below.
  int64_t device_floor = 0;
  bool keeps_effect_order = false;
  bool keeps_async_windows = false;
};

// An order of every sequential computation that needs little device memory.
// `schedule` is the analysed order, which must be safe; constraints.h says what
// the new one keeps of it.
Rescheduled MinimizeMemory(const Analysis& analysis, const Target& target,
                           const Buffers& buffers, const Schedule& schedule,
                           const SchedulerOptions& options);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_SCHEDULER_H_
