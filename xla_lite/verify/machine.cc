#include "xla_lite/verify/machine.h"

#include <algorithm>

#include "xla_lite/base/status.h"
#include "xla_lite/ir/async.h"
#include "xla_lite/verify/forwarding.h"
#include "xla_lite/verify/in_flight.h"
#include "xla_lite/verify/overwrites.h"
#include "xla_lite/verify/state.h"
#include "xla_lite/verify/updates.h"

namespace xla_lite::verify {
namespace {

class Machine {
 public:
  Machine(const Module& module, const Schedule* schedule, const Places& places,
          const VerifyOptions& options)
      : module_(module),
        schedule_(schedule),
        places_(places),
        options_(options),
        state_(module, places, schedule != nullptr),
        memory_(state_.memory()),
        update_finder_(module, options.backend),
        judge_(module, options),
        in_flight_(module, memory_) {}

  absl::StatusOr<Verdict> Run() && {
    for (InstructionId id : places_.preloaded()) {
      XLA_LITE_RETURN_IF_ERROR(state_.Define(id, /*is_loading=*/true));
    }
    for (InstructionId id : places_.preloaded()) {
      XLA_LITE_RETURN_IF_ERROR(
          state_.Need(state_.Held(id), "the start of the program", "needs"));
    }
    XLA_LITE_RETURN_IF_ERROR(RunSteps(module_.entry));
    XLA_LITE_RETURN_IF_ERROR(CheckOutputs());
    return std::move(verdict_);
  }

 private:
  absl::Status RunSteps(ComputationId computation) {
    const absl::Span<const InstructionId> steps =
        schedule_ ? absl::MakeConstSpan((*schedule_)[computation])
                  : module_[computation].instructions;
    verdict_.instructions += std::ssize(steps);
    for (InstructionId id : steps) XLA_LITE_RETURN_IF_ERROR(Step(id));
    return absl::OkStatus();
  }

  absl::Status Call(ComputationId callee,
                    absl::Span<const InstructionId> arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      state_.Forward({arguments[i]}, {module_[callee].parameters[i]});
    }
    return RunSteps(callee);
  }

  absl::Status Step(InstructionId id) {
    const Instruction& step = module_[id];
    switch (step.opcode) {
      case Opcode::kCall:
        XLA_LITE_RETURN_IF_ERROR(Call(step.callees[0], step.operands));
        state_.Forward({module_[step.callees[0]].root}, {id});
        return state_.Define(id);
      case Opcode::kWhile:
        return Loop(id);
      case Opcode::kConditional:
        return Branch(id);
      case Opcode::kAsyncStart:
      case Opcode::kAsyncUpdate:
      case Opcode::kAsyncDone:
        return AsyncStep(id);
      default:
        return Compute(id);
    }
  }

  // One iteration stands for any number. A body sees nothing but the state and
  // writes the same bytes each time, so if it leaves a whole state where it
  // found one, the next iteration starts as this one did.
  absl::Status Loop(InstructionId id) {
    const Instruction& loop = module_[id];
    const InstructionId initial = loop.operands[0];
    const InstructionId next = module_[loop.callees[0]].root;
    const InstructionId test = module_[loop.callees[1]].root;
    const auto need = [&](InstructionId what, StampId inevitable) {
      return state_.Need(state_.Held(what), loop.name, "needs its loop state",
                         inevitable);
    };
    XLA_LITE_RETURN_IF_ERROR(need(initial, {}));
    const StampId inside = memory_.mark().next_stamp;
    XLA_LITE_RETURN_IF_ERROR(Call(loop.callees[1], loop.operands));
    XLA_LITE_RETURN_IF_ERROR(
        state_.Need(state_.Held(test), loop.name, "tests"));
    XLA_LITE_RETURN_IF_ERROR(need(initial, inside));
    XLA_LITE_RETURN_IF_ERROR(Call(loop.callees[0], loop.operands));
    XLA_LITE_RETURN_IF_ERROR(need(next, inside));
    XLA_LITE_RETURN_IF_ERROR(state_.RequireOneAddress(
        {initial}, {next}, absl::StrCat("they are the state of ", loop.name)));
    if (const StampId early = in_flight_.CarryOver(state_.Held(next), inside);
        early.valid()) {
      return Unsafe(state_.NameOf(early), " overwrites what ",
                    module_[memory_.ReservationUnder(early)->owner].name,
                    " may still use in the next iteration of ", loop.name);
    }
    state_.Forward({next}, {id});
    return state_.Define(id);
  }

