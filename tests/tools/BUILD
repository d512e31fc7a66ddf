load("@rules_cc//cc:cc_test.bzl", "cc_test")

cc_test(
    name = "tools_test",
    size = "small",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = ["//tests/data"],
    deps = [
        "//tools:command_line",
        "//xla_lite/io",
        "@googletest//:gtest_main",
        "@nlohmann_json//:json",
    ],
)
