#ifndef XLA_LITE_ANALYSIS_FLOPS_H_
#define XLA_LITE_ANALYSIS_FLOPS_H_

#include "xla_lite/ir/module.h"

namespace xla_lite {

// Of a matrix product, a convolution or a library call that is one. A multiply
// and an add count as two. Anything else, or wrong attributes, gives 0.
double FlopsOfProduct(const Module& module, InstructionId id);

}  // namespace xla_lite

#endif  // XLA_LITE_ANALYSIS_FLOPS_H_
