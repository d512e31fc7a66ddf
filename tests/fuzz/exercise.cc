#include "tests/fuzz/exercise.h"

#include <memory>
#include <utility>

#include "xla_lite/base/status.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/proto/module_proto_reader.h"
#include "xla_lite/io/text/parser.h"
#include "xla_lite/io/write/plan_writer.h"
#include "xla_lite/plan/plan.h"

namespace xla_lite {
namespace {

absl::StatusOr<Program> Read(std::string input, Form form) {
  if (form == Form::kProto) {
    XLA_LITE_RETURN_IF_ERROR(SplitProto(input).status());
    return ParseProgram(std::move(input));
  }
  XLA_LITE_ASSIGN_OR_RETURN(Module module, ParseHloText(std::move(input)));
  return Program{.module = std::make_shared<const Module>(std::move(module))};
}

// The input's length picks them, so that a case is a plain file.
Options OptionsFor(size_t length) {
  return {.target = {.backend = static_cast<Backend>(length % 4)},
          .scheduling = static_cast<Scheduling>(length % 3),
          .threads = 1};
}

absl::Status ReadBack(const Program& program, const Plan& plan) {
  XLA_LITE_ASSIGN_OR_RETURN(std::string bytes, SerializePlan(program, plan));
  XLA_LITE_ASSIGN_OR_RETURN(const Program stored,
                            ParseProgram(std::move(bytes)));
  XLA_LITE_ASSIGN_OR_RETURN(const Plan adopted, AdoptPlan(stored));
  if (adopted.bytes() == plan.bytes()) return absl::OkStatus();
  return absl::InternalError("its sizes changed");
}

absl::StatusOr<Exercised> Refused(const absl::Status& status) {
  if (absl::IsInternal(status)) return status;
  return Exercised{.refusal = status.ToString()};
}

}  // namespace

absl::StatusOr<Exercised> Exercise(std::string input, Form form) {
  const Options options = OptionsFor(input.size());
  const absl::StatusOr<Program> program = Read(std::move(input), form);
  if (!program.ok()) return Refused(program.status());
  if (program->assignment) {
    absl::Status adopted = AdoptPlan(*program).status();
    if (absl::IsInternal(adopted)) return adopted;
  }
  const absl::StatusOr<Plan> plan = MakePlan(*program, options);
  if (!plan.ok()) return Refused(plan.status());
  if (plan->bytes().temp < plan->floor().this_order) {
    return absl::InternalError("the plan is below its floor");
  }
  XLA_LITE_RETURN_IF_ERROR(
      WithContext(ReadBack(*program, *plan), "reading our plan back"));
  return Exercised{};
}

}  // namespace xla_lite
