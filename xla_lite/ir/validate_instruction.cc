#include "xla_lite/ir/validate_instruction.h"

#include "absl/strings/match.h"
#include "xla_lite/base/status.h"
#include "xla_lite/ir/async.h"

namespace xla_lite {
namespace {

// Gathers the first complaint about one instruction. Each check returns whether
// it held, so that `&&` guards the checks that depend on it.
class Checker {
 public:
  Checker(const Module& module, InstructionId id)
      : module_(module), id_(id), self_(module[id]), shape_(module.shape(id)) {}

  absl::Status Run() && {
    if (FlowHolds()) UpdatesHold();
    return std::move(status_);
  }

 private:
  bool FlowHolds() {
    switch (self_.info().flow) {
      case Flow::kDefine:
        return DefinerHolds();
      case Flow::kParameter:
        return Operands(0);
      case Flow::kForward:
      case Flow::kShallowCopy:
        return Operands(self_.opcode == Opcode::kAddDependency ? 2 : 1) &&
               Alike(shape_, Operand(0));
      case Flow::kTuple:
        return Holds(shape_, self_.operands);
      case Flow::kTupleElement:
        return Operands(1) && Has(Operand(0), self_.number) &&
               Alike(shape_, Operand(0).elements()[self_.number]);
      case Flow::kCall:
        return Callees(1) && Calls(0, self_.operands, shape_);
      case Flow::kWhile:
        return Operands(1) && Callees(2) && Alike(shape_, Operand(0)) &&
               Calls(0, self_.operands, shape_) && Takes(1, self_.operands);
      case Flow::kConditional:
        return ConditionalHolds();
      case Flow::kCopyStart:
        return Operands(1) && ElementIs(1, Operand(0));
      case Flow::kSend:
        return Operands(2) && ElementIs(0, Operand(0));
      case Flow::kCopyDone:
        return TakesElement(0, shape_);
      case Flow::kRecvDone:
        return Has(shape_, 0) && TakesElement(0, shape_.elements()[0]);
      case Flow::kCollectiveStart:
        return CollectiveStartHolds();
      case Flow::kCollectiveDone:
        return TakesElement(1, shape_);
      case Flow::kAsyncStart:
        return Callees(1) && Has(shape_, 1) &&
               Holds(shape_.elements()[0], self_.operands) && BindsToCallee();
      case Flow::kAsyncUpdate:
        return ContinuesAsync() && Has(shape_, 1) && AppendsOperands() &&
               KeepsResult(shape_.elements()[1]);
      case Flow::kAsyncDone:
        return Operands(1) && ContinuesAsync() && KeepsResult(shape_);
    }
    return true;
  }

  bool DefinerHolds() {
    if (self_.opcode == Opcode::kFusion) {
      return Callees(1) && Calls(0, self_.operands, shape_);
    }
    if (self_.opcode == Opcode::kConstant) return Operands(0);
    if (self_.opcode != Opcode::kUnknown) return true;
    const absl::string_view name = self_.opcode_name();
    return (self_.callees.empty() && !absl::EndsWith(name, "-start") &&
            !absl::EndsWith(name, "-done")) ||
           Fail("the opcode ", name,
                " is unknown, and it calls computations or is asynchronous, "
                "so its use of memory cannot be guessed");
  }

  bool ConditionalHolds() {
    if (self_.callees.empty()) return Fail("has no branches");
    if (!Operands(self_.callees.size() + 1)) return false;
    for (size_t i = 0; i < self_.callees.size(); ++i) {
      if (!Calls(i, self_.operands.subspan(i + 1, 1), shape_)) return false;
    }
    return true;
  }

  bool CollectiveStartHolds() {
    if (self_.operands.empty()) return Operands(1);
    if (!Has(shape_, 1)) return false;
    const Shape& sent = shape_.elements()[0];
    if (IsVariadicStart(module_, self_)) return Holds(sent, self_.operands);
    return Alike(sent, Operand(0));
  }

  bool UpdatesHold() {
    const size_t count = self_.operands.size();
    switch (self_.info().updates) {
      case Updates::kNothing:
        return true;
      case Updates::kFirst:
        return count > 0 ? Alike(shape_, Operand(0)) : Operands(1);
      case Updates::kSecond:
        return count > 1 ? Alike(shape_, Operand(1)) : Operands(2);
      case Updates::kSecondIfSliced:
        if (!self_.has_slice_sizes) return true;
        return Operands(4) && (self_.opcode == Opcode::kCollectivePermute
                                   ? Alike(shape_, Operand(1))
                                   : ElementIs(1, Operand(1)));
      case Updates::kScattered:
        return count >= 3 ? Updated((count - 1) / 2) : Operands(3);
      case Updates::kEach:
        return Updated(count);
    }
    return true;
  }

  // The result is the one updated operand, or a tuple of the first `count`.
  bool Updated(size_t count) {
    if (count == 1 && shape_.HasStructureOf(Operand(0))) return true;
    return Holds(shape_, self_.operands.first(count));
  }

  // What the chain has bound so far suits its callee.
  bool BindsToCallee() {
    const Instruction& start = module_[AsyncStartOf(module_, id_)];
    if (start.opcode != Opcode::kAsyncStart) {
      return Fail(
          "binds operands or a result, but its first operand does not "
          "come straight from an async-start");
    }
    const Computation& callee = module_[start.callees[0]];
    const std::vector<InstructionId> arguments = ArgumentsOf(module_, id_);
    if (arguments.size() > callee.parameters.size()) {
      return Miscounts(arguments.size(), callee);
    }
    const Shape& result =
        self_.opcode == Opcode::kAsyncDone ? shape_ : shape_.elements()[1];
    return Matches(arguments, callee) &&
           (result == Shape() || Alike(result, module_.shape(callee.root)));
  }

