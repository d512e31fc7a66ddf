load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")

cc_library(
    name = "planned",
    testonly = True,
    hdrs = ["planned.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//xla_lite/io/text",
        "//xla_lite/plan",
    ],
)

cc_test(
    name = "plan_test",
    size = "medium",
    srcs = glob(["*.cc"]) + ["tangle.h"],
    deps = [
        ":planned",
        "//xla_lite/io/text",
        "//xla_lite/plan",
        "@googletest//:gtest_main",
    ],
)
