// xla_lite._native: converts arguments and results, and nothing else.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <stop_token>

#include "python/interruptible.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/write/plan_writer.h"
#include "xla_lite/report/analyze.h"
#include "xla_lite/report/fit/fit_report.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/report/render/html.h"
#include "xla_lite/report/render/json.h"
#include "xla_lite/report/render/text.h"
#include "xla_lite/report/request.h"
#include "xla_lite/xla_pass/fit_for_xla.h"
#include "xla_lite/xla_pass/reschedule.h"

namespace xla_lite {
namespace {

namespace nb = nanobind;

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void Check(const absl::Status& status) {
  if (!status.ok()) throw Error(Printable(status.message()));
}

template <typename T>
T Unwrap(absl::StatusOr<T> result) {
  Check(result.status());
  return *std::move(result);
}

std::string ToString(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

nb::bytes ToBytes(const std::string& text) {
  return nb::bytes(text.data(), text.size());
}

struct Analyzed {
  Analyzed(Program read, ReportOptions parsed)
      : program(std::move(read)),
        options(std::move(parsed)),
        plans(Unwrap(MakePlans(program, options))),
        report(TryAndReport(program, plans, options)) {}

  std::string Html() const {
    return RunInterruptibly([&](const std::stop_token& stop) {
      ReportOptions detailed = options;
      detailed.lists_arrays = true;
      detailed.plan.stop = stop;
      return ToHtml(TryAndReport(program, plans, detailed));
    });
  }

  Program program;
  ReportOptions options;
  Plans plans;
  Report report;
};

struct Fitted {
  std::string Html() const {
    return RunInterruptibly([&](const std::stop_token& stop) {
      return FittedHtml(program, report.fit, {.stop = stop});
    });
  }

  Program program;
  FitReport report;
};

// Reads on the calling thread, where a signal ends a wait for a pipe.
Program ReadPath(const nb::bytes& path, const Request& request) {
  Check(request.ToOptions().status());
  const std::string input = ToString(path);
  const nb::gil_scoped_release unlocked;
  return Unwrap(LoadProgram(Unwrap(request.OneFile(input))));
}

Program ReadBytes(const nb::bytes& module, const nb::bytes& assignment,
                  const Request& request) {
  Check(request.ToOptions().status());
  std::string bytes = ToString(module);
  if (assignment.size() > 0) {
    bytes = JoinProto(std::move(bytes), ToString(assignment));
  }
  const nb::gil_scoped_release unlocked;
  return Unwrap(ParseProgram(std::move(bytes)));
}

Analyzed AnalyzeProgram(const Program& program, const Request& request) {
  ReportOptions options = Unwrap(request.ToOptions());
  return RunInterruptibly([&](const std::stop_token& stop) {
    options.plan.stop = stop;
    return Analyzed(program, std::move(options));
  });
}

// Returns work(FitOptions), with a percentage on standard error meanwhile.
template <typename Work>
auto RunFit(const Request& request, bool shows_progress, const Work& work) {
  FitOptions options = FitOptionsOf(Unwrap(request.ToOptions()).plan);
  std::atomic<int> shown = -1;
  if (shows_progress) {
    options.progress = [&](double fraction) {
      const int percent = static_cast<int>(100 * fraction);
      if (shown.exchange(percent) == percent) return;
      std::fprintf(stderr, "\r\x1b[Kxla-lite: %d%%", percent);
    };
  }
  return Unwrap(RunInterruptibly([&](const std::stop_token& stop) {
    options.stop = stop;
    auto result = work(options);
    if (shown >= 0) std::fputs("\r\x1b[K", stderr);
    return result;
  }));
}

int64_t ParseBudget(const std::string& size) {
  const absl::StatusOr<int64_t> bytes = ParseBytes(size);
  Check(WithContext(bytes.status(), "budget"));
  return *bytes;
}

Fitted FitProgram(const Program& program, int64_t budget,
                  const Request& request, bool shows_progress) {
  return {program,
          RunFit(request, shows_progress, [&](const FitOptions& options) {
            return FitAndReport(program, budget, options);
          })};
}

// As text and as JSON.
std::pair<std::string, std::string> TradeOffOf(const Program& program,
                                               const Request& request,
                                               bool shows_progress) {
  const TradeOff curve =
      RunFit(request, shows_progress, [&](const FitOptions& options) {
        return ReportTradeOff(program, options);
      });
  return {ToText(curve), ToJson(curve)};
}

// The members of FittedProto. The budget is in memory_analysis()'s terms.
std::tuple<std::optional<nb::bytes>, std::optional<int64_t>, std::string>
FitInXla(const nb::bytes& module, const std::string& backend, int64_t budget,
         int effort, const std::stop_source& abandoned) {
  std::string bytes = ToString(module);
  const FittedProto result = Unwrap(RunInterruptibly(
      [&](const std::stop_token& stop) {
        return FitForXla(
            std::move(bytes), budget,
            {.backend = BackendFromName(backend).value_or(Backend::kUnknown),
             .counts_constants = false,
             .effort = effort,
             .stop = stop});
      },
      abandoned.get_token()));
  return {result.module ? std::optional(ToBytes(*result.module)) : std::nullopt,
          result.device_bytes, Printable(result.message)};
}

// The new module, if there is one, and what to log.
std::pair<std::optional<nb::bytes>, std::string> Reschedule(
    const nb::bytes& module, const std::string& backend, int effort,
    bool loses_donations, const std::stop_source& abandoned) {
  std::string bytes = ToString(module);
  std::string message;
  const std::optional<std::string> result = Unwrap(RunInterruptibly(
      [&](const std::stop_token& stop) {
        return RescheduleForXla(
            std::move(bytes),
            {.backend = BackendFromName(backend).value_or(Backend::kUnknown),
             .effort = effort,
             .loses_donations = loses_donations,
             .stop = stop,
             .log = [&](absl::string_view line) {
               message = Printable(line);
             }});
      },
      abandoned.get_token()));
  return {result ? std::optional(ToBytes(*result)) : std::nullopt, message};
}

// The offsets, the height, the floor and the outcome.
std::tuple<std::vector<int64_t>, int64_t, int64_t, std::string> Pack(
    const std::vector<std::tuple<int64_t, int64_t, int64_t>>& buffers,
    int64_t alignment, std::optional<int64_t> capacity,
    std::optional<double> timeout) {
  pack::Problem problem;
  for (const auto& [lower, upper, size] : buffers) {
    problem.items.push_back({{{lower, upper}}, size, alignment});
  }
  const auto run = [&](const std::stop_token& stop) {
    return pack::Pack(problem,
                      {.capacity = capacity, .timeout = timeout, .stop = stop});
  };
  // So few are usually packed in less time than a thread takes to start, and
  // at worst in a third of a second.
  constexpr size_t kMaxBuffersWithoutThread = 100;
  const bool is_brief = !timeout && buffers.size() <= kMaxBuffersWithoutThread;
  const pack::Packing packing = Unwrap(is_brief ? [&] {
    const nb::gil_scoped_release unlocked;
    return run({});
  }()
                                                : RunInterruptibly(run));
  std::vector<int64_t> offsets;
  offsets.reserve(packing.locations.size());
  for (const auto& location : packing.locations) {
    offsets.push_back(location.offset);
  }
  return {std::move(offsets), packing.height, packing.floor,
          std::string(OutcomeName(packing.outcome))};
}

void BindRequest(nb::module_& m) {
  nb::class_<Request>(m, "Request")
      .def(nb::init<>())
      .def_rw("module", &Request::module)
      .def_rw("backend", &Request::backend)
      .def_rw("alignment", &Request::alignment, nb::arg().none())
      .def_rw("plan", &Request::plan)
      .def_rw("schedule", &Request::schedule)
      .def_rw("effort", &Request::effort)
      .def_rw("budget", &Request::budget, nb::arg().none())
      .def_rw("pass_loses_donations", &Request::pass_loses_donations);
}

void BindAnalyzed(nb::module_& m) {
  nb::class_<Analyzed>(m, "Analyzed")
      .def("text", [](const Analyzed& a) { return ToText(a.report); })
      .def("json", [](const Analyzed& a) { return ToJson(a.report); })
      .def("html", &Analyzed::Html)
      .def("passes", [](const Analyzed& a) { return a.report.passes(); })
      .def("device_bytes",
           [](const Analyzed& a) { return a.report.judged().device.total(); })
      .def("plan_proto", [](const Analyzed& a) {
        return ToBytes(Unwrap(SerializePlan(a.program, a.plans.ours)));
      });
}

void BindFitted(nb::module_& m) {
  nb::class_<Fitted>(m, "Fitted")
      .def("text", [](const Fitted& f) { return ToText(f.report); })
      .def("json", [](const Fitted& f) { return ToJson(f.report); })
      .def("html", &Fitted::Html)
      .def("plan_proto", [](const Fitted& f) {
        return ToBytes(Unwrap(SerializePlan(f.program, f.report.fit.plan)));
      });
}

}  // namespace
}  // namespace xla_lite

NB_MODULE(_native, m) {
  namespace nb = nanobind;
  const nb::exception<xla_lite::Error> error(m, "Error", PyExc_ValueError);
  // A report that a global still holds at exit is no leak.
  nb::set_leak_warnings(false);
  m.attr("version") = XLA_LITE_VERSION;
  m.attr("max_effort") = xla_lite::kMaxEffort;
  m.attr("pass_attribute") = std::string(xla_lite::Module::kPassAttribute);
  nb::class_<std::stop_source>(m, "Stop")
      .def(nb::init<>())
      .def("request", [](std::stop_source& stop) { stop.request_stop(); });
  xla_lite::BindRequest(m);
  xla_lite::BindAnalyzed(m);
  xla_lite::BindFitted(m);
  const nb::class_<xla_lite::Program> program(m, "Program");
  m.def("read_path", &xla_lite::ReadPath);
  m.def("read_bytes", &xla_lite::ReadBytes);
  m.def("parse_budget", &xla_lite::ParseBudget);
  m.def("format_bytes", &xla_lite::FormatBytes);
  m.def("analyze", &xla_lite::AnalyzeProgram);
  m.def("fit", &xla_lite::FitProgram);
  m.def("trade_off", &xla_lite::TradeOffOf);
  m.def("fit_in_xla", &xla_lite::FitInXla);
  m.def("reschedule", &xla_lite::Reschedule);
  m.def("pack", &xla_lite::Pack, nb::arg(), nb::arg(), nb::arg().none(),
        nb::arg().none());
}
