// Searches for better orders, and judges each by its packing.
#include <algorithm>
#include <iterator>
#include <utility>

#include "xla_lite/passes/schedule/scheduler.h"
#include "xla_lite/plan/stages.h"

namespace xla_lite {
namespace {

constexpr int kMaxEffort = 1'000'000;
// Alignment alone leaves gaps of this size, which no packing closes.
constexpr int64_t kMinGapBytes = 2048;

// The searches to try in turn while the plan is above the floor. The later ones
// find orders that pack better. The last also raises the floor where the
// outputs are too small to hold the temporaries.
constexpr struct {
  bool starts_nested = false;
  Weighing weighing = Weighing::kAllBytes;
} kRounds[] = {{},
               {.starts_nested = true},
               {.weighing = Weighing::kOutputsCheap},
               {.weighing = Weighing::kLargeOnly}};

int Effort(const Options& options) {
  return std::clamp(options.effort, 1, kMaxEffort);
}

// Whether the order's temp is within 0.5% of `bytes`; less at a higher effort.
bool IsNear(const PlacedOrder& order, int64_t bytes, const Options& options) {
  return order.device_temp <= bytes + bytes / 200 / Effort(options);
}

Rescheduled Search(const PreparedModule& prepared, const PlacedOrder& from,
                   SchedulerOptions options) {
  options.keeps_launches = prepared.has_order;
  return MinimizeMemory(from.analysis, prepared.target, from.buffers,
                        from.schedule, options);
}

// Plans `schedule`, and keeps the smaller of that plan and `best`.
absl::Status Offer(const PreparedModule& prepared, const Options& options,
                   Schedule schedule, PlacedOrder& best) {
  if (schedule == best.schedule) return absl::OkStatus();
  XLA_LITE_ASSIGN_OR_RETURN(PlacedOrder order,
                            Place(prepared, std::move(schedule), options));
  order.timings.verify = best.timings.verify;
  if (IsSmaller(prepared.target.backend, order.assignment, best.assignment)) {
    best = std::move(order);
  }
  return absl::OkStatus();
}

// Offers the order of each round. Returns the floor over all orders.
absl::StatusOr<Floor> SearchInRounds(const PreparedModule& prepared,
                                     const Options& options,
                                     PlacedOrder& best) {
  Floor floor;
  int64_t first_peak = 0;
  for (int round = 0; round < std::ssize(kRounds); ++round) {
    const auto [starts_nested, weighing] = kRounds[round];
    // Other weights help only if packing loses much against the first peak.
    if (weighing != Weighing::kAllBytes && IsNear(best, first_peak, options)) {
      break;
    }
    const auto progress = [&](double done) {
      if (!options.progress) return;
      options.progress((round + done) / std::size(kRounds));
    };
    Rescheduled found = Search(prepared, best,
                               {.effort = Effort(options),
                                .threads = options.threads,
                                .starts_nested = starts_nested,
                                .weighing = weighing,
                                .is_first = round == 0,
                                .progress = progress,
                                .stop = options.stop});
    XLA_LITE_RETURN_IF_ERROR(
        Offer(prepared, options, std::move(found.schedule), best));
    if (round == 0) {
      first_peak = found.device_peak;
      floor.keeps_effect_order = found.keeps_effect_order;
      floor.keeps_async_windows = found.keeps_async_windows;
    }
    if (weighing != Weighing::kOutputsCheap) {
      floor.any_order =
          std::max(floor.any_order.value_or(0), found.device_floor);
    }
    if (IsNear(best, *floor.any_order, options)) break;
  }
  return floor;
}

}  // namespace

absl::Status Reorder(const PreparedModule& prepared, const Options& options,
                     PlacedOrder& best) {
  const bool is_quick = options.scheduling == Scheduling::kQuick;
  Rescheduled brief;
  if (is_quick || prepared.has_order) {
    brief = Search(prepared, best, {.effort = 0, .stop = options.stop});
  }
  if (is_quick) return Offer(prepared, options, brief.schedule, best);
  XLA_LITE_ASSIGN_OR_RETURN(Floor floor,
                            SearchInRounds(prepared, options, best));
  // The default report promises the brief search's plan, so never be worse.
  if (prepared.has_order && brief.device_peak < best.device_temp) {
    XLA_LITE_RETURN_IF_ERROR(Offer(prepared, options, brief.schedule, best));
  }
  // Orders are compared by quick packings. The winner is worth a longer one.
  if (!IsNear(best, best.floor.this_order + kMinGapBytes, options)) {
    XLA_LITE_RETURN_IF_ERROR(
        PackOrder(prepared.target, options, pack::Effort::kDefault, best));
  }
  floor.this_order = best.floor.this_order;
  best.floor = floor;
  return absl::OkStatus();
}

absl::StatusOr<Plan> ReorderQuickly(const Plan& plan) {
  const PreparedModule& prepared = plan.prepared();
  XLA_LITE_ASSIGN_OR_RETURN(const Buffers buffers,
                            DescribeBuffers(plan.analysis(), plan.target()));
  Rescheduled found =
      MinimizeMemory(plan.analysis(), plan.target(), buffers, plan.schedule(),
                     {.effort = 0, .threads = 1});
  XLA_LITE_ASSIGN_OR_RETURN(PlacedOrder order,
                            Place(prepared, std::move(found.schedule), {}));
  XLA_LITE_RETURN_IF_ERROR(VerifyOrder(prepared, order));
  return Plan(prepared, std::move(order));
}

}  // namespace xla_lite
