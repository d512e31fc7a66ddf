#include "xla_lite/passes/copy_insertion/missing_copies.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/analysis/in_place.h"
#include "xla_lite/assign/overwrite_rules.h"
#include "xla_lite/base/disjoint_sets.h"
#include "xla_lite/base/status.h"
#include "xla_lite/ir/async.h"
#include "xla_lite/passes/copy_insertion/reads.h"

namespace xla_lite {
namespace {

// Walks the timeline and grants each forced alias that is safe. The values that
// granted aliases put at one address form a *chain*, named by its first value.
// Every alias that is not granted gets a copy.
class CopyFinder {
 public:
  CopyFinder(const Analysis& analysis, const Target& target)
      : analysis_(analysis),
        module_(*analysis.module),
        flow_(analysis.dataflow),
        backend_(target.backend),
        rules_(module_, target),
        reads_(analysis),
        chains_(flow_.values.size()),
        extents_(flow_.values.size()),
        donors_(flow_.ValuesOf(module_[module_.entry].root).size()) {
    for (const BufferValue& value : flow_.values) {
      const Moment born = During(analysis.timeline.slots[value.instruction()]);
      extents_[value.id()] = {born, reads_.Last(value.id())};
    }
    for (const Donation& donation : DonatedPositions(module_)) {
      donors_[donation.output.node] = flow_.ValueAt(donation.parameter);
      donated_.insert(donors_[donation.output.node]);
    }
  }

  absl::StatusOr<Copies> Run() && {
    for (InstructionId id : analysis_.timeline.instructions) {
      if (module_[id].opcode == Opcode::kWhile) {
        SettleLoop(id);
      } else if (module_[id].opcode == Opcode::kConditional) {
        SettleBranches(id);
      } else {
        XLA_LITE_RETURN_IF_ERROR(SettleUpdates(id));
      }
    }
    SettleRoot(module_.entry, donors_, [](int32_t) { return true; });
    return std::move(copies_);
  }

 private:
  // When a chain's address is first written and last needed.
  struct Extent {
    Moment born = kNever;
    Moment last = kNever;
  };

  absl::Status SettleUpdates(InstructionId id) {
    updates_.clear();
    FindInPlaceUpdates(module_, id, backend_, updates_);
    if (updates_.empty()) return absl::OkStatus();
    const Instruction& instruction = module_[id];
    absl::flat_hash_map<ValueId, int> uses;
    for (InstructionId operand : instruction.operands) {
      for (ValueId value : flow_.ValuesOf(operand)) ++uses[value];
    }
    const Moment now = During(analysis_.timeline.slots[id]);
    absl::flat_hash_map<std::pair<int, int32_t>, const InPlaceUpdate*> earlier;
    for (const InPlaceUpdate& update : updates_) {
      const ValueId old_value = flow_.ValueAt(
          {instruction.operands[update.operand], update.operand_node});
      const ValueId new_value = flow_.ValueAt({id, update.result_node});
      if (!HasAddress(old_value) || old_value == new_value) continue;
      if (TryCopyInCallee(id, update)) {
        CopyOperand(id, update.operand, update.operand_node);
        continue;
      }
      const auto [entry, is_new] =
          earlier.try_emplace({update.operand, update.operand_node}, &update);
      if (entry->second->result_node != update.result_node) {
        if (!CanUnshare(update, *entry->second)) {
          return Invalid(module_.NameOf({id, entry->second->result_node}),
                         " and ", module_.NameOf({id, update.result_node}),
                         " both update operand ", update.operand, " in place");
        }
        copies_.of_fused_operands.push_back({id, update.fused});
      } else if (!is_new) {
        continue;
      } else if (uses[old_value] == 1 &&
                 MayDestroy(old_value, now, instruction)) {
        Continue(old_value, new_value, now + 1);
        continue;
      } else {
        CopyOperand(id, update.operand, update.operand_node);
      }
      // The copy is written before the instruction reads anything.
      extents_[chains_.Find(new_value)].born -= 1;
    }
    return absl::OkStatus();
  }

  // Whether a fused update can be given another parameter than `other` has.
  bool CanUnshare(const InPlaceUpdate& update,
                  const InPlaceUpdate& other) const {
    const auto [user, operand] = update.fused;
    if (!user.valid() ||
        (user == other.fused.user && operand == other.fused.operand)) {
      return false;
    }
    InstructionId source = module_[user].operands[operand];
    while (module_[source].opcode == Opcode::kBitcast) {
      source = module_[source].operands[0];
    }
    return module_[source].opcode == Opcode::kParameter &&
           module_.shape(source).IsArray();
  }

