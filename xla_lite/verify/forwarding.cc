#include "xla_lite/verify/forwarding.h"

#include <algorithm>

namespace xla_lite::verify {
namespace {

// An update passes on the parts of the chain that keep their form, and appends
// its other operands to those bound so far.
void ForwardChain(const Module& module, const Instruction& update,
                  absl::FunctionRef<void(Position, int32_t)> forward) {
  const InstructionId previous = update.operands[0];
  const Shape& before = module.shape(previous);
  const Shape& after = module[update.shape];
  if (after.HasStructureOf(before)) return forward({previous}, 0);
  const int64_t earlier = std::ssize(before.elements()[0].elements());
  for (int64_t i = 0; i < std::ssize(after.elements()[0].elements()); ++i) {
    const int32_t node = 1 + after.elements()[0].ElementNode(i);
    forward(i < earlier ? Position{previous, node}
                        : Position{update.operands[1 + i - earlier]},
            node);
  }
  for (int64_t i = 1; i < std::min(std::ssize(before.elements()),
                                   std::ssize(after.elements()));
       ++i) {
    if (after.elements()[i].HasStructureOf(before.elements()[i])) {
      forward({previous, before.ElementNode(i)}, after.ElementNode(i));
    }
  }
}

}  // namespace

void ForEachForward(
    const Module& module, const Instruction& user,
    absl::FunctionRef<void(Position from, int32_t node)> forward) {
  if (user.operands.empty()) return;
  const Shape& shape = module[user.shape];
  const InstructionId first = user.operands[0];
  const auto element = [&](int64_t index) {
    return Position{first, module.shape(first).ElementNode(index)};
  };
  const auto gather_operands = [&](const Shape& tuple, int32_t node) {
    for (int64_t i = 0; i < std::ssize(user.operands); ++i) {
      forward({user.operands[i]}, node + tuple.ElementNode(i));
    }
  };
  switch (user.opcode) {
    case Opcode::kTuple:
      return gather_operands(shape, 0);
    case Opcode::kGetTupleElement:
      return forward(element(user.number), 0);
    case Opcode::kAddDependency:
    case Opcode::kAllReduceDone:
    case Opcode::kBitcast:
    case Opcode::kDomain:
    case Opcode::kOptBarrier:
      return forward({first}, 0);
    case Opcode::kAsyncUpdate:
      return ForwardChain(module, user, forward);
    case Opcode::kCopy:
      for (int64_t i = 0; i < std::ssize(shape.elements()); ++i) {
        forward(element(i), shape.ElementNode(i));
      }
      return;
    case Opcode::kCopyStart:
      return forward({first}, shape.ElementNode(1));
    case Opcode::kCopyDone:
      return forward(element(0), 0);
    case Opcode::kSend:
      return forward({first}, shape.ElementNode(0));
    case Opcode::kRecvDone:
      return forward(element(0), shape.ElementNode(0));
    case Opcode::kAllGatherStart:
    case Opcode::kCollectivePermuteStart:
      if (user.has_slice_sizes ||
          (user.operands.size() == 1 &&
           shape.elements()[0].HasStructureOf(module.shape(first)))) {
        return forward({first}, shape.ElementNode(0));
      }
      [[fallthrough]];
    case Opcode::kAsyncStart:
      return gather_operands(shape.elements()[0], shape.ElementNode(0));
    case Opcode::kAsyncDone:
      // The result may be bound only now.
      if (!shape.HasStructureOf(module.shape(element(1)))) return;
      [[fallthrough]];
    case Opcode::kAllGatherDone:
    case Opcode::kCollectivePermuteDone:
      return forward(element(1), 0);
    default:
      return;
  }
}

int32_t NodesRead(const Module& module, Opcode opcode, InstructionId operand) {
  switch (opcode) {
    case Opcode::kAddDependency:
    case Opcode::kBitcast:
    case Opcode::kDomain:
    case Opcode::kOptBarrier:
    case Opcode::kTuple:
      return 0;
    case Opcode::kCopy:
    case Opcode::kGetTupleElement:
      return 1;
    default:
      return module.shape(operand).node_count();
  }
}

bool StartsAsync(Opcode opcode) {
  return opcode == Opcode::kAsyncStart || opcode == Opcode::kAllGatherStart ||
         opcode == Opcode::kCollectivePermuteStart;
}

bool EndsAsync(Opcode opcode) {
  return opcode == Opcode::kAsyncDone || opcode == Opcode::kAllGatherDone ||
         opcode == Opcode::kCollectivePermuteDone;
}

}  // namespace xla_lite::verify
