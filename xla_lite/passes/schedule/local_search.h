#ifndef XLA_LITE_PASSES_SCHEDULE_LOCAL_SEARCH_H_
#define XLA_LITE_PASSES_SCHEDULE_LOCAL_SEARCH_H_

#include <cstdint>
#include <stop_token>

#include "xla_lite/passes/schedule/load_profile.h"

namespace xla_lite {

// Lowers the peak by seeded random moves aimed at it, until it is down to
// `goal`, about `steps` nodes have been looked at, or a stop is requested. It
// never raises the peak.
void ImproveLocally(LoadProfile& profile, int64_t goal, int64_t steps,
                    uint64_t seed, const std::stop_token& stop);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_LOCAL_SEARCH_H_
