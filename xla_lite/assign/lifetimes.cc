#include "xla_lite/assign/lifetimes.h"

#include <algorithm>

namespace xla_lite {
namespace {

bool StartsEarlier(const pack::Interval& a, const pack::Interval& b) {
  return a.lower < b.lower;
}

// Joins the sorted intervals that overlap. Those that merely touch stay apart:
// a value dies at the end of one, and another is born at the start of the next.
void JoinOverlaps(pack::Lifetime& lifetime) {
  size_t last = 0;
  for (size_t i = 1; i < lifetime.size(); ++i) {
    if (lifetime[i].lower < lifetime[last].upper) {
      lifetime[last].upper = std::max(lifetime[last].upper, lifetime[i].upper);
    } else {
      lifetime[++last] = lifetime[i];
    }
  }
  lifetime.resize(last + 1);
}

}  // namespace

Lifetimes FindLifetimes(const Analysis& analysis, const Buffers& buffers) {
  Lifetimes lifetimes(buffers.size());
  for (BufferId buffer : buffers.ids()) {
    if (!buffers[buffer].is_reusable()) continue;
    pack::Lifetime& lifetime = lifetimes[buffer];
    for (ValueId value : analysis.aliasing.values_of[buffer]) {
      const LiveRange& range = analysis.live_ranges[value];
      if (!lifetime.empty() && range.start >= lifetime.back().lower &&
          range.start < lifetime.back().upper) {
        lifetime.back().upper =
            std::max<int64_t>(lifetime.back().upper, range.end + 1);
      } else {
        lifetime.push_back({range.start, range.end + 1});
      }
    }
    if (lifetime.size() > 1) {
      std::sort(lifetime.begin(), lifetime.end(), StartsEarlier);
      JoinOverlaps(lifetime);
    }
  }
  return lifetimes;
}

const pack::Interval* IntervalAt(const pack::Lifetime& lifetime, Slot slot) {
  const auto* found = std::partition_point(
      lifetime.begin(), lifetime.end(),
      [&](const pack::Interval& interval) { return interval.upper <= slot; });
  return found != lifetime.end() && found->lower <= slot ? found : nullptr;
}

std::optional<pack::Lifetime> Splice(
    const pack::Lifetime& a, const pack::Lifetime& b,
    absl::FunctionRef<bool(Slot, bool)> may_meet) {
  pack::Lifetime both;
  const auto* next_a = a.begin();
  const auto* next_b = b.begin();
  while (next_a != a.end() || next_b != b.end()) {
    const bool takes_a =
        next_b == b.end() ||
        (next_a != a.end() && !StartsEarlier(*next_b, *next_a));
    const pack::Interval& interval = takes_a ? *next_a++ : *next_b++;
    if (both.empty() || both.back().upper <= interval.lower) {
      both.push_back(interval);
    } else if (both.back().upper == interval.lower + 1 &&
               both.back().lower < interval.lower &&
               may_meet(static_cast<Slot>(interval.lower), !takes_a)) {
      both.back().upper = interval.upper;
    } else {
      return std::nullopt;
    }
  }
  return both;
}

pack::Lifetime Complement(const pack::Lifetime& lifetime, Slot end) {
  pack::Lifetime idle;
  int64_t from = 0;
  for (const pack::Interval& interval : lifetime) {
    if (from < interval.lower) idle.push_back({from, interval.lower});
    from = interval.upper;
  }
  if (from < end) idle.push_back({from, end});
  return idle;
}

}  // namespace xla_lite
