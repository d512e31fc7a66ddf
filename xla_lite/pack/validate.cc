// Checks a problem against the rules in pack.h.
#include "xla_lite/base/status.h"
#include "xla_lite/pack/instance.h"

namespace xla_lite::pack {
namespace {

// Keeps the number of sections, and twice that of blocks, within 32 bits.
constexpr size_t kMaxIntervals = size_t{1} << 26;

// Whether `interval` is well formed and begins no sooner than `earliest`, which
// then becomes its end.
bool Follows(const Interval& interval, int64_t& earliest) {
  return std::exchange(earliest, interval.upper) <= interval.lower &&
         interval.lower <= interval.upper;
}

bool IsByteCount(int64_t bytes) { return bytes >= 0 && bytes <= kMaxBytes; }

// The functions below say what is wrong, or return null.
const char* FaultOfPartialGaps(const Item& item) {
  int64_t earliest = INT64_MIN;
  auto live = item.lifetime.begin();
  for (const PartialGap& gap : item.partial_gaps) {
    if (!Follows(gap.during, earliest)) {
      return "partial gaps must be ascending and disjoint";
    }
    if (gap.low < 0 || gap.high < gap.low || gap.high > item.size) {
      return "a partial gap's bytes are not within the item";
    }
    while (live != item.lifetime.end() && live->upper <= gap.during.lower) {
      ++live;
    }
    if (live != item.lifetime.end() && live->lower < gap.during.upper) {
      return "a partial gap overlaps the lifetime";
    }
  }
  return nullptr;
}

const char* FaultOf(const Lifetime& lifetime, int64_t size) {
  int64_t earliest = INT64_MIN;
  for (const Interval& interval : lifetime) {
    if (!Follows(interval, earliest)) {
      return "intervals must be ascending and disjoint";
    }
  }
  return IsByteCount(size) ? nullptr : "the size must be from 0 to 2^60";
}

const char* FaultOf(const Item& item) {
  if (const char* fault = FaultOf(item.lifetime, item.size)) return fault;
  if (item.alignment < 1 || item.alignment > kMaxBytes) {
    return "the alignment must be from 1 to 2^60";
  }
  if (!IsByteCount(item.fixed_offset.value_or(0)) ||
      !IsByteCount(item.hint.value_or(0))) {
    return "a fixed offset or hint must be from 0 to 2^60";
  }
  if (item.fixed_offset && *item.fixed_offset % item.alignment != 0) {
    return "the fixed offset is not a multiple of the alignment";
  }
  return FaultOfPartialGaps(item);
}

}  // namespace

absl::Status Validate(const Problem& problem, const Options& options) {
  if (options.capacity && *options.capacity < 0) {
    return Invalid("the capacity is negative");
  }
  if (options.timeout && !(*options.timeout >= 0)) {
    return Invalid("the timeout must be 0 or more seconds");
  }
  size_t intervals = problem.items.size() + problem.spares.size();
  int64_t bytes = 0;
  for (const Item& item : problem.items) {
    if (const char* fault = FaultOf(item)) {
      return Invalid("item ", &item - problem.items.data(), ": ", fault);
    }
    intervals += item.lifetime.size() + item.partial_gaps.size();
    bytes += item.size + item.alignment - 1;
    if (bytes > kMaxBytes) return Invalid("the sizes add up to more than 2^60");
  }
  bytes = 0;
  for (const Spare& spare : problem.spares) {
    if (const char* fault = FaultOf(spare.idle, spare.size)) {
      return Invalid("spare ", &spare - problem.spares.data(), ": ", fault);
    }
    intervals += spare.idle.size();
    bytes += spare.size;
    if (bytes > kMaxBytes) return Invalid("the spares exceed 2^60 bytes");
  }
  if (intervals > kMaxIntervals) {
    return Invalid("there are more than 2^26 items, spares and intervals");
  }
  return absl::OkStatus();
}

}  // namespace xla_lite::pack
