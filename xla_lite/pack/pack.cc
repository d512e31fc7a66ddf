#include "xla_lite/pack/pack.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "xla_lite/base/cancel.h"
#include "xla_lite/base/status.h"
#include "xla_lite/pack/check.h"
#include "xla_lite/pack/convert.h"
#include "xla_lite/pack/fixed.h"
#include "xla_lite/pack/heap.h"
#include "xla_lite/pack/policy.h"
#include "xla_lite/pack/tenancy.h"
#include "xla_lite/pack/tenants.h"

namespace xla_lite::pack {
namespace {

constexpr int64_t kLongestTurn = 1'000'000'000;

// Spends the budget on two things in turn: which blocks go in spares, and how
// the others lie in the heap.
class Packer {
 public:
  // `packing` has the places of the items that take no room.
  Packer(const Instance& instance, const Options& options, Packing& packing)
      : instance_(instance),
        options_(options),
        policy_(options, instance.count()),
        budget_(policy_.MakeBudget(options.stop)),
        packing_(packing),
        least_height_(packing.height) {
    packing.height = kUnbounded;
  }

  void Run() {
    std::vector<int32_t> tenants = PossibleTenants(instance_);
    if (!tenants.empty()) {
      TenancyPlanner planner(instance_, std::move(tenants), options_.seed);
      PackWithSpares(planner);
      return;
    }
    const Tenancy none{std::vector<Location>(instance_.blocks.size())};
    Heap heap(instance_, none.locations, options_.seed, budget_);
    do {
      RaiseFloor(heap.floor());
    } while (Improve(heap));
    Keep(none, heap);
  }

 private:
  void PackWithSpares(TenancyPlanner& planner) {
    Tenancy tenancy = planner.Next(budget_);
    RaiseFloor(planner.floor());
    Heap heap(instance_, tenancy.locations, options_.seed, budget_);
    // Steps for either side, at first enough for a few passes.
    int64_t turn = int64_t{600} * instance_.count() + 20'000;
    while (true) {
      const int64_t before = budget_.spent();
      while (budget_.spent() - before < turn &&
             !IsClose(heap.height(), heap.floor()) && Improve(heap)) {
      }
      Keep(tenancy, heap);
      if (IsDone(packing_.height)) return;
      // While the heap has a gap of its own, only a lower peak is a better bet.
      const int64_t to_beat =
          heap.CanImprove(goal()) ? tenancy.peak : packing_.height;
      if (std::optional<Tenancy> better = Replan(planner, to_beat, turn / 2)) {
        tenancy = *std::move(better);
        heap = Heap(instance_, tenancy.locations, options_.seed, budget_);
      }
      if (budget_.spent() == before) return;
      turn = std::min(2 * turn, kLongestTurn);
    }
  }

  // Looks for about `steps` for a tenancy whose peak is below `to_beat`.
  std::optional<Tenancy> Replan(TenancyPlanner& planner, int64_t to_beat,
                                int64_t steps) {
    const int64_t until = budget_.spent() + steps;
    std::optional<Tenancy> best;
    while (planner.attempts() < policy_.most_tenancies() &&
           budget_.spent() < until &&
           to_beat - instance_.most_padding > goal().height &&
           !IsDone(to_beat)) {
      Tenancy next = planner.Next(budget_);
      RaiseFloor(planner.floor());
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

  bool IsClose(int64_t height, int64_t floor) const {
    return !options_.capacity &&
           policy_.Settles(height, floor, budget_.spent());
  }

  bool IsDone(int64_t height) const {
    return height <= goal().height || packing_.floor > goal().height ||
           budget_.exhausted() || IsClose(height, packing_.floor);
  }

  bool Improve(Heap& heap) {
    if (IsDone(heap.height()) || !heap.CanImprove(goal())) return false;
    heap.Improve(goal(), budget_);
    return true;
  }

  void Keep(const Tenancy& tenancy, const Heap& heap) {
    const int64_t height = std::max(heap.height(), least_height_);
    if (height >= packing_.height) return;
    packing_.height = height;
    for (int32_t i = 0; i < instance_.count(); ++i) {
      packing_.locations[instance_.blocks[i].item] = tenancy.locations[i];
    }
    heap.WriteOffsets(absl::MakeSpan(packing_.locations));
  }

  const Instance& instance_;
  const Options& options_;
  Policy policy_;
  Budget budget_;
  Packing& packing_;
  int64_t least_height_;
};

// Puts the items that have no block at their pins, or at the bottom.
Packing PlaceIdleItems(const Problem& problem, const Instance& instance) {
  Packing packing;
  packing.locations.resize(problem.items.size());
  if (instance.blocks.size() == problem.items.size()) return packing;
  std::vector<bool> has_block(problem.items.size());
  for (const Block& block : instance.blocks) has_block[block.item] = true;
  for (size_t i = 0; i < problem.items.size(); ++i) {
    if (has_block[i]) continue;
    const Item& item = problem.items[i];
    packing.locations[i].offset = item.pin.value_or(0);
    packing.height = std::max(packing.height, item.pin.value_or(0) + item.size);
  }
  packing.floor = packing.height;
  return packing;
}

}  // namespace

absl::StatusOr<Packing> Pack(const Problem& problem, const Options& options) {
  XLA_LITE_RETURN_IF_ERROR(CheckProblem(problem, options));
  const Instance instance = ToInstance(problem);
  if (const auto colliding = FindCollidingPins(instance)) {
    return Packing{.outcome = Outcome::kInfeasible,
                   .colliding_pins = colliding};
  }
  Packing packing = PlaceIdleItems(problem, instance);
  Packer(instance, options, packing).Run();
  XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(options.stop));
  if (options.capacity && packing.height > *options.capacity) {
    packing.outcome = packing.floor > *options.capacity ? Outcome::kInfeasible
                                                        : Outcome::kGaveUp;
  }
  return packing;
}

}  // namespace xla_lite::pack
