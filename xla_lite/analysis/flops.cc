#include "xla_lite/analysis/flops.h"

#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "xla_lite/ir/backend_config.h"

namespace xla_lite {
namespace {

double Count(const Shape& shape) {
  return static_cast<double>(shape.element_count());
}

// 0 for a dimension that the shape does not have.
double Length(const Shape& shape, int64_t dimension) {
  return dimension >= 0 && dimension < shape.rank()
             ? static_cast<double>(shape.dimensions()[dimension])
             : 0;
}

// Each element of `image` meets all of the kernel but its other output
// features.
double Convolution(const Shape& image, const Shape& kernel,
                   absl::string_view dim_labels) {
  const absl::string_view labels = dim_labels.substr(dim_labels.find('_') + 1);
  const double features =
      Length(kernel, static_cast<int64_t>(labels.find('o')));
  return features > 0 ? 2 * Count(image) * Count(kernel) / features : 0;
}

// Attention's operands are q, k and v, each [batch, heads or length, length or
// heads, width]. It has two products, and its gradient five.
double Attention(const Shape& query, const Shape& key, bool is_backward) {
  if (query.rank() != 4 || key.rank() != 4) return 0;
  // Where only one of the middle dimensions differs, nothing says which is the
  // length; it is nearly always the longer.
  const double keys = std::max(Length(key, 1), Length(key, 2));
  return 2 * Count(query) * keys * (is_backward ? 5 : 2);
}

double LibraryCall(const Module& module, InstructionId id,
                   const Shape& result) {
  const absl::string_view target = module[id].custom_call_target();
  const Shape& first = module.shape(module[id].operands[0]);
  const Shape& second = module.shape(module[id].operands[1]);
  if (absl::StartsWith(target, "__cublas$gemm") ||
      absl::StartsWith(target, "__cublas$lt$matmul")) {
    const double contracted = NumberInConfig(module.origin(id).backend_config,
                                             "lhs_contracting_dimensions")
                                  .value_or(-1);
    const bool is_known = contracted >= 0 && contracted < first.rank();
    return 2 * Count(result) *
           Length(first, is_known ? static_cast<int64_t>(contracted)
                                  : first.rank() - 1);
  }
  if (target == "__onednn$matmul")
    return 2 * Count(result) * Length(first, first.rank() - 1);
  if (absl::StartsWith(target, "__cudnn$fmha")) {
    return Attention(first, second, absl::StrContains(target, "Backward"));
  }
  if (!absl::StartsWith(target, "__cudnn$conv")) return 0;
  const std::string labels =
      module.AttributesOf(id).value_or(Attributes()).dim_labels;
  // The backward calls keep the forward convolution's labels.
  if (absl::EndsWith(target, "BackwardInput"))
    return Convolution(first, second, labels);
  if (absl::EndsWith(target, "BackwardFilter"))
    return Convolution(second, result, labels);
  return Convolution(result, second, labels);
}

}  // namespace

double FlopsOfProduct(const Module& module, InstructionId id) {
  const Instruction& product = module[id];
  if (product.operands.size() < 2) return 0;
  const Shape& whole = module.shape(id);
  // A library call returns its workspace too.
  const Shape& result = whole.elements().empty() ? whole : whole.elements()[0];
  if (product.opcode == Opcode::kCustomCall)
    return LibraryCall(module, id, result);
  if (product.opcode != Opcode::kDot && product.opcode != Opcode::kScaledDot &&
      product.opcode != Opcode::kConvolution) {
    return 0;
  }
  const absl::StatusOr<Attributes> attributes = module.AttributesOf(id);
  if (!attributes.ok()) return 0;
  if (product.opcode == Opcode::kConvolution) {
    return Convolution(result, module.shape(product.operands[1]),
                       attributes->dim_labels);
  }
  double flops = 2 * Count(result);
  for (int64_t dimension : attributes->lhs_contracting_dims) {
    flops *= Length(module.shape(product.operands[0]), dimension);
  }
  return flops;
}

}  // namespace xla_lite
