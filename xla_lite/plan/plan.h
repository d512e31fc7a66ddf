// The entry point: a module and options in, a verified memory plan out.
#ifndef XLA_LITE_PLAN_PLAN_H_
#define XLA_LITE_PLAN_PLAN_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "xla_lite/analysis/analysis.h"
#include "xla_lite/assign/buffers.h"
#include "xla_lite/ir/program.h"
#include "xla_lite/pack/pack.h"
#include "xla_lite/plan/options.h"
#include "xla_lite/target/memory_space.h"
#include "xla_lite/target/sharing.h"

namespace xla_lite {

struct SharingDecision {
  ValueId operand;
  Sharing sharing;
};

// Temp bytes that no plan can go below.
struct Floor {
  int64_t this_order = 0;
  // Over all orders that keep the scheduler's constraints. Set when the order
  // was searched for.
  std::optional<int64_t> any_order;
  // Which of those constraints the module has, beyond its dependencies.
  bool keeps_effect_order = false;
  bool keeps_async_windows = false;
};

// What had to be added to a module before it could be planned.
struct Repairs {
  int64_t copies = 0;
  int64_t cloned_computations = 0;
};

struct Timings {
  double schedule = 0;  // Seconds, repairs included.
  double assign = 0;
  double verify = 0;
};

// One color's temporaries as bare lifetimes, in slots.
struct ColorProblem {
  Color color;
  pack::Problem problem;
  std::vector<ValueId> first_values;  // One per item.
};

// The module to plan, and what holds for every order of it.
struct PreparedModule {
  std::shared_ptr<const Module> module;
  // Its id for each instruction that was passed in. Empty if they are the same.
  IdVector<InstructionId, InstructionId> translation = {};
  Target target;
  Repairs repairs = {};
  bool has_order = false;  // Whether the module or the options gave one.
  bool is_unoptimized = false;
  bool trusts_emitters = false;  // See VerifyOptions.
};

// One order of that module, with an address for every value.
struct PlacedOrder {
  // Device bytes decide between two plans, and other memory breaks a tie.
  struct Temp {
    auto operator<=>(const Temp&) const = default;
    int64_t device = INT64_MAX;  // Until it is packed.
    int64_t other = 0;
  };

  Schedule schedule;
  Analysis analysis;
  Buffers buffers;  // Kept only while planning.
  Assignment assignment;
  Temp temp;
  Floor floor;
  std::map<Color, Floor> floors;
  std::vector<std::string> not_proved;
  Timings timings;
  bool is_known = true;
  bool is_verified = false;
};

// Immutable, so any number of threads may read one.
class Plan {
 public:
  Plan() = default;
  Plan(PreparedModule prepared, PlacedOrder order);

  // Where the value at a position lies. Fails if there is no such position, or
  // it is inside a fusion. An InstructionId is that of the module passed in.
  absl::StatusOr<Slice> SliceOf(InstructionId instruction,
                                const ShapeIndex& index = {}) const;
  absl::StatusOr<LiveRange> LiveRangeOf(InstructionId instruction,
                                        const ShapeIndex& index = {}) const;
  // Whether two positions have a byte in common, at whatever times.
  absl::StatusOr<bool> SharesMemory(InstructionId a, const ShapeIndex& a_index,
                                    InstructionId b,
                                    const ShapeIndex& b_index) const;

  const IdVector<AllocationId, Allocation>& allocations() const {
    return order_.assignment.allocations;
  }
  // Over all memory spaces, over those of one kind, and for each.
  Bytes bytes() const;
  Bytes bytes(MemoryKind kind) const;
  std::map<Color, Bytes> BytesByColor() const;
  // The total without on-chip and host memory.
  int64_t device_bytes() const { return bytes(MemoryKind::kDevice).total(); }
  bool IsDevice(Color color) const { return IsDeviceMemory(backend(), color); }
  // For device memory; and for each color, in this order only.
  const Floor& floor() const { return order_.floor; }
  const std::map<Color, Floor>& floors() const { return order_.floors; }

  // The module that was planned: the one passed in, unless there are repairs or
  // extra donations. The ids in everything below refer to this one.
  const Module& module() const { return *prepared_.module; }
  const PreparedModule& prepared() const { return prepared_; }
  const Repairs& repairs() const { return prepared_.repairs; }
  // The id that an instruction of the module passed in has in module().
  InstructionId Translate(InstructionId original) const;
  const Schedule& schedule() const { return order_.schedule; }
  const Analysis& analysis() const { return order_.analysis; }
  // One placement per value, in id order.
  const Assignment& assignment() const { return order_.assignment; }
  const Slice& slice(ValueId value) const {
    return order_.assignment.placements[value.value()].slice;
  }

  // For each array that the definer of `value` reads, whether `value` took its
  // place or why not.
  std::vector<SharingDecision> SharingOf(ValueId value) const;
  std::vector<ColorProblem> PackingProblems() const;

  // With what the options left open filled in from the program.
  const Target& target() const { return prepared_.target; }
  Backend backend() const { return target().backend; }
  int64_t alignment(Color color) const { return target().alignment(color); }
  // Whether XLA would change the module before it planned it.
  bool is_estimate() const;
  // False for a stored plan without a schedule: its slices are real, but its
  // live ranges are those of an order of ours.
  bool order_is_known() const { return order_.is_known; }
  // Sharing that is safe only under some GPU emitters. A plan of ours has it
  // only where XLA's finished module forces it.
  const std::vector<std::string>& not_proved() const {
    return order_.not_proved;
  }
  const Timings& timings() const { return order_.timings; }

 private:
  absl::StatusOr<ValueId> ValueOf(InstructionId instruction,
                                  const ShapeIndex& index) const;

  PreparedModule prepared_;
  PlacedOrder order_;
};

// Plans and verifies. Bad input is InvalidArgument.
absl::StatusOr<Plan> MakePlan(Module module, const Options& options = {});
absl::StatusOr<Plan> MakePlan(const Program& program,
                              const Options& options = {});

// The order that Scheduling::kQuick would try next. Its plan may be larger.
absl::StatusOr<Schedule> QuickOrder(const Plan& plan);

// The plan stored in `program`, verified and with the same queries as one of
// ours, but no floor. An unsafe one is FailedPrecondition.
absl::StatusOr<Plan> AdoptPlan(const Program& program,
                               const Options& options = {});

}  // namespace xla_lite

#endif  // XLA_LITE_PLAN_PLAN_H_
