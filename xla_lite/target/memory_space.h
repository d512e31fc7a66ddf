// What a color, the S(n) of a layout, means on each backend.
#ifndef XLA_LITE_TARGET_MEMORY_SPACE_H_
#define XLA_LITE_TARGET_MEMORY_SPACE_H_

#include <cstdint>
#include <string>

#include "xla_lite/ir/assignment.h"
#include "xla_lite/ir/backend.h"

namespace xla_lite {

enum class MemoryKind : uint8_t {
  // HBM, or main memory on CPU. Headlines, budgets and floors count only this.
  kDevice,
  // Small memories beside the cores, which the compiler fills as it sees fit.
  kOnChip,
  kHost,
};
inline constexpr const char* kMemoryKindNames[] = {"device", "on-chip", "host"};

MemoryKind MemoryKindOf(Backend backend, Color color);

inline bool IsDeviceMemory(Backend backend, Color color) {
  return MemoryKindOf(backend, color) == MemoryKind::kDevice;
}

// "device memory", "VMEM", "memory space 9".
std::string SpaceName(Backend backend, Color color);

// The allocations of one kind of memory.
Bytes BytesIn(MemoryKind kind, Backend backend, const Assignment& assignment);

}  // namespace xla_lite

#endif  // XLA_LITE_TARGET_MEMORY_SPACE_H_
