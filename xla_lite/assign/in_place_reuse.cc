#include "xla_lite/assign/in_place_reuse.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "xla_lite/assign/overwrite_rules.h"

namespace xla_lite {
namespace {

class ReuseFinder {
 public:
  ReuseFinder(const Analysis& analysis, const Target& target,
              const Buffers& buffers, const Lifetimes& lifetimes)
      : analysis_(analysis),
        module_(*analysis.module),
        buffers_(buffers),
        lifetimes_(lifetimes),
        rules_(module_, target) {}

  std::vector<InPlaceReuse> Run() && {
    for (Slot slot = 0; slot < analysis_.timeline.end(); ++slot) {
      const InstructionId id = analysis_.timeline.instructions[slot];
      if (!rules_.MayOverwriteAnything(module_[id])) continue;
      ListDying(id, slot);
      offers_.clear();
      for (auto first = dying_.begin(); first != dying_.end();) {
        const auto last = std::find_if(first, dying_.end(), [&](auto& next) {
          return next.buffer != first->buffer;
        });
        Offer(id, slot, {&*first, static_cast<size_t>(last - first)});
        first = last;
      }
      SortOffers(id);
      for (const auto& [node, operand, is_safe] : offers_) {
        reuses_.push_back(
            {analysis_.BufferAt({module_[id].operands[operand], 0}),
             analysis_.BufferAt({id, node}), slot, is_safe});
      }
    }
    return std::move(reuses_);
  }

 private:
  static constexpr int kResult = -1;
  struct Holder {
    friend auto operator<=>(const Holder&, const Holder&) = default;
    BufferId buffer;
    int operand = kResult;
  };

  // Offers are taken greedily, so results and operands with the fewest choices
  // come first. Those of one result stay together.
  void SortOffers(InstructionId id) {
    if (offers_.size() < 2) return;
    std::vector<int> of_node(module_.shape(id).node_count());
    std::vector<int> of_operand(module_[id].operands.size());
    for (const auto& [node, operand, is_safe] : offers_) {
      of_node[node] += is_safe;
      of_operand[operand] += is_safe;
    }
    std::ranges::sort(offers_, {}, [&](const auto& offer) {
      const auto [node, operand, is_safe] = offer;
      return std::tuple(of_node[node], node, of_operand[operand], operand);
    });
  }

  // The buffers whose lifetime ends here, and who holds each.
  void ListDying(InstructionId id, Slot slot) {
    dying_.clear();
    const auto add = [&](InstructionId holder, int operand) {
      for (ValueId value : analysis_.dataflow.ValuesOf(holder)) {
        const BufferId buffer = analysis_.aliasing.buffer_of[value];
        const pack::Interval* interval = IntervalAt(lifetimes_[buffer], slot);
        if (interval && interval->upper == slot + 1) {
          dying_.push_back({buffer, operand});
        }
      }
    };
    const auto operands = module_[id].operands;
    for (int i = 0; i < std::ssize(operands); ++i) add(operands[i], i);
    if (dying_.empty()) return;
    add(id, kResult);
    std::sort(dying_.begin(), dying_.end());
  }

  // Finds the results that may take the one buffer that `holders` hold.
  void Offer(InstructionId id, Slot slot, absl::Span<const Holder> holders) {
    const auto [from, operand] = holders.front();
    // A result already holds the buffer if it updates the operand in place.
    if (operand == kResult || buffers_[from].size == 0 ||
        analysis_.BufferAt({module_[id].operands[operand], 0}) != from) {
      return;
    }
    for (int32_t node : rules_.Candidates(id, operand)) {
      const BufferId to = analysis_.BufferAt({id, node});
      if (buffers_[from].size != buffers_[to].size ||
          buffers_[from].color != buffers_[to].color) {
        continue;
      }
      const pack::Interval* interval = IntervalAt(lifetimes_[to], slot);
      bool is_safe = true;
      const auto allows = [&](const Holder& holder) {
        const Sharing verdict = rules_.Judge({id, node}, holder.operand);
        is_safe = is_safe && verdict == Sharing::kShared;
        return IsPossible(verdict);
      };
      if (interval && interval->lower == slot &&
          std::all_of(holders.begin(), holders.end(), allows)) {
        offers_.emplace_back(node, operand, is_safe);
      }
    }
  }

