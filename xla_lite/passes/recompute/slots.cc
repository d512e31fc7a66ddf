#include "xla_lite/passes/recompute/slots.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace xla_lite::recompute {
namespace {

constexpr int32_t kSlotsPerRun = 4;
// Room before the first run and after the last, which small problems need.
constexpr int32_t kMargin = 8;

}  // namespace

Slots::Slots(const Problem& problem, const Sequence& sequence, double softness)
    : problem_(&problem),
      steps_(sequence.size() * kSlotsPerRun + size_t{2} * kMargin),
      runs_(problem.steps.size()),
      reads_(problem.arrays.size()),
      load_(2 * size(), softness),
      extra_seconds_(-TotalSeconds(problem)) {
  Slot slot = kMargin;
  for (StepId id : sequence)
    Link(id, std::exchange(slot, slot + kSlotsPerRun), true);
  for (ArrayId id : problem.arrays.ids()) {
    for (Slot run : runs_[problem.arrays[id].producer]) {
      load_.Add(BeginOf(id, run), EndOf(id, run), problem.arrays[id].size);
    }
  }
  load_.Refresh();
  load_.Commit();
}

Slots::Slot Slots::RunBefore(StepId id, Slot slot) const {
  const auto next = absl::c_lower_bound(runs_[id], slot);
  return next == runs_[id].begin() ? kNone : next[-1];
}

Slots::Slot Slots::RunAfter(StepId id, Slot slot) const {
  const auto next = absl::c_upper_bound(runs_[id], slot);
  return next == runs_[id].end() ? kNone : *next;
}

Slots::Slot Slots::AccessBefore(ArrayId id, Slot slot) const {
  const auto next = absl::c_lower_bound(reads_[id], 2 * slot);
  return std::max(RunBefore(problem_->arrays[id].producer, slot),
                  next == reads_[id].begin() ? kNone : next[-1] / 2);
}

Slots::Slot Slots::FirstReadOf(Slot slot) const {
  const Slot again = RunAfter(steps_[slot], slot);
  const Slot limit = again == kNone ? size() : again;
  Slot first = limit;
  for (ArrayId id : problem_->steps[steps_[slot]].results) {
    const auto read = absl::c_lower_bound(reads_[id], 2 * slot);
    if (read != reads_[id].end()) first = std::min(first, *read / 2);
  }
  return first == limit ? kNone : first;
}

int32_t Slots::BeginOf(ArrayId id, Slot slot) const {
  return 2 * slot + (problem_->arrays[id].overwrites ? 1 : 0);
}

int32_t Slots::EndOf(ArrayId id, Slot slot) const {
  const Slot again = RunAfter(problem_->arrays[id].producer, slot);
  const auto next = again == kNone ? reads_[id].end()
                                   : absl::c_lower_bound(reads_[id], 2 * again);
  return std::max(2 * slot + 1, next == reads_[id].begin() ? 0 : next[-1]) + 1;
}

void Slots::AddLifetimes(StepId id, Slot slot, int64_t sign) {
  const auto add = [&](ArrayId array, Slot run) {
    const int64_t size = problem_->arrays[array].size;
    if (run == kNone || size == 0) return;
    load_.Add(BeginOf(array, run), EndOf(array, run), sign * size);
  };
  const Step& step = problem_->steps[id];
  for (const Read& read : step.reads) {
    add(read.array, RunBefore(problem_->arrays[read.array].producer, slot));
  }
  for (ArrayId array : step.results) {
    add(array, RunBefore(id, slot));
    if (steps_[slot].valid()) add(array, slot);
  }
}

void Slots::Link(StepId id, Slot slot, bool is_added) {
  const auto edit = [&](Moments& moments, int32_t moment) {
    const auto place = absl::c_lower_bound(moments, moment);
    is_added ? moments.insert(place, moment) : moments.erase(place);
  };
  const Step& step = problem_->steps[id];
  edit(runs_[id], slot);
  for (const Read& read : step.reads) {
    edit(reads_[read.array], 2 * slot + (read.may_overwrite ? 0 : 1));
  }
  steps_[slot] = is_added ? id : StepId();
  extra_seconds_ += is_added ? step.seconds : -step.seconds;
  run_count_ += is_added ? 1 : -1;
}

bool Slots::Add(StepId id, Slot slot) {
  for (const Read& read : problem_->steps[id].reads) {
    if (runs_[problem_->arrays[read.array].producer][0] > slot) return false;
  }
  AddLifetimes(id, slot, -1);
  Link(id, slot, true);
  AddLifetimes(id, slot, 1);
  journal_.push_back({id, slot, true});
  return true;
}

bool Slots::Remove(Slot slot) {
  const StepId id = steps_[slot];
  if (runs_[id].size() < 2 ||
      (runs_[id][0] == slot && FirstReadOf(slot) != kNone)) {
    return false;
  }
  AddLifetimes(id, slot, -1);
  Link(id, slot, false);
  AddLifetimes(id, slot, 1);
  journal_.push_back({id, slot, false});
  return true;
}

bool Slots::KeepsPrecedences() const {
  return absl::c_all_of(journal_, [&](const Change& change) {
    return absl::c_all_of(
        problem_->steps[change.step].precedences, [&](const Precedence& edge) {
          const Moments& runs = runs_[edge.before];
          return (edge.binds_repeats ? runs.back() : runs[0]) <
                 runs_[edge.after][0];
        });
  });
}

void Slots::Commit() {
  journal_.clear();
  load_.Commit();
}

void Slots::Rollback() {
  for (; !journal_.empty(); journal_.pop_back()) {
    const Change& change = journal_.back();
    Link(change.step, change.slot, !change.is_added);
  }
  load_.Rollback();
}

Sequence Slots::ToSequence() const {
  Sequence sequence;
  sequence.reserve(run_count_);
  absl::c_copy_if(steps_, std::back_inserter(sequence),
                  [](StepId id) { return id.valid(); });
  return sequence;
}

}  // namespace xla_lite::recompute
