#include "xla_lite/io/dump/dump_name.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "xla_lite/io/file.h"

namespace xla_lite {
namespace {

using Stage = DumpName::Stage;

constexpr size_t kNotFound = absl::string_view::npos;

DumpName::Format ConsumeFormat(absl::string_view& path) {
  using Format = DumpName::Format;
  path = WithoutCompressionSuffix(path);
  if (absl::ConsumeSuffix(&path, ".hlo.pb")) return Format::kHloPb;
  if (absl::ConsumeSuffix(&path, ".hlo")) return Format::kHlo;
  if (absl::ConsumeSuffix(&path, ".pb")) return Format::kPb;
  if (absl::ConsumeSuffix(&path, ".txt")) return Format::kTxt;
  return Format::kOther;
}

// Removes and returns what follows the last dot, unless nothing would be left.
absl::string_view ConsumePart(absl::string_view& name) {
  const size_t dot = name.rfind('.');
  if (dot == kNotFound) return name;
  const absl::string_view part = name.substr(dot + 1);
  name = name.substr(0, dot);
  return part;
}

absl::string_view LastPart(absl::string_view name) { return ConsumePart(name); }

// Whether `part` is `prefix` and then digits.
bool IsNumbered(absl::string_view part, absl::string_view prefix = "") {
  return absl::ConsumePrefix(&part, prefix) && !part.empty() &&
         absl::c_all_of(part, absl::ascii_isdigit);
}

bool IsCompanion(absl::string_view name) {
  for (const char* suffix : kCompanionSuffixes) {
    if (absl::EndsWith(name, suffix)) return true;
  }
  return absl::StrContains(name, "after_optimizations-") ||
         absl::StrContains(name, "after_codegen-");
}

Backend BackendEnding(absl::string_view text) {
  if (absl::EndsWith(text, "cpu_")) return Backend::kCpu;
  if (absl::EndsWith(text, "gpu_")) return Backend::kGpu;
  return absl::EndsWith(text, "tpu_") ? Backend::kTpu : Backend::kUnknown;
}

// Each of these takes its kind of stage off `name.module`, if it is there.

// "0007.pipeline.after_pass.before_pass" or "0007.pass.after_step". The names
// of pipelines and passes may hold dots.
bool ConsumeStep(DumpName& name) {
  constexpr size_t kStepDigits = 4;
  absl::string_view rest = name.module;
  if (LastPart(rest) == "after_optimizations") return false;
  int parts_since_after = -1;
  while (absl::StrContains(rest, '.')) {
    const absl::string_view part = ConsumePart(rest);
    if (IsNumbered(part, "cl_")) return false;
    if (parts_since_after > 0 && part.size() >= kStepDigits &&
        IsNumbered(part) && !ModuleName(rest).id.empty() &&
        absl::SimpleAtoi(part, &name.step)) {
      name.stage = Stage::kBetweenPasses;
      name.module = rest;
      return true;
    }
    if (parts_since_after >= 0 || absl::StartsWith(part, "after_")) {
      ++parts_since_after;
    }
  }
  return false;
}

// "snapshot.12", "unoptimized_snapshot.12" or "execution_0012.hlo_snapshot".
bool ConsumeSnapshot(DumpName& name) {
  absl::string_view rest = name.module;
  const absl::string_view last = ConsumePart(rest);
  const absl::string_view before = ConsumePart(rest);
  const bool is_snapshot =
      (IsNumbered(last) && absl::EndsWith(before, "snapshot")) ||
      (last == "hlo_snapshot" && IsNumbered(before, "execution_"));
  if (!is_snapshot || !absl::StrContains(rest, "module_")) return false;
  name.stage = Stage::kSnapshot;
  name.module = rest;
  return true;
}

bool ConsumeNamedStage(DumpName& name) {
  absl::string_view rest = name.module;
  absl::string_view last = ConsumePart(rest);
  const bool is_xlas = !ModuleName(rest).id.empty();
  // hlo-opt writes the singular.
  if (absl::EndsWith(last, "before_optimizations") ||
      (is_xlas && last == "before_optimization")) {
    name.stage = Stage::kBefore;
  } else if (absl::ConsumeSuffix(&last, "after_optimizations") ||
             absl::ConsumeSuffix(&last, "after_codegen") ||
             last == "after_optimizations_after_buffer_assignment") {
    name.stage = Stage::kAfter;
    name.backend = BackendEnding(last);
    // The version in "sm_9.0a_gpu_" has a dot of its own.
    if (name.backend == Backend::kGpu && IsNumbered(LastPart(rest), "sm_")) {
      ConsumePart(rest);
    }
  } else if (is_xlas && (absl::StartsWith(last, "before_") ||
                         absl::StartsWith(last, "after_"))) {
    name.stage = Stage::kBetweenPasses;
  } else {
    return false;
  }
  name.module = rest;
  return true;
}

}  // namespace

DumpName::DumpName(absl::string_view path) : stem(path) {
  format = ConsumeFormat(stem);
  module = stem.substr(stem.rfind('/') + 1);
  is_companion = IsCompanion(module);
  const bool has_stage =
      ConsumeSnapshot(*this) || ConsumeStep(*this) || ConsumeNamedStage(*this);
  // Google's builds add their changelist.
  if (has_stage && IsNumbered(LastPart(module), "cl_")) ConsumePart(module);
}

ModuleName::ModuleName(absl::string_view name) {
  const size_t start = name.find("module_");
  if (start == kNotFound) return;
  const size_t dot = name.find('.', start);
  const absl::string_view part = name.substr(start, dot - start);
  // A module that was never numbered has the id -1.
  if (!IsNumbered(part, "module_") && !IsNumbered(part, "module_-")) return;
  timestamp = name.substr(0, start);
  id = part;
  if (dot != kNotFound) function = name.substr(dot + 1);
}

}  // namespace xla_lite
