load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "plan",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//xla_lite/assign",
        "//xla_lite/passes/copy_insertion",
        "//xla_lite/passes/schedule",
        "//xla_lite/verify",
    ],
)
