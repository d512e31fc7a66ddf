load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "analysis",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//xla_lite/assign:__pkg__"],
    deps = [
        "//xla_lite/ir",
        "//xla_lite/target",
    ],
)
