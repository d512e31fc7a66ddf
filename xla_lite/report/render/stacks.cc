#include "xla_lite/report/render/stacks.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace xla_lite {
namespace {

// Bounds the work for each frame.
constexpr size_t kLongestRun = 128;

bool IsSamePlace(const Frame* a, const Frame* b) {
  return a->line == b->line && a->function == b->function && a->file == b->file;
}

}  // namespace

std::vector<Frame> WithoutRepeats(std::vector<Frame> frames) {
  std::vector<const Frame*> stack;
  // A caller comes before its callees, so its own stack has no repeat left.
  for (Frame& frame : frames) {
    stack = {&frame};
    while (stack.back()->parent >= 0 && stack.size() < 2 * kLongestRun) {
      stack.push_back(&frames[stack.back()->parent]);
    }
    for (ptrdiff_t run = 1; 2 * run <= std::ssize(stack); ++run) {
      const auto earlier = stack.begin() + run;
      if (std::equal(stack.begin(), earlier, earlier, IsSamePlace)) {
        frame.parent = (*earlier)->parent;
        break;
      }
    }
  }
  return frames;
}

std::vector<std::string> StackOf(const std::vector<Frame>& frames,
                                 const Site& site) {
  std::vector<std::string> stack;
  for (int32_t id = site.frame; id >= 0; id = frames[id].parent) {
    stack.push_back(absl::StrCat(frames[id].file, ":", frames[id].line, " in ",
                                 frames[id].function));
  }
  if (stack.empty() && !site.source.empty()) stack.push_back(site.source);
  return stack;
}

}  // namespace xla_lite
