// Attributes from each kind of input, and the costs that follow from them.
#include "xla_lite/analysis/cost.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "xla_lite/io/write/module_writer.h"
#include "xla_lite/xla_lite.h"

namespace xla_lite {
namespace {

using ::testing::ElementsAre;

constexpr Speeds kSpeeds = {.flops_per_second = 10, .bytes_per_second = 1};

Cost CostOf(const std::string& text) {
  return CostModel(ParseHloText(text).value(), kSpeeds).OfModule();
}

Program AsProto(const Module& module) {
  return ParseProgram(
             WriteModule({}, module, Schedule(module.computations().size()))
                 ->bytes)
      .value();
}

TEST(Attributes, TextAndProtosAgree) {
  const Module module = ParseHloText(R"(
    x = f32[2,9,9,4] parameter(0)  w = f32[3,3,2,6] parameter(1)  i = s32[5,1] parameter(2)
    c = convolution(x, w), window={size=3x3 stride=2x1 pad=1_0x0_2 rhs_dilate=1x2}, dim_labels=b01f_01io->b10f, feature_group_count=2
    d = dot(x, x), lhs_batch_dims={0}, rhs_batch_dims={0}, lhs_contracting_dims={1,3}, rhs_contracting_dims={2,3}
    s = slice(i), slice={[1:5:2], [0:1]}
    p = pad(i, s32[] constant(0)), padding=1_2_3x0_-1
    g = f32[5,9,9,4] gather(x, i), offset_dims={1,2,3}, collapsed_slice_dims={0}, index_vector_dim=1, slice_sizes={1,9,9,4}
    f = c64[2,9,9,3] fft(x), fft_type=RFFT, fft_length={4}
    t = (f32[2,9,9,2], s32[2,9,9,2]) topk(x), k=2)")
                            .value();
  const Program proto = AsProto(module);
  int with_attributes = 0;
  for (InstructionId id : module.instructions().ids()) {
    EXPECT_EQ(module.AttributesOf(id).value(),
              proto.module->AttributesOf(id).value())
        << module[id].name;
    with_attributes += *module.AttributesOf(id) != Attributes();
  }
  EXPECT_EQ(with_attributes, 7);
}

TEST(Attributes, TheBuilderKeepsThem) {
  Builder b;
  const Value x = b.Parameter(F32({4, 8}));
  const Value first = b.Gemm(x, x, {.transpose_b = true});
  const Value second = b.Gemm(x, x, {.transpose_a = true});
  const Value wide = b.Broadcast(second, {3});
  const Value root = b.Tuple({first, wide});
  const Module module = std::move(b).Build(root).value();
  EXPECT_THAT(module.AttributesOf(first.id())->lhs_contracting_dims,
              ElementsAre(1));
  EXPECT_THAT(module.AttributesOf(second.id())->lhs_contracting_dims,
              ElementsAre(0));
  EXPECT_THAT(module.AttributesOf(wide.id())->dimensions, ElementsAre(1, 2));
  EXPECT_EQ(CostModel(*AsProto(module).module, kSpeeds).OfModule().flops,
            2 * (4 * 4 * 8 + 8 * 8 * 4));
}

TEST(Cost, AKernelIsBoundByFlopsOrByBytes) {
  const auto product = [](int n) {
    return CostOf(
        absl::StrCat("x = s8[", n, ",", n,
                     "] parameter(0) d = dot(x, x), lhs_contracting_dims={1}, "
                     "rhs_contracting_dims={0}"));
  };
  EXPECT_EQ(product(10).flops, 2000);
  EXPECT_EQ(product(10).seconds, 300);
  EXPECT_EQ(product(100).seconds, 200'000);
}

TEST(Cost, ConvolutionsAndLibraryCalls) {
  const auto flops = [](const char* call) {
    return CostOf(absl::StrCat("x = f32[2,9,4] parameter(0) w = f32[3,4,6] "
                               "parameter(1) y = f32[2,7,6] parameter(2)"
                               " q = f32[2,4,32,8] parameter(3) r = ",
                               call))
        .flops;
  };
  constexpr int kConvolution = 2 * (2 * 7 * 6) * (3 * 4);
  EXPECT_EQ(
      flops("convolution(x, w), window={size=3}, dim_labels=b0f_0io->b0f"),
      kConvolution);
  EXPECT_EQ(
      flops(R"((f32[2,9,4], u8[0]) custom-call(y, w), dim_labels=b0f_0io->b0f,
                     custom_call_target="__cudnn$convBackwardInput")"),
      kConvolution);
  EXPECT_EQ(
      flops(R"((f32[3,4,6], u8[0]) custom-call(x, y), dim_labels=b0f_0io->b0f,
                     custom_call_target="__cudnn$convBackwardFilter")"),
      kConvolution);
  EXPECT_EQ(
      flops(
          R"((f32[2,4,4], s8[9]) custom-call(x, x), custom_call_target="__cublas$gemm",
                     backend_config={"lhs_contracting_dimensions":["1"]})"),
      2 * (2 * 4 * 4) * 9);
  EXPECT_EQ(
      flops(
          R"(f32[2,4,32,8] custom-call(q, q, q), custom_call_target="__cudnn$fmhaSoftmax")"),
      2 * 2 * (2 * 4) * (32 * 32 * 8));
}

TEST(Cost, AFusionMovesOnlyWhatItSlicesOrUpdates) {
  EXPECT_EQ(CostOf(R"(
    f { a = s8[1000] parameter(0)  b = s8[1000] parameter(1)  i = s32[] parameter(2)
        row = s8[10] dynamic-slice(b, i)  n = negate(row)  u = dynamic-update-slice(a, n, i) }
    main { x = s8[1000] parameter(0)  j = s32[] parameter(1)
           r = s8[1000] fusion(x, x, j), kind=kLoop, calls=f })")
                .bytes,
            10 + 4 + 10);
}

TEST(Cost, LoopsByTripCountAndBranchesByTheSlowest) {
  const auto cost = [](const char* root) {
    return CostOf(absl::StrCat(R"(
      test { t = s8[8] parameter(0)  go = pred[] constant(true) }
      once { p = s8[8] parameter(0)  n = negate(p) }
      twice { q = s8[8] parameter(0)  m = negate(negate(q)) }
      main { x = s8[8] parameter(0)  c = pred[] parameter(1)  r = s8[8] )",
                               root, "}"));
  };
  const Cost counted = cost(
      R"(while(x), condition=test, body=once, backend_config={"known_trip_count":{"n":"7"}})");
  EXPECT_EQ(counted.bytes, 7 * 16);
  EXPECT_FALSE(counted.has_unknown_trips);
  const Cost open = cost("while(x), condition=test, body=once");
  EXPECT_EQ(open.bytes, 16);
  EXPECT_TRUE(open.has_unknown_trips);
  EXPECT_EQ(cost("conditional(c, x, x), true_computation=once, "
                 "false_computation=twice")
                .bytes,
            32);
}

}  // namespace
}  // namespace xla_lite
