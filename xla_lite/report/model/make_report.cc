#include "xla_lite/report/model/make_report.h"

#include <functional>
#include <iterator>
#include <set>

#include "absl/algorithm/container.h"
#include "xla_lite/base/cancel.h"
#include "xla_lite/base/parallel.h"
#include "xla_lite/report/findings/findings.h"
#include "xla_lite/report/model/buffer_table.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

PlanSummary Summarize(const Plan& plan, Author author) {
  return {author, plan.bytes(), plan.bytes(MemoryKind::kDevice)};
}

std::string EstimateNote(const Program& program, const Plan& plan) {
  std::string note = "This is an estimate: XLA has yet to ";
  if (program.is_unoptimized) {
    absl::StrAppend(&note,
                    program.module->has_shardings ? "partition and " : "",
                    "fuse the module",
                    program.module->has_shardings
                        ? ", so sizes may be those of all devices together."
                        : ", which usually lowers temp.");
  } else {
    note += "prepare the module for buffer assignment.";
  }
  std::vector<std::string> added;
  const Repairs& repairs = plan.repairs();
  if (repairs.copies > 0) added.push_back(Count(repairs.copies, "copy"));
  if (repairs.cloned_computations > 0) {
    added.push_back(Count(repairs.cloned_computations, "cloned computation"));
  }
  if (added.empty()) return note;
  return absl::StrCat(note, " A safe plan took ", Enumerate(added), ".");
}

std::vector<std::string> UnknownOpcodes(const Module& module) {
  std::set<std::string> names;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.opcode == Opcode::kUnknown) {
      names.emplace(instruction.opcode_name());
    }
  }
  return {names.begin(), names.end()};
}

void DescribeArrays(const Plan& plan, bool lists_arrays, Report& report) {
  const BufferTable table(plan);
  report.spaces = table.Spaces();
  report.fixed = table.Fixed();
  report.frames = FramesOf(plan.module());
  if (!lists_arrays) return;
  report.allocations = plan.allocations();
  report.arrays = table.All();
}

// A stored plan can go below our floors, since XLA shares what only its own
// emitters make safe. Lowered to that plan, a floor is still one.
void LowerFloors(const Plans& plans, Report& report) {
  const int64_t temp = report.stored->device.temp;
  Floor& floor = report.floor;
  const bool is_one_order = plans.stored->schedule() == plans.ours.schedule();
  if ((is_one_order ? floor.this_order : floor.any_order.value_or(0)) <= temp)
    return;
  if (is_one_order) floor.this_order = temp;
  if (floor.any_order) floor.any_order = std::min(*floor.any_order, temp);
  report.notes.push_back(absl::StrCat(
      "No plan of ours can be as small as ", PlanName(report.stored->author),
      ", which shares more than our rules allow. Its temp stands in for the "
      "floor."));
}

// Our plan in the order of the stored one, if that is judged and ours was
// reordered. The stored plan's figures then do not depend on the search.
std::optional<Plan> PlanInStoredOrder(const Program& program,
                                      const Plans& plans, Options options) {
  if (!plans.judges_stored || !plans.stored->order_is_known() ||
      (options.scheduling == Scheduling::kKeep && !options.schedule)) {
    return std::nullopt;
  }
  options.scheduling = Scheduling::kKeep;
  options.schedule.reset();
  options.budget.reset();
  absl::StatusOr<Plan> plan = MakePlan(program, options);
  if (!plan.ok()) return std::nullopt;
  return *std::move(plan);
}

// Options under which planning again changes nothing.
Options TrialOptions(const Plans& plans, const ReportOptions& options) {
  Options trial;
  trial.target = plans.ours.target();
  trial.threads = options.plan.threads;
  trial.stop = options.plan.stop;
  trial.schedule = plans.judged().schedule();
  return trial;
}

// Our plan in another order that is cheap to find, unless one was searched for.
std::optional<Plan> QuicklyReordered(const Plan& ours) {
  if (ours.floor().any_order || DeviceTemp(ours) < LargeSize(ours))
    return std::nullopt;
  absl::StatusOr<Plan> plan = ReorderQuickly(ours);
  if (!plan.ok()) return std::nullopt;
  return *std::move(plan);
}

// `order_floor` is our floor in the order of the judged plan.
Breakdown BreakDown(const Report& report, int64_t order_floor,
                    int64_t best_temp) {
  const int64_t temp = report.judged().device.temp;
  Breakdown breakdown;
  breakdown.fixed = report.judged().device.total() - temp;
  for (const Space& space : report.spaces) {
    if (space.kind != MemoryKind::kDevice) continue;
    for (const Array& array : space.peak) {
      breakdown.padding += array.slice.size - array.unpadded_size;
    }
  }
  breakdown.any_order = report.floor.any_order;
  const int64_t this_order = std::min(order_floor, temp);
  breakdown.packing = temp - this_order;
  breakdown.needed = std::min(this_order, best_temp);
  breakdown.order = this_order - breakdown.needed;
  return breakdown;
}

