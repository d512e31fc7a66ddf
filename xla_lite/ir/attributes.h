#ifndef XLA_LITE_IR_ATTRIBUTES_H_
#define XLA_LITE_IR_ATTRIBUTES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "xla_lite/ir/shape.h"

namespace xla_lite {

struct Range {
  bool operator==(const Range&) const = default;

  int64_t start = 0;
  int64_t limit = 0;  // Excluded.
  int64_t stride = 1;
};

struct Padding {
  bool operator==(const Padding&) const = default;

  int64_t low = 0;
  int64_t high = 0;
  int64_t interior = 0;
};

struct WindowDimension {
  bool operator==(const WindowDimension&) const = default;

  int64_t size = 1;
  int64_t stride = 1;
  int64_t pad_low = 0;
  int64_t pad_high = 0;
  int64_t base_dilation = 1;
  int64_t window_dilation = 1;
};

// The attributes that decide an instruction's shape and cost, named as in HLO
// text. Each opcode has only its own.
struct Attributes {
  bool operator==(const Attributes&) const = default;

  Dimensions dimensions;
  // A tuple's `index`, a batch norm's `feature_index` or a gather's
  // `index_vector_dim`.
  int64_t index = 0;
  Dimensions sizes;  // `slice_sizes`, `dynamic_slice_sizes` or `fft_length`.
  std::vector<Range> slice;
  std::vector<Padding> padding;
  std::vector<WindowDimension> window;
  Dimensions lhs_batch_dims;
  Dimensions rhs_batch_dims;
  Dimensions lhs_contracting_dims;
  Dimensions rhs_contracting_dims;
  Dimensions offset_dims;
  Dimensions collapsed_slice_dims;
  Dimensions operand_batching_dims;
  std::string dim_labels;  // Such as "b01f_01io->b01f".
  int64_t feature_group_count = 1;
  int64_t batch_group_count = 1;
  std::string fft_type;  // FFT, IFFT, RFFT or IRFFT.
  int64_t k = 0;
};

}  // namespace xla_lite

#endif  // XLA_LITE_IR_ATTRIBUTES_H_