  const Analysis& analysis_;
  const Module& module_;
  const Buffers& buffers_;
  const Lifetimes& lifetimes_;
  OverwriteRules rules_;
  std::vector<InPlaceReuse> reuses_;
  // Of the current instruction.
  std::vector<Holder> dying_;
  // Result node, operand and InPlaceReuse::is_safe.
  std::vector<std::tuple<int32_t, int, bool>> offers_;
};

// Merges buffers into sets that share one address.
class Coalescer {
 public:
  Coalescer(absl::Span<const InPlaceReuse> reuses, const Buffers& buffers,
            Lifetimes& lifetimes)
      : reuses_(reuses),
        buffers_(buffers),
        lifetimes_(lifetimes),
        representatives_(buffers.size()) {
    for (BufferId id : representatives_.ids()) representatives_[id] = id;
  }

  bool IsInOutput(BufferId id) { return buffers_[Find(id)].is_output; }

  void TryTake(const InPlaceReuse& reuse) {
    const BufferId from = Find(reuse.from);
    const BufferId to = Find(reuse.to);
    if (from == to || !reuse.is_safe ||
        (buffers_[from].is_output && buffers_[to].is_output)) {
      return;
    }
    // The lifetimes may touch more than once, as when a value overwrites loop
    // state and is overwritten by the next state.
    meetings_.clear();
    auto both = Splice(
        lifetimes_[from], lifetimes_[to], [&](Slot slot, bool from_goes_first) {
          meetings_.push_back(slot);
          return from_goes_first ? CanOverwrite(from, to, slot, reuse)
                                 : CanOverwrite(to, from, slot, reuse);
        });
    if (!both) return;
    const auto [kept, merged] =
        buffers_[to].is_output ? std::pair(to, from) : std::pair(from, to);
    for (const pack::Interval& interval : lifetimes_[merged]) {
      if (is_overwritten_.erase({merged, interval.upper - 1}) > 0) {
        is_overwritten_.insert({kept, interval.upper - 1});
      }
    }
    lifetimes_[kept] = *std::move(both);
    lifetimes_[merged].clear();
    representatives_[merged] = kept;
    for (Slot slot : meetings_) {
      if (IntervalAt(lifetimes_[kept], slot)->upper == slot + 1) {
        is_overwritten_.insert({kept, slot});
      }
    }
  }

  IdVector<BufferId, BufferId> Finish() && {
    for (BufferId id : representatives_.ids()) representatives_[id] = Find(id);
    return std::move(representatives_);
  }

 private:
  // `likely` is checked before the other reuses of the slot are looked up.
  bool CanOverwrite(BufferId from, BufferId to, Slot slot,
                    const InPlaceReuse& likely) {
    const auto allows = [&](const InPlaceReuse& reuse) {
      return reuse.slot == slot && reuse.is_safe && Find(reuse.from) == from &&
             Find(reuse.to) == to;
    };
    return !is_overwritten_.contains({from, slot}) &&
           (allows(likely) ||
            std::ranges::any_of(std::ranges::equal_range(reuses_, slot, {},
                                                         &InPlaceReuse::slot),
                                allows));
  }

  BufferId Find(BufferId id) {
    while (representatives_[id] != id)
      id = representatives_[id] = representatives_[representatives_[id]];
    return id;
  }

  const absl::Span<const InPlaceReuse> reuses_;  // By slot.
  const Buffers& buffers_;
  Lifetimes& lifetimes_;
  IdVector<BufferId, BufferId> representatives_;
  std::vector<Slot> meetings_;
  // Representatives that a result which nothing reads has overwritten at a
  // slot. Their interval still ends there, but no second result may take it.
  absl::flat_hash_set<std::pair<BufferId, int64_t>> is_overwritten_;
};

}  // namespace

std::vector<InPlaceReuse> FindInPlaceReuses(const Analysis& analysis,
                                            const Target& target,
                                            const Buffers& buffers,
                                            const Lifetimes& lifetimes) {
  return ReuseFinder(analysis, target, buffers, lifetimes).Run();
}

IdVector<BufferId, BufferId> Coalesce(absl::Span<const InPlaceReuse> reuses,
                                      const Buffers& buffers,
                                      Lifetimes& lifetimes) {
  Coalescer coalescer(reuses, buffers, lifetimes);
  // Chains first grow out of donated parameters, whose memory exists anyway.
  for (const InPlaceReuse& reuse : reuses) {
    if (coalescer.IsInOutput(reuse.from)) coalescer.TryTake(reuse);
  }
  for (const InPlaceReuse& reuse : reuses) coalescer.TryTake(reuse);
  return std::move(coalescer).Finish();
}

}  // namespace xla_lite