  void CopyOperand(InstructionId id, int operand, int32_t node) {
    if (TryCopyAtBinding({module_[id].operands[operand], node})) return;
    copies_.of_operands[{id, operand}].push_back({node});
  }

  // An async chain's tuple must not be taken apart while it runs, so an operand
  // in it is copied where the chain was given it.
  bool TryCopyAtBinding(Position position) {
    const auto [step, node] = module_.BehindTuples(position);
    const Opcode opcode = module_[step].opcode;
    if ((opcode != Opcode::kAsyncStart && opcode != Opcode::kAsyncUpdate) ||
        node < 2 || node >= module_.shape(step).ElementNode(1) ||
        module_[AsyncStartOf(module_, step)].opcode != Opcode::kAsyncStart) {
      return false;
    }
    const Shape& bound = module_.shape(step).elements()[0];
    const int64_t number = bound.ElementHolding(node - 1);
    const auto [user, operand] = BoundOperands(module_, step)[number];
    copies_.of_operands[{user, operand}].push_back(
        {node - 1 - bound.ElementNode(number)});
    return true;
  }

  // A result that an async chain aliases must be written by its callee, and not
  // be some other array that the callee passes on.
  bool TryCopyInCallee(InstructionId id, const InPlaceUpdate& update) {
    if (!IsAsyncStep(module_[id].opcode)) return false;
    const ComputationId callee = CalleesRunBy(module_, id)[0];
    const int32_t node =
        update.result_node - (module_[id].opcode == Opcode::kAsyncDone
                                  ? 0
                                  : module_.shape(id).ElementNode(1));
    if (node < 0 || node >= module_.shape(module_[callee].root).node_count() ||
        IsBornIn(flow_.ValueAt({id, update.result_node}), callee)) {
      return false;
    }
    copies_.of_roots[callee].push_back({node, /*is_staged=*/true});
    return true;
  }

  void SettleLoop(InstructionId id) {
    const Instruction& loop = module_[id];
    const auto results = flow_.ValuesOf(id);
    const auto changes = [&](int32_t node) {
      return IsPhiOf(id, results[node]);
    };
    SettleRoot(loop.callees[0],
               flow_.ValuesOf(module_[loop.callees[0]].parameters[0]), changes);
    const Moment entering = reads_.Entering(loop);
    absl::flat_hash_set<ValueId> taken;
    for (int32_t node = 0; node < std::ssize(results); ++node) {
      if (!changes(node)) continue;
      const ValueId initial = flow_.ValueAt({loop.operands[0], node});
      extents_[results[node]].born = entering;
      if (MayDestroy(initial, entering, loop) && taken.insert(initial).second) {
        Continue(initial, results[node], During(analysis_.timeline.slots[id]));
      } else {
        CopyOperand(id, 0, node);
      }
    }
  }

  // A result continues a chain from outside only if every branch does.
  void SettleBranches(InstructionId id) {
    const Instruction& conditional = module_[id];
    const auto results = flow_.ValuesOf(id);
    const Moment entering = reads_.Entering(conditional);
    std::vector<bool> is_fresh(results.size());
    absl::flat_hash_set<ValueId> taken;
    for (int32_t node = 0; node < std::ssize(results); ++node) {
      if (!IsPhiOf(id, results[node])) continue;
      const auto chain_of = [&](ComputationId branch) {
        return chains_.Find(flow_.ValueAt({module_[branch].root, node}));
      };
      const ValueId chain = chain_of(conditional.callees[0]);
      const bool all_continue = std::all_of(
          conditional.callees.begin(), conditional.callees.end(),
          [&](ComputationId branch) { return chain_of(branch) == chain; });
      // Inside a loop, a result can be a phi although all branches return one
      // value. No update has shown that value safe to overwrite, so copy it.
      const ValueId first =
          flow_.ValueAt({module_[conditional.callees[0]].root, node});
      const bool all_pass_on = std::all_of(
          conditional.callees.begin(), conditional.callees.end(),
          [&](ComputationId branch) {
            return flow_.ValueAt({module_[branch].root, node}) == first;
          });
      extents_[results[node]].born = entering;
      is_fresh[node] =
          !all_continue || all_pass_on || !taken.insert(chain).second;
      if (!is_fresh[node]) {
        Continue(chain, results[node], During(analysis_.timeline.slots[id]));
      }
    }
    const std::vector<ValueId> none_before(results.size());
    for (ComputationId branch : conditional.callees) {
      SettleRoot(branch, none_before,
                 [&](int32_t node) -> bool { return is_fresh[node]; });
    }
  }

