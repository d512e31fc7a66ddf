"""Compiles training steps under `fit_memory`, and prints a line of JSON for each compile.

python -m tools.bench.recompute_in_xla SHARED cpu|gpu|run NAME...

It runs in a Python of its own, since it needs a newer JAX than the other benchmarks.
"""

import importlib
import json
import sys
import warnings
from pathlib import Path
from typing import Any

import jax

import xla_lite
from xla_lite import _native

from . import jax_pass
from .measure import timed
from .recompute import CHECKPOINT_SLACK, MOST_EXTRA_TIME, SHARES

# Tried in turn after SHARES, until one is missed or costs too much.
LOWER_SHARES = (0.14, 0.1, 0.07, 0.05, 0.035)
BISECTIONS = 2
SMALL_GPT = (6, 256, 4, 8, 256, 1000)


class Clock:
    """The seconds of each of XLA's compiles, which include those of the pass."""

    def __init__(self) -> None:
        self.compiles: list[float] = []
        self.planning = 0.0
        fit_in_xla = _native.fit_in_xla

        def timed_fit(*arguments: Any) -> Any:
            seconds, result = timed(lambda: fit_in_xla(*arguments))
            self.planning += seconds
            return result

        def listen(event: str, duration_secs: float, **kwargs: Any) -> None:
            if event.endswith("backend_compile_duration"):
                self.compiles.append(duration_secs)

        _native.fit_in_xla = timed_fit
        jax.monitoring.register_event_duration_secs_listener(listen)

    def take(self) -> dict[str, float]:
        taken = {
            "compiles": len(self.compiles),
            "compile_seconds": sum(self.compiles) - self.planning,
            "planning_seconds": self.planning,
        }
        self.compiles, self.planning = [], 0.0
        return taken


def emit(**row: object) -> None:
    print(json.dumps({"jax": jax.__version__, **row}), flush=True)


def sweep(backend: Any, clock: Clock, name: str, has_checkpoint: bool) -> None:
    base = backend.measure(name)

    def report(method: str, asked: float | None, figures: Any) -> bool:
        extra = figures.time / base.time - 1
        is_met = asked is None or figures.temp <= asked * base.temp
        row = {"temp": figures.temp, "extra_time": extra, "met": is_met, **clock.take()}
        emit(name=name, method=method, asked=asked, **row)
        return is_met and bool(extra <= MOST_EXTRA_TIME)

    def fit(share: float, method: str = "fit") -> bool:
        with xla_lite.jax.fit_memory(base.fixed + int(share * base.temp)):
            return report(method, share, backend.measure(name))

    report("none", None, base)
    if has_checkpoint:
        by_hand = backend.measure(name + "+checkpoint")
        report("jax.checkpoint", None, by_hand)
        fit(CHECKPOINT_SLACK * by_hand.temp / base.temp, "fit to checkpoint")
    good, bad = 1.0, 0.0
    for share in (*SHARES, *LOWER_SHARES):
        if bad and share not in SHARES:
            break
        is_good = fit(share)
        if not bad:
            good, bad = (share, bad) if is_good else (good, share)
    for _ in range(BISECTIONS if bad and backend.gpu else 0):
        middle = round((good * bad) ** 0.5, 3)
        good, bad = (middle, bad) if fit(middle) else (good, middle)


def run_small_gpt(measure: Any) -> None:
    lowered, arguments = jax_pass.lower("gpt", lambda: measure.programs.gpt(*SMALL_GPT))
    flops_per_byte = measure.Backend("cpu").flops_per_byte
    plain = jax_pass.compile_once(lowered)
    _, base_time = measure.work.of_compiled(plain.compiled, flops_per_byte)
    for share in SHARES:
        with xla_lite.jax.fit_memory(plain.total - plain.temp + int(share * plain.temp)):
            small = jax_pass.compile_once(lowered)
        before, after = jax_pass.run_times(plain, small, arguments)
        _, time = measure.work.of_compiled(small.compiled, flops_per_byte)
        figures = {"modelled": time / base_time - 1, "before": before, "after": after}
        emit(asked=share, share=small.temp / plain.temp, **figures)


def main(shared: str, kind: str, *names: str) -> None:
    warnings.filterwarnings("ignore", ".*does not fit")
    sys.path.append(str(Path(shared) / "recompute"))
    measure = importlib.import_module("measure")
    if kind == "run":
        run_small_gpt(measure)
        return
    backend, clock = measure.Backend(kind), Clock()
    backend.devices()  # A backend must have started for the pass to be registered with it.
    for name in names:
        sweep(backend, clock, name, name + "+checkpoint" in measure.programs.PROGRAMS)


if __name__ == "__main__":
    main(*sys.argv[1:])
