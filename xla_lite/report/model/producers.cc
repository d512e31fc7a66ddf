#include "xla_lite/report/model/producers.h"

#include "absl/algorithm/container.h"

namespace xla_lite {
namespace {

// Bounds each walk, so that walks from all arrays stay linear.
constexpr int kMaxSteps = 32;

bool IsMove(const Module& module, InstructionId id) {
  constexpr Opcode kMoves[] = {Opcode::kBitcast,   Opcode::kConvert,
                               Opcode::kCopy,      Opcode::kCopyStart,
                               Opcode::kTranspose, Opcode::kReshape};
  return absl::c_linear_search(kMoves, module[id].opcode) &&
         module[id].operands.size() == 1 &&
         module.shape(module[id].operands[0]).IsArray();
}

}  // namespace

Producer ProducerOf(const Analysis& analysis, ValueId value) {
  const Module& module = *analysis.module;
  const auto [id, node] = analysis[value].position();
  if (module[id].opcode != Opcode::kFusion) return {id, value};
  const InstructionId root = module[module[id].callees[0]].root;
  if (!module.shape(root).HasStructureOf(module.shape(id))) return {id, value};
  return {module.BehindTuples({root, node}).instruction, value};
}

Producer OperandOf(const Analysis& analysis, Producer user, int64_t number) {
  const Module& module = *analysis.module;
  InstructionId operand = module[user.id].operands[number];
  if (!analysis.dataflow.HasValues(operand)) {
    if (module[operand].opcode != Opcode::kParameter) {
      return {operand, user.value};
    }
    operand = analysis.DefinerOf(user.value).operands[module[operand].number];
  }
  return ProducerOf(analysis, analysis.dataflow.ValueAt({operand, 0}));
}

Producer BehindMoves(const Analysis& analysis, Producer producer) {
  for (int step = 0; step < kMaxSteps && IsMove(*analysis.module, producer.id);
       ++step) {
    producer = OperandOf(analysis, producer, 0);
  }
  return producer;
}

Producer BehindMovesAndLoops(const Analysis& analysis, Producer producer) {
  producer = BehindMoves(analysis, producer);
  for (int step = 0; step < kMaxSteps && analysis[producer.value].is_phi();
       ++step) {
    const BufferId buffer = analysis.aliasing.buffer_of[producer.value];
    const ValueId first = analysis.aliasing.values_of[buffer][0];
    producer = BehindMoves(analysis, ProducerOf(analysis, first));
  }
  return producer;
}

}  // namespace xla_lite