void Judge(const Program& program, const Plans& plans,
           const ReportOptions& options, Report& report) {
  const Plan& plan = plans.judged();
  const std::optional<Plan> kept =
      PlanInStoredOrder(program, plans, options.plan);
  const Plan& in_order = kept ? *kept : plans.ours;
  std::optional<int64_t> baseline;
  if (in_order.schedule() == plan.schedule())
    baseline = in_order.device_bytes();
  std::optional<Plan> quick;
  std::vector<Finding> donations;
  std::vector<Finding> copies;
  const std::function<void()> tasks[] = {
      [&] { quick = QuicklyReordered(plans.ours); },
      [&] {
        donations = FindDonations(plan, TrialOptions(plans, options), baseline);
      },
      [&] { DescribeArrays(plan, options.lists_arrays, report); },
      [&] { copies = FindCopies(plan); },
  };
  ParallelFor(std::size(tasks), options.plan.threads,
              [&](size_t task) { tasks[task](); });
  if (plan.order_is_known()) {
    const int64_t best_temp = std::min(DeviceTemp(plans.ours),
                                       DeviceTemp(quick ? *quick : plans.ours));
    report.breakdown =
        BreakDown(report, in_order.floor().this_order, best_temp);
  }

  const auto add = [&](std::vector<Finding> findings) {
    absl::c_move(findings, std::back_inserter(report.findings));
  };
  add(FindOrder(program, plans, quick ? &*quick : nullptr, options, report));
  add(std::move(donations));
  add(std::move(copies));
  add(FindPadding(plan, report));
  add(FindSplats(plan));
  absl::c_stable_sort(report.findings, [](const Finding& a, const Finding& b) {
    return a.bytes > b.bytes;
  });
}

}  // namespace

std::vector<std::string> NotesOn(const Program& program, const Plan& plan) {
  std::vector<std::string> notes;
  if (plan.is_estimate()) notes.push_back(EstimateNote(program, plan));
  if (plan.backend() == Backend::kUnknown) {
    notes.emplace_back(
        "The backend is unknown, so results overwrite operands only where "
        "that is safe on every backend, and the default alignment is 256. "
        "--backend names it.");
  }
  if (const auto unknown = UnknownOpcodes(plan.module()); !unknown.empty()) {
    notes.push_back(absl::StrCat(
        "Unknown opcodes are taken to write new arrays and share nothing: ",
        Enumerate(unknown), "."));
  }
  if (!plan.order_is_known()) {
    notes.emplace_back(
        "The dump has no schedule. The stored sizes and offsets are real, but "
        "live ranges and the peak are those of an order of ours.");
  }
  if (!plan.not_proved().empty()) {
    notes.push_back(
        absl::StrCat("Safe only under some emitters: ",
                     Count(std::ssize(plan.not_proved()), "overwrite"),
                     ", as XLA decided. `xla-lite verify` lists them."));
  }
  return notes;
}

Report MakeReport(const Program& program, const Plans& plans,
                  const ReportOptions& options) {
  Report report;
  report.module = program.module->name;
  report.file = program.path;
  report.backend = plans.ours.backend();
  report.computations = std::ssize(program.module->computations());
  report.instructions = std::ssize(program.module->instructions());
  report.is_estimate = plans.judged().is_estimate();
  report.notes = NotesOn(program, plans.judged());
  report.unsafe = plans.unsafe;
  report.ours = Summarize(plans.ours, Author::kOurs);
  report.floor = plans.ours.floor();
  if (plans.stored) {
    report.stored = Summarize(*plans.stored, StoredAuthor(program));
    LowerFloors(plans, report);
  }
  report.judges_stored = plans.judges_stored;
  report.budget = options.plan.budget;
  report.read_seconds = options.read_seconds;
  report.timings = plans.ours.timings();
  if (options.has_findings) {
    Judge(program, plans, options, report);
  } else {
    DescribeArrays(plans.judged(), options.lists_arrays, report);
  }
  return report;
}

absl::StatusOr<Report> MakeReport(const Program& program,
                                  const ReportOptions& options) {
  XLA_LITE_ASSIGN_OR_RETURN(const Plans plans, MakePlans(program, options));
  Report report = MakeReport(program, plans, options);
  XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(options.plan.stop));
  return report;
}

}  // namespace xla_lite
