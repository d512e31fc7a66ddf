// What running a module costs: FLOPs, bytes moved and roofline time.
#ifndef XLA_LITE_ANALYSIS_COST_H_
#define XLA_LITE_ANALYSIS_COST_H_

#include <cstdint>
#include <optional>

#include "xla_lite/ir/module.h"
#include "xla_lite/target/speeds.h"

namespace xla_lite {

struct Cost {
  Cost& operator+=(const Cost& other);

  double flops = 0;  // Of matrix products and convolutions.
  double bytes = 0;  // Read and written.
  double seconds = 0;
  // Whether it holds a loop that was counted once, for want of a trip count.
  bool has_unknown_trips = false;
};

// Each kernel takes the longer of the time for its FLOPs and for its bytes. A
// loop counts by its trip count, and a conditional by its slowest branch.
class CostModel {
 public:
  CostModel(const Module& module, Speeds speeds);
  CostModel(const Module& module, Backend backend)
      : CostModel(module, SpeedsOf(backend)) {}

  // Of one run, with all that it calls.
  Cost Of(InstructionId id);
  const Cost& Of(ComputationId id);
  Cost OfModule() { return Of(module_.entry); }

 private:
  double FlopsOf(InstructionId id);
  double BytesOf(InstructionId id) const;
  double BytesOfFusion(const Instruction& fusion) const;
  Cost OfControlFlow(InstructionId id);

  const Module& module_;
  const Speeds speeds_;
  IdVector<ComputationId, std::optional<Cost>> known_;
};

// How often a loop runs, if XLA has recorded it.
std::optional<int64_t> TripCountOf(const Module& module, InstructionId loop);

}  // namespace xla_lite

#endif  // XLA_LITE_ANALYSIS_COST_H_
