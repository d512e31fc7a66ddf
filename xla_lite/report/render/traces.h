// Stack traces as a reader sees them.
#ifndef XLA_LITE_REPORT_RENDER_TRACES_H_
#define XLA_LITE_REPORT_RENDER_TRACES_H_

#include <string>
#include <vector>

#include "xla_lite/report/model/report.h"

namespace xla_lite {

// When XLA inlines a call it joins two stacks that overlap, so frames come
// again. This leaves each at its outermost place, and keeps every index valid.
std::vector<Frame> WithoutRepeats(std::vector<Frame> frames);

// "model.py:12 in loss" for each frame of a site, innermost first.
std::vector<std::string> StackOf(const std::vector<Frame>& frames,
                                 const Site& site);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_TRACES_H_
