#include "xla_lite/assign/handovers.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/assign/overwrite_rules.h"

namespace xla_lite {
namespace {

class HandoverFinder {
 public:
  HandoverFinder(const Analysis& analysis, const Target& target,
                 const Buffers& buffers, const Lifetimes& lifetimes)
      : analysis_(analysis),
        module_(*analysis.module),
        buffers_(buffers),
        lifetimes_(lifetimes),
        rules_(module_, target) {}

  std::vector<Handover> Run() && {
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
        handovers_.push_back(
            {analysis_.BufferAt({module_[id].operands[operand], 0}),
             analysis_.BufferAt({id, node}), slot, is_safe});
      }
    }
    return std::move(handovers_);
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
    // An operand that is updated in place is spoken for.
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
  std::vector<Handover> handovers_;
  // Of the current instruction.
  std::vector<Holder> dying_;
  // Result node, operand and Handover::is_safe.
  std::vector<std::tuple<int32_t, int, bool>> offers_;
};

class Hosts {
 public:
  Hosts(absl::Span<const Handover> handovers, const Buffers& buffers,
        Lifetimes& lifetimes)
      : buffers_(buffers), lifetimes_(lifetimes), hosts_(buffers.size()) {
    for (BufferId id : hosts_.ids()) hosts_[id] = id;
    for (const Handover& handover : handovers) {
      auto& offers = offers_to_[{handover.to, handover.slot}];
      offers = {offers.empty() ? &handover : offers.data(), offers.size() + 1};
    }
  }

  bool IsInOutput(BufferId id) { return buffers_[Find(id)].is_output; }

  void TryTake(const Handover& handover) {
    const BufferId from = Find(handover.from);
    const BufferId to = Find(handover.to);
    if (from == to || !handover.is_safe ||
        (buffers_[from].is_output && buffers_[to].is_output)) {
      return;
    }
    // The two may meet more than once, as when a value takes over from loop
    // state and hands back to it.
    meetings_.clear();
    auto both = Splice(lifetimes_[from], lifetimes_[to],
                       [&](Slot slot, bool from_goes_first) {
                         meetings_.push_back(slot);
                         return from_goes_first ? CanHandOver(from, to, slot)
                                                : CanHandOver(to, from, slot);
                       });
    if (!both) return;
    const auto [host, guest] =
        buffers_[to].is_output ? std::pair(to, from) : std::pair(from, to);
    for (const auto& [lower, upper] : lifetimes_[guest]) {
      if (auto offers = offers_to_.extract({guest, lower})) {
        offers_to_[{host, lower}] = offers.mapped();
      }
      if (is_given_.erase({guest, upper - 1}) > 0) {
        is_given_.insert({host, upper - 1});
      }
    }
    lifetimes_[host] = *std::move(both);
    lifetimes_[guest].clear();
    hosts_[guest] = host;
    for (Slot slot : meetings_) {
      if (IntervalAt(lifetimes_[host], slot)->upper == slot + 1) {
        is_given_.insert({host, slot});
      }
    }
  }

  IdVector<BufferId, BufferId> Finish() && {
    for (BufferId id : hosts_.ids()) hosts_[id] = Find(id);
    return std::move(hosts_);
  }

 private:
  bool CanHandOver(BufferId from, BufferId to, Slot slot) {
    const auto offers = offers_to_.find({to, slot});
    return offers != offers_to_.end() && !is_given_.contains({from, slot}) &&
           std::any_of(offers->second.begin(), offers->second.end(),
                       [&](const Handover& offer) {
                         return offer.is_safe && Find(offer.from) == from;
                       });
  }

  BufferId Find(BufferId id) {
    while (hosts_[id] != id) id = hosts_[id] = hosts_[hosts_[id]];
    return id;
  }

  const Buffers& buffers_;
  Lifetimes& lifetimes_;
  IdVector<BufferId, BufferId> hosts_;
  std::vector<Slot> meetings_;
  // By the host whose interval begins at a slot.
  absl::flat_hash_map<std::pair<BufferId, int64_t>, absl::Span<const Handover>>
      offers_to_;
  // Hosts overwritten by a result that nothing reads. They still end at that
  // slot, as if they had yet to make way.
  absl::flat_hash_set<std::pair<BufferId, int64_t>> is_given_;
};

}  // namespace

std::vector<Handover> FindHandovers(const Analysis& analysis,
                                    const Target& target,
                                    const Buffers& buffers,
                                    const Lifetimes& lifetimes) {
  return HandoverFinder(analysis, target, buffers, lifetimes).Run();
}

IdVector<BufferId, BufferId> TakeHandovers(absl::Span<const Handover> handovers,
                                           const Buffers& buffers,
                                           Lifetimes& lifetimes) {
  Hosts hosts(handovers, buffers, lifetimes);
  // Chains grow out of outputs and donated parameters first: they fit there
  // exactly, in memory that exists anyway.
  for (auto rest = handovers; !rest.empty();) {
    size_t first = rest.size() - 1;
    while (first > 0 && rest[first - 1].slot == rest.back().slot) --first;
    for (const Handover& handover : rest.subspan(first)) {
      if (hosts.IsInOutput(handover.to)) hosts.TryTake(handover);
    }
    rest = rest.first(first);
  }
  for (const Handover& handover : handovers) {
    if (hosts.IsInOutput(handover.from)) hosts.TryTake(handover);
  }
  for (const Handover& handover : handovers) hosts.TryTake(handover);
  return std::move(hosts).Finish();
}

}  // namespace xla_lite
