#include "xla_lite/pack/pack.h"

#include "xla_lite/base/cancel.h"
#include "xla_lite/base/status.h"
#include "xla_lite/pack/given_offsets.h"
#include "xla_lite/pack/heap.h"
#include "xla_lite/pack/reuse/planner.h"

namespace xla_lite::pack {
namespace {

// A height within `gap` of the floor, as a fraction of it, is accepted once
// `steps` are spent.
struct Tolerance {
  double gap = 0;
  int64_t steps = 0;
};

// What an effort means in steps. A step takes about a nanosecond, and a skyline
// pass about 150 steps for each block.
struct Limits {
  int64_t steps = INT64_MAX;
  int reuse_attempts = 4096;
  Tolerance narrow = {};
  Tolerance wide = {};
};

Limits LimitsFor(const Options& options, int64_t blocks) {
  if (options.timeout) return {};
  if (options.effort == Effort::kThorough) {
    return {.steps = 3'000'000'000 + 5'000 * blocks};
  }
  if (options.effort == Effort::kDefault) {
    return {.steps = 300'000'000 + 1'000 * blocks,
            .reuse_attempts = 128,
            .narrow = {1e-4, 30'000'000}};
  }
  return {.steps = 600'000 + 6'000 * blocks,
          .reuse_attempts = 8,
          .narrow = {5e-4, 0},
          .wide = {0.01, 50'000 + 700 * blocks}};
}

// Spends the budget on two things in turn: which blocks reuse an allocation,
// and how the others lie in the heap.
class Packer {
 public:
  Packer(const Instance& instance, const Options& options, Packing& packing)
      : instance_(instance),
        options_(options),
        limits_(LimitsFor(options, instance.count())),
        budget_(limits_.steps, options.timeout, options.stop),
        planner_(instance, options.seed),
        packing_(packing) {}

  void Run() {
    Reuse reuse = planner_.Next(budget_);
    RaiseFloor(planner_.floor());
    Heap heap(instance_, reuse.locations, options_.seed, budget_);
    if (!planner_.has_choices()) {
      // Every packing has this heap, so its floor is the problem's.
      do {
        RaiseFloor(heap.floor());
      } while (Improve(heap));
      KeepIfLower(reuse, heap);
      return;
    }
    // The heap's steps in each turn, enough for a few greedy passes.
    const int64_t turn = int64_t{600} * instance_.count() + 20'000;
    while (true) {
      const int64_t before = budget_.spent();
      while (budget_.spent() - before < turn &&
             !IsAcceptable(heap.height(), heap.floor()) && Improve(heap)) {
      }
      KeepIfLower(reuse, heap);
      if (IsDone(packing_.height)) return;
      // A heap that may yet get lower is dropped only for a lower peak load.
      const int64_t to_beat =
          heap.CanImprove(goal()) ? reuse.peak : packing_.height;
      if (std::optional<Reuse> better = Replan(to_beat, turn / 2)) {
        reuse = *std::move(better);
        heap = Heap(instance_, reuse.locations, options_.seed, budget_);
      }
      if (budget_.spent() == before) return;
    }
  }

 private:
  // Spends about `steps` looking for a reuse whose peak is below `to_beat`.
  std::optional<Reuse> Replan(int64_t to_beat, int64_t steps) {
    const int64_t until = budget_.spent() + steps;
    std::optional<Reuse> best;
    while (planner_.attempts() < limits_.reuse_attempts &&
           budget_.spent() < until &&
           to_beat - instance_.max_padding > goal().height &&
           !IsDone(to_beat)) {
      Reuse next = planner_.Next(budget_);
      RaiseFloor(planner_.floor());
      if (next.peak >= to_beat) continue;
      to_beat = next.peak;
      best = std::move(next);
    }
    return best;
  }

  Goal goal() const {
    return {options_.capacity.value_or(packing_.floor), !options_.capacity};
  }

  void RaiseFloor(int64_t floor) {
    packing_.floor = std::max(packing_.floor, floor);
  }

  bool IsAcceptable(int64_t height, int64_t floor) const {
    const auto within = [&](const Tolerance& tolerance) {
      return budget_.spent() >= tolerance.steps &&
             height - floor <= tolerance.gap * floor;
    };
    return !options_.capacity &&
           (within(limits_.narrow) || within(limits_.wide));
  }

  bool IsDone(int64_t height) const {
    return height <= goal().height || packing_.floor > goal().height ||
           budget_.exhausted() || IsAcceptable(height, packing_.floor);
  }

  bool Improve(Heap& heap) {
    if (IsDone(heap.height()) || !heap.CanImprove(goal())) return false;
    heap.Improve(goal(), budget_);
    return true;
  }

  void KeepIfLower(const Reuse& reuse, const Heap& heap) {
    const int64_t height = std::max(heap.height(), instance_.min_height);
    if (height >= packing_.height) return;
    packing_.height = height;
    for (int32_t i = 0; i < instance_.count(); ++i) {
      packing_.locations[instance_.blocks[i].item] = reuse.locations[i];
    }
    heap.WriteOffsets(absl::MakeSpan(packing_.locations));
  }

  const Instance& instance_;
  const Options& options_;
  Limits limits_;
  Budget budget_;
  ReusePlanner planner_;
  Packing& packing_;
};

}  // namespace

absl::StatusOr<Packing> Pack(const Problem& problem, const Options& options) {
  XLA_LITE_RETURN_IF_ERROR(Validate(problem, options));
  const Instance instance = Preprocess(problem);
  if (const auto collision = FindFixedCollision(instance)) {
    return Packing{.outcome = Outcome::kInfeasible,
                   .fixed_collision = collision};
  }
  Packing packing{.height = kUnbounded, .floor = instance.min_height};
  // An item that never uses a byte has no block, and keeps this location.
  packing.locations.reserve(problem.items.size());
  for (const Item& item : problem.items) {
    packing.locations.push_back({.offset = item.fixed_offset.value_or(0)});
  }
  Packer(instance, options, packing).Run();
  XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(options.stop));
  if (options.capacity && packing.height > *options.capacity) {
    packing.outcome = packing.floor > *options.capacity ? Outcome::kInfeasible
                                                        : Outcome::kGaveUp;
  }
  return packing;
}

}  // namespace xla_lite::pack
