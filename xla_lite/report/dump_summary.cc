#include "xla_lite/report/dump_summary.h"

#include <filesystem>
#include <mutex>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "xla_lite/base/parallel.h"
#include "xla_lite/base/stopwatch.h"
#include "xla_lite/io/dump/dump_folder.h"
#include "xla_lite/io/dump/dump_name.h"
#include "xla_lite/io/dump/profile.h"
#include "xla_lite/io/file.h"
#include "xla_lite/io/load.h"
#include "xla_lite/report/analyze.h"
#include "xla_lite/report/render/json.h"

namespace xla_lite {
namespace {

absl::StatusOr<Report> ReportOnFile(const std::string& file,
                                    ReportOptions options) {
  XLA_LITE_ASSIGN_OR_RETURN(const Program program,
                            LoadForReport(file, options));
  absl::StatusOr<Report> report = PlanAndReport(program, options);
  XLA_LITE_RETURN_IF_ERROR(WithContext(report.status(), file));
  return report;
}

absl::StatusOr<DumpSummary> SummarizeFolder(const std::string& folder,
                                            const std::string& module,
                                            const ReportOptions& options) {
  XLA_LITE_ASSIGN_OR_RETURN(const auto files, ListFiles(folder, module));
  DumpSummary summary = MakeDumpSummary(files, options);
  summary.is_folder = module.empty();
  return summary;
}

absl::StatusOr<DumpSummary> ReadSaved(absl::string_view json,
                                      const std::string& module) {
  XLA_LITE_ASSIGN_OR_RETURN(DumpSummary summary, ParseSavedReports(json));
  if (module.empty()) return summary;
  summary.is_folder = false;
  if (summary.reports.size() == 1) return summary;
  std::vector<DumpedModule> modules;
  modules.reserve(summary.reports.size());
  for (const Report& report : summary.reports) {
    modules.push_back({std::string(DumpName(report.file).module), report.file});
  }
  XLA_LITE_ASSIGN_OR_RETURN(const DumpedModule one,
                            SelectModule(modules, module));
  std::erase_if(summary.reports,
                [&](const Report& report) { return report.file != one.path; });
  summary.errors.clear();
  return summary;
}

// A proto can start with "\n{", but holds bytes that JSON cannot.
bool LooksLikeJson(absl::string_view bytes) {
  absl::string_view head = bytes.substr(0, 4096);
  absl::ConsumePrefix(&head, "\xEF\xBB\xBF");
  return absl::StartsWith(absl::StripLeadingAsciiWhitespace(head), "{") &&
         absl::c_none_of(head, [](char c) {
           return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
         });
}

absl::StatusOr<DumpSummary> SummarizeFile(const std::string& path,
                                          const std::string& module,
                                          const ReportOptions& options) {
  if (!ProfileHolding(path).empty()) return MakeDumpSummary({path}, options);
  const std::string name = path == "-" ? "standard input" : path;
  absl::StatusOr<std::string> bytes = ReadPlainFile(path);
  XLA_LITE_RETURN_IF_ERROR(WithContext(bytes.status(), name));
  if (LooksLikeJson(*bytes)) {
    absl::StatusOr<DumpSummary> saved = ReadSaved(*bytes, module);
    XLA_LITE_RETURN_IF_ERROR(WithContext(saved.status(), name));
    return saved;
  }
  // A file may have its plan beside it, but a pipe can be read only once.
  std::error_code missing;
  if (std::filesystem::is_regular_file(path, missing)) {
    return MakeDumpSummary({path}, options);
  }
  XLA_LITE_ASSIGN_OR_RETURN(const Program program,
                            ParseProgram(*std::move(bytes), name));
  XLA_LITE_ASSIGN_OR_RETURN(Report report, PlanAndReport(program, options));
  return DumpSummary{{std::move(report)}, {}};
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ListFiles(const std::string& folder,
                                                   const std::string& module) {
  XLA_LITE_ASSIGN_OR_RETURN(std::vector<DumpedModule> modules,
                            ListModules(folder));
  if (!module.empty()) {
    XLA_LITE_ASSIGN_OR_RETURN(DumpedModule one, SelectModule(modules, module));
    modules = {std::move(one)};
  }
  std::vector<std::string> files;
  files.reserve(modules.size());
  for (DumpedModule& each : modules) files.push_back(std::move(each.path));
  return files;
}

absl::StatusOr<DumpSummary> LoadDumpSummary(const std::string& path,
                                            const std::string& module,
                                            const ReportOptions& options) {
  return IsFolderOfModules(path) ? SummarizeFolder(path, module, options)
                                 : SummarizeFile(path, module, options);
}

absl::StatusOr<Program> LoadForReport(const std::string& path,
                                      ReportOptions& options) {
  const Stopwatch stopwatch;
  absl::StatusOr<Program> program = LoadProgram(path);

  if (options.read_seconds) options.read_seconds = stopwatch.seconds();
  return program;
}

DumpSummary MakeDumpSummary(const std::vector<std::string>& files,
                            const ReportOptions& options) {
  ReportOptions each = options;
  if (files.size() > 1) {
    each.plan.threads = 1;
    each.plan.progress = nullptr;
  }
  std::vector<absl::StatusOr<Report>> results(files.size());
  std::mutex mutex;
  double done = 0;
  ParallelFor(files.size(), options.plan.threads, [&](size_t i) {
    results[i] = ReportOnFile(files[i], each);
    if (!options.plan.progress) return;
    const std::lock_guard<std::mutex> lock(mutex);
    options.plan.progress(++done / static_cast<double>(files.size()));
  });

  DumpSummary summary;
  for (absl::StatusOr<Report>& result : results) {
    if (result.ok()) {
      summary.reports.push_back(*std::move(result));
    } else {
      summary.errors.emplace_back(result.status().message());
    }
  }
  absl::c_stable_sort(summary.reports, [](const Report& a, const Report& b) {
    return a.judged().device.total() > b.judged().device.total();
  });
  return summary;
}

}  // namespace xla_lite
