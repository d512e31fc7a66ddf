load("@rules_cc//cc:cc_library.bzl", "cc_library")

cc_library(
    name = "io",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//proto:hlo_cc_proto",
        "//xla_lite/io/text",
        "//xla_lite/ir",
        "//xla_lite/verify",
        "@abseil-cpp//absl/strings:str_format",
        "@protobuf",
        "@xz//:lzma",
        "@zlib",
    ],
)
