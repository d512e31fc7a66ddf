#include <utility>

#include "xla_lite/plan/stages.h"
#include "xla_lite/target/sizes.h"

namespace xla_lite {
namespace {

constexpr int64_t kUnrecorded = -1;

// Empty if the stored plan agrees with the target. Sizes go by shape, so that
// they also hold for the copies that are added later.
IdVector<ShapeId, int64_t> RecordedSizes(const Program& program,
                                         const Target& target) {
  const Module& module = *program.module;
  IdVector<ShapeId, int64_t> sizes(module.shapes().size(), kUnrecorded);
  for (const Placement& placement : program.assignment->placements) {
    int64_t& size = sizes[module.shape_id(placement.position)];
    if (size == kUnrecorded || placement.slice.size < size) {
      size = placement.slice.size;
    }
  }
  bool differs = false;
  for (ShapeId id : sizes.ids()) {
    const int64_t ours = DefaultSize(module[id], target.backend);
    // Less than the elements take is a fault of that plan, not a size.
    if (sizes[id] < module[id].byte_size()) sizes[id] = ours;
    differs |= sizes[id] != ours;
  }
  if (!differs) sizes.clear();
  return sizes;
}

}  // namespace

PreparedModule Prepare(const Program& program, const Options& options) {
  Target target = options.target;
  if (target.backend == Backend::kUnknown) target.backend = program.backend;
  if (!target.alignment) {
    const bool is_recorded =
        program.assignment_alignment > 0 && target.backend == program.backend;
    const int64_t bytes = is_recorded ? program.assignment_alignment
                                      : DefaultAlignment(target.backend);
    target.alignment = [bytes](Color) { return bytes; };
  }
  if (!target.size && program.assignment) {
    if (auto sizes = RecordedSizes(program, target); !sizes.empty()) {
      target.size = [sizes = std::move(sizes)](const BufferValue& value) {
        return sizes[value.shape_id()];
      };
    }
  }
  const bool trusts_emitters = program.is_final_for_gpu() &&
                               target.backend == Backend::kGpu &&
                               options.donations.empty();
  return {.module = program.module,
          .target = std::move(target),
          .has_order = options.schedule || program.module->schedule,
          .is_unoptimized = program.is_unoptimized,
          .trusts_emitters = trusts_emitters};
}

}  // namespace xla_lite
