#include "xla_lite/passes/recompute/hlo_problem.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/passes/recompute/purity.h"
#include "xla_lite/passes/schedule/constraints.h"
#include "xla_lite/target/memory_space.h"
#include "xla_lite/target/sizes.h"

namespace xla_lite::recompute {

class HloProblems::Builder {
 public:
  Builder(HloProblems& all, ComputationId id)
      : all_(all),
        analysis_(all.analysis_),
        module_(*analysis_.module),
        id_(id) {
    const Computation& computation = module_[id];
    for (InstructionId parameter : computation.parameters)
      NoteOutside(parameter);
    NoteOutside(computation.root);
    for (InstructionId member : computation.instructions) {
      if (module_[member].opcode != Opcode::kGetTupleElement) continue;
      const InstructionId tuple = module_[member].operands[0];
      if (module_[tuple].opcode == Opcode::kTuple) taken_apart_.insert(tuple);
    }
  }

  HloProblem Run() && {
    for (InstructionId id : all_.schedule_[id_]) {
      const Opcode opcode = module_[id].opcode;
      const bool is_given =
          opcode == Opcode::kParameter || opcode == Opcode::kConstant;
      if (is_given) NoteOutside(id);
      if (all_.has_control_edges_[id] || taken_apart_.contains(id) ||
          (!is_given && !IsView(opcode))) {
        AddStep(id);
      } else {
        held_[id] =
            is_given ? Arrays(module_.shape(id).node_count()) : HeldByView(id);
      }
    }
    for (const Edge& edge : all_.edges_[id_]) {
      const auto before = steps_.find(edge.before);
      const auto after = steps_.find(edge.after);
      if (before != steps_.end() && after != steps_.end() &&
          before->second < after->second) {
        problem_.AddPrecedence(
            {before->second, after->second, edge.binds_repeats});
      }
    }
    for (ArrayId id : problem_.arrays.ids()) {
      if (problem_.arrays[id].is_alias && !is_read_[id])
        problem_.arrays[id].size = 0;
    }
    return std::move(result_);
  }

 private:
  using Arrays =
      std::vector<ArrayId>;  // By node; invalid where no step makes it.

  // The caller counts these buffers.
  void NoteOutside(InstructionId id) {
    for (ValueId value : analysis_.dataflow.ValuesOf(id))
      outside_.insert(BufferOf(value));
  }

  BufferId BufferOf(ValueId value) const {
    return analysis_.aliasing.buffer_of[value];
  }

  Arrays HeldByView(InstructionId id) {
    const Instruction& view = module_[id];
    if (view.opcode == Opcode::kTuple) {
      Arrays arrays(1);
      for (InstructionId operand : view.operands) {
        absl::c_copy(held_[operand], std::back_inserter(arrays));
      }
      return arrays;
    }
    const Arrays& whole = held_[view.operands[0]];
    if (view.opcode == Opcode::kBitcast) return whole;
    const auto first = whole.begin() +
                       module_.shape(view.operands[0]).ElementNode(view.number);
    return {first, first + module_.shape(id).node_count()};
  }

  bool IsOwnTemp(ValueId value) const {
    return !outside_.contains(BufferOf(value)) &&
           IsDeviceMemory(all_.target_.backend, analysis_[value].color());
  }
  bool IsAlone(ValueId value) const {
    return analysis_.aliasing.values_of[BufferOf(value)].size() == 1;
  }

  ArrayId AddArray(StepId producer, ValueId value) {
    const bool counts =
        value.valid() && analysis_[value].IsArray() && IsOwnTemp(value);
    const ArrayId id = problem_.arrays.Add(
        {.producer = producer,
         .size = counts ? DefaultSize(analysis_[value].shape(),
                                      all_.target_.backend)
                        : 0});
    problem_.steps[producer].results.push_back(id);
    values_.Add(value);
    is_read_.Add(false);
    return id;
  }

  void AddReads(InstructionId id, Step& step) {
    Arrays arrays;
    for (InstructionId operand : module_[id].operands) {
      absl::c_copy(held_[operand], std::back_inserter(arrays));
    }
    absl::c_sort(arrays);
    arrays.erase(std::unique(arrays.begin(), arrays.end()), arrays.end());
    for (ArrayId array : arrays) {
      if (!array.valid()) continue;
      step.reads.push_back({array});
      is_read_[array] = true;
    }
  }

