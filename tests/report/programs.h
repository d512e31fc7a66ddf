#ifndef TESTS_REPORT_PROGRAMS_H_
#define TESTS_REPORT_PROGRAMS_H_

#include <string>

#include "absl/strings/str_replace.h"
#include "xla_lite/io/load.h"
#include "xla_lite/report/analyze.h"

namespace xla_lite {

inline constexpr int64_t kMiB = 1 << 20;

// The order as written needs 3 MiB of temp, and the best one 1 MiB.
inline constexpr char kWastefulOrder[] = R"(main {
  x = f32[] parameter(0)
  a = f32[262144] broadcast(x), dimensions={}
  b = f32[262144] broadcast(x), dimensions={}
  c = f32[262144] broadcast(x), dimensions={}
  sa = f32[1] slice(a), slice={[0:1]}
  sb = f32[1] slice(b), slice={[0:1]}
  sc = f32[1] slice(c), slice={[0:1]}
  t = (f32[1], f32[1], f32[1]) tuple(sa, sb, sc)
})";

// `code` as an optimized module that runs in the order written.
inline Program Scheduled(const std::string& code,
                         const std::string& attributes = "",
                         Backend backend = Backend::kCpu) {
  Program program =
      ParseProgram("HloModule m, is_scheduled=true" + attributes + "\n" + code)
          .value();
  program.backend = backend;
  return program;
}

inline Report ReportOn(const std::string& code,
                       const std::string& attributes = "",
                       Backend backend = Backend::kCpu) {
  ReportOptions options;
  options.lists_arrays = true;
  return PlanAndReport(Scheduled(code, attributes, backend), options).value();
}

// `e` overwrites `b`, and the peak is at `r`.
inline constexpr char kChain[] = R"hlo(main {
  x = f32[] parameter(0), metadata={op_name="args[0]['x']"}
  b = f32[262144] broadcast(x), dimensions={}
  e = f32[262144] exponential(b), metadata={op_name="jit(f)/jit(main)/up/exp" source_file="/src/a.py" source_line=4}
  r = f32[262144] reverse(e), dimensions={0}, metadata={op_name="jit(f)/up/rev" source_file="/src/a.py" source_line=5}
  s = f32[1] slice(r), slice={[0:1]}
})hlo";

inline std::string Edited(absl::string_view from, absl::string_view to) {
  return absl::StrReplaceAll(kChain, {{from, to}});
}

}  // namespace xla_lite

#endif  // TESTS_REPORT_PROGRAMS_H_
