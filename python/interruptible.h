#ifndef PYTHON_INTERRUPTIBLE_H_
#define PYTHON_INTERRUPTIBLE_H_

#include <nanobind/nanobind.h>

#include <chrono>
#include <future>
#include <stop_token>

namespace xla_lite {

// Returns work(stop_token), which runs on a thread of its own so that the
// caller, who holds the GIL, can run Python's signal handlers. If one raises,
// as on Ctrl-C, the work is stopped and the exception passed on. `outer` stops
// the work too.
template <typename Work>
auto RunInterruptibly(const Work& work, const std::stop_token& outer = {}) {
  constexpr std::chrono::milliseconds kPollInterval(50);
  std::stop_source stop;
  const std::stop_callback forward(outer, [&] { stop.request_stop(); });
  auto result =
      std::async(std::launch::async, [&] { return work(stop.get_token()); });
  const auto finishes_soon = [&] {
    const nanobind::gil_scoped_release unlocked;
    return result.wait_for(kPollInterval) == std::future_status::ready;
  };
  while (!finishes_soon()) {
    if (PyErr_CheckSignals() == 0) continue;
    stop.request_stop();
    while (!finishes_soon()) {
    }
    throw nanobind::python_error();
  }
  return result.get();
}

}  // namespace xla_lite

#endif  // PYTHON_INTERRUPTIBLE_H_
