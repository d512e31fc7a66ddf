#ifndef TOOLS_CONSOLE_H_
#define TOOLS_CONSOLE_H_

#include <ostream>

#include "absl/strings/string_view.h"

namespace xla_lite::tools {

struct Console {
  // Writes one line to `err`, on which no input can control the terminal.
  void Warn(absl::string_view message);
  // Shows a percentage on a terminal, until the next call or a fraction of 1.
  void ShowProgress(double fraction);

  std::ostream& out;
  std::ostream& err;
  bool shows_progress = false;  // Whether `err` is a terminal.
  int shown_percent = -1;
};

}  // namespace xla_lite::tools

#endif  // TOOLS_CONSOLE_H_
