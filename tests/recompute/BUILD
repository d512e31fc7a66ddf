load("@rules_cc//cc:cc_test.bzl", "cc_test")

cc_test(
    name = "recompute_test",
    size = "medium",
    srcs = glob(["*.cc"]),
    deps = [
        "//tests/verify:random_module",
        "//xla_lite/io",
        "//xla_lite/passes/recompute",
        "//xla_lite/xla_pass",
        "@googletest//:gtest_main",
    ],
)
