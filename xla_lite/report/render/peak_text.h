// The parts of the text report that say what is in memory at the peak.
#ifndef XLA_LITE_REPORT_RENDER_PEAK_TEXT_H_
#define XLA_LITE_REPORT_RENDER_PEAK_TEXT_H_

#include <string>
#include <vector>

#include "xla_lite/report/model/grouping.h"
#include "xla_lite/report/model/report.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/report/render/text.h"

namespace xla_lite {

// Each method returns whole lines, or nothing if it has nothing to say.
class PeakText {
 public:
  PeakText(const Report& report, const TextOptions& options);

  // These are about all spaces of device memory together.
  std::string Roles() const;
  std::string SourceLines() const;
  std::string Moments() const;
  std::string Scopes() const;
  std::string Shapes() const;
  std::string LargestArrays() const;

  std::string HostPeaks() const;

 private:
  using Row = TextBuilder::Row;

  void WriteSourceLines(const ArrayList& arrays, int64_t whole, size_t count,
                        TextBuilder& text) const;
  void AddScopesOfLine(const Group& line, int64_t whole,
                       std::vector<Row>& rows) const;
  std::string Grouped(absl::string_view title, GroupBy by) const;
  std::string Origin(const Array& array, size_t room) const;

  const Report& report_;
  const size_t top_;
  const bool shows_stacks_;
  const std::vector<Frame> frames_;  // Only if stacks are shown.
  const Grouping grouping_;
  const ArrayList arrays_;
  const int64_t total_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_PEAK_TEXT_H_