  void AddStep(InstructionId id) {
    const StepId step_id =
        problem_.steps.Add({.seconds = all_.costs_.Of(id).seconds});
    result_.instructions.Add(id);
    steps_[id] = step_id;
    Step& step = problem_.steps[step_id];
    AddReads(id, step);
    absl::flat_hash_map<BufferId, Read*> read_from;
    for (Read& read : step.reads)
      read_from[BufferOf(values_[read.array])] = &read;

    step.may_repeat = module_[id].info().flow == Flow::kDefine ||
                      module_[id].info().flow == Flow::kShallowCopy;
    absl::flat_hash_map<BufferId, ArrayId> made;
    Arrays held;
    for (ValueId value : analysis_.dataflow.ValuesOf(id)) {
      const auto [entry, is_new] = made.try_emplace(BufferOf(value));
      if (is_new) entry->second = AddArray(step_id, value);
      held.push_back(entry->second);
      step.may_repeat &= IsOwnTemp(value) && IsAlone(value) &&
                         analysis_[value].instruction() == id;
      if (const auto read = read_from.find(BufferOf(value));
          read != read_from.end()) {
        Array& array = problem_.arrays[entry->second];
        read->second->may_overwrite = array.overwrites = true;
        array.is_alias = values_[read->second->array] == value;
      }
    }
    step.may_repeat = step.may_repeat && IsPure(module_, id);
    AllowOverwrites(id, held, step);
    held_[id] = std::move(held);
    if (IsControlFlow(module_[id].opcode)) {
      result_.callee_temps.push_back(AddArray(step_id, {}));
    }
  }

  // XLA's assigner overwrites only a direct operand, and one that has no alias.
  void AllowOverwrites(InstructionId id, const Arrays& held, Step& step) {
    const Instruction& instruction = module_[id];
    if (!all_.rules_.MayOverwriteAnything(instruction)) return;
    for (int number = 0; number < std::ssize(instruction.operands); ++number) {
      const InstructionId operand = instruction.operands[number];
      const ArrayId from = held_[operand][0];
      if (!steps_.contains(operand) || problem_.arrays[from].size == 0 ||
          !IsAlone(values_[from]))
        continue;
      // An operand is overwritten by one result, but a result has a choice.
      for (int32_t node : all_.rules_.Candidates(id, number)) {
        Array& result = problem_.arrays[held[node]];
        const auto is_from = [&](ValueId value) {
          return value == values_[from];
        };
        if (result.size != problem_.arrays[from].size ||
            !IsAlone(values_[held[node]]) ||
            all_.rules_.JudgeAll(analysis_.dataflow, {id, node}, is_from) !=
                Sharing::kShared) {
          continue;
        }
        std::ranges::lower_bound(step.reads, from, {}, &Read::array)
            ->may_overwrite = true;
        if (!std::exchange(result.overwrites, true)) break;
      }
    }
  }

  HloProblems& all_;
  const Analysis& analysis_;
  const Module& module_;
  const ComputationId id_;
  HloProblem result_;
  Problem& problem_ = result_.problem;
  absl::flat_hash_set<BufferId> outside_;
  // These tuples are steps, since one element must wait for the others.
  absl::flat_hash_set<InstructionId> taken_apart_;
  absl::flat_hash_map<InstructionId, Arrays> held_;
  absl::flat_hash_map<InstructionId, StepId> steps_;
  IdVector<ArrayId, ValueId> values_;
  IdVector<ArrayId, bool> is_read_;
};

HloProblems::HloProblems(const Analysis& analysis, const Schedule& schedule,
                         const Target& target)
    : analysis_(analysis),
      schedule_(schedule),
      target_(target),
      costs_(*analysis.module, target.backend),
      rules_(*analysis.module, target),
      edges_(schedule.size()),
      has_control_edges_(analysis.module->instructions().size()) {
  const Module& module = *analysis.module;
  const auto add = [&](InstructionId before, InstructionId after,
                       bool binds_repeats) {
    edges_[module[after].parent].push_back({before, after, binds_repeats});
  };
  for (InstructionId id : analysis.timeline.instructions) {
    for (InstructionId before : module[id].control_predecessors()) {
      add(before, id, true);
      has_control_edges_[before] = has_control_edges_[id] = true;
    }
  }
  Constraints overwrites;
  AddOverwriteConstraints(analysis, overwrites);
  for (const auto [before, after] : overwrites.edges) add(before, after, true);
  Constraints effects;
  AddEffectConstraints(analysis, schedule, /*keeps_launches=*/false, effects);
  for (const auto [before, after] : effects.edges) add(before, after, false);
}

HloProblem HloProblems::Build(ComputationId id) {
  return Builder(*this, id).Run();
}

}  // namespace xla_lite::recompute
