// A model of XLA's heap packer. It is here to predict XLA, not to pack well.
#ifndef XLA_LITE_XLA_PASS_BEST_FIT_H_
#define XLA_LITE_XLA_PASS_BEST_FIT_H_

#include <cstdint>
#include <stop_token>
#include <vector>

#include "xla_lite/pack/pack.h"

namespace xla_lite {

// The lower height of two tries: largest item first, and longest-lived first.
// Every item must be live at some time. After a stop the result means nothing.
int64_t BestFitHeight(std::vector<pack::Item> items,
                      const std::stop_token& stop);

}  // namespace xla_lite

#endif  // XLA_LITE_XLA_PASS_BEST_FIT_H_