  // Copies each selected node of a root that cannot be written at its own
  // address. If valid, `previous[node]` is there when the computation begins.
  template <typename Predicate>
  void SettleRoot(ComputationId computation, absl::Span<const ValueId> previous,
                  const Predicate& is_selected) {
    const auto results = flow_.ValuesOf(module_[computation].root);
    absl::flat_hash_set<ValueId> replaced;
    for (size_t node = 0; node < results.size(); ++node) {
      if (previous[node].valid() &&
          chains_.Find(results[node]) != previous[node]) {
        replaced.insert(previous[node]);
      }
    }
    absl::flat_hash_set<ValueId> taken;
    for (int32_t node = 0; node < std::ssize(results); ++node) {
      if (!is_selected(node) || !HasAddress(results[node])) continue;
      const ValueId chain = chains_.Find(results[node]);
      if (chain == previous[node]) continue;
      if (IsBornIn(chain, computation) && !taken.contains(chain) &&
          (!previous[node].valid() || MayReplace(previous[node], chain))) {
        taken.insert(chain);
      } else if (computation == module_.entry ||
                 !TryCopyAtBinding({module_[computation].root, node})) {
        copies_.of_roots[computation].push_back(
            {node, replaced.contains(chain)});
      }
    }
  }

  bool MayDestroy(ValueId value, Moment moment, const Instruction& by) const {
    const Instruction& definer = analysis_.DefinerOf(value);
    const bool is_callers = definer.opcode == Opcode::kParameter &&
                            definer.parent == module_.entry &&
                            !donated_.contains(value);
    return definer.opcode != Opcode::kConstant && !is_callers &&
           !reads_.AnyAfter(value, moment, by.parent);
  }

  // Whether `chain` can begin at the address of the chain `previous`.
  bool MayReplace(ValueId previous, ValueId chain) {
    const Position position = analysis_[chain].position();
    const Moment born = extents_[chain].born;
    if (extents_[previous].last != born) return extents_[previous].last < born;
    const auto is_previous = [&](ValueId value) {
      return chains_.Find(value) == previous;
    };
    return born == During(analysis_.timeline.slots[position.instruction]) &&
           rules_.JudgeAll(flow_, position, is_previous) == Sharing::kShared;
  }

  bool IsBornIn(ValueId chain, ComputationId computation) const {
    const Instruction& definer = analysis_.DefinerOf(chain);
    return definer.opcode != Opcode::kConstant &&
           definer.opcode != Opcode::kParameter &&
           analysis_.timeline.slots[analysis_[chain].instruction()] >=
               analysis_.timeline.spans[computation].begin;
  }

  void Continue(ValueId old_value, ValueId new_value, Moment until) {
    const Moment last =
        std::max({extents_[chains_.Find(old_value)].last,
                  extents_[chains_.Find(new_value)].last, until});
    extents_[chains_.Join(old_value, new_value)].last = last;
  }

  bool HasAddress(ValueId value) const {
    return !analysis_[value].shape().IsToken();
  }
  bool IsPhiOf(InstructionId id, ValueId value) const {
    return analysis_[value].instruction() == id && HasAddress(value);
  }

  const Analysis& analysis_;
  const Module& module_;
  const Dataflow& flow_;
  const Backend backend_;
  OverwriteRules rules_;
  const Reads reads_;
  DisjointSets<ValueId> chains_;
  IdVector<ValueId, Extent> extents_;
  std::vector<ValueId> donors_;  // By node of the module's result.
  absl::flat_hash_set<ValueId> donated_;
  std::vector<InPlaceUpdate> updates_;
  Copies copies_;
};

}  // namespace

absl::StatusOr<Copies> FindMissingCopies(const Analysis& analysis,
                                         const Target& target) {
  return CopyFinder(analysis, target).Run();
}

}  // namespace xla_lite
