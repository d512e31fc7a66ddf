#include "tools/command_line.h"

#include <unistd.h>

#include <iostream>
#include <new>

#include "tools/commands.h"
#include "xla_lite/base/status.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace tools {
namespace {

constexpr int kBadInput = 2;

absl::StatusOr<Exit> Run(const std::vector<std::string>& arguments,
                         Console& console) try {
  const std::vector<Command> commands = {
      AnalyzeCommand(),  ExplainCommand(), DiffCommand(),
      LivenessCommand(), VerifyCommand(),  PackCommand(),
  };
  XLA_LITE_ASSIGN_OR_RETURN(const Command* command,
                            ParseCommandLine(commands, arguments, console.out));
  absl::StatusOr<Exit> exit = command ? command->run(console) : Exit::kDone;
  if (!console.out.flush()) return Invalid("cannot write to standard output");
  return exit;
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("out of memory");
}

}  // namespace

void Console::Warn(absl::string_view message) {
  ShowProgress(1);
  err << "xla-lite: " << Printable(message) << "\n";
}

void Console::ShowProgress(double fraction) {
  const int percent = fraction < 1 ? static_cast<int>(fraction * 100) : -1;
  if (!shows_progress || percent == shown_percent) return;
  shown_percent = percent;
  err << "\r\x1b[K";
  if (percent >= 0) err << "xla-lite: " << percent << "%";
  err.flush();
}

}  // namespace tools

int Main(const std::vector<std::string>& arguments, std::ostream& out,
         std::ostream& err, bool shows_progress) {
  tools::Console console{out, err, shows_progress};
  const absl::StatusOr<tools::Exit> exit = tools::Run(arguments, console);
  if (exit.ok()) return static_cast<int>(*exit);
  console.Warn(exit.status().message());
  return absl::IsFailedPrecondition(exit.status())
             ? static_cast<int>(tools::Exit::kCheckFailed)
             : tools::kBadInput;
}

int Main(int argc, const char* const* argv) {
  return Main({argv + 1, argv + argc}, std::cout, std::cerr,
              isatty(STDERR_FILENO) != 0);
}

}  // namespace xla_lite