  // Each branch starts from the same memory. Afterwards, whatever any of them
  // destroyed is lost.
  absl::Status Branch(InstructionId id) {
    const Instruction& choice = module_[id];
    XLA_LITE_RETURN_IF_ERROR(
        state_.Need(state_.Held(choice.operands[0]), choice.name, "tests"));
    const StampId inside = memory_.mark().next_stamp;
    const absl::Span<StampId> result = state_.Held(id);
    std::vector<Memory::Loss> lost;
    for (size_t i = 0; i < choice.callees.size(); ++i) {
      const Memory::Mark mark = memory_.mark();
      const InstructionId root = module_[choice.callees[i]].root;
      XLA_LITE_RETURN_IF_ERROR(
          Call(choice.callees[i], choice.operands.subspan(i + 1, 1)));
      const absl::Span<const StampId> returned = state_.Held(root);
      XLA_LITE_RETURN_IF_ERROR(state_.Need(returned, choice.name, "returns"));
      if (i == 0) state_.Forward({root}, {id});
      XLA_LITE_RETURN_IF_ERROR(state_.RequireOneAddress(
          {id}, {root}, absl::StrCat(choice.name, " returns either")));
      for (size_t node = 0; node < result.size(); ++node) {
        result[node] = std::max(result[node], returned[node]);
      }
      memory_.Rewind(mark, lost);
    }
    for (Memory::Loss loss : lost) memory_.Destroy(loss);
    const StampId merged = memory_.mark().next_stamp;
    for (int32_t node = 0; node < std::ssize(result); ++node) {
      if (result[node] < inside) continue;
      const Slice slice = memory_[result[node]].slice;
      const StampId repeated = memory_.Find(slice);
      result[node] =
          repeated >= merged ? repeated : memory_.Write({id, node}, slice);
    }
    return state_.Define(id);
  }

  // The callee may run at any time from the step that binds the last of its
  // operands until the done. All that it writes is written at that step, and
  // reserved until then.
  absl::Status AsyncStep(InstructionId id) {
    const Instruction& step = module_[id];
    const bool is_done = step.opcode == Opcode::kAsyncDone;
    const StampId old_table = step.opcode == Opcode::kAsyncStart
                                  ? StampId()
                                  : state_.Held(step.operands[0])[0];
    if (is_done) in_flight_.Finish(old_table);
    XLA_LITE_RETURN_IF_ERROR(ReadOperands(step));
    const StampId first_write = memory_.mark().next_stamp;
    const auto callee = CalleesRunBy(module_, id);
    std::vector<StampId> touched;
    if (!callee.empty()) {
      XLA_LITE_ASSIGN_OR_RETURN(touched, RunAsyncCallee(id, callee[0]));
    }
    ForwardOperands(id);
    if (!callee.empty()) {
      state_.Forward({module_[callee[0]].root},
                     {id, is_done ? 0 : module_.shape(id).ElementNode(1)});
    } else if (!is_done) {
      LeaveUnwritten(id);
    }
    XLA_LITE_RETURN_IF_ERROR(WriteResults(id));
    XLA_LITE_RETURN_IF_ERROR(CheckUpdates(id));
    if (is_done) return absl::OkStatus();
    DropReplacedOperands(id, first_write);
    const StampId table = state_.Held(id)[0];
    if (step.opcode == Opcode::kAsyncUpdate) in_flight_.Move(old_table, table);
    if (!callee.empty() && schedule_ != nullptr) {
      in_flight_.Start(id, table, std::move(touched));
    }
    return absl::OkStatus();
  }

  // Returns what it wrote, and the operands that it replaced.
  absl::StatusOr<std::vector<StampId>> RunAsyncCallee(InstructionId id,
                                                      ComputationId callee) {
    std::vector<StampId> touched = reads_;
    const size_t outer_lent = lent_.size();
    update_finder_.Find(id, updates_);
    for (const Update& update : updates_) {
      lent_.push_back(state_.Held(
          module_[id].operands[update.operand])[update.operand_node]);
    }
    const StampId first_write = memory_.mark().next_stamp;
    XLA_LITE_RETURN_IF_ERROR(Call(callee, ArgumentsOf(module_, id)));
    lent_.resize(outer_lent);
    // The done reads the operands that are still intact.
    std::erase_if(touched, [&](StampId s) { return memory_.IsIntact(s); });
    for (int32_t i = first_write.value(); i < memory_.mark().next_stamp.value();
         ++i) {
      touched.emplace_back(i);
    }
    return touched;
  }

