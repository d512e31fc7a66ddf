#include "xla_lite/passes/recompute/anneal.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <random>
#include <utility>

#include "absl/algorithm/container.h"
#include "xla_lite/passes/recompute/slots.h"

namespace xla_lite::recompute {
namespace {

// From the first round to the last, the soft peak sharpens, as a share of the
// peak, and the temperature falls, as a share of an average step's time.
constexpr double kFirstSoftness = 1.0 / 20;
constexpr double kLastSoftness = 1.0 / 150;
constexpr double kFirstTemperature = 0.05;
constexpr double kLastTemperature = 0.0005;
constexpr double kPriceStep = 1.04;
// Out of reach of the budget, 1% less memory is worth at most 4% more time.
constexpr double kMaxPrice = 4;

double Between(double first, double last, double done) {
  return first * std::pow(last / first, done);
}

using Slot = Slots::Slot;

class Annealer {
 public:
  Annealer(const Problem& problem, int64_t budget, PricedSolution start,
           const AnnealOptions& options)
      : problem_(problem),
        budget_(budget),
        options_(options),
        price_(start.price),
        best_(std::move(start)),
        random_(options.seed) {
    double bytes = 0;
    for (ArrayId id : problem.arrays.ids()) {
      const Array& array = problem.arrays[id];
      if (!problem.steps[array.producer].may_repeat || array.size == 0)
        continue;
      droppable_.push_back(id);
      bytes_up_to_.push_back(bytes +=
                             std::sqrt(static_cast<double>(array.size)));
    }
  }

  PricedSolution Run() && {
    const int64_t steps = std::ssize(problem_.steps);
    const int64_t rounds =
        std::clamp<int64_t>(options_.moves / (2 * steps), 4, 40);
    const double seconds = TotalSeconds(problem_);
    Sequence sequence = best_.solution.sequence;
    int64_t peak = best_.solution.peak;
    for (int64_t round = 0; round < rounds && !options_.stop.stop_requested();
         ++round) {
      double done =
          static_cast<double>(round) / static_cast<double>(rounds - 1);
      if (options_.is_resumed) done = 0.5 + done / 2;
      const double scale =
          static_cast<double>(std::max<int64_t>({peak, budget_, 1}));
      slots_.emplace(problem_, sequence,
                     scale * Between(kFirstSoftness, kLastSoftness, done));
      temperature_ = Between(kFirstTemperature, kLastTemperature, done) *
                     seconds / static_cast<double>(steps);
      constexpr int kPricings = 8;
      for (int pricing = 0; pricing < kPricings; ++pricing) {
        for (int64_t move = 0; move < options_.moves / rounds / kPricings;
             ++move)
          Move();
        peak = slots_->load().peak();
        price_ = peak > budget_ ? std::min(price_ * kPriceStep,
                                           kMaxPrice * seconds / scale)
                                : price_ / kPriceStep;
        Record();
      }
      sequence = slots_->ToSequence();
    }
    best_.solution = Measure(problem_, best_.solution.sequence);
    Prune();
    return std::move(best_);
  }

 private:
  // The standard's distributions differ between libraries, and its engines do
  // not.
  size_t Below(size_t count) { return random_() % count; }
  double Uniform() {
    return static_cast<double>((random_() >> 11) + 1) * 0x1p-53;
  }

  void Record() {
    Solution& best = best_.solution;
    const Solution now{.peak = slots_->load().peak(),
                       .extra_seconds = slots_->extra_seconds()};
    if (!now.IsBetterThan(best, budget_)) return;
    best = now;
    best.sequence = slots_->ToSequence();
    best_.price = price_;
    moves_to_record_ = std::ssize(best.sequence) / 32;
  }

