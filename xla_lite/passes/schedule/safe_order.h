#ifndef XLA_LITE_PASSES_SCHEDULE_SAFE_ORDER_H_
#define XLA_LITE_PASSES_SCHEDULE_SAFE_ORDER_H_

#include "xla_lite/ir/backend.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

// Each computation in the file's order, fusion bodies left out.
Schedule FileOrder(const Module& module);

// `schedule`, with each write delayed until the value that it destroys has been
// read. Where no order can do that, the write stays and needs a copy.
Schedule DelayOverwrites(const Module& module, const Schedule& schedule,
                         Backend backend);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_SAFE_ORDER_H_
