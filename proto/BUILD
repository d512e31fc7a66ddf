load("@protobuf//bazel:cc_proto_library.bzl", "cc_proto_library")
load("@protobuf//bazel:proto_library.bzl", "proto_library")

proto_library(
    name = "hlo_proto",
    srcs = [
        "assignment.proto",
        "hlo.proto",
        "profile.proto",
    ],
)

cc_proto_library(
    name = "hlo_cc_proto",
    visibility = ["//:__subpackages__"],
    deps = [":hlo_proto"],
)
