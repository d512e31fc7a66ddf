#include "xla_lite/analysis/dataflow.h"

#include <algorithm>
#include <utility>

#include "xla_lite/ir/async.h"
#include "xla_lite/ir/validate_instruction.h"

namespace xla_lite {
namespace {

// Finds every value in one pass over the timeline. A loop's parameters get a
// phi at each node; once the body is known, those that it passes through are
// replaced by the initial value.
class Tracer {
 public:
  Tracer(const Module& module, const CallGraph& calls)
      : module_(module), calls_(calls) {}

  Dataflow Run(const Timeline& timeline) && {
    flow_.extents.resize(module_.instructions().size());
    flow_.values.reserve(timeline.instructions.size());
    flow_.held.reserve(timeline.instructions.size() * 5 / 4);
    for (InstructionId id : timeline.instructions) Trace(id, true);
    if (!replacements_.empty()) DropReplacedValues();
    for (ComputationId computation : calls_.ids()) {
      if (calls_[computation].context != Context::kEmbedded) continue;
      for (InstructionId id : module_[computation].instructions) {
        Trace(id, false);
      }
    }
    return std::move(flow_);
  }

 private:
  void Trace(InstructionId id, bool is_sequential) {
    const Instruction& instruction = module_[id];
    id_ = id;
    first_ = static_cast<int32_t>(flow_.held.size());
    const auto count =
        static_cast<int32_t>(module_.nodes(instruction.shape).size());
    flow_.extents[id] = {first_, count};
    for (int32_t node = 0; node < count; ++node) flow_.held.emplace_back();
    const bool crosses_call = IsControlFlow(instruction.opcode) ||
                              instruction.opcode == Opcode::kParameter;
    const bool is_phi =
        (is_sequential || !crosses_call) && Forward(instruction);
    for (int32_t node = 0; node < count; ++node) {
      if (At(node).valid()) continue;
      At(node) = ValueId(std::ssize(flow_.values));
      flow_.values.Add({module_, {id, node}, At(node), is_phi});
    }
  }

  // Fills the positions that take an existing value. Returns whether the rest
  // are phis.
  bool Forward(const Instruction& instruction) {
    const auto operands = instruction.operands;
    switch (instruction.info().flow) {
      case Flow::kDefine:
        break;
      case Flow::kForward:
        Take(0, Whole(operands[0]));
        break;
      case Flow::kShallowCopy:
        Take(1, Whole(operands[0]).subspan(1));
        break;
      case Flow::kTuple:
        TakeEach(1, operands);
        break;
      case Flow::kTupleElement:
        Take(0, Element(operands[0], instruction.number));
        break;
      case Flow::kParameter:
        return ForwardArgument(instruction);
      case Flow::kCall:
        Take(0, RootOf(instruction.callees[0]));
        break;
      case Flow::kWhile:
        ForwardInvariants(instruction);
        return true;
      case Flow::kConditional:
        ForwardAgreements(instruction);
        return true;
      case Flow::kCopyStart:
        Take(OwnNode(1), Whole(operands[0]));
        break;
      case Flow::kCopyDone:
        Take(0, Element(operands[0], 0));
        break;
      case Flow::kSend:
        Take(1, Whole(operands[0]));
        break;
      case Flow::kRecvDone:
        Take(1, Element(operands[0], 0));
        break;
      case Flow::kCollectiveStart:
        if (IsVariadicStart(module_, instruction)) {
          TakeEach(2, operands);
        } else {
          TakeLeaves(1, Whole(operands[0]));
        }
        break;
      case Flow::kCollectiveDone:
        TakeLeaves(0, Element(operands[0], 1));
        break;
      case Flow::kAsyncStart:
        TakeEach(2, operands);
        TakeResult(instruction, OwnNode(1));
        break;
      case Flow::kAsyncUpdate:
        ContinueChain(instruction);
        TakeResult(instruction, OwnNode(1));
        break;
      case Flow::kAsyncDone:
        TakeResult(instruction, 0);
        break;
    }
    return false;
  }

  // The operands bound so far, and the contexts that stay.
  void ContinueChain(const Instruction& update) {
    const InstructionId previous = update.operands[0];
    const Values bound = Element(previous, 0);
    TakeLeaves(1, bound);
    TakeEach(1 + static_cast<int32_t>(bound.size()),
             update.operands.subspan(1));
    const auto& own = module_[update.shape].elements();
    const auto& before = module_.shape(previous).elements();
    for (int64_t i = 2; i < std::min(std::ssize(own), std::ssize(before));
         ++i) {
      if (own[i].HasStructureOf(before[i])) {
        TakeLeaves(OwnNode(i), Element(previous, i));
      }
    }
  }

  // A result that is bound before its callee runs gets values of its own, until
  // the callee's replace them.
  void TakeResult(const Instruction& step, int32_t node) {
    Values earlier;
    if (step.opcode != Opcode::kAsyncStart) {
      earlier = Element(step.operands[0], 1);
    }
    const auto callee = CalleesRunBy(module_, id_);
    if (callee.empty()) return TakeLeaves(node, earlier);
    const Values result = RootOf(callee[0]);
    TakeLeaves(node, result);
    for (size_t i = 0; i < earlier.size(); ++i) {
      if (flow_.values[earlier[i]].IsTuple()) continue;
      replacements_.resize(flow_.values.size());
      const ValueId value = Resolve(result[i]);
      if (value != earlier[i]) replacements_[earlier[i]] = value;
    }
  }

