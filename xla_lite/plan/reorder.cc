// The part of the planner that looks for a better order, and judges each
// candidate by its packing.
#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "xla_lite/plan/planner.h"

namespace xla_lite {
namespace {

constexpr int kMostEffort = 1'000'000;
// The searches to try in turn. After the first they look for orders that pack
// better, or for a higher floor.
struct Round {
  bool starts_nested = false;
  Weighing weighing = Weighing::kAllBytes;
};
constexpr Round kRounds[] = {{},
                             {.starts_nested = true},
                             {.weighing = Weighing::kOutputsCheap},
                             {.weighing = Weighing::kLargeOnly}};
// At the least effort, a plan within this part of the floor is left alone.
constexpr int64_t kCloseEnough = 200;
constexpr int64_t kFarAbove = 50;
// Alignment alone leaves gaps of this size, and no search can close those.
constexpr int64_t kTrifle = 2048;

// Device memory decides between two plans, and other memory breaks a tie.
std::pair<int64_t, int64_t> Cost(Backend backend,
                                 const Assignment& assignment) {
  Bytes all;
  for (const Allocation& allocation : assignment.allocations) {
    all.Add(allocation);
  }
  return {BytesIn(MemoryKind::kDevice, backend, assignment).temp, all.temp};
}

}  // namespace

absl::Status Planner::Reorder(Draft& draft) {
  const auto search = [&](SchedulerOptions options) {
    options.stop = options_.stop;
    return MinimizeMemory(draft.analysis, plan_.target_, draft.buffers,
                          draft.schedule, options);
  };
  if (options_.scheduling == Scheduling::kQuick) {
    return Offer(search({.effort = 0}).schedule, pack::Effort::kQuick, draft);
  }
  SchedulerOptions options{
      .effort = std::clamp(options_.effort, 1, kMostEffort),
      .threads = options_.threads,
      .keeps_launches = has_order()};
  const auto is_near = [&](int64_t floor) {
    return DeviceBytes(draft).temp <=
           floor + floor / kCloseEnough / options.effort;
  };
  int round = 0;
  if (options_.progress) {
    options.progress = [&](double fraction) {
      options_.progress((round + fraction) / std::size(kRounds));
    };
  }
  // The default report promises the plan of this order.
  std::optional<Schedule> quick;
  if (has_order()) quick = search({.effort = 0}).schedule;
  if (quick == draft.schedule) quick.reset();
  Rescheduled bounds;
  for (; round < std::ssize(kRounds); ++round) {
    options.starts_nested = kRounds[round].starts_nested;
    options.weighing = kRounds[round].weighing;
    options.is_first = round == 0;
    // Another weighing helps only where the packing belies the first.
    if (options.weighing != Weighing::kAllBytes &&
        is_near(bounds.device_peak)) {
      break;
    }
    Rescheduled found = search(options);
    XLA_LITE_RETURN_IF_ERROR(
        Offer(found.schedule, pack::Effort::kQuick, draft));
    if (round == 0) {
      bounds = std::move(found);
    } else if (options.weighing != Weighing::kOutputsCheap) {
      bounds.device_floor = std::max(bounds.device_floor, found.device_floor);
    }
    if (is_near(bounds.device_floor)) break;
  }
  if (quick && DeviceBytes(draft).temp > bounds.device_floor) {
    XLA_LITE_RETURN_IF_ERROR(
        Offer(*std::move(quick), pack::Effort::kQuick, draft));
  }
  // The order of the lowest peak may have lost only for want of packing effort.
  if (bounds.schedule != draft.schedule &&
      DeviceBytes(draft).temp - bounds.device_peak >
          std::max(bounds.device_peak / kFarAbove, kTrifle)) {
    XLA_LITE_RETURN_IF_ERROR(
        Offer(std::move(bounds.schedule), pack::Effort::kDefault, draft));
  }
  int64_t order_floor = 0;
  for (const auto& [color, floor] : draft.floors) {
    if (plan_.IsDevice(color)) order_floor += floor.this_order;
  }
  if (!is_near(order_floor + kTrifle)) {
    XLA_LITE_RETURN_IF_ERROR(
        Offer(draft.schedule, pack::Effort::kDefault, draft));
  }
  RecordFloors(bounds, draft);
  return absl::OkStatus();
}

absl::Status Planner::Offer(Schedule schedule, pack::Effort effort,
                            Draft& best) {
  if (effort == pack::Effort::kQuick && schedule == best.schedule) {
    return absl::OkStatus();
  }
  XLA_LITE_ASSIGN_OR_RETURN(Draft draft,
                            MakeDraft(std::move(schedule), effort));
  const Backend backend = plan_.backend();
  if (Cost(backend, draft.assignment) < Cost(backend, best.assignment)) {
    best = std::move(draft);
  }
  return absl::OkStatus();
}

absl::StatusOr<Plan> Planner::ReorderQuickly(const Plan& given) && {
  plan_.module_ = given.module_;
  plan_.target_ = given.target_;
  plan_.trusts_emitters_ = given.trusts_emitters_;
  XLA_LITE_ASSIGN_OR_RETURN(const Buffers buffers,
                            DescribeBuffers(given.analysis(), given.target_));
  Rescheduled found =
      MinimizeMemory(given.analysis(), given.target_, buffers, given.schedule(),
                     {.effort = 0, .threads = 1});
  XLA_LITE_ASSIGN_OR_RETURN(Draft draft, MakeDraft(std::move(found.schedule)));
  XLA_LITE_RETURN_IF_ERROR(Check(draft));
  plan_.translation_ = given.translation_;
  plan_.repairs_ = given.repairs_;
  Finish(std::move(draft));
  plan_.is_estimate_ = given.is_estimate();
  return std::move(plan_);
}

absl::StatusOr<Plan> ReorderQuickly(const Plan& plan) {
  return Planner({}, {}).ReorderQuickly(plan);
}

void Planner::RecordFloors(const Rescheduled& found, Draft& draft) {
  Floor& whole = plan_.floor_;
  whole.any_order = found.device_floor;
  whole.keeps_effect_order = found.keeps_effect_order;
  whole.keeps_async_windows = found.keeps_async_windows;
  // The bounds are on all device colors together, and on all host ones.
  for (auto& [color, floor] : draft.floors) {
    const MemoryKind kind = MemoryKindOf(plan_.backend(), color);
    const auto peers = std::count_if(
        draft.floors.begin(), draft.floors.end(), [&](const auto& other) {
          return MemoryKindOf(plan_.backend(), other.first) == kind;
        });
    floor.keeps_effect_order = found.keeps_effect_order;
    floor.keeps_async_windows = found.keeps_async_windows;
    if (peers == 1 && kind != MemoryKind::kOnChip) {
      floor.any_order =
          kind == MemoryKind::kHost ? found.host_floor : found.device_floor;
    }
  }
}

}  // namespace xla_lite
