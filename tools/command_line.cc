// Every flag is declared here, since CLI11 is slow to compile and to lint.
#include "tools/command_line.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <memory>
#include <new>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/types/span.h"
#include "tools/commands.h"

namespace xla_lite {
namespace tools {
namespace {

constexpr int kBadInput = 2;

void RequireValid(bool is_valid, const std::string& text) {
  if (is_valid) return;
  throw CLI::ValidationError("'" + text + "' is not a valid value");
}

// `name` is "--flag", or "INPUT" for a required positional argument.
template <typename T>
CLI::Option* AddValue(CLI::App& command, const std::string& name, T& value,
                      const std::string& value_name, const std::string& help) {
  const bool is_flag = name[0] == '-';
  return command.add_option(name, value, help)
      ->required(!is_flag)
      ->take_last()
      ->type_name("")
      ->option_text(value_name + " ")
      ->each([is_flag](const std::string& text) {
        // CLI11 takes any next word as the value, so a flag would be lost.
        if (is_flag && text.starts_with("--")) {
          throw CLI::ValidationError("a value must follow, not " + text);
        }
        RequireValid(!text.empty(), text);
      });
}

// In decimal, where CLI11 would read "010" as octal.
template <typename T>
void AddCount(CLI::App& command, const std::string& name, T& value,
              const std::string& help) {
  AddValue(command, name, value, "N", help)
      ->transform([](const std::string& text) {
        if (text.starts_with("--")) return text;  // AddValue() refuses it.
        int count = 0;
        RequireValid(absl::SimpleAtoi(text, &count) && count >= 0, text);
        return absl::StrCat(count);
      });
}

// Under `bazel run`, a relative path starts from where the user stands.
void AddPath(CLI::App& command, const std::string& name, std::string& path,
             const std::string& help) {
  AddValue(command, name, path, name[0] == '-' ? "FILE" : "", help)
      ->transform([](const std::string& text) {
        const char* start = std::getenv("BUILD_WORKING_DIRECTORY");
        if (!start || text.empty() || text == "-" || text.starts_with("--")) {
          return text;
        }
        return (std::filesystem::path(start) / text).string();
      });
}

void AddChoice(CLI::App& command, const std::string& name, std::string& word,
               absl::Span<const absl::string_view> choices,
               const std::string& help) {
  const std::string all = absl::StrJoin(choices, "|");
  AddValue(command, name, word, all, help)
      ->each([choices, all](const std::string& text) {
        if (absl::c_linear_search(choices, text)) return;
        throw CLI::ValidationError("'" + text + "' is not one of " + all);
      });
}

void AddInput(CLI::App& command, PlanFlags& flags) {
  AddPath(command, "INPUT", flags.input,
          "HLO as text or proto, a dump folder, a profile, or - for standard "
          "input");
}

void AddModuleFlags(CLI::App& command, PlanFlags& flags) {
  AddValue(command, "--module", flags.module, "NAME",
           "One module of a folder, by name or number");
  AddChoice(command, "--backend", flags.backend, kBackendChoices,
            "By default, what the dump's name or contents say");
}

void AddThreads(CLI::App& command, PlanFlags& flags) {
  AddCount(command, "--threads", flags.threads,
           "By default one per core; results are the same");
}

void AddTargetFlags(CLI::App& command, PlanFlags& flags) {
  AddModuleFlags(command, flags);
  AddCount(command, "--alignment", flags.alignment,
           "Of our offsets; by default 64 on CPU, else 256");
}

void AddPlanFlags(CLI::App& command, PlanFlags& flags) {
  AddTargetFlags(command, flags);
  AddChoice(command, "--plan", flags.plan, kPlanChoices,
            "Which plan to judge; by default the file's, if it has one");
  AddChoice(command, "--schedule", flags.schedule, kScheduleChoices,
            "Keep the module's order, or search for the least memory");
  AddCount(command, "--effort", flags.effort,
           "Search N times as long for an order");
  AddThreads(command, flags);
}

CLI::App& AddAnalyze(CLI::App& app, AnalyzeFlags& flags) {
  CLI::App& command = *app.add_subcommand(
      "analyze",
      "Plan, verify and report: what is largest, and what to change");
  command.footer(R"(Examples:
  xla-lite analyze dump
  xla-lite analyze dump --module jit_step --html report.html
  xla-lite analyze step.hlo.pb --budget 16GiB
  xla-lite analyze step.hlo.pb --schedule=minimize --output plan.hlo.pb)");
  AddInput(command, flags);
  command.add_flag("--json", flags.json, "Print the report as JSON");
  AddPath(command, "--html", flags.html, "Write a page that works offline");
  AddPath(command, "--output", flags.output,
          "Write an HloProto with our schedule and assignment");
  AddValue(command, "--budget", flags.budget, "SIZE",
           "Exit 1 if the plan needs more device memory, such as 16GiB");
  AddCount(command, "--top", flags.text.top,
           "Show N findings, and longer lists");
  command.add_flag("--stacks", flags.text.shows_stacks,
                   "Show the stack trace of each source line");
  command.add_flag("--allocations", flags.text.shows_allocations,
                   "List every allocation and slice");
  command.add_flag("--cost", flags.cost,
                   "Show the FLOPs, bytes moved and roofline time of one run");
  command.add_flag("--timings", flags.timings,
                   "Show the time that each stage took");
  AddPlanFlags(command, flags);
  return command;
}

CLI::App& AddFit(CLI::App& app, FitFlags& flags) {
  CLI::App& command = *app.add_subcommand(
      "fit", "Trade time for memory: find what to recompute to meet a budget");
  command.footer(R"(Examples:
  xla-lite fit step.hlo.pb
  xla-lite fit dump --module jit_step --budget 16GiB
  xla-lite fit step.hlo.pb --budget 16GiB --output fitted.hlo.pb)");
  AddInput(command, flags);
  AddValue(command, "--budget", flags.budget, "SIZE",
           "Fit device memory into this, or exit 1; else show the trade-off");
  command.add_flag("--json", flags.json, "Print the result as JSON");
  AddPath(command, "--html", flags.html, "Write the page of the fitted module");
  AddPath(command, "--output", flags.output,
          "Write the fitted module and our plan of it, as an HloProto");
  AddModuleFlags(command, flags);
  AddCount(command, "--effort", flags.effort, "Search N times as long");
  AddThreads(command, flags);
  return command;
}

CLI::App& AddExplain(CLI::App& app, ExplainFlags& flags) {
  CLI::App& command = *app.add_subcommand(
      "explain",
      "Say why a value is live, where it lies and what it shares with");
  command.footer(R"(Examples:
  xla-lite explain step.hlo.pb fusion.12
  xla-lite explain step.hlo.pb model.py:42
  xla-lite explain dump 'while.3{1}' --module jit_step)");
  AddInput(command, flags);
  AddValue(command, "NAME", flags.name, "",
           "Anything that a report prints: a name, scope, argument, shape, "
           "role or FILE:LINE");
  AddPlanFlags(command, flags);
  return command;
}

CLI::App& AddDiff(CLI::App& app, DiffFlags& flags) {
  CLI::App& command = *app.add_subcommand(
      "diff", "Show what changed in memory, and where in the source");
  command.footer(R"(Examples:
  xla-lite diff old.hlo.pb new.hlo.pb
  xla-lite analyze dump --json > baseline.json
  xla-lite diff baseline.json dump --fail-above 5%)");
  AddPath(command, "OLD", flags.input,
          "A module, a dump folder or a saved JSON report");
  AddPath(command, "NEW", flags.new_input, "Likewise");
  command.add_flag("--json", flags.json, "Print the changes as JSON");
  AddValue(command, "--fail-above", flags.fail_above, "LIMIT",
           "Exit 1 if device memory grew by more, such as 5% or 100MiB, or a "
           "module is gone");
  AddCount(command, "--top", flags.top, "Show N changes of each kind");
  AddPlanFlags(command, flags);
  return command;
}

CLI::App& AddLiveness(CLI::App& app, LivenessFlags& flags) {
  CLI::App& command = *app.add_subcommand(
      "liveness",
      "List every value with its size, color, aliases and live range");
  command.footer(R"(Examples:
  xla-lite liveness step.hlo.pb --json
  xla-lite liveness step.hlo.pb --csv > lifetimes.csv)");
  AddInput(command, flags);
  command.add_flag("--json", flags.json, "Print the values as JSON");
  command.add_flag("--csv", flags.csv,
                   "Print the temporaries as `pack` reads them");
  AddCount(command, "--color", flags.color,
           "The memory space for --csv; by default 0");
  AddPlanFlags(command, flags);
  return command;
}

CLI::App& AddVerify(CLI::App& app, PlanFlags& flags) {
  CLI::App& command = *app.add_subcommand(
      "verify", "Check the assignment stored in a file, XLA's or ours");
  command.footer(R"(Examples:
  xla-lite verify step.cpu_after_optimizations.hlo.pb
  xla-lite verify dump)");
  AddInput(command, flags);
  AddTargetFlags(command, flags);
  return command;
}

CLI::App& AddPack(CLI::App& app, PackFlags& flags) {
  static constexpr absl::string_view kEfforts[] = {"quick", "default",
                                                   "thorough"};
  CLI::App& command =
      *app.add_subcommand("pack", "Give offsets to bare lifetimes and sizes");
  command.footer(R"(Examples:
  xla-lite pack lifetimes.csv --output offsets.csv
  xla-lite pack lifetimes.csv --capacity 1MiB --html map.html
  xla-lite pack lifetimes.csv --timeout 10)");
  AddPath(
      command, "FILE", flags.input,
      "CSV with the columns id, lower, upper and size; - is standard input");
  AddValue(command, "--capacity", flags.capacity, "SIZE",
           "Fit into this, such as 1MiB, or exit 1; else minimize");
  AddPath(command, "--output", flags.output,
          "Write the rows with an offset column, if they fit");
  AddPath(command, "--html", flags.html, "Draw the packing on a page");
  command.add_flag("--json", flags.json,
                   "Print the outcome, height and floor as JSON");
  AddChoice(command, "--effort", flags.effort, kEfforts,
            "How long to search; thorough if there is a capacity");
  AddValue(command, "--timeout", flags.timeout, "SECONDS",
           "Search for up to this long, whatever the effort")
      ->each([](const std::string& text) {
        double seconds = 0;
        RequireValid(absl::SimpleAtod(text, &seconds), text);
      });
  AddCount(command, "--seed", flags.seed, "Vary the search");
  return command;
}

// One line that names the mistake, and says where to find help.
absl::Status UsageError(const CLI::App& app, const std::string& first_word,
                        const CLI::ParseError& error) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    names.push_back(command->get_name());
  }
  if (absl::c_linear_search(names, first_word)) {
    return Invalid(absl::StrReplaceAll(error.what(), {{"1 required  missing",
                                                       "a value must follow"}}),
                   "; see xla-lite ", first_word, " --help");
  }
  return Invalid(
      first_word.empty() ? "" : "'" + first_word + "' is not a command; ",
      "start with one of ", absl::StrJoin(names, ", "), ", or --help");
}

absl::StatusOr<Exit> ParseAndRun(const std::vector<std::string>& words,
                                 Console& console) {
  CLI::App app("xla-lite plans the memory of an XLA program, and explains it.",
               "xla-lite");
  app.require_subcommand(1)->footer(R"(Examples:
  XLA_FLAGS=--xla_dump_to=dump python train.py
  xla-lite analyze dump
  xla-lite analyze dump --module jit_step --html report.html
  xla-lite analyze --help

Exit status: 0 done; 1 a check failed; 2 bad input or usage.)");
  absl::StatusOr<Exit> exit = Exit::kDone;
  const auto add = [&]<typename Flags>(CLI::App& (*declare)(CLI::App&, Flags&),
                                       auto run) {
    const auto flags = std::make_shared<Flags>();
    declare(app, *flags).callback([&, flags, run] {
      exit = run(*flags, console);
    });
  };
  add(AddAnalyze, RunAnalyze);
  add(AddFit, RunFit);
  add(AddExplain, RunExplain);
  add(AddDiff, RunDiff);
  add(AddLiveness, RunLiveness);
  add(AddVerify, RunVerify);
  add(AddPack, RunPack);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));  // Last word first.
  } catch (const CLI::Success& help) {
    app.exit(help, console.out);
  } catch (const CLI::ParseError& error) {
    return UsageError(app, words.empty() ? "" : words[0], error);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  }
  if (!console.out.flush()) return Invalid("cannot write to standard output");
  return exit;
}

}  // namespace
}  // namespace tools

int Main(const std::vector<std::string>& arguments, std::ostream& out,
         std::ostream& err, bool shows_progress) {
  tools::Console console{out, err, shows_progress};
  const absl::StatusOr<tools::Exit> exit =
      tools::ParseAndRun(arguments, console);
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
