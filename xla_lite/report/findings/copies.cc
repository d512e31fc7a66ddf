#include "xla_lite/report/findings/copies.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/analysis/uses.h"
#include "xla_lite/report/model/sites.h"

namespace xla_lite {
namespace {

// Bounds on the search for the read to blame, which keep it linear.
constexpr size_t kMaxReaders = 8;
constexpr size_t kMaxAncestors = 64;

// The operand that `value` is a plain copy of, fused or not.
InstructionId CopiedOperand(const Module& module, const BufferValue& value) {
  const Instruction& definer = module[value.instruction()];
  if (definer.opcode == Opcode::kCopy) return definer.operands[0];
  if (definer.opcode != Opcode::kFusion) return {};
  const Instruction* fused = &module[module[definer.callees[0]].root];
  for (int64_t element : value.index()) {
    if (fused->opcode != Opcode::kTuple) return {};
    fused = &module[fused->operands[element]];
  }
  if (fused->opcode != Opcode::kCopy) return {};
  fused = &module[fused->operands[0]];
  if (fused->opcode != Opcode::kParameter) return {};
  return definer.operands[fused->number];
}

bool IsFill(const Module& module, const Instruction& instruction) {
  const Instruction& maker = instruction.opcode == Opcode::kFusion
                                 ? module[module[instruction.callees[0]].root]
                                 : instruction;
  return maker.opcode == Opcode::kBroadcast && maker.operands.size() == 1 &&
         module.shape(maker.operands[0]).rank() == 0;
}

class ChainFinder {
 public:
  explicit ChainFinder(const Plan& plan)
      : plan_(plan), module_(plan.module()), analysis_(plan.analysis()) {}

  std::vector<CopyChain> Find(int64_t least_size) {
    const std::vector<ValueId> copies = ListCopies(least_size);
    if (copies.empty()) return {};
    IndexReadersAndLinks();
    // From the end, so that a chain starts at its last copy.
    std::vector<CopyChain> chains;
    for (auto copy = copies.rbegin(); copy != copies.rend(); ++copy) {
      if (copied_from_[*copy].valid()) chains.push_back(TakeChain(*copy));
    }
    absl::c_reverse(chains);
    return chains;
  }

 private:
  std::vector<ValueId> ListCopies(int64_t least_size) {
    copied_from_.resize(analysis_.dataflow.values.size());
    std::vector<ValueId> copies;
    for (const BufferValue& value : analysis_.dataflow.values) {
      if (plan_.slice(value.id()).size < least_size || !value.IsArray() ||
          !plan_.IsDevice(value.color()) ||
          analysis_.live_ranges[value.id()].start == kNoSlot) {
        continue;
      }
      const InstructionId operand = CopiedOperand(module_, value);
      if (!operand.valid() || module_.shape(operand).layout().memory_space !=
                                  value.shape().layout().memory_space) {
        continue;
      }
      copied_from_[value.id()] = analysis_.dataflow.ValueAt({operand, 0});
      copies.push_back(value.id());
    }
    return copies;
  }

  void IndexReadersAndLinks() {
    const Dataflow& dataflow = analysis_.dataflow;
    readers_ = FindReaders(analysis_, [&](InstructionId id) {
      return module_[id].info().flow == Flow::kDefine &&
             !copied_from_[dataflow.ValuesOf(id).back()].valid();
    });
    updaters_.resize(dataflow.values.size());
    loops_.resize(analysis_.aliasing.values_of.size());
    for (const MustAlias& link : analysis_.aliasing.links) {
      if (link.cause == AliasCause::kInPlace) {
        updaters_[dataflow.ValueAt(link.from)] = link.by;
      }
      InstructionId& loop = loops_[analysis_.BufferAt(link.from)];
      if (link.cause == AliasCause::kLoopState && !loop.valid()) loop = link.by;
    }
  }

  CopyChain TakeChain(ValueId result) {
    const ComputationId parent = analysis_.DefinerOf(result).parent;
    std::vector<ValueId> values = {result};
    do {
      values.push_back(std::exchange(copied_from_[values.back()], {}));
    } while (copied_from_[values.back()].valid() &&
             analysis_.DefinerOf(values.back()).parent == parent);

    const auto& buffer_of = analysis_.aliasing.buffer_of;
    CopyChain chain;
    chain.source = values.back();
    chain.result = result;
    chain.copies = std::ssize(values) - 1;
    chain.repeated_by = LoopAround(parent);
    chain.updated_by = updaters_[result];
    chain.carried_by = loops_[buffer_of[result]];
    chain.source_is_carried =
        chain.repeated_by.valid() && loops_[buffer_of[chain.source]].valid();
    chain.source_is_fill = IsFill(module_, analysis_.DefinerOf(chain.source));
    chain.changes_layout = ChangesLayout(values[values.size() - 2], result);
    chain.source_successor = Successor(chain.source);
    BlameReader(values, chain);
    return chain;
  }

