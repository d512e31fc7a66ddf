load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "schedule",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//xla_lite/passes/recompute:__pkg__",
        "//xla_lite/plan:__pkg__",
    ],
    deps = [
        "//xla_lite/assign",
    ],
)
