// Result shapes from operand shapes, for the builder and for HLO text that
// leaves them out.
#ifndef XLA_LITE_BUILDER_SHAPE_INFERENCE_H_
#define XLA_LITE_BUILDER_SHAPE_INFERENCE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "xla_lite/ir/attributes.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

// The shape of an instruction about to be added to `module`. Fails if the
// operands do not fit, naming their shapes, or if the opcode leaves the shape
// open, as reshape and custom-call do. In an elementwise operation, an operand
// of one element stands for any shape.
absl::StatusOr<Shape> InferShape(const Module& module, Opcode opcode,
                                 absl::Span<const ShapeId> operands,
                                 absl::Span<const ComputationId> callees,
                                 const Attributes& attributes);

// Whether the opcode works element by element, and its operands decide its
// type.
bool IsInferredElementwise(Opcode opcode);

}  // namespace xla_lite

#endif  // XLA_LITE_BUILDER_SHAPE_INFERENCE_H_
