// All that a compiler needs: build or load a module, plan it, and run it in
// the planned memory. See docs/library.md.
#ifndef XLA_LITE_XLA_LITE_H_
#define XLA_LITE_XLA_LITE_H_

// IWYU pragma: begin_exports
#include "xla_lite/base/status.h"
#include "xla_lite/builder/builder.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/text/parser.h"
#include "xla_lite/plan/plan.h"
#include "xla_lite/runtime/arena.h"
#include "xla_lite/xla_pass/fit.h"
// IWYU pragma: end_exports

#endif  // XLA_LITE_XLA_LITE_H_
