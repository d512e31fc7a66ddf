// The commands about the values of one plan: liveness and explain.
#include "tools/commands.h"
#include "xla_lite/io/load.h"
#include "xla_lite/report/model/describe.h"
#include "xla_lite/report/render/explain.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/report/render/json.h"
#include "xla_lite/report/render/liveness.h"

namespace xla_lite::tools {
namespace {

struct ChosenPlan {
  Plan plan;
  Author author;
};

absl::StatusOr<ChosenPlan> LoadPlan(const PlanFlags& flags,
                                    PlanChoice by_default, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(ReportOptions options,
                            flags.ToOptionsWithProgress(console));
  // These commands show one plan, so a new order can only mean ours.
  if (flags.schedule == "minimize") by_default = PlanChoice::kOurs;
  if (flags.plan.empty()) options.judge = by_default;
  XLA_LITE_ASSIGN_OR_RETURN(const std::string file, flags.OneFile(flags.input));
  XLA_LITE_ASSIGN_OR_RETURN(const Program program, LoadProgram(file));
  absl::StatusOr<Plan> plan = MakeJudgedPlan(program, options);
  XLA_LITE_RETURN_IF_ERROR(WithContext(plan.status(), NameOfFile(file)));
  console.ShowProgress(1);
  for (const std::string& note : NotesOn(program, *plan)) console.Warn(note);
  return ChosenPlan{*std::move(plan), JudgesStoredPlan(program, options)
                                          ? StoredAuthor(program)
                                          : Author::kOurs};
}

}  // namespace

absl::StatusOr<Exit> RunLiveness(const LivenessFlags& flags, Console& console) {
  if (flags.json && flags.csv) return Invalid("give --json or --csv, not both");
  XLA_LITE_ASSIGN_OR_RETURN(const ChosenPlan chosen,
                            LoadPlan(flags, PlanChoice::kOurs, console));
  if (flags.csv) {
    XLA_LITE_ASSIGN_OR_RETURN(const std::string csv,
                              LivenessCsv(chosen.plan, Color(flags.color)));
    console.out << csv;
  } else {
    console.out << (flags.json ? LivenessJson(chosen.plan)
                               : LivenessText(chosen.plan));
  }
  return Exit::kDone;
}

absl::StatusOr<Exit> RunExplain(const ExplainFlags& flags, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(const ChosenPlan chosen,
                            LoadPlan(flags, PlanChoice::kWhatWillRun, console));
  XLA_LITE_ASSIGN_OR_RETURN(const std::string text,
                            Explain(chosen.plan, flags.name));
  console.out << "Under " << PlanName(chosen.author) << ":\n" << text;
  return Exit::kDone;
}

}  // namespace xla_lite::tools
