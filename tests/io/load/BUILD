load("@rules_cc//cc:cc_test.bzl", "cc_test")

cc_test(
    name = "load_test",
    size = "small",
    srcs = glob(["*.cc"]),
    data = ["//tests/data"],
    deps = [
        "//xla_lite/io",
        "//xla_lite/verify",
        "@googletest//:gtest_main",
        "@zlib",
    ],
)
