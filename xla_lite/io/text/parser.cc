#include "xla_lite/io/text/parser.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/text/attribute_decoder.h"
#include "xla_lite/io/text/computation_parser.h"
#include "xla_lite/io/text/preamble.h"
#include "xla_lite/io/text/shape_parser.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/ir/validate.h"

namespace xla_lite {
namespace text {
namespace {

bool AtInstruction(Scanner& in) {
  const char* mark = in.Mark();
  in.AcceptWord("ROOT");
  in.Accept('%');
  const bool found = !in.Word().empty() && in.Peek() == '=';
  in.Rewind(mark);
  return found;
}

// "[ENTRY] name [(parameters) -> shape] { ... }[, key=value...]".
void ParseComputation(Source& in) {
  const char* mark = in.Mark();
  if (in.AcceptWord("HloModule")) {
    return in.Fail(mark, "a second module starts here; give each its own file");
  }
  const bool is_entry = in.AcceptWord("ENTRY");
  const absl::string_view name = in.Name("a computation");
  if (in.Peek() == '(') {
    in.SkipBrackets();
    if (!in.Accept("->")) in.FailExpecting("'->'");
    SkipShape(in);
  }
  const ComputationId id = ParseBody(in, name);
  while (in.Accept(',')) {
    in.Name("an attribute");
    in.Expect('=');
    in.SkipValue();
  }
  if (!in.computations.emplace(name, id).second) {
    in.Fail(mark, "the name ", name, " is already taken");
  }
  if (!is_entry) return;
  if (in.module.entry.valid()) in.Fail(mark, "there can be only one ENTRY");
  in.module.entry = id;
}

// The text does not say when a "t#1" runs. Right after its tuple is the one
// choice that every plan of XLA's allows, since a table's bytes are reused.
std::vector<InstructionId> OrderOf(const Module& module,
                                   const Computation& computation) {
  const auto anchor = [&](InstructionId id) {
    while (module[id].opcode == Opcode::kGetTupleElement &&
           absl::StrContains(module[id].name, '#')) {
      id = module[id].operands[0];
    }
    return id;
  };
  const auto is_earlier = [&](InstructionId a, InstructionId b) {
    return std::pair(anchor(a), a) < std::pair(anchor(b), b);
  };
  std::vector order(computation.instructions.begin(),
                    computation.instructions.end());
  if (!std::is_sorted(order.begin(), order.end(), is_earlier)) {
    std::sort(order.begin(), order.end(), is_earlier);
  }
  return order;
}

// Whether a computation takes and returns the arrays that the header lists.
bool FitsHeader(const Module& module, const Computation& computation) {
  const auto fits = [&](InstructionId id, ShapeId declared) {
    return module.shape(id).ToString(false) == module[declared].ToString(false);
  };
  const auto declared = absl::MakeConstSpan(module.entry_layout);
  return fits(computation.root, declared.back()) &&
         absl::c_equal(computation.parameters,
                       declared.first(declared.size() - 1), fits);
}

// Without ENTRY, the last computation is meant. But XLA prints the entry last,
// so a dump that is cut between computations reads the same way. The header's
// layout tells them apart: it fits another computation, or fits a callee of the
// entry by chance, which XLA's own spelling then gives away.
void ChooseEntry(Source& in, const char* last, const TextOptions& options) {
  Module& module = in.module;
  module.entry = ComputationId(std::ssize(module.computations()) - 1);
  if (module.entry_layout.empty()) return;
  const absl::string_view name = module[module.entry].name;
  const bool is_printed =
      options.is_dumped || ((*last == '%' || absl::StrContains(name, '.')) &&
                            !absl::StartsWith(name, "main"));
  if (is_printed || !FitsHeader(module, module[module.entry])) {
    in.Fail(in.Mark(),
            "expected the ENTRY computation that the header describes");
  }
}

// A whole module closes every brace, and ends with one.
bool SeemsCut(absl::string_view text, const Module& module) {
  return absl::StartsWith(text, "HloModule") &&
         (absl::c_count(text, '{') > absl::c_count(text, '}') ||
          !absl::EndsWith(absl::StripTrailingAsciiWhitespace(text), "}") ||
          (!module.entry_layout.empty() && !absl::StrContains(text, "ENTRY")));
}

void ParseModule(Source& in, const TextOptions& options) {
  Module& module = in.module;
  ParsePreamble(in);
  const char* last = nullptr;
  do {
    last = in.Mark();
    if (!module.entry.valid() && AtInstruction(in)) {
      ParseFragment(in, "fragment");
    } else {
      ParseComputation(in);
    }
  } while (!in.AtEnd());
  if (!in.ok()) return;
  if (!module.entry.valid()) ChooseEntry(in, last, options);
  if (module.name.empty()) module.name = std::string(module[module.entry].name);
  if (!module.schedule) return;
  for (const Computation& computation : module.computations()) {
    module.schedule->Add(OrderOf(module, computation));
  }
}

// Adds a line and column to a complaint about an instruction, whose name still
// points into `text`.
absl::Status Locate(const absl::Status& complaint, const std::string& text,
                    Source& in) {
  const absl::string_view message = complaint.message();
  const char* place = nullptr;
  int matches = 0;
  for (const Instruction& instruction : in.module.instructions()) {
    const char* name = instruction.name.data();
    if (std::less()(name, text.data()) || std::less()(&text.back(), name) ||
        !absl::StartsWith(
            message, absl::StrCat("instruction ", instruction.name, ": "))) {
      continue;
    }
    place = name;
    ++matches;
  }
  if (matches != 1) return complaint;
  in.Fail(place, message);
  return in.status();
}

}  // namespace
}  // namespace text

absl::StatusOr<Module> ParseHloText(std::string text,
                                    const TextOptions& options) {
  constexpr size_t kShortLine = 20;
  const auto kept = std::make_shared<const std::string>(std::move(text));
  text::Source in(*kept);
  in.prefers_shorthand = options.prefers_shorthand;
  // Pages that stay untouched cost nothing, unlike growing.
  in.module.Reserve(
      std::min<size_t>(kept->size() / kShortLine, kMaxInstructions));
  in.module.KeepAlive(kept);
  in.module.decode_attributes = text::DecodeAttributes;
  text::ParseModule(in, options);
  if (!in.ok() && text::SeemsCut(*kept, in.module)) {
    return Invalid(in.status().message(), "; is the file cut short?");
  }
  XLA_LITE_RETURN_IF_ERROR(in.status());
  if (const absl::Status status = Validate(in.module); !status.ok()) {
    return text::Locate(status, *kept, in);
  }
  return std::move(in.module);
}

}  // namespace xla_lite
