#include "xla_lite/report/render/verdict.h"

#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/verify/verify.h"

namespace xla_lite {

absl::StatusOr<VerdictText> JudgeStoredPlan(const Program& program,
                                            const Target& target) {
  XLA_LITE_RETURN_IF_ERROR(RequireStoredPlan(program));
  const Module& module = *program.module;
  VerifyOptions options;
  options.backend =
      target.backend == Backend::kUnknown ? program.backend : target.backend;
  options.alignment = target.alignment;
  if (!options.alignment && program.assignment_alignment > 0) {
    options.alignment = [&](Color) { return program.assignment_alignment; };
  }
  options.strict = program.assignment_is_ours;
  options.trusts_emitters = program.is_final_for_gpu();
  const absl::StatusOr<Verdict> verdict =
      Verify(module, module.schedule ? &*module.schedule : nullptr,
             *program.assignment, options);
  if (!absl::IsFailedPrecondition(verdict.status())) {
    XLA_LITE_RETURN_IF_ERROR(verdict.status());
  }

  const std::string subject =
      absl::StrCat(module.name, ": ", PlanName(StoredAuthor(program)),
                   " (backend ", BackendName(options.backend), ")");
  TextBuilder text;
  if (!verdict.ok()) {
    text.Line(subject, " is UNSAFE: ", verdict.status().message());
    return VerdictText{false, text.Finish()};
  }
  const bool is_whole =
      verdict->not_proved.empty() && verdict->not_checked.empty();
  text.Line(subject, is_whole ? " is safe: " : " shows no fault: ",
            Count(verdict->values, "value"), ", ",
            Count(verdict->instructions, "instruction"), ".");
  for (const std::string& gap : verdict->not_checked) {
    text.Line("not checked: ", gap);
  }
  for (const std::string& gap : verdict->not_proved) {
    text.Line("not proved: ", gap);
  }
  return VerdictText{true, text.Finish()};
}

}  // namespace xla_lite
