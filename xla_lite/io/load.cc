#include "xla_lite/io/load.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/detect_backend.h"
#include "xla_lite/io/dump/dump_folder.h"
#include "xla_lite/io/dump/dump_name.h"
#include "xla_lite/io/dump/plan_coverage.h"
#include "xla_lite/io/dump/profile.h"
#include "xla_lite/io/entry.h"
#include "xla_lite/io/file.h"
#include "xla_lite/io/proto/assignment_proto.h"
#include "xla_lite/io/proto/module_proto_reader.h"
#include "xla_lite/io/text/assignment_parser.h"
#include "xla_lite/io/text/parser.h"

namespace xla_lite {
namespace {

namespace fs = std::filesystem;
using Stage = DumpName::Stage;

// Enough to get past a proto's first names, to its tags and small numbers.
constexpr size_t kHeadBytes = 4096;

bool IsBinary(absl::string_view head) {
  return absl::c_any_of(head, [](char c) {
    return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
  });
}

// What users mistake for HLO, or empty.
absl::string_view Lookalike(absl::string_view head) {
  if (absl::StartsWith(head, "\xFF\xFE") ||
      absl::StartsWith(head, "\xFE\xFF")) {
    return "the text is UTF-16; save it as UTF-8";
  }
  if (absl::StartsWith(head, "ML\xEFR") ||
      absl::StrContains(head, "func.func ")) {
    return "this is StableHLO or other MLIR; for HLO, use "
           "lowered.compile().as_text() or --xla_dump_to";
  }
  if (absl::StartsWith(head, "BufferAssignment:")) {
    return "this is a buffer assignment; give the module's own file instead";
  }
  if (absl::StrContains(head, "entry_computation_name: ")) {
    return "this is a proto in text format; give the binary proto or HLO text";
  }
  return "";
}

// Whether a log holds one of the messages of XLA's runtimes and compilers.
bool ReportsOutOfMemory(absl::string_view text) {
  for (const char* sign :
       {"RESOURCE_EXHAUSTED", "Resource exhausted", "ResourceExhaustedError",
        "Out of memory", "out of memory", "OUT_OF_MEMORY",
        "OOM when allocating", "Failed to allocate request for"}) {
    if (absl::StrContains(text, sign)) return true;
  }
  return false;
}

// A program while its module may still change.
struct Draft {
  std::shared_ptr<Module> module;
  Program program;
};

Draft DraftOf(Module module) {
  Draft draft{std::make_shared<Module>(std::move(module)), {}};
  draft.program.module = draft.module;
  return draft;
}

absl::StatusOr<Draft> ParseProto(std::string bytes) {
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  const absl::StatusOr<ProtoParts> parts = SplitProto(*kept);
  if (!parts.ok()) {
    if (!ParseProfile(*kept).ok()) return parts.status();
    return Invalid(
        "this is a profile; give its file, under a name that ends "
        "in .xplane.pb");
  }
  XLA_LITE_ASSIGN_OR_RETURN(Module module,
                            ReadModuleProto(parts->module, kept));
  Draft draft = DraftOf(std::move(module));
  Program& program = draft.program;
  program.module_proto = parts->module;
  if (parts->assignment.empty()) return draft;
  XLA_LITE_ASSIGN_OR_RETURN(
      StoredAssignment stored,
      ReadAssignmentProto(*program.module, parts->assignment));
  program.assignment = std::move(stored.assignment);
  program.assignment_is_ours = stored.is_ours;
  program.assignment_alignment = stored.alignment;
  program.backend = stored.backend;
  program.is_unoptimized = stored.is_estimate;
  return draft;
}

absl::StatusOr<Draft> ParseText(std::string text, const TextOptions& options) {
  XLA_LITE_ASSIGN_OR_RETURN(Module module,
                            ParseHloText(std::move(text), options));
  return DraftOf(std::move(module));
}

absl::StatusOr<Draft> ParseAnyForm(std::string packed,
                                   const std::string& name) {
  XLA_LITE_ASSIGN_OR_RETURN(std::string bytes, Decompress(std::move(packed)));
  const absl::string_view head = absl::string_view(bytes).substr(0, kHeadBytes);
  const bool is_proto = SplitProto(bytes).ok();
  absl::string_view lookalike = Lookalike(head);
  // A log may hold the colors of a terminal, so it need not count as text.
  if (!is_proto && !absl::StartsWith(head, "HloModule") &&
      ReportsOutOfMemory(bytes)) {
    lookalike =
        "this is an out-of-memory error, not HLO; run the program again with "
        "XLA_FLAGS=--xla_dump_to=DIR, and give DIR. XLA dumps each module "
        "before it runs, so the one that fails will be there";
  }
  const bool is_text = !head.empty() && !IsBinary(head) && !is_proto;
  const bool is_dumped = DumpName(name).stage != Stage::kNone;
  absl::StatusOr<Draft> draft =
      is_text ? ParseText(std::move(bytes), {.is_dumped = is_dumped})
              : ParseProto(std::move(bytes));
  if (!draft.ok() && !lookalike.empty()) return Invalid(lookalike);
  return draft;
}

bool IsUnoptimized(const Program& program, Stage stage) {
  if (stage == Stage::kAfter || program.assignment) return false;
  if (stage > Stage::kSnapshot) return true;
  const auto is_fusion = [](const Instruction& instruction) {
    return instruction.opcode == Opcode::kFusion;
  };
  return !program.module->schedule &&
         absl::c_none_of(program.module->instructions(), is_fusion);
}

// Settles the backend and the stage, and what the header leaves to them.
absl::StatusOr<Program> Finish(Draft draft, const std::string& path,
                               Backend fallback = Backend::kUnknown) {
  auto& [module, program] = draft;
  const DumpName name(path);
  program.path = path;
  // A plan of ours records its backend, even if unknown, and its stage.
  if (!program.assignment_is_ours) {
    program.is_unoptimized = IsUnoptimized(program, name.stage);
    program.backend = name.backend != Backend::kUnknown
                          ? name.backend
                          : DetectBackend(*module);
    if (program.backend == Backend::kUnknown) program.backend = fallback;
  }
  XLA_LITE_RETURN_IF_ERROR(CheckDonors(*module));
  // Such a header was written for an earlier form of the module.
  if (module->entry_layout.size() !=
      (*module)[module->entry].parameters.size() + 1) {
    module->entry_layout.clear();
  }
  // XLA pairs donors after partitioning and before scheduling.
  if (!program.assignment && !module->schedule && name.stage != Stage::kAfter &&
      !module->has_shardings) {
    PairDonors(*module);
  }
  program.entry_layout_differs = EntryLayoutDiffers(*module);
  // A CPU has one kind of memory and no tiles, whatever the header says.
  if (program.backend != Backend::kCpu) {
    XLA_LITE_RETURN_IF_ERROR(ApplyEntryLayout(
        *module, program.assignment ? &*program.assignment : nullptr));
  }
  return std::move(program);
}

// Points to the module's own file, if `path` is some other file of a dump.
absl::Status Redirect(const std::string& path, const absl::Status& failure) {
  const DumpName name(path);
  if (name.stage != Stage::kNone && !name.is_companion) return failure;
  const fs::path file(path);
  const auto modules =
      ListModules(file.has_parent_path() ? file.parent_path() : ".");
  for (const DumpedModule& module :
       modules.value_or(std::vector<DumpedModule>())) {
    if (DumpName(module.path).stage != Stage::kNone && module.path != path &&
        absl::StartsWith(file.filename().native(), module.name + ".")) {
      return Invalid("this file of the dump holds no module; use ",
                     module.path);
    }
  }
  if (!name.is_companion) return failure;
  return Invalid("this file of the dump holds no module; use the one whose ",
                 "name ends in after_optimizations.txt or .hlo.pb");
}

absl::Status ReadAssignmentBeside(const std::string& path, Program& program) {
  const std::string stem =
      absl::StrCat(DumpName(path).stem, "-buffer-assignment");
  const std::optional<std::string> beside = ExistingForm(stem + ".txt");
  if (!beside) return absl::OkStatus();
  const auto read_values = [&]() -> absl::StatusOr<std::string> {
    const std::optional<std::string> values =
        ExistingForm(stem + "-values.txt");
    return values ? ReadPlainFile(*values) : std::string();
  };
  const auto read = [&]() -> absl::Status {
    XLA_LITE_ASSIGN_OR_RETURN(const std::string text, ReadPlainFile(*beside));
    XLA_LITE_ASSIGN_OR_RETURN(
        program.assignment,
        ParseAssignmentText(*program.module, text, read_values));
    return CheckPlanCovers(*program.module, *program.assignment);
  };
  return WithContext(read(), absl::StrCat("XLA's plan in ", *beside));
}

// Only XLA's plan shows whether some collectives are shorthand, so one that
// does not fit the usual reading is tried on the other.
absl::Status AttachAssignment(const std::string& path, Draft& draft) {
  absl::Status status = ReadAssignmentBeside(path, draft.program);
  if (status.ok()) return status;
  absl::StatusOr<Draft> other =
      ParseText(ReadPlainFile(path).value_or(""), {.prefers_shorthand = true});
  if (!other.ok() || !ReadAssignmentBeside(path, other->program).ok())
    return status;
  draft = *std::move(other);
  return absl::OkStatus();
}

absl::StatusOr<Program> LoadFromProfile(const std::string& file,
                                        const std::string& path) {
  XLA_LITE_ASSIGN_OR_RETURN(const auto profile, LoadProfile(file));
  const auto found = profile->modules.find(path.substr(file.size() + 1));
  if (found == profile->modules.end()) {
    return Invalid("the profile holds no such module");
  }
  XLA_LITE_ASSIGN_OR_RETURN(Draft draft, ParseProto(found->second));
  return Finish(std::move(draft), path, profile->backend);
}

absl::StatusOr<Program> Load(const std::string& path) {
  if (const absl::string_view file = ProfileHolding(path); !file.empty()) {
    return LoadFromProfile(std::string(file), path);
  }
  if (IsProfileName(path)) {
    return Invalid(
        "a profile is a folder of modules; ListModules() gives their paths");
  }
  XLA_LITE_ASSIGN_OR_RETURN(std::string bytes, ReadFile(path));
  absl::StatusOr<Draft> draft = ParseAnyForm(std::move(bytes), path);
  if (!draft.ok()) return Redirect(path, draft.status());
  if (draft->program.module_proto.empty() && path != "-") {
    XLA_LITE_RETURN_IF_ERROR(AttachAssignment(path, *draft));
  }
  return Finish(*std::move(draft), path);
}

}  // namespace

absl::StatusOr<Program> LoadProgram(const std::string& path) {
  absl::StatusOr<Program> program = Load(path);
  if (program.ok()) return program;
  return WithContext(program.status(), path == "-" ? "standard input" : path);
}

absl::StatusOr<Program> ParseProgram(std::string bytes,
                                     const std::string& name) {
  absl::StatusOr<Draft> draft = ParseAnyForm(std::move(bytes), name);
  absl::StatusOr<Program> program =
      draft.ok() ? Finish(*std::move(draft), name) : draft.status();
  if (program.ok() || name.empty()) return program;
  return WithContext(program.status(), name);
}

}  // namespace xla_lite
