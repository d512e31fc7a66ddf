// The parts of the op names that JAX gives to instructions and parameters.
#ifndef XLA_LITE_REPORT_MODEL_OP_NAMES_H_
#define XLA_LITE_REPORT_MODEL_OP_NAMES_H_

#include <string>

#include "absl/strings/string_view.h"

namespace xla_lite {

// The argument that a parameter is a leaf of: "p" for "p['emb']".
std::string ArgumentOf(absl::string_view op_name);

// An op name without its operation and the jit() calls that it starts with.
std::string ScopeOf(absl::string_view op_name);
// "dot_general" for "jit(f)/layer/dot_general[precision=None]".
std::string OperationOf(absl::string_view op_name);

// "layer_*/mlp" for "layer_3/mlp", so that the layers of a model add up.
std::string WithoutNumbers(absl::string_view scope);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_OP_NAMES_H_
