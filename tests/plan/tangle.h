#ifndef TESTS_PLAN_TANGLE_H_
#define TESTS_PLAN_TANGLE_H_

#include <cstdint>
#include <random>
#include <string>

#include "absl/strings/str_cat.h"
#include "xla_lite/io/text/parser.h"

namespace xla_lite {

// A random graph without a schedule. A large one packs badly and has no order
// near the floor, so a search takes all of its steps.
inline Module Tangle(int size, uint32_t seed = 0) {
  std::mt19937 random(seed);
  std::string text = "v0 = f32[64] parameter(0)\n";
  for (int i = 1; i < size; ++i) {
    const auto first = random() % i;
    const auto second = random() % i;
    absl::StrAppend(&text, "v", i, " = f32[", 1000 + random() % 100'000,
                    "] custom-call(v", first, ", v", second,
                    "), custom_call_target=\"f\"\n");
  }
  return ParseHloText(text).value();
}

}  // namespace xla_lite

#endif  // TESTS_PLAN_TANGLE_H_
