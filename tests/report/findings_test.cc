#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/report/programs.h"

namespace xla_lite {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr char kDonated[] = ", input_output_alias={ {0}: (0, {}) }";

// Each finding of a kind as "BYTES [saved] at SOURCE: MESSAGE".
std::vector<std::string> Found(const Report& report, FindingKind kind) {
  std::vector<std::string> found;
  for (const Finding& finding : report.findings) {
    if (finding.kind != kind) continue;
    found.push_back(absl::StrCat(finding.bytes,
                                 finding.is_saving ? " saved" : "", " at ",
                                 finding.site.source, ": ", finding.message));
  }
  return found;
}

auto Copies(const std::string& code, const std::string& attributes = "") {
  return Found(ReportOn(code, attributes), FindingKind::kCopy);
}

TEST(Donation, ClaimsWhatPlanningAgainSaves) {
  const Report report = ReportOn(R"(main {
    w = f32[512,512] parameter(0), metadata={op_name="weights"}
    n = f32[512,512] negate(w), metadata={source_file="a.py" source_line=3}
  })");
  EXPECT_THAT(Found(report, FindingKind::kDonation),
              ElementsAre("1048576 saved at a.py:3: Donating the 1 MiB "
                          "parameter weights saves 1 MiB: 2 MiB falls to "
                          "about 1 MiB."));
}

TEST(Donation, IsNotAdvisedForAClosedOverArray) {
  const Report report = ReportOn(R"(main {
    Arg_0.1 = f32[512,512] parameter(0)
    x = f32[] parameter(1), metadata={op_name="scale"}
    n = f32[512,512] negate(Arg_0.1)
  })");
  EXPECT_THAT(Found(report, FindingKind::kDonation), IsEmpty());
}

TEST(Donation, ClaimsNothingIfTheOutputCannotOverwriteItsDonor) {
  const Report report = ReportOn(R"(main {
    w = f32[512,512] parameter(0)
    r = f32[512,512] reverse(w), dimensions={0}
  })");
  EXPECT_THAT(
      Found(report, FindingKind::kDonation),
      ElementsAre(AllOf(HasSubstr("1048576 at"), HasSubstr("saves nothing"))));
}

TEST(Donation, DoesNotAdviseATrivialSaving) {
  const Report report = ReportOn(R"(main {
    w = f32[512,512] parameter(0)
    b = f32[256] parameter(1)
    r = f32[512,512] reverse(w), dimensions={0}
    n = f32[256] negate(b)
    t = (f32[512,512], f32[256]) tuple(r, n)
  })");
  EXPECT_THAT(
      Found(report, FindingKind::kDonation),
      ElementsAre(AllOf(HasSubstr("1049600 at"), HasSubstr("saves only"))));
}

TEST(Donation, WaitsForPartitioning) {
  const auto found = [](const std::string& sharding) {
    const std::string code =
        "main { w = f32[512,512] parameter(0), sharding=" + sharding +
        "\n n = negate(w) }";
    return Found(PlanAndReport(ParseProgram(code).value()).value(),
                 FindingKind::kDonation);
  };
  EXPECT_THAT(found("{replicated}"), ElementsAre(HasSubstr("saves 1 MiB")));
  EXPECT_THAT(found("{devices=[4,1]<=[4]}"), IsEmpty());
}

TEST(Donation, SaysWhyAParameterCannotBeDonated) {
  const Report report = ReportOn(R"(main {
    a = f32[512,512] parameter(0)
    b = f32[512,512] parameter(1)
    c = f32[1024,512] parameter(2)
    s = f32[512,512] add(a, b)
    t = (f32[512,512]) tuple(s)
  })",
                                 kDonated);
  EXPECT_THAT(
      Found(report, FindingKind::kDonation),
      ElementsAre(HasSubstr("2 MiB parameter c cannot be donated: no output"),
                  HasSubstr("parameter b cannot be donated: each output")));
}

