#include "xla_lite/report/model/sites.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// Bounds each search for a site, so that none is quadratic.
constexpr size_t kMaxSteps = 64;
constexpr size_t kMaxConsumers = 6;

bool HasSite(const Module& module, InstructionId id) {
  const Origin& origin = module.origin(id);
  return origin.stack_frame > 0 || !origin.source_file.empty() ||
         !origin.op_name.empty();
}

// The instruction itself or the last of its body with a site; else invalid.
InstructionId Located(const Module& module, InstructionId id) {
  if (!id.valid() || HasSite(module, id)) return id;
  if (module[id].opcode != Opcode::kFusion) return {};
  const auto body = module[module[id].callees[0]].instructions;
  for (size_t i = 1; i <= std::min(body.size(), kMaxSteps); ++i) {
    if (HasSite(module, body[body.size() - i])) return body[body.size() - i];
  }
  return {};
}

InstructionId LocatedWriter(const Analysis& analysis, ValueId held) {
  const auto values =
      analysis.aliasing.values_of[analysis.aliasing.buffer_of[held]];
  for (size_t i = 1; i <= std::min(values.size(), kMaxSteps); ++i) {
    const BufferValue& value = analysis[values[values.size() - i]];
    const InstructionId id = Located(*analysis.module, value.instruction());
    if (id.valid() && !value.is_phi()) return id;
  }
  return {};
}

// The first code with a site that `value` reaches through what XLA added.
InstructionId LocatedConsumer(const Analysis& analysis, ValueId value) {
  const Module& module = *analysis.module;
  for (size_t step = 0; step < kMaxConsumers; ++step) {
    const InstructionId user = analysis.live_ranges[value].last_user;
    if (!user.valid()) break;
    if (const InstructionId id = Located(module, user); id.valid()) return id;
    if (module[user].opcode == Opcode::kParameter) {
      const InstructionId writer = LocatedWriter(analysis, value);
      return writer.valid() ? writer
                            : analysis.calls[module[user].parent].caller;
    }
    value = analysis.dataflow.ValueAt({user, 0});
  }
  return {};
}

const StackFrame& UserFrame(const Module& module, int32_t innermost) {
  int32_t id = innermost;
  for (size_t step = 0; id > 0 && step < kMaxSteps; ++step) {
    const StackFrame& frame = module.stack_frames[id - 1];
    if (!absl::StrContains(frame.file, "-packages/")) return frame;
    id = frame.parent;
  }
  return module.stack_frames[innermost - 1];
}

}  // namespace

Site SiteOf(const Module& module, InstructionId id) {
  Site site;
  id = Located(module, id);
  if (!id.valid()) return site;
  const Origin& origin = module.origin(id);
  site.op_name = std::string(origin.op_name);
  if (origin.stack_frame > 0 &&
      static_cast<size_t>(origin.stack_frame) <= module.stack_frames.size()) {
    const StackFrame& frame = UserFrame(module, origin.stack_frame);
    site.source = absl::StrCat(frame.file, ":", frame.line);
    site.function = std::string(frame.function);
    site.frame = origin.stack_frame - 1;
  } else if (!origin.source_file.empty()) {
    site.source = absl::StrCat(origin.source_file, ":", origin.source_line);
  }
  return site;
}

absl::string_view OpNameOf(const Module& module, InstructionId id) {
  id = Located(module, id);
  return id.valid() ? module.origin(id).op_name : "";
}

Site SiteOf(const Analysis& analysis, ValueId value) {
  const Module& module = *analysis.module;
  const Instruction& definer = analysis.DefinerOf(value);
  InstructionId id;
  if (analysis[value].is_phi()) id = LocatedWriter(analysis, value);
  if (!id.valid()) id = Located(module, analysis[value].instruction());
  const bool is_argument =
      definer.opcode == Opcode::kParameter && definer.parent == module.entry;
  if (!id.valid() && !is_argument) id = LocatedConsumer(analysis, value);
  if (!id.valid() && !definer.operands.empty()) {
    id = Located(module, definer.operands[0]);
  }
  if (!id.valid()) id = analysis.calls[definer.parent].caller;
  return SiteOf(module, id);
}

std::string Mention(const Module& module, InstructionId id) {
  const std::string source = ShortSource(SiteOf(module, id));
  if (source.empty()) return std::string(module[id].name);
  return absl::StrCat(module[id].name, " (", source, ")");
}

std::vector<Frame> FramesOf(const Module& module) {
  std::vector<Frame> frames;
  frames.reserve(module.stack_frames.size());
  for (const StackFrame& frame : module.stack_frames) {
    frames.push_back({std::string(frame.file), std::string(frame.function),
                      frame.line, frame.parent - 1});
  }
  return frames;
}

}  // namespace xla_lite
