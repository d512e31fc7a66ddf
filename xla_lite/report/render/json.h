// Reports as JSON. docs/report.schema.json describes the format.
#ifndef XLA_LITE_REPORT_RENDER_JSON_H_
#define XLA_LITE_REPORT_RENDER_JSON_H_

#include <string>

#include "absl/status/statusor.h"
#include "xla_lite/report/diff/diff.h"
#include "xla_lite/report/model/report.h"

namespace xla_lite {

// Raised only by a change that a reader of the old format would trip over.
inline constexpr int kFormatVersion = 1;

std::string ToJson(const Report& report);
std::string ToJson(const DumpSummary& summary);
std::string ToJson(const Diff& diff);
std::string LivenessJson(const Plan& plan);

// What the page draws, with printable strings. It holds no "<", so it is safe
// inside a script element.
std::string PageJson(const Report& report);

// Reads back as much of a saved report or summary as a diff needs.
absl::StatusOr<DumpSummary> ParseSavedReports(absl::string_view text);

// `text` with U+FFFD in place of what is not UTF-8.
std::string ValidUtf8(absl::string_view text);
// `text` as it stands between the quotes of a JSON string.
std::string JsonEscaped(absl::string_view text);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_JSON_H_
