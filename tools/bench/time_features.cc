// Prints the seconds that each feature takes through the C++ API, from the file
// to the result.
#include <algorithm>
#include <fstream>
#include <functional>
#include <iostream>
#include <limits>
#include <sstream>
#include <string>

#include "xla_lite/base/stopwatch.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/write/plan_writer.h"
#include "xla_lite/pack_csv/pack_csv.h"
#include "xla_lite/report/analyze.h"
#include "xla_lite/report/diff/diff.h"
#include "xla_lite/report/render/explain.h"
#include "xla_lite/report/render/html.h"
#include "xla_lite/report/render/json.h"
#include "xla_lite/report/render/text.h"

namespace xla_lite {
namespace {

constexpr int kRuns = 7;

void Time(const char* feature, const std::function<void()>& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < kRuns; ++run) {
    const Stopwatch stopwatch;
    work();
    best = std::min(best, stopwatch.seconds());
  }
  std::cout << feature << ' ' << best << '\n';
}

void TimeAll(const std::string& dump, const std::string& name,
             const std::string& lifetimes) {
  const auto load = [&] { return LoadProgram(dump).value(); };
  const auto adopt = [&] { return AdoptPlan(load()).value(); };
  const auto report = [&](const ReportOptions& options = {}) {
    return PlanAndReport(load(), options).value();
  };
  Time("analyze", [&] { ToText(report()); });
  Time("minimize", [&] {
    ToText(report({.plan = {.scheduling = Scheduling::kMinimize}}));
  });
  Time("json", [&] { ToJson(report()); });
  Time("html", [&] { ToHtml(report({.lists_arrays = true})); });
  Time("output", [&] {
    const Program program = load();
    SerializePlan(program, MakePlan(program).value()).value();
  });
  Time("verify", adopt);
  Time("liveness", [&] { LivenessJson(adopt()); });
  Time("explain", [&] { Explain(adopt(), name).value(); });
  Time("diff", [&] {
    const auto summary = [&] {
      return DumpSummary{{report({.has_findings = false})}};
    };
    ToText(Compare(summary(), summary()));
  });
  Time("pack", [&] {
    std::ostringstream text;
    text << std::ifstream(lifetimes).rdbuf();
    pack::Pack(pack::ReadCsv(text.str()).value().problem).value();
  });
}

}  // namespace
}  // namespace xla_lite

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: time_features DUMP INSTRUCTION LIFETIMES.csv\n";
    return 2;
  }
  xla_lite::TimeAll(argv[1], argv[2], argv[3]);
}