  // A copy may read its source through a bitcast, so the layout to compare is
  // that of its operand.
  bool ChangesLayout(ValueId first_copy, ValueId last_copy) const {
    const Shape& to = analysis_[last_copy].shape();
    const auto input = [&](ValueId copy) -> const Shape& {
      return module_.shape(CopiedOperand(module_, analysis_[copy]));
    };
    const bool is_reshaped = input(first_copy).dimensions() != to.dimensions();
    return input(is_reshaped ? last_copy : first_copy).layout() != to.layout();
  }

  InstructionId LoopAround(ComputationId computation) const {
    InstructionId caller = analysis_.calls[computation].caller;
    while (caller.valid() && module_[caller].opcode != Opcode::kWhile) {
      caller = analysis_.calls[module_[caller].parent].caller;
    }
    return caller;
  }

  ValueId Successor(ValueId value) const {
    const auto values =
        analysis_.aliasing.values_of[analysis_.aliasing.buffer_of[value]];
    const auto next = absl::c_upper_bound(values, value);
    return next == values.end() ? ValueId() : *next;
  }

  // The nearest ancestors of `id`, and itself.
  absl::flat_hash_set<InstructionId> Ancestors(InstructionId id) const {
    if (!id.valid()) return {};
    absl::flat_hash_set<InstructionId> seen = {id};
    std::vector<InstructionId> queue = {id};
    for (size_t i = 0; i < std::min(queue.size(), kMaxAncestors); ++i) {
      const auto operands = module_[queue[i]].operands;
      for (InstructionId operand : operands.subspan(0, kMaxAncestors)) {
        if (seen.insert(operand).second) queue.push_back(operand);
      }
    }
    return seen;
  }

  // The latest reader, preferring one that the writer does not wait for.
  void BlameReader(const std::vector<ValueId>& values, CopyChain& chain) const {
    InstructionId writer = chain.updated_by;
    if (!writer.valid() && chain.source_successor.valid()) {
      writer = analysis_[chain.source_successor].instruction();
    }
    const absl::flat_hash_set<InstructionId> waited_for = Ancestors(writer);
    std::pair<bool, Slot> best = {false, kNoSlot};
    for (ValueId value : values) {
      const auto readers = readers_[value];
      for (InstructionId id :
           readers.last(std::min(readers.size(), kMaxReaders))) {
        const std::pair<bool, Slot> rank = {!waited_for.contains(id),
                                            analysis_.timeline.slots[id]};
        if (id == writer || rank <= best) continue;
        best = rank;
        chain.reader = id;
        chain.read = ReadIn(id, value);
      }
    }
  }

  InstructionId ReadIn(InstructionId reader, ValueId value) const {
    const Instruction& fusion = module_[reader];
    if (fusion.opcode != Opcode::kFusion) return reader;
    const auto reads_value = [&](InstructionId id) {
      return module_[id].opcode == Opcode::kParameter &&
             analysis_.dataflow.ValueAt(
                 {fusion.operands[module_[id].number], 0}) == value;
    };
    const auto body = module_[fusion.callees[0]].instructions;
    for (InstructionId id : body.subspan(0, kMaxAncestors)) {
      if (absl::c_any_of(module_[id].operands, reads_value) &&
          !SiteOf(module_, id).source.empty()) {
        return id;
      }
    }
    return reader;
  }

  const Plan& plan_;
  const Module& module_;
  const Analysis& analysis_;
  IdVector<ValueId, ValueId> copied_from_;  // Cleared as chains take copies.
  Readers readers_;                         // Copies aside, in order.
  IdVector<ValueId, InstructionId> updaters_;
  IdVector<BufferId, InstructionId> loops_;
};

}  // namespace

std::vector<CopyChain> FindCopyChains(const Plan& plan, int64_t least_size) {
  return ChainFinder(plan).Find(least_size);
}

}  // namespace xla_lite
