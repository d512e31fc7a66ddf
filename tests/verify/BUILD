load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")

cc_library(
    name = "random_module",
    testonly = True,
    srcs = ["random_module.cc"],
    hdrs = ["random_module.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//xla_lite/base"],
)

cc_test(
    name = "verify_test",
    size = "medium",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["random_module.*"],
    ),
    deps = [
        ":random_module",
        "//tests/plan:planned",
        "//xla_lite/io",
        "//xla_lite/io/write",
        "//xla_lite/plan",
        "//xla_lite/verify",
        "@googletest//:gtest_main",
    ],
)
