#ifndef XLA_LITE_PACK_RANDOM_H_
#define XLA_LITE_PACK_RANDOM_H_

#include <cstdint>
#include <random>

namespace xla_lite::pack {

// Random numbers that are the same with every standard library. The standard
// distributions do not promise that.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  int32_t Below(int32_t bound) {
    return static_cast<int32_t>((engine_() >> 32) * bound >> 32);
  }

  // From 0 up to 1.
  double Fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

 private:
  // Knuth's MMIX constants. One word of state is cheap to set up.
  std::linear_congruential_engine<uint64_t, 6364136223846793005U,
                                  1442695040888963407U, 0>
      engine_;
};

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_RANDOM_H_
