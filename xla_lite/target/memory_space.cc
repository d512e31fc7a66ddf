#include "xla_lite/target/memory_space.h"

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "xla_lite/ir/shape.h"

namespace xla_lite {
namespace {

struct MemorySpace {
  int32_t color = 0;
  MemoryKind kind = MemoryKind::kDevice;
  const char* name = nullptr;
};

struct BackendSpaces {
  absl::Span<const MemorySpace> named;
  MemoryKind kind_of_others = MemoryKind::kDevice;
};

// XLA numbers these in xla/layout.h.
constexpr MemorySpace kGenericSpaces[] = {
    {0, MemoryKind::kDevice, "device memory"},
    {kHostMemorySpace, MemoryKind::kHost, "host memory"},
    {kUnpinnedHostMemorySpace, MemoryKind::kHost, "unpinned host memory"},
};

// 1 and 2 are parts of HBM (xla/service/gpu/gpu_memory_space_assignment.h).
constexpr MemorySpace kGpuSpaces[] = {
    {0, MemoryKind::kDevice, "device memory"},
    {1, MemoryKind::kDevice, "collective memory"},
    {2, MemoryKind::kDevice, "separate temp memory"},
    {kHostMemorySpace, MemoryKind::kHost, "host memory"},
    {kUnpinnedHostMemorySpace, MemoryKind::kHost, "unpinned host memory"},
};

// As in XProf's memory viewer. It calls 6 SparseCore, but v6e modules keep the
// scalars of ordinary fusions there, so that one goes by its number.
constexpr MemorySpace kTpuSpaces[] = {
    {0, MemoryKind::kDevice, "device memory"},
    {1, MemoryKind::kOnChip, "VMEM"},
    {2, MemoryKind::kOnChip, "sync flags"},
    {3, MemoryKind::kOnChip, "CMEM"},
    {4, MemoryKind::kOnChip, "SMEM"},
    {kHostMemorySpace, MemoryKind::kHost, "host memory"},
};

MemorySpace Find(Backend backend, Color color) {
  BackendSpaces spaces = {kGenericSpaces};
  if (backend == Backend::kGpu) spaces = {kGpuSpaces};
  if (backend == Backend::kTpu) spaces = {kTpuSpaces, MemoryKind::kOnChip};
  for (const MemorySpace& space : spaces.named) {
    if (space.color == color.value()) return space;
  }
  return {color.value(), spaces.kind_of_others};
}

}  // namespace

MemoryKind MemoryKindOf(Backend backend, Color color) {
  return Find(backend, color).kind;
}

std::string SpaceName(Backend backend, Color color) {
  const char* name = Find(backend, color).name;
  return name ? name : absl::StrCat("memory space ", color.value());
}

Bytes BytesIn(MemoryKind kind, Backend backend, const Assignment& assignment) {
  Bytes bytes;
  for (const Allocation& allocation : assignment.allocations) {
    if (MemoryKindOf(backend, allocation.color) == kind) bytes.Add(allocation);
  }
  return bytes;
}

}  // namespace xla_lite
