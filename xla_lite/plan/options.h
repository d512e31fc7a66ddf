#ifndef XLA_LITE_PLAN_OPTIONS_H_
#define XLA_LITE_PLAN_OPTIONS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "xla_lite/assign/target.h"

namespace xla_lite {

enum class Scheduling : uint8_t {
  kKeep,      // The given order. Without one, as kMinimize.
  kMinimize,  // Search for the order of least memory, and bound all orders.
  kQuick,     // A brief search for a better order, and no bound.
};

struct Options {
  // An unknown backend is taken from the program, if that knows it.
  Target target;

  Scheduling scheduling = Scheduling::kKeep;
  // Stands in for the module's own schedule.
  std::optional<Schedule> schedule;
  // Multiplies the steps that the search for an order may take.
  int effort = 1;
  // 0 is one per core. The plan is the same at any count.
  int threads = 0;
  // Told the fraction done during a search, on the calling thread.
  std::function<void(double)> progress;
  // Once any thread requests a stop, planning soon fails as Cancelled.
  std::stop_token stop = {};

  // Device bytes in all. A plan above it is packed harder, then returned
  // whether or not it fits.
  std::optional<int64_t> budget;
  // Parameters to treat as donated, beside the module's own.
  std::vector<Alias> donations;
};

}  // namespace xla_lite

#endif  // XLA_LITE_PLAN_OPTIONS_H_