  bool ContinuesAsync() {
    if (self_.operands.empty()) return Operands(1);
    return Has(Operand(0), 1) &&
           (Operand(0).elements()[0].IsTuple() ||
            Fail("its operand does not have the shape of an async-start"));
  }

  bool AppendsOperands() {
    std::vector<Shape> bound = Operand(0).elements()[0].elements();
    for (InstructionId operand : self_.operands.subspan(1)) {
      bound.push_back(module_.shape(operand));
    }
    return Alike(shape_.elements()[0], Shape::Tuple(std::move(bound)));
  }

  // A result stays bound once it is.
  bool KeepsResult(const Shape& result) {
    const Shape& before = Operand(0).elements()[1];
    if (before != Shape() && !Alike(result, before)) return false;
    const bool binds =
        self_.operands.size() > 1 || !result.HasStructureOf(before);
    return !binds || BindsToCallee();
  }

  bool Operands(size_t count) {
    return self_.operands.size() == count ||
           Fail("has ", self_.operands.size(), " operands, not ", count);
  }

  bool Callees(size_t count) {
    return self_.callees.size() == count ||
           Fail("calls ", self_.callees.size(), " computations, not ", count);
  }

  bool Alike(const Shape& a, const Shape& b) {
    return a.HasStructureOf(b) ||
           Fail("shape ", a.Brief(), " does not match ", b.Brief());
  }

  bool Has(const Shape& tuple, int64_t element) {
    return (element >= 0 && element < std::ssize(tuple.elements())) ||
           Fail("shape ", tuple.Brief(), " has no element ", element);
  }

  bool ElementIs(int64_t element, const Shape& expected) {
    return Has(shape_, element) && Alike(shape_.elements()[element], expected);
  }

  bool TakesElement(int64_t element, const Shape& taken) {
    return Operands(1) && Has(Operand(0), element) &&
           Alike(taken, Operand(0).elements()[element]);
  }

  bool Holds(const Shape& tuple, absl::Span<const InstructionId> members) {
    if (!tuple.IsTuple() || tuple.elements().size() != members.size()) {
      return Fail("shape ", tuple.Brief(), " is not a tuple of ",
                  members.size(), " operands");
    }
    for (size_t i = 0; i < members.size(); ++i) {
      if (!Alike(tuple.elements()[i], module_.shape(members[i]))) return false;
    }
    return true;
  }

  bool Miscounts(size_t arguments, const Computation& callee) {
    return Fail("passes ", arguments, " operands to ", callee.name,
                ", which has ", callee.parameters.size(), " parameters");
  }

  bool Takes(size_t callee, absl::Span<const InstructionId> arguments) {
    const Computation& computation = module_[self_.callees[callee]];
    return computation.parameters.size() == arguments.size()
               ? Matches(arguments, computation)
               : Miscounts(arguments.size(), computation);
  }

  bool Matches(absl::Span<const InstructionId> arguments,
               const Computation& computation) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!Alike(module_.shape(arguments[i]),
                 module_.shape(computation.parameters[i]))) {
        return false;
      }
    }
    return true;
  }

  bool Calls(size_t callee, absl::Span<const InstructionId> arguments,
             const Shape& result) {
    return Takes(callee, arguments) &&
           Alike(result, module_.shape(module_[self_.callees[callee]].root));
  }

  const Shape& Operand(size_t i) const {
    return module_.shape(self_.operands[i]);
  }

  template <typename... Parts>
  bool Fail(const Parts&... parts) {
    status_ = Invalid(parts...);
    return false;
  }

  const Module& module_;
  const InstructionId id_;
  const Instruction& self_;
  const Shape& shape_;
  absl::Status status_;
};

}  // namespace

bool IsVariadicStart(const Module& module, const Instruction& start) {
  if (start.has_slice_sizes) return false;
  return start.operands.size() > 1 ||
         !module[start.shape].elements()[0].HasStructureOf(
             module.shape(start.operands[0]));
}

absl::Status ValidateInstruction(const Module& module, InstructionId id) {
  XLA_LITE_RETURN_IF_ERROR(Checker(module, id).Run());
  for (const Alias& alias : AliasesAt(module, id)) {
    XLA_LITE_RETURN_IF_ERROR(
        ValidateAlias(module, alias, id, module[id].operands));
  }
  return absl::OkStatus();
}

absl::Status ValidateAlias(const Module& module, const Alias& alias,
                           InstructionId output,
                           absl::Span<const InstructionId> inputs) {
  if (alias.input >= 0 && alias.input < std::ssize(inputs)) {
    const Shape& from = module.shape(inputs[alias.input]);
    const Shape& to = module.shape(output);
    const auto from_node = from.NodeAt(alias.input_index);
    const auto to_node = to.NodeAt(alias.output_index);
    if (from_node && to_node &&
        from.Subshape(*from_node).HasStructureOf(to.Subshape(*to_node))) {
      return absl::OkStatus();
    }
  }
  return Invalid("output ", ToString(alias.output_index), " aliases input ",
                 alias.input, " at ", ToString(alias.input_index),
                 ", but one of them does not exist or their shapes differ");
}

}  // namespace xla_lite
