#include "xla_lite/report/model/describe.h"

#include <set>

#include "absl/algorithm/container.h"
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
  const Module& module = *program.module;
  if (module.devices > 1 && !program.is_unoptimized &&
      absl::c_none_of(module[module.entry].parameters, [&](InstructionId id) {
        return module.ShardsOf(id).has_value();
      })) {
    notes.emplace_back(
        "This file does not say which arguments are replicated. A dump made "
        "with --xla_dump_hlo_as_proto does.");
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

Report DescribePlans(const Program& program, const Plans& plans,
                     const BufferTable& table, const ReportOptions& options) {
  Report report;
  report.module = program.module->name;
  report.file = program.path;
  report.backend = plans.ours.backend();
  report.computations = std::ssize(program.module->computations());
  report.instructions = std::ssize(program.module->instructions());
  // Before partitioning, sizes are those of all devices together.
  if (!program.is_unoptimized) report.devices = program.module->devices;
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
  if (options.has_cost)
    report.cost = CostModel(*program.module, report.backend).OfModule();

  report.spaces = table.Spaces();
  if (options.lists_fixed) report.fixed = table.Fixed();
  report.frames = FramesOf(plans.judged().module());
  if (options.lists_arrays) {
    report.allocations = plans.judged().allocations();
    report.arrays = table.All();
  }
  return report;
}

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

}  // namespace xla_lite
