// How an array is spread over devices, as far as memory is concerned.
#ifndef XLA_LITE_IR_SHARDING_H_
#define XLA_LITE_IR_SHARDING_H_

#include <algorithm>
#include <cstdint>

namespace xla_lite {

struct Sharding {
  // Saturates, since the figures come from the input.
  static int64_t Multiply(int64_t a, int64_t b) {
    constexpr int64_t kMaxDevices = 1 << 30;
    return std::min(a * std::clamp<int64_t>(b, 1, kMaxDevices), kMaxDevices);
  }

  bool splits = false;  // Also if it is split by hand, into unknown shards.
  int64_t devices = 1;
  int64_t shards = 1;  // Fewer than `devices` if some hold the same data.
};

}  // namespace xla_lite

#endif  // XLA_LITE_IR_SHARDING_H_