  // Until its callee runs, a chain holds no bytes for its result, or for a
  // context that will be an operand.
  void LeaveUnwritten(InstructionId id) {
    const Shape& shape = module_.shape(id);
    const auto leave = [&](int32_t top) {
      const absl::Span<StampId> held = state_.Held({id, top});
      for (int32_t node = 0; node < std::ssize(held); ++node) {
        if (held[node] == State::kUndefined &&
            !module_.shape({id, top + node}).IsTuple()) {
          held[node] = {};
        }
      }
    };
    leave(shape.ElementNode(1));
    for (const Alias& alias : module_[id].aliases()) {
      if (const auto node = shape.NodeAt(alias.output_index)) leave(*node);
    }
  }

  // A done does not need the operands that its own operation has replaced.
  void DropReplacedOperands(InstructionId id, StampId first_write) {
    for (StampId& stamp : state_.Held({id, 1})) {
      if (stamp.valid() && memory_[stamp].destroyer >= first_write) stamp = {};
    }
  }

  absl::Status Compute(InstructionId id) {
    const Instruction& step = module_[id];
    XLA_LITE_RETURN_IF_ERROR(ReadOperands(step));
    if (step.opcode == Opcode::kCopy && reads_[0].valid()) {
      if (const auto* reservation = memory_.ReservationUnder(reads_[0])) {
        return Unsafe(step.name, " copies ", state_.NameOf(reads_[0]),
                      " before ", module_[reservation->owner].name, " is done");
      }
    }
    const StampId first_write = memory_.mark().next_stamp;
    ForwardOperands(id);
    XLA_LITE_RETURN_IF_ERROR(WriteResults(id));
    XLA_LITE_RETURN_IF_ERROR(CheckUpdates(id));
    if (StartsAsync(step.opcode)) DropReplacedOperands(id, first_write);
    return CheckOverwrites(id, first_write);
  }

  absl::Status ReadOperands(const Instruction& step) {
    reads_.clear();
    for (InstructionId operand : step.operands) {
      const auto stamps =
          state_.Held(operand).first(NodesRead(module_, step.opcode, operand));
      reads_.insert(reads_.end(), stamps.begin(), stamps.end());
    }
    return state_.Need(reads_, step.name, "reads");
  }

  void ForwardOperands(InstructionId id) {
    ForEachForward(module_, module_[id], [&](Position from, int32_t node) {
      state_.Forward(from, {id, node});
    });
  }

  absl::Status WriteResults(InstructionId id) {
    const Instruction& step = module_[id];
    // Releases differ in which tables of an asynchronous operation are new.
    if (StartsAsync(step.opcode) || EndsAsync(step.opcode) ||
        step.opcode == Opcode::kAsyncUpdate) {
      const absl::Span<StampId> held = state_.Held(id);
      for (int32_t node = 0; node < std::ssize(held); ++node) {
        if (!module_.shape({id, node}).IsTuple()) continue;
        if (places_.SliceAt({id, node}) != nullptr) {
          held[node] = State::kUndefined;
        } else if (node > 0 && held[node] == State::kUndefined) {
          held[node] = {};
        }
      }
    }
    return state_.Define(id);
  }

  absl::Status CheckUpdates(InstructionId id) {
    const Instruction& step = module_[id];
    update_finder_.Find(id, updates_);
    for (const Update& update : updates_) {
      const Position result{id, update.result_node};
      if (module_.shape(result).IsTuple()) continue;
      XLA_LITE_RETURN_IF_ERROR(state_.RequireOneAddress(
          result, {step.operands[update.operand], update.operand_node},
          absl::StrCat(step.name, " works in place")));
    }
    return absl::OkStatus();
  }

  // Judges each operand that a write from `first_write` on has destroyed.
  absl::Status CheckOverwrites(InstructionId id, StampId first_write) {
    const Instruction& step = module_[id];
    const StampId* read = reads_.data();
    for (int operand = 0; operand < std::ssize(step.operands); ++operand) {
      const int32_t nodes =
          NodesRead(module_, step.opcode, step.operands[operand]);
      for (int32_t node = 0; node < nodes; ++node, ++read) {
        if (!read->valid() || memory_[*read].destroyer < first_write) continue;
        const bool is_forced = IsUpdate(*read, operand, node);
        const Position written = memory_[memory_[*read].destroyer].position;
        const Safety safety = is_forced ? judge_.JudgeUpdate(written, operand)
                                        : SafetyOf(*read, operand, node);
        if (safety == Safety::kSafe) continue;
        const StampId result = memory_[*read].destroyer;
        std::string message = absl::StrCat(
            step.name, " writes ", state_.NameOf(result), " (",
            Describe(memory_[result].slice), ") over its operand ",
            state_.NameOf(*read), " (", Describe(memory_[*read].slice), ")");
        if (safety == Safety::kUnsafe ||
            (options_.strict && !options_.trusts_emitters && !is_forced)) {
          return Unsafe(message, " while it still reads it");
        }
        verdict_.not_proved.push_back(std::move(message) +
                                      ", which only some emitters allow");
      }
    }
    return absl::OkStatus();
  }

