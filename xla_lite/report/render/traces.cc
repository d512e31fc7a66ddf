#include "xla_lite/report/render/traces.h"

#include "absl/strings/str_cat.h"

namespace xla_lite {
namespace {

// Bounds the work for each frame.
constexpr int kMaxDepth = 256;

// The caller of `frame`, however distant, that is at the same place; or null.
const Frame* Earlier(const std::vector<Frame>& frames, const Frame& frame) {
  int32_t id = frame.parent;
  for (int depth = 0; id >= 0 && depth < kMaxDepth; ++depth) {
    const Frame& caller = frames[id];
    if (caller.line == frame.line && caller.function == frame.function &&
        caller.file == frame.file) {
      return &caller;
    }
    id = caller.parent;
  }
  return nullptr;
}

}  // namespace

std::vector<Frame> WithoutRepeats(std::vector<Frame> frames) {
  // For each frame, the nearest of it and its callers that is no repeat.
  std::vector<int32_t> kept(frames.size());
  // A caller comes before its callees, so its own stack has no repeat left.
  for (int32_t id = 0; id < std::ssize(frames); ++id) {
    Frame& frame = frames[id];
    if (frame.parent >= 0) frame.parent = kept[frame.parent];
    const Frame* earlier = Earlier(frames, frame);
    kept[id] = earlier ? frame.parent : id;
    if (earlier) frame.parent = earlier->parent;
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
