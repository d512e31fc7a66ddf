load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_test.bzl", "cc_test")

cc_test(
    name = "rewriter_test",
    srcs = ["rewriter_test.cc"],
    data = ["//tests/data"],
    deps = [
        "//tests/plan:planned",
        "//xla_lite/io",
        "//xla_lite/io/write",
        "@googletest//:gtest_main",
    ],
)

# For test_in_xla.py.
cc_binary(
    name = "rewrite",
    testonly = True,
    srcs = ["tool/rewrite.cc"],
    deps = [
        "//xla_lite/io",
        "//xla_lite/io/write",
    ],
)
