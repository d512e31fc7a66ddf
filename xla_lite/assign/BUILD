load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "assign",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//xla_lite/passes/copy_insertion:__pkg__",
        "//xla_lite/passes/recompute:__pkg__",
        "//xla_lite/passes/schedule:__pkg__",
        "//xla_lite/plan:__pkg__",
        "//xla_lite/xla_pass:__pkg__",
    ],
    deps = [
        "//xla_lite/analysis",
        "//xla_lite/pack",
        "//xla_lite/target",
    ],
)
