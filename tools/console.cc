#include "tools/console.h"

#include "xla_lite/report/render/format.h"

namespace xla_lite::tools {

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

}  // namespace xla_lite::tools