  bool IsUpdate(StampId victim, int operand, int32_t node) const {
    const StampId destroyer = memory_[victim].destroyer;
    return memory_.HaveOneAddress(victim, destroyer) &&
           std::binary_search(
               updates_.begin(), updates_.end(),
               Update{memory_[destroyer].position.node, operand, node});
  }

  Safety SafetyOf(StampId victim, int operand, int32_t node) {
    const StampId destroyer = memory_[victim].destroyer;
    if (!memory_.HaveOneAddress(victim, destroyer)) return Safety::kUnsafe;
    const Position result = memory_[destroyer].position;
    const Instruction& step = module_[result.instruction];
    if (step.has_slice_sizes ||
        std::find(lent_.begin(), lent_.end(), victim) != lent_.end()) {
      return Safety::kSafe;
    }
    const Safety safety = judge_.Judge(result, operand, node);
    // XLA lets the updated value be a second operand too.
    const auto update =
        std::lower_bound(updates_.begin(), updates_.end(), Update{result.node});
    const bool is_updated =
        update != updates_.end() && update->result_node == result.node;
    return is_updated ? std::max(safety, Safety::kNotProved) : safety;
  }

  absl::Status CheckOutputs() {
    const Computation& entry = module_[module_.entry];
    const absl::Span<const StampId> outputs = state_.Held(entry.root);
    XLA_LITE_RETURN_IF_ERROR(state_.Need(outputs, "the caller", "receives"));
    for (StampId output : outputs) {
      if (!output.valid()) continue;
      const Slice& slice = memory_[output].slice;
      if (slice.offset != 0 ||
          !places_.assignment().allocations[slice.allocation].is_output) {
        return Unsafe("the output ", state_.NameOf(output), " (",
                      Describe(slice),
                      ") is in the wrong kind of allocation: it belongs in an "
                      "output one, from offset 0");
      }
    }
    for (const Alias& donation : module_.aliases) {
      const auto at = [&](InstructionId id, const ShapeIndex& index) {
        return Position{id, module_.shape(id).NodeAt(index).value_or(0)};
      };
      const Position output = at(entry.root, donation.output_index);
      const Position parameter =
          at(entry.parameters[donation.input], donation.input_index);
      // A donated tuple gives its table, not its elements.
      XLA_LITE_RETURN_IF_ERROR(state_.RequireOneAddress(
          output, parameter, "the parameter is donated to that output",
          /*nodes=*/1));
      XLA_LITE_RETURN_IF_ERROR(CheckFits(output, parameter));
    }
    return absl::OkStatus();
  }

  // The caller passes only the parameter's bytes, whatever the plan allots.
  absl::Status CheckFits(Position output, Position parameter) const {
    // Before partitioning, only the shards need to fit.
    if (options_.strict && module_.has_shardings) return absl::OkStatus();
    const int64_t taken = module_.shape(output).byte_size();
    const int64_t given = module_.shape(parameter).padded_byte_size();
    if (taken <= given) return absl::OkStatus();
    return Unsafe("the output ", module_.NameOf(output), " takes ", taken,
                  " bytes, but the donated ", module_.NameOf(parameter),
                  " has only ", given);
  }

  const Module& module_;
  const Schedule* const schedule_;
  const Places& places_;
  const VerifyOptions& options_;
  State state_;
  Memory& memory_;
  UpdateFinder update_finder_;
  OverwriteJudge judge_;
  InFlight in_flight_;
  Verdict verdict_;

  // Operands that a running async-start declares as updated in place.
  std::vector<StampId> lent_;
  // Of the current instruction.
  std::vector<StampId> reads_;
  std::vector<Update> updates_;
};

}  // namespace

absl::StatusOr<Verdict> Execute(const Module& module, const Schedule* schedule,
                                const Places& places,
                                const VerifyOptions& options) {
  return Machine(module, schedule, places, options).Run();
}

}  // namespace xla_lite::verify