TEST(Copy, BlamesTheReadThatTheUpdateDoesNotWaitFor) {
  EXPECT_THAT(
      Copies(R"(main {
    a = f32[262144] parameter(0)
    i = s32[] constant(0)
    old = f32[262144] copy(a)
    new = f32[262144] copy(old)
    peek = f32[1] slice(old), slice={[5:6]}, metadata={source_file="a.py" source_line=7}
    feed = f32[1] slice(old), slice={[6:7]}, metadata={source_file="a.py" source_line=8}
    put = f32[262144] dynamic-update-slice(new, feed, i)
    t = (f32[262144], f32[1]) tuple(put, peek)
  })",
             kDonated),
      ElementsAre("1048576 at a.py:7: The donated 1 MiB array a is copied "
                  "twice: the read by peek at a.py:7 needs the old contents, "
                  "but put updates it in place."));
}

TEST(Copy, FindsTheBranchThatChangesNothing) {
  EXPECT_THAT(Copies(R"(
  work { x = f32[262144] parameter(0)  n = f32[262144] negate(x) }
  idle { y = f32[262144] parameter(0)  c = f32[262144] copy(y) }
  main {
    a = f32[262144] parameter(0)
    i = s32[] parameter(1)
    pick = f32[262144] conditional(i, a, a), branch_computations={work, idle}
  })"),
              ElementsAre(HasSubstr("branch 1 of pick changes nothing")));
}

TEST(Copy, TellsACopyBeforeALoopFromOneInIt) {
  EXPECT_THAT(
      Copies(R"(
  body {
    x = f32[262144] parameter(0)
    r = f32[262144] reverse(x), dimensions={0}
    back = f32[262144] copy(r)
  }
  go { y = f32[262144] parameter(0)  yes = pred[] constant(true) }
  main {
    a = f32[262144] parameter(0)
    first = f32[262144] copy(a)
    loop = f32[262144] while(first), condition=go, body=body
  })"),
      ElementsAre(HasSubstr("a is copied: it is read-only, but the loop loop"),
                  HasSubstr("r is copied on every iteration of loop")));
}

TEST(Copy, SeesThroughAFusionAndMergesRepeats) {
  EXPECT_THAT(Copies(R"(
  wrapped { x = f32[262144] parameter(0)  c = f32[262144] copy(x) }
  main {
    a = f32[262144] parameter(0)
    b = f32[262144] parameter(1)
    one = f32[262144] fusion(a), kind=kLoop, calls=wrapped
    two = f32[262144] copy(b)
    t = (f32[262144], f32[262144]) tuple(one, two)
  })"),
              ElementsAre(AllOf(HasSubstr("2097152 at"),
                                HasSubstr("it is returned unchanged"),
                                HasSubstr("1 more array"))));
}

TEST(Copy, NamesTheLayoutThatAUserWants) {
  EXPECT_THAT(
      Copies(R"(main {
    a = f32[512,512]{1,0} parameter(0)
    c = f32[512,512]{0,1} copy(a)
    n = f32[512,512]{0,1} negate(c)
  })"),
      ElementsAre(HasSubstr("n needs it laid out as f32[512,512]{0,1}")));
  EXPECT_THAT(Copies(R"(main {
    a = f32[512,512]{1,0} parameter(0)
    c = f32[512,512]{0,1} copy(a)
  })"),
              ElementsAre(HasSubstr("the caller needs it laid out")));
}

TEST(Copy, SeesAChangeOfLayoutBehindABitcast) {
  EXPECT_THAT(
      Copies(R"(main {
    a = f32[262144]{0} parameter(0)
    b = f32[512,512]{1,0} bitcast(a)
    c = f32[512,512]{0,1} copy(b)
    n = f32[512,512]{0,1} negate(c)
  })"),
      ElementsAre(HasSubstr("n needs it laid out as f32[512,512]{0,1}")));
}

TEST(Copy, BlamesAWriterThatCannotWorkInPlace) {
  EXPECT_THAT(
      Copies(R"(main {
    a = f32[512,512] parameter(0)
    c = f32[512,512] copy(a)
    r = f32[512,512] reverse(c), dimensions={0}
    t = (f32[512,512]) tuple(r)
  })",
             kDonated),
      ElementsAre(HasSubstr("r writes its result there, and cannot do so")));
}

