load("@rules_cc//cc:cc_test.bzl", "cc_test")

cc_test(
    name = "report_test",
    size = "medium",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = ["//tests/data"],
    deps = [
        "//tests/verify:random_module",
        "//xla_lite/io",
        "//xla_lite/report",
        "@googletest//:gtest_main",
    ],
)
