#include "xla_lite/verify/verify.h"

#include "xla_lite/base/status.h"
#include "xla_lite/ir/validate.h"
#include "xla_lite/verify/machine.h"
#include "xla_lite/verify/places.h"

namespace xla_lite {
namespace {

// Releases before those with 64-bit instruction ids aligned less.
bool IsFromOldRelease(const Module& module) {
  const int64_t id = module.origin(module[module.entry].root).file_id;
  return id >= 0 && id >> 32 == 0;
}

int64_t LeastAlignment(const Module& module, bool has_schedule,
                       const VerifyOptions& options) {
  constexpr int64_t kCpuAlignment = 64;
  constexpr int64_t kGpuAlignment = 256;
  constexpr int64_t kOldCpuAlignment = 16;
  constexpr int64_t kOldGpuAlignment = 128;
  if (options.strict) {
    return options.backend == Backend::kCpu ? kCpuAlignment : kGpuAlignment;
  }
  const bool is_old = !has_schedule || IsFromOldRelease(module);
  switch (options.backend) {
    case Backend::kCpu:
      return is_old ? kOldCpuAlignment : kCpuAlignment;
    case Backend::kGpu:
      return is_old ? kOldGpuAlignment : kGpuAlignment;
    case Backend::kTpu:
      return 1;
    case Backend::kUnknown:
      break;
  }
  return kOldCpuAlignment;
}

void ListOmissions(const verify::Places& places, bool has_schedule,
                   const VerifyOptions& options,
                   std::vector<std::string>& not_checked) {
  if (!has_schedule) {
    not_checked.emplace_back(
        "whether values that share bytes are live at different times, since "
        "the file has no schedule (sizes, bounds, alignment, colors, kinds of "
        "allocation, in-place updates, loop state, and overlap among the "
        "operands and results of each instruction were checked)");
  }
  if (places.shares_stack()) {
    not_checked.emplace_back(
        "the lifetimes of values that share a thread-local allocation");
  }
  if (options.strict) return;
  if (options.backend == Backend::kUnknown) {
    not_checked.emplace_back(
        "the alignment and sharing rules of one backend, since it is unknown: "
        "what any backend allows was accepted");
  }
  if (options.backend == Backend::kTpu && !options.alignment) {
    not_checked.emplace_back("alignment, which is not public for TPUs");
  }
}

}  // namespace

absl::StatusOr<Verdict> Verify(const Module& module, const Schedule* schedule,
                               const Assignment& assignment,
                               const VerifyOptions& options) {
  const bool has_schedule = schedule != nullptr;
  if (has_schedule) {
    XLA_LITE_RETURN_IF_ERROR(ValidateSchedule(module, *schedule));
  }
  verify::Places places(module, assignment, options);
  XLA_LITE_RETURN_IF_ERROR(
      places.Check(LeastAlignment(module, has_schedule, options)));
  XLA_LITE_ASSIGN_OR_RETURN(Verdict verdict,
                            verify::Execute(module, schedule, places, options));
  verdict.values = std::ssize(assignment.placements);
  ListOmissions(places, has_schedule, options, verdict.not_checked);
  return verdict;
}

}  // namespace xla_lite
