// Searches for better orders, and judges each by its packing.
#include <algorithm>
#include <iterator>
#include <utility>

#include "xla_lite/passes/schedule/scheduler.h"
#include "xla_lite/plan/stages.h"

namespace xla_lite {
namespace {

// Alignment alone leaves gaps of this size, which no packing closes.
constexpr int64_t kMinGapBytes = 2048;

// The searches to try in turn while the plan is above the floor. The second
// starts from a nested order. The later ones find orders that pack better, and
// the last raises the floor where temporaries are larger than any output.
constexpr Weighting kRounds[] = {Weighting::kAllBytes, Weighting::kAllBytes,
                                 Weighting::kSmallOutputs,
                                 Weighting::kLargeOnly};

int Effort(const Options& options) {
  return std::clamp(options.effort, 1, 1'000'000);
}

// Whether the order's temp is within 0.5% of `bytes`; less at a higher effort.
bool IsNear(const PlacedOrder& order, int64_t bytes, const Options& options) {
  return order.temp.device <= bytes + bytes / 200 / Effort(options);
}

MemoryModel ModelOf(const PreparedModule& prepared, const PlacedOrder& order,
                    Weighting weighting) {
  return BuildMemoryModel(order.analysis, prepared.target, order.buffers,
                          order.schedule, weighting, prepared.has_order);
}

// Plans `schedule`, and keeps the smaller of that plan and `best`.
absl::Status Offer(const PreparedModule& prepared, const Options& options,
                   const Schedule& schedule, PlacedOrder& best) {
  if (schedule == best.schedule) return absl::OkStatus();
  XLA_LITE_ASSIGN_OR_RETURN(PlacedOrder order,
                            Place(prepared, schedule, options));
  order.timings.verify = best.timings.verify;
  if (order.temp < best.temp) best = std::move(order);
  return absl::OkStatus();
}

// Offers the order of each round, and returns the floor over all orders.
// `model` is that of the first round. A `brief` search that had steps to spare
// found what that round would, so it is used up in the round's place.
absl::StatusOr<int64_t> SearchInRounds(const PreparedModule& prepared,
                                       const Options& options,
                                       MemoryModel model,
                                       std::optional<Rescheduled>& brief,
                                       PlacedOrder& best) {
  int64_t floor = 0;
  int64_t first_peak = 0;
  for (int round = 0; round < std::ssize(kRounds); ++round) {
    // Other weights help only if the packed plan is well above the first peak.
    if (round > 1 && IsNear(best, first_peak, options)) break;
    if (round > 0) model = ModelOf(prepared, best, kRounds[round]);
    const auto progress = [&](double done) {
      if (!options.progress) return;
      options.progress((round + done) / std::size(kRounds));
    };
    const SchedulerOptions search{.effort = Effort(options),
                                  .threads = options.threads,
                                  .starts_nested = round == 1,
                                  .is_retry = round > 0,
                                  .progress = progress,
                                  .stop = options.stop};
    const Rescheduled found = brief && !brief->ran_out && search.effort == 1
                                  ? *std::exchange(brief, std::nullopt)
                                  : MinimizeMemory(model, search);
    XLA_LITE_RETURN_IF_ERROR(Offer(prepared, options, found.schedule, best));
    if (round == 0) first_peak = found.peak;
    const bool is_bound = kRounds[round] != Weighting::kSmallOutputs;
    if (is_bound) floor = std::max(floor, found.floor);
    if (IsNear(best, floor, options)) break;
  }
  return floor;
}

}  // namespace

absl::Status Reorder(const PreparedModule& prepared, const Options& options,
                     PlacedOrder& best) {
  MemoryModel model = ModelOf(prepared, best, Weighting::kAllBytes);
  const bool is_quick = options.scheduling == Scheduling::kQuick;
  std::optional<Rescheduled> brief;
  if (is_quick || prepared.has_order) {
    brief = MinimizeMemory(model, {.effort = 0, .stop = options.stop});
  }
  if (is_quick) return Offer(prepared, options, brief->schedule, best);
  Floor floor{.any_order = {},
              .keeps_effect_order = model.orders_effects,
              .keeps_async_windows = model.has_async_windows};
  XLA_LITE_ASSIGN_OR_RETURN(
      floor.any_order,
      SearchInRounds(prepared, options, std::move(model), brief, best));
  // The default report promises the brief search's plan, so never be worse.
  if (brief && brief->peak < best.temp.device) {
    XLA_LITE_RETURN_IF_ERROR(Offer(prepared, options, brief->schedule, best));
  }
  // Orders are compared by quick packings. The winner is worth a longer one.
  floor.this_order = best.floor.this_order;
  best.floor = floor;
  if (IsNear(best, floor.this_order + kMinGapBytes, options)) {
    return absl::OkStatus();
  }
  return PackOrder(prepared.target, options, pack::Effort::kDefault, best);
}

absl::StatusOr<Schedule> QuickOrder(const Plan& plan) {
  XLA_LITE_ASSIGN_OR_RETURN(Buffers buffers,
                            DescribeBuffers(plan.analysis(), plan.target()));
  MemoryModel model =
      BuildMemoryModel(plan.analysis(), plan.target(), buffers, plan.schedule(),
                       Weighting::kAllBytes, /*keeps_launches=*/true);
  buffers = Buffers();
  return MinimizeMemory(model, {.effort = 0, .threads = 1}).schedule;
}

}  // namespace xla_lite
