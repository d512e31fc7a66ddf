// How much memory a backend gives an array, unless the caller decides.
#ifndef XLA_LITE_TARGET_SIZES_H_
#define XLA_LITE_TARGET_SIZES_H_

#include <cstdint>

#include "xla_lite/ir/backend.h"
#include "xla_lite/ir/shape.h"

namespace xla_lite {

inline int64_t DefaultAlignment(Backend backend) {
  return backend == Backend::kCpu ? 64 : 256;
}

inline int64_t DefaultSize(const Shape& shape, Backend backend) {
  const bool ignores_tiles =
      backend == Backend::kCpu || backend == Backend::kGpu;
  return ignores_tiles ? shape.byte_size() : shape.padded_byte_size();
}

}  // namespace xla_lite

#endif  // XLA_LITE_TARGET_SIZES_H_
