#include "xla_lite/report/render/html.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "xla_lite/report/render/json.h"

namespace xla_lite {
namespace {

struct Asset {
  const char* name;
  const char* text;
};

// The build writes `{"NAME", R"asset(TEXT)asset"},` for each file in page/, in
// the order of their names.
constexpr Asset kAssets[] = {
#include "xla_lite/report/render/page_assets.inc"
};

std::string AssetsOfType(absl::string_view extension) {
  std::string text;
  for (const Asset& asset : kAssets) {
    if (absl::EndsWith(asset.name, extension)) text += asset.text;
  }
  return text;
}

}  // namespace

std::string ToHtml(const Report& report) {
  return absl::StrReplaceAll(AssetsOfType(".html"),
                             {{"/*STYLE*/", AssetsOfType(".css")},
                              {"/*DATA*/", PageJson(report)},
                              {"/*SCRIPT*/", AssetsOfType(".js")}});
}

std::string MapHtml(const std::string& title,
                    const std::vector<Rectangle>& rectangles,
                    const std::vector<std::string>& notes) {
  // A report without spaces is what the page draws as a bare packing.
  Report report;
  report.module = title;
  report.notes = notes;
  const AllocationId heap = report.allocations.Add({});
  int64_t& height = report.allocations[heap].size;
  for (const Rectangle& rectangle : rectangles) {
    Array& array = report.arrays.emplace_back();
    array.name = rectangle.name;
    array.slice = {heap, rectangle.offset, rectangle.size};
    array.unpadded_size = rectangle.size;
    array.held = rectangle.time;
    height = std::max(height, rectangle.offset + rectangle.size);
  }
  return ToHtml(report);
}

}  // namespace xla_lite
