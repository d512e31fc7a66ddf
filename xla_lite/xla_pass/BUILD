load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "xla_pass",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//xla_lite/io",
        "//xla_lite/io/write",
        "//xla_lite/passes/recompute",
        "//xla_lite/plan",
        "//xla_lite/verify",
    ],
)
