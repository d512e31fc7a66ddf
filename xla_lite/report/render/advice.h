// What a report tells its reader to do.
#ifndef XLA_LITE_REPORT_RENDER_ADVICE_H_
#define XLA_LITE_REPORT_RENDER_ADVICE_H_

#include <cstdint>
#include <string>

#include "xla_lite/report/model/report.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {

// Whether `bytes` are at least 1% of device memory.
bool IsNoticeable(int64_t bytes, const Report& report);

// The first finding, or null if it would change little.
const Finding* FirstThingToDo(const Report& report);

// That finding's message and advice, or else what holds the memory.
std::string ToDo(const Report& report);

// Whether the steps to a budget reach it, for a report that is over budget.
std::string StepsSentence(const Report& report);

// The "To do", and the steps to a budget. Up to `count` findings are told in
// full, between this and WriteOtherFindings, and none twice.
void WriteAdvice(const Report& report, size_t count, TextBuilder& text);
void WriteOtherFindings(const Report& report, size_t count, TextBuilder& text);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_ADVICE_H_