TEST(Copy, AdvisesDonationOnlyWhereAnOutputFits) {
  const auto advice = [](const std::string& result) {
    std::string all;
    for (const Finding& finding : ReportOn(R"(main {
      a = f32[262144] parameter(0)
      put = f32[262144] dynamic-update-slice(copy(a), f32[1] constant({1}), s32[] constant(0))
      )" + result + "}")
                                      .findings) {
      if (finding.kind == FindingKind::kCopy) all += finding.advice;
    }
    return all;
  };
  EXPECT_THAT(advice(""), HasSubstr("Donate the argument"));
  EXPECT_THAT(advice("s = f32[1] slice(put), slice={[0:1]}"),
              HasSubstr("cannot be donated"));
}

TEST(Copy, BlamesNoReadForCopyingZeros) {
  EXPECT_THAT(Copies(R"(
  body { x = f32[262144] parameter(0)  n = f32[262144] negate(x) }
  go { y = f32[262144] parameter(0)  yes = pred[] constant(true) }
  main {
    zeros = f32[262144] broadcast(f32[] constant(0)), dimensions={}
    one = f32[262144] copy(zeros)
    two = f32[262144] copy(zeros)
    put = f32[262144] dynamic-update-slice(one, f32[1] constant({1}), s32[] constant(0))
    loop = f32[262144] while(two), condition=go, body=body
    t = tuple(put, loop, zeros)
  })"),
              ElementsAre(HasSubstr("blank start of an array that the loop")));
}

TEST(Copy, InventsNoCause) {
  constexpr char kCode[] = R"(main {
    i = f32[262144] iota(), iota_dimension=0
    c = f32[262144] copy(i)
  })";
  EXPECT_THAT(Copies(kCode), ElementsAre(HasSubstr("no update, loop or")));
  const Report estimate = PlanAndReport(ParseProgram(kCode).value()).value();
  EXPECT_THAT(Found(estimate, FindingKind::kCopy), IsEmpty());
}

TEST(Copy, LeavesOutSmallOnes) {
  EXPECT_THAT(Copies("main { a = f32[8] parameter(0)  c = f32[8] copy(a) }"),
              IsEmpty());
}

TEST(Order, CostsWhatABetterOneSaves) {
  const Report report = ReportOn(kWastefulOrder);
  EXPECT_THAT(Found(report, FindingKind::kOrder),
              ElementsAre("2097152 saved at : The order of instructions costs "
                          "2 MiB of the 3 MiB of temp."));
  const Breakdown& bytes = report.breakdown.value();
  EXPECT_EQ(bytes.needed, kMiB);
  EXPECT_EQ(bytes.fixed + bytes.needed + bytes.order + bytes.packing,
            report.ours.device.total());
}

TEST(Padding, NamesTheDimensionWhereTilesCount) {
  constexpr char kTiled[] = R"(main {
    a = f32[4096,2]{1,0:T(8,128)} parameter(0)
    s = f32[1,1] slice(a), slice={[0:1], [0:1]}
  })";
  const Report report = ReportOn(kTiled, "", Backend::kTpu);
  EXPECT_THAT(Found(report, FindingKind::kPadding),
              ElementsAre(HasSubstr("takes 2 MiB for 32 KiB of data: its tile "
                                    "pads dimension 1 from 2 to 128")));
  EXPECT_EQ(report.breakdown.value().padding, 2 * kMiB - 32768);
  EXPECT_THAT(Found(ReportOn(kTiled), FindingKind::kPadding), IsEmpty());
}

TEST(Splat, IsAConstantOfOneElement) {
  std::string ones = "1";
  for (int i = 1; i < 2048; ++i) ones += ",1";
  const Report report = ReportOn(
      absl::StrCat("main { same = f32[2048] constant({", ones,
                   "})  mixed = f32[2049] ", "constant({", ones,
                   ",2})  c = concatenate(same, mixed), dimensions={0} }"));
  EXPECT_THAT(Found(report, FindingKind::kSplat),
              ElementsAre(HasSubstr("The 8 KiB constant same")));
}

}  // namespace
}  // namespace xla_lite
