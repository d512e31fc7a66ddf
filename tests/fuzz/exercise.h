#ifndef TESTS_FUZZ_EXERCISE_H_
#define TESTS_FUZZ_EXERCISE_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace xla_lite {

enum class Form : uint8_t { kText, kProto };

struct Exercised {
  std::string refusal;  // Empty if the input went through every stage.
};

// Reads an input, verifies the plan that it holds, plans it, and reads that
// plan back. Refusing the input is fine: an error is a fault of ours.
absl::StatusOr<Exercised> Exercise(std::string input, Form form);

}  // namespace xla_lite

#endif  // TESTS_FUZZ_EXERCISE_H_
