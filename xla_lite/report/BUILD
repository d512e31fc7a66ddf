load("@rules_cc//cc:cc_library.bzl", "cc_library")

genrule(
    name = "page_assets",
    srcs = glob(["render/page/*"]),
    outs = ["render/page_assets.inc"],
    cmd = """
for file in $(SRCS); do
  printf '{"%s", R"asset(' "$${file##*/}"; cat "$$file"; echo ')asset"},'
done > $@""",
)

cc_library(
    name = "report",
    srcs = glob(["**/*.cc"]) + ["render/page_assets.inc"],
    hdrs = glob(["**/*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//xla_lite/io",
        "//xla_lite/pack_csv",
        "//xla_lite/plan",
        "//xla_lite/verify",
        "//xla_lite/xla_pass",
        "@nlohmann_json//:json",
    ],
)
