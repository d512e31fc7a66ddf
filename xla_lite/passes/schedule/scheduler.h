// Chooses the order of instructions. docs/scheduling.md has a picture of the
// search and a map of these files.
#ifndef XLA_LITE_PASSES_SCHEDULE_SCHEDULER_H_
#define XLA_LITE_PASSES_SCHEDULE_SCHEDULER_H_

#include <cstdint>
#include <functional>
#include <stop_token>

#include "xla_lite/passes/schedule/memory_graph.h"

namespace xla_lite {

// Each computation in the file's order, fusion bodies left out.
Schedule FileOrder(const Module& module);

// `schedule`, with each write delayed until the value that it destroys has been
// read. Where no order can do that, the write stays and needs a copy.
Schedule DelayOverwrites(const Module& module, const Schedule& schedule,
                         Backend backend);

struct SchedulerOptions {
  // Multiplies the steps of the search. 0 is the brief search: a few cuts.
  int effort = 1;
  int threads = 0;
  bool starts_nested = false;  // See StartingOrder().
  bool is_retry = false;       // If so, it gets a third of the steps.
  std::function<void(double)> progress = {};
  // Ends the search early. The result is then a safe order, with no bounds.
  std::stop_token stop = {};
};

struct Rescheduled {
  Schedule schedule;
  int64_t peak = 0;      // Its temp bytes, if it packed perfectly.
  int64_t floor = 0;     // Temp bytes that no order of the model can go below.
  bool ran_out = false;  // Whether more steps could have changed the result.
};

// An order of every sequential computation that needs little device memory.
// Sets the model's transient bytes as it goes, so a model can be searched
// again.
Rescheduled MinimizeMemory(MemoryModel& model, const SchedulerOptions& options);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_SCHEDULER_H_
