// The report as plain data. Text, JSON and HTML are three views of it.
#ifndef XLA_LITE_REPORT_MODEL_REPORT_H_
#define XLA_LITE_REPORT_MODEL_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "xla_lite/analysis/cost.h"
#include "xla_lite/plan/plan.h"

namespace xla_lite {

// A place in the user's program. Any part may be unknown.
struct Site {
  std::string op_name;
  std::string source;  // "file:line", outside installed packages if possible.
  std::string function;
  int32_t frame = -1;  // The innermost, in Report::frames.
};

struct Frame {
  std::string file;
  std::string function;
  int32_t line = 0;
  int32_t parent = -1;
};

// An array that must lie where a parameter or output does takes its kind.
enum class ArrayKind : uint8_t { kParameter, kOutput, kConstant, kTemp };
inline constexpr const char* kArrayKindNames[] = {"parameter", "output",
                                                  "constant", "temp"};

// Why an array is in memory.
enum class ArrayRole : uint8_t {
  kArgument,
  kOutput,
  kConstant,
  kResidual,  // Made in the forward pass, and kept for the backward pass.
  kGradient,  // Made in the backward pass.
  kStacked,   // A row for each step of a loop, and not for a backward pass.
  kWorking,
  kGathered,  // From other devices.
};
inline constexpr const char* kArrayRoleNames[] = {
    "argument", "output",  "constant", "residual",
    "gradient", "stacked", "working",  "gathered"};

struct Array {
  ValueId value;  // Invalid in a report that was read back.
  std::string name;
  std::string shape;
  Site site;
  ArrayKind kind = ArrayKind::kTemp;
  ArrayRole role = ArrayRole::kWorking;
  bool is_donated = false;
  Color color = Color(0);
  Slice slice;
  int64_t unpadded_size = 0;
  LiveRange range;
  // When the slice counts as this array's. Unlike `range`, it gives the slot of
  // an overwrite to the result alone, and all slots to a constant.
  pack::Interval held;
};

// One memory space, and the moment when most of it is in use.
struct Space {
  Color color = Color(0);
  std::string name;
  MemoryKind kind = MemoryKind::kDevice;
  Bytes bytes;
  Slot peak_slot = 0;
  std::string peak_instruction;
  Site peak_site;
  int64_t peak_bytes = 0;
  std::vector<Array> peak;  // Largest first.
};

// Device bytes by cause. The first four add up to the total.
struct Breakdown {
  int64_t fixed = 0;   // Parameters, outputs and constants.
  int64_t needed = 0;  // Temp that the best order tried needs as well.
  int64_t order = 0;
  int64_t packing = 0;
  int64_t padding = 0;               // Part of the above, at the peak.
  std::optional<int64_t> any_order;  // Temp that every order needs.
};

enum class FindingKind : uint8_t {
  kCopy,
  kDonation,
  kOrder,
  kPadding,
  kSplat,
  kResiduals,
  kStacked,
  kIntermediate,
  kBroadcast,
  kSharding,
  kPacking,
};
inline constexpr const char* kFindingKindNames[] = {
    "copy",    "donation",     "order",     "padding",  "splat",  "residuals",
    "stacked", "intermediate", "broadcast", "sharding", "packing"};

struct Finding {
  FindingKind kind = FindingKind::kCopy;
  int64_t bytes = 0;
  // Whether `bytes` is the fall in device memory that the advice is expected to
  // bring. If not, they are only the bytes involved.
  bool is_saving = false;
  // What findings are ranked by: a saving, or else the most that it could be.
  int64_t fall = 0;
  std::string message;
  std::string advice;
  std::string instruction;
  Site site;
  std::vector<std::string> arrays;  // All that it is about, by name.
};

// One of the changes that together meet a budget.
struct BudgetStep {
  Finding finding;           // Its `bytes` allow for the steps before it.
  int64_t device_bytes = 0;  // Expected after this step.
};

enum class Author : uint8_t { kOurs, kXla, kStored };
inline constexpr const char* kAuthorNames[] = {"ours", "xla", "stored"};

struct PlanSummary {
  Author author = Author::kOurs;  // kStored: ours, from an earlier run.
  Bytes bytes;                    // Over all memory spaces.
  Bytes device;
};

struct Report {
  const PlanSummary& judged() const { return judges_stored ? *stored : ours; }
  bool is_over_budget() const {
    return budget && judged().device.total() > *budget;
  }
  bool passes() const { return unsafe.empty() && !is_over_budget(); }

  std::string module;
  std::string file;
  Backend backend = Backend::kUnknown;
  int64_t computations = 0;
  int64_t instructions = 0;
  int64_t devices = 1;  // That the module is split over. Sizes are for each.
  bool is_estimate = false;
  std::vector<std::string> notes;  // What limits the figures, in sentences.
  std::string unsafe;              // Why the stored plan is, if it is.

  PlanSummary ours;
  Floor floor;  // Of device memory.
  std::optional<PlanSummary> stored;
  bool judges_stored = false;
  std::optional<int64_t> budget;
  std::optional<Cost> cost;  // Of the module as it was read, if asked for.
  std::optional<double> read_seconds;  // Set if timings were asked for.
  Timings timings;                     // Of our plan.

  // All that follows is about the judged plan.
  std::vector<Space> spaces;  // Device memory first.
  // What owns each parameter, output and constant allocation.
  std::vector<Array> fixed;
  std::optional<Breakdown> breakdown;  // None if the plan's order is unknown.
  std::vector<Finding> findings;       // By their fall, largest first.
  // Only over budget. The last step meets the budget, unless none can.
  std::vector<BudgetStep> steps;
  std::vector<Frame> frames;

  // Only under ReportOptions::lists_arrays. Arrays are in the order of their
  // allocations and offsets.
  IdVector<AllocationId, Allocation> allocations;
  std::vector<Array> arrays;
};

// The reports of a dump folder, largest first.
struct DumpSummary {
  std::vector<Report> reports;
  std::vector<std::string> errors;  // One for each file that gave no report.
  bool is_folder = false;           // False for one module that the user chose.
};

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_REPORT_H_
