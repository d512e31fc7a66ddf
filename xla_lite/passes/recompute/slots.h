// A solution spread over slots, with free ones between its runs, so that a run
// can be added or removed without moving the others.
#ifndef XLA_LITE_PASSES_RECOMPUTE_SLOTS_H_
#define XLA_LITE_PASSES_RECOMPUTE_SLOTS_H_

#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "xla_lite/passes/recompute/problem.h"
#include "xla_lite/passes/recompute/soft_peak.h"

namespace xla_lite::recompute {

class Slots {
 public:
  using Slot = int32_t;
  static constexpr Slot kNone = -1;

  Slots(const Problem& problem, const Sequence& sequence, double softness);

  Slot size() const { return static_cast<Slot>(steps_.size()); }
  StepId At(Slot slot) const { return steps_[slot]; }  // Invalid if it is free.
  absl::Span<const Slot> RunsOf(StepId id) const { return runs_[id]; }
  size_t ReadCount(ArrayId id) const { return reads_[id].size(); }
  Slot ReadSlot(ArrayId id, size_t number) const {
    return reads_[id][number] / 2;
  }

  Slot RunBefore(StepId id, Slot slot) const;
  Slot RunAfter(StepId id, Slot slot) const;
  // The last run before `slot` that writes or reads the array.
  Slot AccessBefore(ArrayId id, Slot slot) const;
  // The first read of what the run in `slot` makes; kNone if there is none.
  Slot FirstReadOf(Slot slot) const;

  // Each fails, and changes nothing, if some read would lack its array.
  // Precedences are left to the caller, since a move may break one for a while.
  bool Add(StepId id, Slot slot);
  bool Remove(Slot slot);
  // Whether the changes since the last commit keep all precedences.
  bool KeepsPrecedences() const;

  double extra_seconds() const { return extra_seconds_; }
  int64_t run_count() const { return run_count_; }
  SoftPeak& load() { return load_; }

  void Commit();
  void Rollback();
  Sequence ToSequence() const;

 private:
  using Moments = absl::InlinedVector<int32_t, 4>;  // Ascending.
  struct Change {
    StepId step;
    Slot slot = kNone;
    bool is_added = false;
  };

  int32_t BeginOf(ArrayId id, Slot slot) const;
  // One past the last moment of the array that the run in `slot` makes.
  int32_t EndOf(ArrayId id, Slot slot) const;
  // Adds to the load, or takes from it, the lifetimes that a run in `slot`
  // affects.
  void AddLifetimes(StepId id, Slot slot, int64_t sign);
  void Link(StepId id, Slot slot, bool is_added);

  const Problem* problem_;
  std::vector<StepId> steps_;
  IdVector<StepId, Moments> runs_;
  IdVector<ArrayId, Moments> reads_;
  SoftPeak load_;
  double extra_seconds_ = 0;
  int64_t run_count_ = 0;
  std::vector<Change> journal_;
};

}  // namespace xla_lite::recompute

#endif  // XLA_LITE_PASSES_RECOMPUTE_SLOTS_H_
