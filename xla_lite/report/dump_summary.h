// From files and dump folders to reports.
#ifndef XLA_LITE_REPORT_DUMP_SUMMARY_H_
#define XLA_LITE_REPORT_DUMP_SUMMARY_H_

#include <string>
#include <vector>

#include "xla_lite/report/model/plans.h"

namespace xla_lite {

// One file per module of a dump folder, or only that of `module`.
absl::StatusOr<std::vector<std::string>> ListFiles(const std::string& folder,
                                                   const std::string& module);

// Reads and reports on each file, on all of the options' threads. Progress is
// told the fraction of the files done, by one thread at a time.
DumpSummary MakeDumpSummary(const std::vector<std::string>& files,
                            const ReportOptions& options = {});

// The reports on a folder or a module's file, or those saved in a JSON file.
// `module`, unless empty, chooses one from a folder or a saved folder.
absl::StatusOr<DumpSummary> LoadDumpSummary(const std::string& path,
                                            const std::string& module,
                                            const ReportOptions& options = {});

// LoadProgram, which also fills in `options.read_seconds` if that is set.
absl::StatusOr<Program> LoadForReport(const std::string& path,
                                      ReportOptions& options);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_DUMP_SUMMARY_H_