  bool ForwardArgument(const Instruction& parameter) {
    const InstructionId caller_id = calls_[parameter.parent].caller;
    if (!caller_id.valid()) return false;
    const Instruction& caller = module_[caller_id];
    if (caller.opcode == Opcode::kWhile) return true;
    if (IsAsyncStep(caller.opcode) && caller.opcode != Opcode::kAsyncStart) {
      Take(0, Whole(ArgumentsOf(module_, caller_id)[parameter.number]));
      return false;
    }
    int64_t operand = parameter.number;
    if (caller.opcode == Opcode::kConditional) {
      operand = 1 +
                std::find(caller.callees.begin(), caller.callees.end(),
                          parameter.parent) -
                caller.callees.begin();
    }
    Take(0, Whole(caller.operands[operand]));
    return false;
  }

  void ForwardInvariants(const Instruction& loop) {
    const Values initial = Whole(loop.operands[0]);
    const Values next = RootOf(loop.callees[0]);
    const Values in_body = Whole(module_[loop.callees[0]].parameters[0]);
    const Values in_condition = Whole(module_[loop.callees[1]].parameters[0]);
    replacements_.resize(flow_.values.size());
    // An element is invariant if the body hands it an invariant one that starts
    // out the same, which is usually itself.
    enum class Fate : uint8_t { kUnseen, kInvariant, kChanges };
    std::vector<Fate> fates(initial.size());
    std::vector<int32_t> path;
    for (int32_t node = 0; node < std::ssize(initial); ++node) {
      const ValueId value = Resolve(initial[node]);
      int32_t at = node;
      for (path.clear(); fates[at] == Fate::kUnseen;) {
        path.push_back(at);
        const int32_t source = Resolve(next[at]).value() - in_body[0].value();
        const bool is_fed = source >= 0 && source < std::ssize(initial) &&
                            Resolve(initial[source]) == value;
        fates[at] = is_fed ? Fate::kInvariant : Fate::kChanges;
        if (is_fed) at = source;
      }
      for (int32_t fed : path) fates[fed] = fates[at];
    }
    for (int32_t node = 0; node < std::ssize(initial); ++node) {
      if (fates[node] == Fate::kChanges) continue;
      At(node) = replacements_[in_body[node]] =
          replacements_[in_condition[node]] = Resolve(initial[node]);
    }
  }

  void ForwardAgreements(const Instruction& conditional) {
    const Values first = RootOf(conditional.callees[0]);
    for (int32_t node = 0; node < std::ssize(first); ++node) {
      const ValueId value = Resolve(first[node]);
      const auto agrees = [&](ComputationId branch) {
        return Resolve(RootOf(branch)[node]) == value;
      };
      if (std::all_of(conditional.callees.begin(), conditional.callees.end(),
                      agrees)) {
        At(node) = value;
      }
    }
  }

  ValueId Resolve(ValueId value) const {
    while (value.value() < std::ssize(replacements_) &&
           replacements_[value].valid()) {
      value = replacements_[value];
    }
    return value;
  }

  void DropReplacedValues() {
    replacements_.resize(flow_.values.size());
    IdVector<ValueId, BufferValue> kept;
    kept.reserve(flow_.values.size());
    IdVector<ValueId, ValueId> new_ids(flow_.values.size());
    for (const BufferValue& value : flow_.values) {
      if (replacements_[value.id()].valid()) continue;
      new_ids[value.id()] = ValueId(std::ssize(kept));
      kept.Add(
          {module_, value.position(), new_ids[value.id()], value.is_phi()});
    }
    for (ValueId& value : flow_.held) value = new_ids[Resolve(value)];
    flow_.values = std::move(kept);
  }

  using Values = absl::Span<const ValueId>;

  Values Whole(InstructionId id) const { return flow_.ValuesOf(id); }
  Values RootOf(ComputationId id) const { return Whole(module_[id].root); }
  Values Element(InstructionId tuple, int64_t element) const {
    const Shape& shape = module_.shape(tuple);
    return Whole(tuple).subspan(shape.ElementNode(element),
                                shape.elements()[element].node_count());
  }

  // The rest concern the instruction being traced.
  ValueId& At(int32_t node) { return flow_.held[first_ + node]; }
  int32_t OwnNode(int64_t element) const {
    return module_.shape(id_).ElementNode(element);
  }
  void Take(int32_t node, Values values) {
    for (ValueId value : values) At(node++) = value;
  }
  void TakeEach(int32_t node, absl::Span<const InstructionId> operands) {
    for (InstructionId operand : operands) {
      Take(node, Whole(operand));
      node += flow_.extents[operand].count;
    }
  }
  void TakeLeaves(int32_t node, Values values) {
    for (ValueId value : values) {
      if (!flow_.values[value].IsTuple()) At(node) = value;
      ++node;
    }
  }

  const Module& module_;
  const CallGraph& calls_;
  Dataflow flow_;
  IdVector<ValueId, ValueId> replacements_;
  InstructionId id_;
  int32_t first_ = 0;
};

}  // namespace

Dataflow TraceDataflow(const Module& module, const CallGraph& calls,
                       const Timeline& timeline) {
  return Tracer(module, calls).Run(timeline);
}

}  // namespace xla_lite
