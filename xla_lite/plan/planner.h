#ifndef XLA_LITE_PLAN_PLANNER_H_
#define XLA_LITE_PLAN_PLANNER_H_

#include "xla_lite/assign/buffers.h"
#include "xla_lite/passes/copy_insertion/insert_copies.h"
#include "xla_lite/passes/schedule/scheduler.h"
#include "xla_lite/plan/plan.h"

namespace xla_lite {

// Runs the stages that fill in a Plan. Used once.
class Planner {
 public:
  Planner(const Program& program, const Options& options);

  absl::StatusOr<Plan> Make() &&;
  absl::StatusOr<Plan> Adopt() &&;
  absl::StatusOr<Plan> ReorderQuickly(const Plan& given) &&;

 private:
  // One order, planned.
  struct Draft {
    Schedule schedule;
    Analysis analysis;
    Buffers buffers;
    Assignment assignment;
    std::map<Color, Floor> floors;
    double seconds = 0;
    bool is_verified = false;
  };

  bool has_order() const {
    return options_.schedule || program_.module->schedule;
  }

  Bytes DeviceBytes(const Draft& draft) const {
    return BytesIn(MemoryKind::kDevice, plan_.backend(), draft.assignment);
  }

  absl::StatusOr<Schedule> StartingOrder();
  void Replace(Rewritten rewritten, Schedule& schedule);
  absl::StatusOr<Draft> DraftWithRepairs(Schedule schedule);
  absl::StatusOr<Draft> MakeDraft(
      Schedule schedule, pack::Effort effort = pack::Effort::kQuick) const;
  absl::Status Check(Draft& draft);
  absl::Status Reorder(Draft& draft);
  absl::Status Offer(Schedule schedule, pack::Effort effort, Draft& best);
  void RecordFloors(const Rescheduled& found, Draft& draft);
  void Finish(Draft draft);

  const Program& program_;
  const Options& options_;
  Plan plan_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_PLAN_PLANNER_H_
