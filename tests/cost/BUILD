load("@rules_cc//cc:cc_test.bzl", "cc_test")

cc_test(
    name = "cost_test",
    srcs = ["cost_test.cc"],
    deps = [
        "//xla_lite",
        "//xla_lite/io/write",
        "@googletest//:gtest_main",
    ],
)
