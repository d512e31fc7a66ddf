// xla_lite._native: converts arguments and results, and nothing else.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>
#include <stop_token>

#include "absl/functional/function_ref.h"
#include "python/interruptible.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/write/plan_writer.h"
#include "xla_lite/report/analyze.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/report/render/html.h"
#include "xla_lite/report/render/json.h"
#include "xla_lite/report/render/text.h"
#include "xla_lite/report/request.h"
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

// Reads on the calling thread, where a signal ends a wait for a pipe.
Analyzed Analyze(absl::FunctionRef<absl::StatusOr<Program>()> read,
                 const Request& request) {
  ReportOptions options = Unwrap(request.ToOptions());
  Program program = [&] {
    const nb::gil_scoped_release unlocked;
    return Unwrap(read());
  }();
  return RunInterruptibly([&](const std::stop_token& stop) {
    options.plan.stop = stop;
    return Analyzed(std::move(program), std::move(options));
  });
}

Analyzed AnalyzeFile(const nb::bytes& path, const Request& request) {
  const std::string input = ToString(path);
  return Analyze([&] { return LoadProgram(Unwrap(request.OneFile(input))); },
                 request);
}

Analyzed AnalyzeBytes(const nb::bytes& module, const nb::bytes& assignment,
                      const Request& request) {
  std::string bytes = ToString(module);
  if (assignment.size() > 0) {
    bytes = JoinProto(std::move(bytes), ToString(assignment));
  }
  return Analyze([&] { return ParseProgram(std::move(bytes)); }, request);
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
  m.def("analyze_file", &xla_lite::AnalyzeFile);
  m.def("analyze_bytes", &xla_lite::AnalyzeBytes);
  m.def("reschedule", &xla_lite::Reschedule);
  m.def("pack", &xla_lite::Pack, nb::arg(), nb::arg(), nb::arg().none(),
        nb::arg().none());
}