  void Move() {
    SoftPeak& load = slots_->load();
    const double before = slots_->extra_seconds() + price_ * load.soft_peak();
    constexpr double kRemakes = 0.35;
    constexpr double kTakeBacks = 0.2;
    const double kind = Uniform();
    bool is_taken =
        (kind < kRemakes                ? Remake()
         : kind < kRemakes + kTakeBacks ? TakeBack()
                                        : Shift()) &&
        slots_->KeepsPrecedences() &&
        slots_->run_count() <= kMaxRunsPerStep * std::ssize(problem_.steps);
    if (is_taken) {
      load.Refresh();
      const double after = slots_->extra_seconds() + price_ * load.soft_peak();
      is_taken = after - before <= -temperature_ * std::log(Uniform());
    }
    is_taken ? slots_->Commit() : slots_->Rollback();
    if (--moves_to_record_ < 0 && is_taken) Record();
  }

  // The nearest free slot from `slot` on in `direction`, short of `limit`.
  Slot FreeSlot(Slot slot, int direction, Slot limit) const {
    for (; (limit - slot) * direction > 0; slot += direction) {
      if (!slots_->At(slot).valid()) return slot;
    }
    return Slots::kNone;
  }

  // Drops an array between two of its uses. Operands that would have to be kept
  // for that are made again too, unless they are small.
  bool Remake() {
    constexpr size_t kMaxRuns = 12;
    if (droppable_.empty()) return false;
    const ArrayId first =
        droppable_[absl::c_lower_bound(bytes_up_to_,
                                       Uniform() * bytes_up_to_.back()) -
                   bytes_up_to_.begin()];
    if (slots_->ReadCount(first) == 0) return false;
    const double small = static_cast<double>(problem_.arrays[first].size) *
                         std::exp2(1 - 4 * Uniform());
    const bool moves_next_runs = Below(2) == 0;
    wanted_.assign(
        1, {first, slots_->ReadSlot(first, Below(slots_->ReadCount(first)))});
    maybe_unread_.clear();
    size_t added = 0;
    for (size_t next = 0; next < wanted_.size() && added < kMaxRuns; ++next) {
      const auto [id, reader] = wanted_[next];
      const StepId producer = problem_.arrays[id].producer;
      const Slot access = slots_->AccessBefore(id, reader);
      const Slot slot = FreeSlot(reader - 1, -1, access + kMinGapSlots);
      if (slot == Slots::kNone ||
          (next > 0 && IsLiveAfter(id, reader) && Below(4) != 0))
        continue;
      const Slot earlier = slots_->RunBefore(producer, slot);
      if (!slots_->Add(producer, slot)) return false;
      ++added;
      maybe_unread_.push_back(earlier);
      const Slot later = slots_->RunAfter(producer, slot);
      if (moves_next_runs && later != Slots::kNone)
        RemoveAndNoteOperands(later);
      for (const Read& read : problem_.steps[producer].reads) {
        const Array& operand = problem_.arrays[read.array];
        if (problem_.steps[operand.producer].may_repeat &&
            static_cast<double>(operand.size) >= small) {
          wanted_.emplace_back(read.array, slot);
        }
      }
    }
    RemoveUnread();
    return added > 0;
  }

  // Whether the array that `slot` reads is read again before it is made again.
  bool IsLiveAfter(ArrayId id, Slot slot) const {
    const Slot again = slots_->RunAfter(problem_.arrays[id].producer, slot);
    return slots_->AccessBefore(
               id, again == Slots::kNone ? slots_->size() : again) > slot;
  }

  bool TakeBack() {
    constexpr int kMaxProbes = 16;
    for (int probe = 0; probe < kMaxProbes; ++probe) {
      const auto runs = slots_->RunsOf(
          StepId(static_cast<int64_t>(Below(problem_.steps.size()))));
      if (runs.size() > 1) return TakeBack(runs[1 + Below(runs.size() - 1)]);
    }
    return false;
  }

  bool TakeBack(Slot slot) {
    maybe_unread_.clear();
    if (!RemoveAndNoteOperands(slot)) return false;
    RemoveUnread();
    return true;
  }

  bool RemoveAndNoteOperands(Slot slot) {
    const StepId id = slots_->At(slot);
    if (!slots_->Remove(slot)) return false;
    for (const Read& read : problem_.steps[id].reads) {
      maybe_unread_.push_back(
          slots_->RunBefore(problem_.arrays[read.array].producer, slot));
    }
    return true;
  }

