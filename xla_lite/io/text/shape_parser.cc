#include "xla_lite/io/text/shape_parser.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite::text {
namespace {

// After a computation's result shape, a brace opens the body instead.
bool AtLayout(Scanner& in) {
  const char* after_shape = in.Rest().data();
  bool found = false;
  if (in.Accept('{')) {
    const char next = in.Peek();
    found = absl::ascii_isdigit(next) || next == ':' ||
            (next == '}' && *after_shape == '{');
  }
  in.Rewind(after_shape);
  return found;
}

int64_t ParenthesizedInteger(Scanner& in) {
  in.Expect('(');
  const int64_t value = in.Integer();
  in.Expect(')');
  return value;
}

void ParseTiles(Scanner& in, Layout& layout) {
  int extents = 0;
  while (in.Peek() == '(') {
    Dimensions& tile = layout.tiles.emplace_back();
    in.List('(', ')', [&] {
      tile.push_back(in.Accept('*') ? kCombined : in.Integer());
      if (++extents > kMaxRank) in.FailExpecting("fewer tiles");
    });
    if (tile.empty()) in.FailExpecting("a tile with dimensions");
  }
}

// "(0:512,768)", once for each dimension that is split.
void ParseSplits(Scanner& in, Layout& layout) {
  int numbers = 0;
  while (in.Accept('(')) {
    Split& split = layout.splits.emplace_back();
    split.dimension = in.Integer();
    in.List(':', ')', [&] {
      split.indices.push_back(in.Integer());
      if (++numbers > kMaxRank) in.FailExpecting("fewer splits");
    });
    if (++numbers > kMaxRank) in.FailExpecting("fewer splits");
  }
}

// What follows the colon.
void ParseLayoutParts(Scanner& in, Layout& layout) {
  while (in.ok() && in.Peek() != '}') {
    const absl::string_view part =
        in.Accept('#') || in.Accept('*') ? "" : in.Name("a layout attribute");
    if (part == "T") {
      ParseTiles(in, layout);
    } else if (part == "SC") {
      ParseSplits(in, layout);
    } else if (part == "L") {
      layout.tail_padding = ParenthesizedInteger(in);
    } else if (part == "E") {
      layout.element_bits = ParenthesizedInteger(in);
    } else if (part == "S") {
      layout.memory_space = ParenthesizedInteger(in);
    } else {
      if (in.Peek() != '(') in.FailExpecting("'('");
      while (in.Peek() == '(') in.SkipBrackets();
    }
  }
}

Layout ParseLayout(Scanner& in) {
  Layout layout;
  in.Expect('{');
  while (absl::ascii_isdigit(in.Peek()) &&
         layout.minor_to_major.size() < kMaxRank) {
    layout.minor_to_major.push_back(in.Integer());
    in.Accept(',');
  }
  if (in.Accept(':')) ParseLayoutParts(in, layout);
  in.Expect('}');
  return layout;
}

Shape ParseArray(Scanner& in) {
  const char* mark = in.Mark();
  const auto type = ElementTypeFromName(in.Word());
  if (!type || *type == ElementType::kTuple) {
    in.Fail(mark, "expected an element type such as f32");
    return {};
  }
  Dimensions dimensions;
  std::vector<bool> dynamic;
  in.List('[', ']', [&] {
    const bool unbounded = in.Accept('?');
    dynamic.push_back(unbounded || in.Accept("<="));
    dimensions.push_back(unbounded ? kUnbounded : in.Integer());
    if (dimensions.size() > kMaxRank) {
      in.Fail(mark, "this shape has more than the limit of ", kMaxRank,
              " dimensions");
    }
  });
  Layout layout = AtLayout(in) ? ParseLayout(in) : Layout();
  return Shape::Array(*type, std::move(dimensions), std::move(layout),
                      std::move(dynamic));
}

ShapeId ParseShapeAt(Source& in, int depth);

Shape ParseTuple(Source& in, int depth) {
  const char* mark = in.Mark();
  std::vector<Shape> elements;
  int64_t nodes = 1;
  in.List('(', ')', [&] {
    const ShapeId element = ParseShapeAt(in, depth + 1);
    if (!in.ok()) return;
    elements.push_back(in.module[element]);
    nodes += elements.back().node_count();
    if (nodes > kMaxShapeNodes) {
      in.Fail(mark, Shape::Tuple(std::move(elements)).status().message());
    }
  });
  return Shape::Tuple(std::move(elements));
}

ShapeId ParseNewShape(Source& in, int depth) {
  const char* mark = in.Mark();
  if (depth > kMaxTupleDepth) {
    in.Fail(mark, "tuples nest deeper than the limit of ", kMaxTupleDepth);
    return {};
  }
  if (in.Peek() == '(') return in.Intern(mark, ParseTuple(in, depth));
  if (!in.AcceptWord("b")) return in.Intern(mark, ParseArray(in));
  // A buffer takes the memory of the array in it.
  in.Expect('(');
  const ShapeId array = ParseShapeAt(in, depth + 1);
  in.Expect(')');
  return array;
}

ShapeId ParseShapeAt(Source& in, int depth) {
  // Finding the end of each inner tuple first would read deep ones many times.
  if (depth > 0 && (in.Peek() == '(' || in.Rest().substr(0, 2) == "b(")) {
    return ParseNewShape(in, depth);
  }
  const char* mark = in.Mark();
  SkipShape(in);
  const absl::string_view spelling = in.Since(mark);
  const auto known = in.shapes_by_spelling.find(spelling);
  if (known != in.shapes_by_spelling.end()) return known->second;
  in.Rewind(mark);
  const ShapeId id = ParseNewShape(in, depth);
  if (std::ssize(in.shapes_by_spelling) < kMaxShapeNodes) {
    in.shapes_by_spelling.emplace(spelling, id);
  }
  return id;
}

}  // namespace

bool AtShape(Scanner& in) {
  const char* mark = in.Mark();
  if (*mark == '%') return false;
  const absl::string_view word = in.Word();
  const char next = in.Peek();
  in.Rewind(mark);
  return next == '[' || (next == '(' && (word.empty() || word == "b"));
}

ShapeId ParseShape(Source& in) { return ParseShapeAt(in, 0); }

void SkipShape(Scanner& in) {
  const char* mark = in.Mark();
  in.Word();
  const char open = in.Peek();
  if (open != '[' && open != '(') return in.Fail(mark, "expected a shape");
  in.SkipBrackets();
  if (open == '[' && AtLayout(in)) in.SkipBrackets();
}

}  // namespace xla_lite::text
