load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "recompute",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tests/recompute:__pkg__",
        "//xla_lite/xla_pass:__pkg__",
    ],
    deps = [
        "//xla_lite/assign",
        "//xla_lite/passes/schedule",
    ],
)
