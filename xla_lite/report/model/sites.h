// From instructions and values to the user's source lines.
#ifndef XLA_LITE_REPORT_MODEL_SITES_H_
#define XLA_LITE_REPORT_MODEL_SITES_H_

#include <string>
#include <vector>

#include "xla_lite/report/model/op_names.h"
#include "xla_lite/report/model/report.h"

namespace xla_lite {

// A fusion without a site takes one from its body.
Site SiteOf(const Module& module, InstructionId id);

// SiteOf(module, id).op_name, without the cost of the rest.
absl::string_view OpNameOf(const Module& module, InstructionId id);

// What XLA added has no site, and borrows that of the code that it serves.
Site SiteOf(const Analysis& analysis, ValueId value);

// "name (model.py:12)", or the name alone.
std::string Mention(const Module& module, InstructionId id);

std::vector<Frame> FramesOf(const Module& module);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_SITES_H_
