// Inputs on which a fuzzer once found a fault, and seeds for the fuzzers.
#include <filesystem>
#include <map>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/fuzz/exercise.h"
#include "xla_lite/io/file.h"

namespace xla_lite {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

// `refusals` says where each case must stop, since one that stopped earlier
// would no longer reach its fault. A case is also run with other lengths, which
// pick other options.
void ExerciseAll(
    const char* folder, Form form, const std::string& padding,
    const std::map<std::string, testing::Matcher<std::string>>& refusals) {
  constexpr int kOptionSets = 12;
  size_t cases = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const std::string name = file.path().filename();
    SCOPED_TRACE(name);
    ASSERT_TRUE(refusals.contains(name)) << "say how far the case must get";
    absl::StatusOr<std::string> input = ReadFile(file.path());
    ASSERT_TRUE(input.ok());
    for (int i = 0; i < kOptionSets; ++i, *input += padding) {
      const absl::StatusOr<Exercised> exercised = Exercise(*input, form);
      ASSERT_EQ(exercised.status(), absl::OkStatus());
      EXPECT_THAT(exercised->refusal, refusals.at(name));
    }
    ++cases;
  }
  EXPECT_EQ(cases, refusals.size());
}

TEST(FuzzCases, Text) {
  ExerciseAll("tests/fuzz/cases/text", Form::kText, " ",
              {{"branches_agree_after_loop.hlo", IsEmpty()},
               {"capitalized_opcode.hlo", IsEmpty()},
               {"token_from_one_branch.hlo",
                HasSubstr("v3.p: shape (f32[64], token[64]) does not match")},
               {"token_updated_in_place.hlo",
                HasSubstr("v2: shape token[128] does not match")}});
}

TEST(FuzzCases, Proto) {
  const std::string unknown_fixed32_field = "\x7d....";
  ExerciseAll("tests/fuzz/cases/proto", Form::kProto, unknown_fixed32_field,
              {{"update_in_place.hlo.pb", IsEmpty()}});
}

}  // namespace
}  // namespace xla_lite
