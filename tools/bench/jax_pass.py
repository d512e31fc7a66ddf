"""What the pass does inside real XLA. Needs `.[jax]` installed."""

import runpy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np

import xla_lite

from .measure import table, timed

RUNS = 5
DEVICES = 4
# Larger programs are compiled but not run.
MOST_BYTES_TO_RUN = 1 << 30


@dataclass
class Outcome:
    temp: int
    total: int
    compile_seconds: float
    compiled: Any


def programs(shared: Path) -> dict[str, Callable[[], Any]]:
    found: dict[str, Callable[[], Any]] = runpy.run_path(str(shared / "corpus/programs.py"))[
        "PROGRAMS"
    ]
    return found


def lower(name: str, program: Callable[[], Any]) -> tuple[Any, Any]:
    """The lowered function and its abstract arguments, split over devices if the name says so."""
    function, arguments = program()
    is_split = "fsdp4" in name
    mesh = jax.sharding.Mesh(np.array(jax.devices()[: DEVICES if is_split else 1]), ("x",))
    where = jax.NamedSharding(mesh, jax.P(*["x"] * is_split))  # type: ignore[no-untyped-call]
    placed = jax.tree.map(lambda s: s.update(sharding=where), arguments)
    return function.lower(*placed), placed


def compile_once(lowered: Any) -> Outcome:
    seconds, compiled = timed(lowered.compile)
    stats = compiled.memory_analysis()
    temp = stats.temp_size_in_bytes
    fixed = stats.argument_size_in_bytes + stats.output_size_in_bytes
    return Outcome(temp, temp + fixed - stats.alias_size_in_bytes, seconds, compiled)


def compile_both(lowered: Any) -> tuple[Outcome, Outcome]:
    """Without the pass, then with it."""
    plain = compile_once(lowered)
    with xla_lite.jax.minimize_memory():
        return plain, compile_once(lowered)


def can_run(outcome: Outcome) -> bool:
    return outcome.total <= MOST_BYTES_TO_RUN


def run(outcome: Outcome, arguments: Any) -> tuple[float, list[bytes]]:
    """The seconds and outputs of one call. Inputs are made anew, since some are donated."""
    random = np.random.default_rng(0)

    def make(spec: Any) -> Any:
        most = 0.05 if np.issubdtype(spec.dtype, np.floating) else 3
        return jax.device_put((random.random(spec.shape) * most).astype(spec.dtype), spec.sharding)

    wait: Callable[[Any], Any] = jax.block_until_ready
    inputs = wait(jax.tree.map(make, arguments))
    seconds, outputs = timed(lambda: wait(outcome.compiled(*inputs)))
    return seconds, [np.asarray(output).tobytes() for output in jax.tree.leaves(outputs)]


def run_times(plain: Outcome, small: Outcome, arguments: Any) -> tuple[float, float]:
    seconds = []
    for _ in range(RUNS):
        (before, expected), (after, outputs) = run(plain, arguments), run(small, arguments)
        if outputs != expected:
            raise AssertionError("the pass changed an output")
        seconds.append((before, after))
    before, after = map(min, zip(*seconds, strict=True))
    return before, after


def run_time_cell(plain: Outcome, small: Outcome, arguments: Any) -> str:
    if not can_run(plain):
        return "not run"
    before, after = run_times(plain, small, arguments)
    return f"{before * 1e3:,.2f} → {after * 1e3:,.2f}"


def section(shared: Path) -> str:
    """JAX must not have started yet."""
    jax.config.update("jax_num_cpu_devices", DEVICES)  # type: ignore[no-untyped-call]
    rows, unchanged = [], []
    for name, program in programs(shared).items():
        lowered, arguments = lower(name, program)
        plain, small = compile_both(lowered)
        if small.temp == plain.temp:
            unchanged.append(name)
            continue
        rows.append(
            [
                f"`{name}`",
                f"{plain.temp / 1e6:,.3f} → {small.temp / 1e6:,.3f}",
                f"{small.temp / plain.temp - 1:+.1%}",
                f"{small.total / plain.total - 1:+.1%}",
                f"{plain.compile_seconds:.2f} → {small.compile_seconds:.2f}",
                run_time_cell(plain, small, arguments),
            ]
        )
    header = ["Program", "Temp, MB", "Change in temp", "Change in total", "Compile, s", "Run, ms"]
    return (
        "## The pass inside XLA\n\n"
        f"Without → with `minimize_memory()`, in JAX {jax.__version__} on CPU only. Temp is"
        " XLA's own `memory_analysis()`. The total adds arguments and outputs, donated ones"
        " once; JAX 0.10.2 drops the donations of a module that it lets a pass change."
        f" Run time is the best of {RUNS} alternating calls,"
        " whose outputs were equal bit for bit; programs over 1 GiB are only compiled.\n\n"
        + table(header, rows)
        + f"\nTemp is unchanged in the other {len(unchanged)}: {', '.join(unchanged)}.\n"
    )
