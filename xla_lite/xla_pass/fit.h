// Fits a module into a memory budget, by a better order and by running some
// instructions again in place of keeping their results.
//
// XLA does the packing, so memory is judged by the model of XLA's assigner.
#ifndef XLA_LITE_XLA_PASS_FIT_H_
#define XLA_LITE_XLA_PASS_FIT_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "xla_lite/ir/program.h"
#include "xla_lite/plan/plan.h"

namespace xla_lite {

struct FitOptions {
  Backend backend = Backend::kUnknown;  // By default the program's.
  // Whether a budget covers constants. JAX's memory_analysis() leaves them out.
  bool counts_constants = true;
  int effort = 1;   // Multiplies the steps of the search.
  int threads = 0;  // 0 is one per core. The result is the same at any count.
  std::function<void(double)> progress = nullptr;  // Told the fraction done.
  std::stop_token stop = {};
};

// An instruction that now runs more than once.
struct Repeat {
  InstructionId instruction;  // In Fit::plan's module.
  int64_t extra_runs = 0;
  int64_t bytes = 0;   // Of its results.
  double seconds = 0;  // Of the extra runs, by the roofline model.
};

struct Fit {
  // Shares of the original's FLOPs and roofline time.
  struct Extra {
    double flops = 0;
    double time = 0;
  };

  bool fits() const { return device_bytes <= budget; }

  int64_t budget = 0;
  // Arguments, outputs, constants and temp, as XLA is predicted to assign them.
  int64_t device_bytes_before = 0;
  int64_t device_bytes = 0;
  int64_t temp = 0;         // The part of `device_bytes` that a fit can change.
  bool is_changed = false;  // In its order, or by repeats.
  int64_t added_copies = 0;  // That the module lacked for any safe plan.
  Extra extra;
  // No order with any repeats fits in less extra time. Infinite if none fits.
  double least_extra_time = 0;
  std::vector<Repeat> repeats;  // In the order of their first runs.
  // Our verified plan of the new module, which computes the same values.
  Plan plan;
};

// If nothing fits, the result is the smallest that was found.
absl::StatusOr<Fit> FitToBudget(const Program& program, int64_t budget,
                                const FitOptions& options = {});

// From the module as it is to the smallest that was found. Each needs less
// memory and more time than the one before; its budget is what it needs.
absl::StatusOr<std::vector<Fit>> FitTradeOff(const Program& program,
                                             const FitOptions& options = {});

}  // namespace xla_lite

#endif  // XLA_LITE_XLA_PASS_FIT_H_
