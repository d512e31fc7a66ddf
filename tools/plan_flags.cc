#include "tools/plan_flags.h"

#include <bit>

#include "xla_lite/io/dump/dump_folder.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/report/model/dump_summary.h"

namespace xla_lite::tools {
namespace {

constexpr int kMaxThreads = 1024;

}  // namespace

Argument InputArgument(Path& input) {
  return {"INPUT", &input,
          "HLO as text or proto, a dump folder, a profile, or - for standard "
          "input"};
}

void PlanFlags::DeclareTarget(Command& command) {
  command.arguments.insert(
      command.arguments.end(),
      {{"--module", &module, "One module of a folder, by name or number",
        "NAME"},
       {"--backend",
        &backend,
        "By default, what the dump's name or contents say",
        "",
        {"cpu", "gpu", "tpu"}},
       {"--alignment", &alignment,
        "Of our offsets; by default 64 on CPU, else 256", "N"}});
}

void PlanFlags::DeclarePlanning(Command& command) {
  DeclareTarget(command);
  command.arguments.insert(
      command.arguments.end(),
      {{"--plan",
        &plan,
        "Which plan to judge; by default the file's, if it has one",
        "",
        {"xla", "ours"}},
       {"--schedule",
        &schedule,
        "Keep the module's order, or search for the least memory",
        "",
        {"keep", "minimize"}},
       {"--effort", &effort, "Search N times as long for an order", "N"},
       {"--threads", &threads, "By default one per core; results are the same",
        "N"}});
}

absl::StatusOr<ReportOptions> PlanFlags::ToOptions(Console& console) const {
  if (effort < 1 || effort > kMaxEffort) {
    return Invalid("--effort must be from 1 to ", kMaxEffort);
  }
  if (threads > kMaxThreads) {
    return Invalid("--threads must be at most ", kMaxThreads);
  }
  ReportOptions options;
  if (alignment) {
    if (*alignment < 1 || *alignment > kMaxAlignment ||
        !std::has_single_bit(static_cast<uint64_t>(*alignment))) {
      return Invalid("--alignment must be a power of two up to ",
                     kMaxAlignment);
    }
    options.plan.target.alignment = [bytes = *alignment](Color) {
      return bytes;
    };
  }
  options.plan.target.backend =
      BackendFromName(backend).value_or(Backend::kUnknown);
  if (schedule == "minimize") options.plan.scheduling = Scheduling::kMinimize;
  options.plan.effort = effort;
  options.plan.threads = threads;
  options.plan.progress = [&console](double fraction) {
    console.ShowProgress(fraction);
  };
  if (plan == "xla") options.judge = PlanChoice::kStored;
  if (plan == "ours") options.judge = PlanChoice::kOurs;
  return options;
}

bool PlanFlags::IsWholeFolder(const Path& input) const {
  return module.empty() && IsFolderOfModules(input.text);
}

absl::StatusOr<std::vector<std::string>> PlanFlags::Files(
    const Path& input) const {
  if (IsFolderOfModules(input.text)) return ListFiles(input.text, module);
  if (module.empty()) return std::vector{input.text};
  return Invalid("--module chooses within a folder, which ", input.text,
                 " is not");
}

absl::StatusOr<std::string> PlanFlags::OneFile(const Path& input) const {
  XLA_LITE_ASSIGN_OR_RETURN(const auto files, Files(input));
  if (files.size() == 1) return files[0];
  return Invalid(input.text, " holds ", files.size(),
                 " modules; `xla-lite analyze` lists them, and --module "
                 "chooses one");
}

}  // namespace xla_lite::tools
