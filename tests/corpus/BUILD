load("@rules_cc//cc:cc_binary.bzl", "cc_binary")

cc_binary(
    name = "predict_temp",
    testonly = True,
    srcs = ["predict_temp.cc"],
    deps = [
        "//xla_lite/io",
        "//xla_lite/plan",
        "//xla_lite/xla_pass",
    ],
)
