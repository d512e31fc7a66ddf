load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "pack",
    srcs = glob([
        "**/*.cc",
        "**/*.h",
    ]),
    hdrs = ["pack.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//xla_lite/base",
        "@abseil-cpp//absl/container:inlined_vector",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/types:span",
    ],
)
