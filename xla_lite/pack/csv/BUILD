filegroup(
    name = "sources",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//xla_lite/pack_csv:__pkg__"],
)
