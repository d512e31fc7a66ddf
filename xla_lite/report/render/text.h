// Reports for a terminal.
#ifndef XLA_LITE_REPORT_RENDER_TEXT_H_
#define XLA_LITE_REPORT_RENDER_TEXT_H_

#include <string>

#include "xla_lite/report/model/report.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {

// A report leaves out details to stay this short, unless more is asked for.
inline constexpr int kLines = 60;

struct TextOptions {
  int top = 3;  // Findings. The other lists are a little longer.
  bool shows_stacks = false;
  bool shows_allocations = false;  // Needs ReportOptions::lists_arrays.
};

std::string ToText(const Report& report, const TextOptions& options = {});
std::string ToText(const DumpSummary& summary);

// "8 MiB of host memory", for each kind of host memory in use.
std::vector<std::string> HostMemory(const Report& report);

// What our plan needs, and what no plan can go below.
std::string FloorSentence(const Report& report);

// "parameter 0 and output", "temp" and so on.
std::string DescribeAllocation(const Allocation& allocation);

// "3-17", or "-" for a value that lives on a stack.
std::string FormatRange(const LiveRange& range);

// "4 MiB", or "4 MiB (3 KiB unpadded)".
std::string FormatSize(const Array& array);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_TEXT_H_
