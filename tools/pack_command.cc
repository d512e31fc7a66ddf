#include <filesystem>

#include "absl/strings/str_format.h"
#include "tools/commands.h"
#include "xla_lite/io/file.h"
#include "xla_lite/io/output_file.h"
#include "xla_lite/pack_csv/pack_csv.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/report/render/html.h"

namespace xla_lite::tools {
namespace {

absl::StatusOr<pack::Options> ToOptions(const PackFlags& flags) {
  pack::Options options{.timeout = flags.timeout,
                        .seed = static_cast<uint64_t>(flags.seed)};
  if (flags.timeout && !(*flags.timeout >= 0)) {
    return Invalid("--timeout must be 0 or more seconds");
  }
  if (!flags.capacity.empty()) {
    const absl::StatusOr<int64_t> capacity = ParseBytes(flags.capacity);
    XLA_LITE_RETURN_IF_ERROR(WithContext(capacity.status(), "--capacity"));
    options.capacity = *capacity;
  }
  if (flags.effort == "quick") options.effort = pack::Effort::kQuick;
  if (flags.effort == "thorough" ||
      (flags.effort.empty() && options.capacity)) {
    options.effort = pack::Effort::kThorough;
  }
  return options;
}

absl::StatusOr<pack::Table> ReadTable(const std::string& path) {
  XLA_LITE_ASSIGN_OR_RETURN(const std::string bytes, ReadPlainFile(path));
  return pack::ReadCsv(bytes);
}

std::string Exactly(int64_t bytes) {
  return absl::StrCat(bytes, bytes == 1 ? " byte" : " bytes",
                      bytes < 1024 ? "" : " (" + FormatBytes(bytes) + ")");
}

// The verdict, then the height and the floor, as sentences.
std::vector<std::string> Summary(const pack::Table& table,
                                 const pack::Options& options,
                                 const pack::Packing& packing) {
  if (packing.fixed_collision) {
    return {absl::StrCat("No packing exists: the pinned buffers ",
                         table.names[packing.fixed_collision->first], " and ",
                         table.names[packing.fixed_collision->second],
                         " overlap.")};
  }
  const std::string buffers = Count(std::ssize(table.names), "buffer");
  const std::string capacity = Exactly(options.capacity.value_or(0));
  std::string verdict = absl::StrCat("Packed ", buffers, ".");
  if (packing.outcome == pack::Outcome::kInfeasible) {
    verdict = absl::StrCat("Does not fit: no packing of ", buffers,
                           " is within ", capacity, ".");
  } else if (packing.outcome == pack::Outcome::kGaveUp) {
    verdict = absl::StrCat("Gave up: a packing within ", capacity,
                           " may exist. Try a longer --timeout.");
  } else if (options.capacity) {
    verdict = absl::StrCat("Packed ", buffers, " within ", capacity, ".");
  }
  return {
      verdict, absl::StrCat("Height: ", Exactly(packing.height), "."),
      packing.height == packing.floor
          ? "No packing is lower."
          : absl::StrCat("Floor: ", Exactly(packing.floor), ", which is ",
                         Exactly(packing.height - packing.floor), " lower.")};
}

std::string ToJson(const pack::Table& table, const pack::Packing& packing) {
  const auto bytes = [&](int64_t count) {
    return packing.fixed_collision ? "null" : absl::StrCat(count);
  };
  return absl::StrFormat(
      R"({"format_version": 1, "outcome": "%s", "buffers": %d, )"
      R"("height": %s, "floor": %s})"
      "\n",
      OutcomeName(packing.outcome), table.names.size(), bytes(packing.height),
      bytes(packing.floor));
}

std::vector<Rectangle> Rectangles(const pack::Table& table,
                                  const pack::Packing& packing) {
  std::vector<Rectangle> rectangles;
  for (size_t i = 0; i < packing.locations.size(); ++i) {
    const pack::Item& item = table.problem.items[i];
    const int64_t offset = packing.locations[i].offset;
    for (const pack::Interval& live : item.lifetime) {
      rectangles.push_back({table.names[i], live, offset, item.size});
    }
    for (const pack::PartialGap& gap : item.partial_gaps) {
      rectangles.push_back(
          {table.names[i], gap.during, offset + gap.low, gap.high - gap.low});
    }
  }
  return rectangles;
}

absl::Status WriteFiles(const PackFlags& flags, const pack::Table& table,
                        const pack::Packing& packing,
                        const std::vector<std::string>& summary) {
  if (!flags.output.empty() && packing.outcome == pack::Outcome::kPacked) {
    XLA_LITE_RETURN_IF_ERROR(ReplaceFile(
        flags.output,
        pack::WriteCsv(table.problem, table.names, packing.locations)));
  }
  if (flags.html.empty()) return absl::OkStatus();
  const std::string title =
      std::filesystem::path(NameOfFile(flags.input)).filename().string();
  return ReplaceFile(flags.html,
                     MapHtml(title, Rectangles(table, packing), summary));
}

}  // namespace

absl::StatusOr<Exit> RunPack(const PackFlags& flags, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(const pack::Options options, ToOptions(flags));
  XLA_LITE_RETURN_IF_ERROR(CheckOutputs(
      flags.input, {{"--html", flags.html}, {"--output", flags.output}}));
  const std::string file = NameOfFile(flags.input);
  const absl::StatusOr<pack::Table> table = ReadTable(flags.input);
  XLA_LITE_RETURN_IF_ERROR(WithContext(table.status(), file));
  if (!table->ignored_columns.empty()) {
    console.Warn(absl::StrCat(file, ": ignoring the column",
                              table->ignored_columns.size() > 1 ? "s " : " ",
                              Enumerate(table->ignored_columns)));
  }
  const absl::StatusOr<pack::Packing> packing =
      pack::Pack(table->problem, options);
  XLA_LITE_RETURN_IF_ERROR(WithContext(packing.status(), file));
  const std::vector<std::string> summary = Summary(*table, options, *packing);
  XLA_LITE_RETURN_IF_ERROR(WriteFiles(flags, *table, *packing, summary));
  TextBuilder text;
  for (const std::string& sentence : summary) text.Line(sentence);
  console.out << (flags.json ? ToJson(*table, *packing) : text.Finish());
  return packing->outcome == pack::Outcome::kPacked ? Exit::kDone
                                                    : Exit::kCheckFailed;
}

}  // namespace xla_lite::tools
