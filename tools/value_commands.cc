// The commands about the values of one plan: liveness and explain.
#include <memory>

#include "tools/commands.h"
#include "tools/plan_flags.h"
#include "xla_lite/io/load.h"
#include "xla_lite/report/model/make_report.h"
#include "xla_lite/report/render/explain.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/report/render/json.h"
#include "xla_lite/report/render/liveness.h"

namespace xla_lite::tools {
namespace {

struct ValueFlags : PlanFlags {
  Path input;
  std::string name;
  bool json = false;
  bool csv = false;
  int color = 0;
};

struct ChosenPlan {
  Plan plan;
  Author author;
};

absl::StatusOr<ChosenPlan> LoadPlan(const ValueFlags& flags,
                                    PlanChoice by_default, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(ReportOptions options, flags.ToOptions(console));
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

absl::StatusOr<Exit> Liveness(const ValueFlags& flags, Console& console) {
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

absl::StatusOr<Exit> ExplainValue(const ValueFlags& flags, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(const ChosenPlan chosen,
                            LoadPlan(flags, PlanChoice::kWhatWillRun, console));
  XLA_LITE_ASSIGN_OR_RETURN(const std::string text,
                            Explain(chosen.plan, flags.name));
  console.out << "Under " << PlanName(chosen.author) << ":\n" << text;
  return Exit::kDone;
}

}  // namespace

Command LivenessCommand() {
  const auto flags = std::make_shared<ValueFlags>();
  Command command = {
      "liveness",
      "List every value with its size, color, aliases and live range",
      "xla-lite liveness step.hlo.pb --json\n"
      "xla-lite liveness step.hlo.pb --csv > lifetimes.csv",
      {InputArgument(flags->input),
       {"--json", &flags->json, "Print the values as JSON"},
       {"--csv", &flags->csv, "Print the temporaries as `pack` reads them"},
       {"--color", &flags->color, "The memory space for --csv; by default 0",
        "N"}},
      [flags](Console& console) { return Liveness(*flags, console); }};
  flags->DeclarePlanning(command);
  return command;
}

Command ExplainCommand() {
  const auto flags = std::make_shared<ValueFlags>();
  Command command = {
      "explain",
      "Say why a value is live, where it lies and what it shares with",
      "xla-lite explain step.hlo.pb fusion.12\n"
      "xla-lite explain step.hlo.pb model.py:42\n"
      "xla-lite explain dump 'while.3{1}' --module jit_step",
      {InputArgument(flags->input),
       {"NAME", &flags->name,
        "An instruction with an optional {index}, an op name or FILE:LINE"}},
      [flags](Console& console) { return ExplainValue(*flags, console); }};
  flags->DeclarePlanning(command);
  return command;
}

}  // namespace xla_lite::tools
