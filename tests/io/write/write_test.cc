// Plans and new orders as protos, and reading them back.
#include <algorithm>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "proto/assignment.pb.h"
#include "proto/hlo.pb.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/write/module_writer.h"
#include "xla_lite/io/write/plan_writer.h"
#include "xla_lite/xla_pass/reschedule.h"

namespace xla_lite {
namespace {

using ::testing::HasSubstr;

// This order holds both broadcasts at once.
constexpr char kWasteful[] = R"(
HloModule m, is_scheduled=true, input_output_alias={ {}: (0, {}) }
ENTRY e {
  x = f32[16] parameter(0)
  a = f32[64,16] broadcast(x), dimensions={1}
  b = f32[64,16] broadcast(x), dimensions={1}
  n = f32[64,16] negate(b)
  s = f32[16] custom-call(a), custom_call_target="sum"
  t = f32[16] custom-call(n), custom_call_target="sum"
  ROOT r = f32[16] add(s, t)
})";

constexpr char kUpdatesItsParameter[] = R"(
  x = f32[16] parameter(0)
  y = f32[16] custom-call(x), output_to_operand_aliasing={{}: (0, {})})";

wire::Module ToModule(const std::string& text) {
  const Program program = ParseProgram(text).value();
  const Module& module = *program.module;
  wire::Module proto;
  proto.ParseFromString(
      WriteModule(program, module, Schedule(module.computations().size()))
          ->bytes);
  return proto;
}

wire::Hlo Planned(const std::string& input) {
  const Program program = ParseProgram(input).value();
  wire::Hlo proto;
  proto.ParseFromString(
      SerializePlan(program, MakePlan(program).value()).value());
  return proto;
}

// Field 1000, which holds the text.
void AddUnknownField(google::protobuf::MessageLite& message,
                     const std::string& text) {
  message.MergeFromString("\xc2\x3e" + std::string(1, char(text.size())) +
                          text);
}

TEST(Write, KeepsUnknownFieldsWithAndWithoutRepairs) {
  for (const char* text : {kWasteful, kUpdatesItsParameter}) {
    wire::Module input = ToModule(text);
    wire::Computation& entry = *input.mutable_computations(0);
    AddUnknownField(input, "of the module");
    AddUnknownField(entry, "of the computation");
    AddUnknownField(*entry.mutable_instructions(1), "of the instruction");
    wire::Module output;
    output.ParseFromString(Planned(input.SerializeAsString()).module());
    if (text == kWasteful) {
      EXPECT_EQ(output.SerializeAsString(), input.SerializeAsString());
      continue;
    }
    const wire::Computation& repaired = output.computations(0);
    ASSERT_EQ(repaired.instructions_size(), 3);
    EXPECT_THAT(output.SerializeAsString(), HasSubstr("of the module"));
    EXPECT_THAT(repaired.SerializeAsString(), HasSubstr("of the computation"));
    EXPECT_EQ(repaired.instructions(1).opcode(), "copy");
    EXPECT_THAT(repaired.instructions(2).SerializeAsString(),
                HasSubstr("of the instruction"));
  }
}

TEST(Write, TheTraceAddsUpToTheBytesInUse) {
  wire::Assignment plan;
  plan.ParseFromString(Planned(kWasteful).assignment());
  ASSERT_EQ(plan.heap_traces_size(), 1);
  const wire::HeapTrace& trace = plan.heap_traces(0);
  int64_t in_use = 0;
  int64_t peak = 0;
  for (const wire::HeapTrace::Event& event : trace.events()) {
    const int64_t size = plan.values(static_cast<int>(event.value_id())).size();
    in_use += event.kind() == wire::HeapTrace::ALLOC ? size : -size;
    peak = std::max(peak, in_use);
  }
  EXPECT_EQ(in_use, 0);
  EXPECT_EQ(
      peak,
      plan.allocations(static_cast<int>(trace.allocation_index())).size());
}

TEST(Write, ADamagedAssignmentIsRefused) {
  const auto error = [](void (*damage)(wire::Assignment&)) {
    const wire::Hlo proto = Planned(kWasteful);
    wire::Assignment plan;
    plan.ParseFromString(proto.assignment());
    damage(plan);
    return ParseProgram(JoinProto(proto.module(), plan.SerializeAsString()))
        .status()
        .ToString();
  };
  EXPECT_EQ(error([](wire::Assignment&) {}), "OK");
  EXPECT_THAT(error([](wire::Assignment& a) { a.clear_values(); }),
              HasSubstr("there is no buffer"));
  EXPECT_THAT(error([](wire::Assignment& a) {
                a.mutable_values(0)->mutable_defined_at()->add_shape_index(3);
              }),
              HasSubstr("x has no element {3}"));
  EXPECT_THAT(
      error([](wire::Assignment& a) {
        a.mutable_values(0)->mutable_defined_at()->set_instruction_id(9);
      }),
      HasSubstr("does not name one"));
  EXPECT_THAT(error([](wire::Assignment& a) {
                for (int i = 0; i < 9; ++i) {
                  a.add_allocations()->set_size(int64_t{1} << 60);
                }
              }),
              HasSubstr("out of range"));
}

// Not the pass's own prediction, which would agree with any order it chose.
int64_t PeakTemp(const std::string& module) {
  return MakePlan(ParseProgram(module).value(),
                  {.target = {.backend = Backend::kCpu}})
      .value()
      .floor()
      .this_order;
}

TEST(XlaPass, ImprovesAnOrderOnce) {
  const std::string given = ToModule(kWasteful).SerializeAsString();
  const std::string better =
      RescheduleForXla(given, {Backend::kCpu}).value().value_or(given);
  EXPECT_GE(PeakTemp(given), 2 * 4096);
  EXPECT_LE(PeakTemp(better), 4096 + 2 * 64);
  EXPECT_EQ(RescheduleForXla(better, {Backend::kCpu}).value(), std::nullopt);
  EXPECT_FALSE(RescheduleForXla(kWasteful, {}).ok());
}

TEST(XlaPass, LeavesAModuleThatNeedsADonationWhichWouldBeLost) {
  std::string text = kWasteful;
  text.replace(
      text.find("add(s, t)"), std::string::npos,
      "custom-call(x, s, t), output_to_operand_aliasing={{}: (0, {})}}");
  const std::string given = ToModule(text).SerializeAsString();
  EXPECT_NE(RescheduleForXla(given, {}).value(), std::nullopt);
  EXPECT_EQ(RescheduleForXla(given, {.loses_donations = true}).value(),
            std::nullopt);
}

}  // namespace
}  // namespace xla_lite
