load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "xla_lite",
    hdrs = ["xla_lite.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//xla_lite/base",
        "//xla_lite/builder",
        "//xla_lite/io",
        "//xla_lite/io/text",
        "//xla_lite/plan",
        "//xla_lite/runtime",
        "//xla_lite/xla_pass",
    ],
)
