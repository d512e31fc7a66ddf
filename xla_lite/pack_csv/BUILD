load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "pack_csv",
    srcs = ["//xla_lite/pack/csv:sources"],
    hdrs = ["pack_csv.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//xla_lite/base",
        "//xla_lite/pack",
        "@abseil-cpp//absl/container:flat_hash_map",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/types:span",
        "@libcsv//:csv",
    ],
)
