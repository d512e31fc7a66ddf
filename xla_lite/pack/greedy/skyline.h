// The skyline is the upper edge of a packing that grows from the bottom up.
//
//   level                       A valley is a segment below both neighbors. It
//     ^  ####          ####     gets a block that lies within it. If there is
//     |  ####  aaaa    ####     none, it is given up: it rises to the lower
//     |  #####.aaaa..######     neighbor and becomes part of a wider segment.
//     +---------------------> time
#ifndef XLA_LITE_PACK_GREEDY_SKYLINE_H_
#define XLA_LITE_PACK_GREEDY_SKYLINE_H_

#include <algorithm>

#include "xla_lite/pack/budget.h"
#include "xla_lite/pack/instance.h"

namespace xla_lite::pack {

struct Segment {
  int32_t begin;
  int32_t end;
  int64_t level;
};

// Valleys can be filled in any order, so a cursor walks to the nearest one. The
// segments on each side of the cursor are in a stack.
class Skyline {
 public:
  // Starts again, level at 0 over the sections [begin, end).
  void Reset(int32_t begin, int32_t end) {
    left_.assign(1, kWall);
    right_.assign(1, kWall);
    cursor_ = {begin, end, 0};
  }

  const Segment& FindValley() {
    while (true) {
      if (left_.back().level == cursor_.level) {
        cursor_.begin = Pop(left_).begin;
      } else if (right_.back().level == cursor_.level) {
        cursor_.end = Pop(right_).end;
      } else if (left_.back().level < cursor_.level) {
        right_.push_back(cursor_);
        cursor_ = Pop(left_);
      } else if (right_.back().level < cursor_.level) {
        left_.push_back(cursor_);
        cursor_ = Pop(right_);
      } else {
        return cursor_;
      }
    }
  }

  // Puts a block whose upper edge is `top` in the valley.
  void Cover(const Segment& top) {
    if (top.end < cursor_.end) {
      right_.push_back({top.end, cursor_.end, cursor_.level});
    }
    if (cursor_.begin < top.begin) {
      right_.push_back(top);
      cursor_.end = top.begin;
    } else {
      cursor_ = top;
    }
  }

  // Returns false if the valley spans all of the skyline.
  bool GiveUpValley() {
    cursor_.level = std::min(left_.back().level, right_.back().level);
    return cursor_.level != kWall.level;
  }

 private:
  static constexpr Segment kWall = {0, 0, kUnbounded};

  static Segment Pop(std::vector<Segment>& stack) {
    const Segment segment = stack.back();
    stack.pop_back();
    return segment;
  }

  std::vector<Segment> left_;
  std::vector<Segment> right_;
  Segment cursor_ = kWall;
};

// Gives each valley the block of highest priority (above 0) that lies within
// it. Blocks that have an offset keep it: the others rise until they clear
// those, or above them all once the budget is spent. Gaps in lifetimes are not
// used. Returns false as soon as the height reaches `to_beat`.
bool PackOnSkyline(const Instance& instance,
                   absl::Span<const double> priorities, int64_t to_beat,
                   Offsets& offsets, Budget& budget);

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_GREEDY_SKYLINE_H_