  void RemoveUnread() {
    while (!maybe_unread_.empty()) {
      const Slot slot = maybe_unread_.back();
      maybe_unread_.pop_back();
      const StepId id = slots_->At(slot);
      if (!id.valid() || slots_->RunsOf(id).size() < 2) continue;
      const bool is_ordered = slots_->RunsOf(id)[0] == slot &&
                              !problem_.steps[id].precedences.empty();
      if (!is_ordered && slots_->FirstReadOf(slot) == Slots::kNone)
        RemoveAndNoteOperands(slot);
    }
  }

  // To somewhere between its operands and its first reader, mostly near an end.
  bool Shift() {
    const StepId id(static_cast<int64_t>(Below(problem_.steps.size())));
    const Slot from = slots_->RunsOf(id)[Below(slots_->RunsOf(id).size())];
    Slot low = Slots::kNone;
    for (const Read& read : problem_.steps[id].reads) {
      low = std::max(
          low, slots_->RunBefore(problem_.arrays[read.array].producer, from));
    }
    Slot high = slots_->FirstReadOf(from);
    if (high == Slots::kNone) high = slots_->size();
    for (const Precedence& edge : problem_.steps[id].precedences) {
      if (edge.after == id) {
        const auto runs = slots_->RunsOf(edge.before);
        low = std::max(low, edge.binds_repeats ? runs.back() : runs[0]);
      } else if (edge.binds_repeats || slots_->RunsOf(id)[0] == from) {
        high = std::min(high, slots_->RunsOf(edge.after)[0]);
      }
    }
    const int direction = Below(2) == 0 ? 1 : -1;
    const Slot end = direction > 0 ? high : low;
    const double share = Below(2) == 0 ? 1 : Uniform();
    const auto distance = static_cast<Slot>(share * (std::abs(end - from) - 1));
    const Slot to = FreeSlot(from + direction * distance, -direction, from);
    return to != Slots::kNone && slots_->Add(id, to) && slots_->Remove(from);
  }

  // Takes back every repeat that the budget does not need, dearest first.
  void Prune() {
    const int64_t limit = std::max(budget_, best_.solution.peak);
    slots_.emplace(problem_, best_.solution.sequence,
                   static_cast<double>(limit) + 1);
    std::vector<std::pair<double, Slot>> repeats;
    for (StepId id : problem_.steps.ids()) {
      for (Slot slot : slots_->RunsOf(id).subspan(1))
        repeats.emplace_back(problem_.steps[id].seconds, slot);
    }
    absl::c_sort(repeats, std::greater());
    for (const auto& [seconds, slot] : repeats) {
      if (!slots_->At(slot).valid()) continue;
      const bool is_legal = TakeBack(slot) && slots_->KeepsPrecedences();
      slots_->load().Refresh();
      is_legal && slots_->load().peak() <= limit ? slots_->Commit()
                                                 : slots_->Rollback();
    }
    best_.solution = Measure(problem_, slots_->ToSequence());
  }

  // Bounds the size of the new module.
  static constexpr int64_t kMaxRunsPerStep = 3;
  // A shorter gap between two uses holds no other run.
  static constexpr Slot kMinGapSlots = 2;

  const Problem& problem_;
  const int64_t budget_;
  const AnnealOptions& options_;
  double price_;
  double temperature_ = 0;
  PricedSolution best_;
  // Copying the best solution takes long, so a run of better ones is copied
  // once.
  int64_t moves_to_record_ = 0;
  std::mt19937_64 random_;
  std::optional<Slots> slots_;
  // Larger arrays are drawn more often.
  std::vector<ArrayId> droppable_;
  std::vector<double> bytes_up_to_;
  std::vector<std::pair<ArrayId, Slot>> wanted_;  // And the slot that reads it.
  std::vector<Slot> maybe_unread_;
};

}  // namespace

PricedSolution Anneal(const Problem& problem, int64_t budget,
                      PricedSolution start, const AnnealOptions& options) {
  const bool is_done =
      start.solution.peak <= budget && start.solution.extra_seconds == 0;
  if (is_done || problem.steps.empty()) return start;
  return Annealer(problem, budget, std::move(start), options).Run();
}

}  // namespace xla_lite::recompute
