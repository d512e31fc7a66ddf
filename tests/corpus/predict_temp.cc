// Prints the device temp that PredictXlaTemp() expects of XLA for a dump, in
// the dump's own order. No command shows that figure.
#include <iostream>

#include "xla_lite/base/status.h"
#include "xla_lite/io/load.h"
#include "xla_lite/plan/plan.h"
#include "xla_lite/xla_pass/predict.h"

namespace xla_lite {
namespace {

absl::Status PrintPrediction(const char* path) {
  XLA_LITE_ASSIGN_OR_RETURN(Program program, LoadProgram(path));
  program.assignment.reset();  // The pass runs before XLA has assigned.
  XLA_LITE_ASSIGN_OR_RETURN(const Plan plan, MakePlan(program));
  std::cout << PredictXlaTemp(plan) << "\n";
  return absl::OkStatus();
}

}  // namespace
}  // namespace xla_lite

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 2 ? xla_lite::PrintPrediction(argv[1])
                : xla_lite::Invalid("usage: predict_temp DUMP");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
