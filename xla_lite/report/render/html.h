// Self-contained pages that work offline.
#ifndef XLA_LITE_REPORT_RENDER_HTML_H_
#define XLA_LITE_REPORT_RENDER_HTML_H_

#include <cstdint>
#include <string>
#include <vector>

#include "xla_lite/report/model/report.h"

namespace xla_lite {

// `report` must be made under ReportOptions::lists_arrays.
std::string ToHtml(const Report& report);

// Bytes from `offset` that are in use during `time`. A lifetime with gaps is
// several rectangles of one name.
struct Rectangle {
  std::string name;
  pack::Interval time;
  int64_t offset = 0;
  int64_t size = 0;
};

// The page's load chart, time x offset map and table, for a bare packing.
// `notes` are sentences to show under the title.
std::string MapHtml(const std::string& title,
                    const std::vector<Rectangle>& rectangles,
                    const std::vector<std::string>& notes = {});

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_HTML_H_
