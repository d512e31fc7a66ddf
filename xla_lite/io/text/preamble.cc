#include "xla_lite/io/text/preamble.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "xla_lite/io/text/shape_parser.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite::text {
namespace {

// "{ (0, {}), (1, {2}) }".
void ParseDonors(Source& in) {
  in.List('{', '}', [&] {
    in.CountReferences(sizeof(Donor) / sizeof(InstructionId));
    Donor& donor = in.module.donors.emplace_back();
    in.Expect('(');
    donor.parameter = in.Integer();
    in.Expect(',');
    donor.index = in.Index();
    in.Expect(')');
  });
}

// "{(parameter, ...)->result}".
void ParseEntryLayout(Source& in) {
  std::vector<ShapeId>& shapes = in.module.entry_layout;
  shapes.clear();
  in.Expect('{');
  in.List('(', ')', [&] {
    in.CountReferences();
    shapes.push_back(ParseShape(in));
  });
  if (!in.Accept("->")) in.FailExpecting("'->'");
  shapes.push_back(ParseShape(in));
  in.Expect('}');
}

void ParseHeader(Source& in) {
  in.module.name = std::string(in.Name("the module's name"));
  in.Accept(':');  // The oldest releases print one.
  while (in.Accept(',')) {
    const absl::string_view key = in.Name("an attribute");
    in.Expect('=');
    if (key == "is_scheduled") {
      if (in.Boolean()) in.module.schedule.emplace();
    } else if (key == "input_output_alias") {
      ParseAliases(in, in.module.aliases);
    } else if (key == "num_partitions") {
      in.module.devices = Sharding::Multiply(1, in.Integer());
    } else if (key == "buffer_donor") {
      ParseDonors(in);
    } else if (key == "entry_computation_layout") {
      ParseEntryLayout(in);
    } else if (key == "frontend_attributes") {
      in.module.has_pass_attribute =
          absl::StrContains(in.SkipValue(), Module::kPassAttribute);
    } else {
      in.SkipValue();
    }
  }
}

// The rows under `title`, which are numbered from 1.
template <typename ParseRow>
auto ParseTable(Scanner& in, absl::string_view title, const ParseRow& row) {
  std::vector<decltype(row())> rows;
  if (!in.AcceptWord(title)) return rows;
  while (absl::ascii_isdigit(in.Peek())) {
    const char* mark = in.Mark();
    if (in.Integer() != std::ssize(rows) + 1) {
      in.Fail(mark, "expected row ", rows.size() + 1, " of ", title);
    } else if (std::ssize(rows) == kMaxInstructions) {
      in.Fail(mark, title, " has more than the limit of ", kMaxInstructions,
              " rows");
    }
    rows.push_back(row());
  }
  return rows;
}

// A missing row costs a source line in a report, which is no reason to refuse.
template <typename Row>
Row RowOrBlank(const std::vector<Row>& rows, int64_t number) {
  return number >= 1 && number <= std::ssize(rows) ? rows[number - 1] : Row();
}

std::vector<StackFrame> ParseLocations(Source& in) {
  const auto string = [&] { return in.String(); };
  const auto files = ParseTable(in, "FileNames", string);
  const auto functions = ParseTable(in, "FunctionNames", string);
  return ParseTable(in, "FileLocations", [&] {
    StackFrame location;
    in.Record([&](absl::string_view key) {
      const int32_t value = in.SmallInteger();
      if (key == "file_name_id") location.file = RowOrBlank(files, value);
      if (key == "function_name_id") {
        location.function = RowOrBlank(functions, value);
      }
      if (key == "line") location.line = value;
      if (key == "column") location.column = value;
    });
    return location;
  });
}

void ParseStackFrames(Source& in) {
  const std::vector<StackFrame> locations = ParseLocations(in);
  int32_t row = 0;
  in.module.stack_frames = ParseTable(in, "StackFrames", [&] {
    int64_t location = 0;
    int32_t parent = 0;
    in.Record([&](absl::string_view key) {
      const int32_t value = in.SmallInteger();
      if (key == "file_location_id") location = value;
      if (key == "parent_frame_id") parent = value;
    });
    StackFrame frame = RowOrBlank(locations, location);
    ++row;
    // XLA prints each parent one too high.
    frame.parent = parent >= 1 && parent <= row ? parent - 1 : 0;
    return frame;
  });
}

}  // namespace

void ParsePreamble(Source& in) {
  if (in.AcceptWord("HloModule")) ParseHeader(in);
  ParseStackFrames(in);
}

}  // namespace xla_lite::text
