"""What recomputation saves inside real XLA, beside XLA's own pass and hand-placed checkpoints."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

from .measure import read_table, run, table
from .training_module import write_training_module

MODELS = ("gpt12_train", "gpt48_train", "resnet50_train", "unet_train")
BACKENDS = {"gpu": "H100", "cpu": "CPU"}
SHARES = (0.5, 0.33, 0.2)
MOST_EXTRA_TIME = 1 / 3
CHECKPOINT_SLACK = 1.05
LARGE = 100_000

Row = dict[str, Any]


def measure(python: Path, shared: Path, kind: str, names: Sequence[str] = ()) -> list[Row]:
    flags = {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": "--xla_gpu_autotune_level=0"}
    lines = subprocess.check_output(
        [python, "-m", "tools.bench.recompute_in_xla", shared, kind, *names],
        cwd=Path(__file__).resolve().parents[2],
        env=os.environ | flags,
    )
    return [json.loads(line) for line in lines.splitlines()]


class Model:
    """One model's compiles for one backend, and the peers' rows for it."""

    def __init__(self, kind: str, name: str, rows: list[Row], peers: list[dict[str, str]]) -> None:
        self.kind = kind
        self.cells = [BACKENDS[kind], f"`{name}`"]
        self.rows = [row for row in rows if row["name"] == name]
        self.peers = [row for row in peers if (row["backend"], row["name"]) == (kind, name)]
        self.base = self.of("none")[0]
        self.fits = self.of("fit") + self.of("fit to checkpoint")

    def of(self, method: str) -> list[Row]:
        return [row for row in self.rows if row["method"] == method]

    def asked(self, share: float) -> Row:
        return next(row for row in self.fits if row["asked"] == share)

    def cell(self, row: Row) -> str:
        share = row["temp"] / self.base["temp"]
        return f"{share:.1%} for {row['extra_time']:+.1%}" + ("" if row["met"] else ", missed")

    def xla_cell(self, share: float) -> str:
        by_case = {(row["method"], row["asked"]): row for row in self.peers}
        if not (row := by_case.get(("xla", str(share)))):
            return "-"
        reached = int(row["temp"]) / int(by_case["none", "-"]["temp"])
        missed = ", missed" if reached > share else ""
        return f"{reached:.1%} for {float(row['extra_time']):+.1%}{missed}"

    def smallest(self) -> Row:
        affordable = [row for row in self.fits if row["extra_time"] <= MOST_EXTRA_TIME]
        return min([self.base, *affordable], key=lambda row: row["temp"])


def curves(models: list[Model]) -> str:
    def rows() -> Iterator[list[str]]:
        for m in models:
            yield [*m.cells, "`fit_memory`", *(m.cell(m.asked(share)) for share in SHARES)]
            if m.kind == "gpu":
                yield ["", "", "XLA's pass", *(m.xla_cell(share) for share in SHARES)]

    header = ["Backend", "Model", "Method", *(f"Asked for {share:.0%}" for share in SHARES)]
    means = [
        f"{mean(m.asked(0.5)['extra_time'] for m in models if m.kind == kind):.1%} ({label})"
        for kind, label in BACKENDS.items()
    ]
    return table(header, rows(), 3) + f"\nHalf takes on average {' and '.join(means)} more time.\n"


def against_checkpoints(models: list[Model]) -> str:
    rows = [
        [*m.cells, m.cell(by_hand), m.cell(m.of("fit to checkpoint")[0])]
        for m in models
        for by_hand in m.of("jax.checkpoint")
    ]
    ours = f"`fit_memory`, asked for {CHECKPOINT_SLACK}× that"
    return table(["Backend", "Model", "`jax.checkpoint` per block", ours], rows, 2)


def limits(models: list[Model]) -> str:
    def row(m: Model) -> list[str]:
        planning = [fit["planning_seconds"] for fit in m.fits]
        return [
            *m.cells,
            f"{m.base['temp'] / 1e6:,.0f}",
            m.cell(m.smallest()),
            f"{m.base['compile_seconds']:.1f}",
            f"{m.asked(0.5)['planning_seconds']:.2f}",
            f"{max(planning):.2f}",
            f"{sum(fit['compiles'] > 1 for fit in m.fits)} of {len(m.fits)}",
        ]

    header = ["Backend", "Model", "XLA's temp, MB", "Least for a third more time", "Compile, s"]
    header += ["Planning half, s", "Longest planning, s", "Budgets compiled again"]
    gain = geometric_mean(m.base["temp"] / m.smallest()["temp"] for m in models if m.kind == "gpu")
    return table(header, map(row, models), 2) + (
        f"\nFor a third more time, the H100 needs {gain:.1f}× less temp in geometric mean.\n"
    )


def large_module(command: Path, scratch: Path) -> str:
    file = scratch / "recompute.hlo"
    write_training_module(LARGE, file)
    words = (command, "fit", file, "--backend=cpu", "--json", "--budget")
    whole = run(*words, 1 << 50).report
    done = run(*words, whole["device_bytes"] - whole["temp"] * 3 // 4)
    return (
        f"`xla-lite fit` quarters the temp of a generated step of {LARGE:,} instructions in"
        f" {done.seconds:.1f} s, for {done.report['extra']['time']:.1%} more time.\n"
    )


def run_times(rows: list[Row]) -> str:
    cells = [
        [
            f"{row['asked']:.0%}",
            f"{row['share']:.1%}",
            f"{row['modelled']:+.1%}",
            f"{row['after'] / row['before'] - 1:+.1%}",
            f"{row['before'] * 1e3:,.0f} → {row['after'] * 1e3:,.0f}",
        ]
        for row in rows
    ]
    return (
        "A GPT of six blocks, run on CPU in alternating calls, whose outputs were equal bit for"
        " bit:\n\n" + table(["Asked for", "Temp", "Modelled time", "Measured", "Run, ms"], cells)
    )


def section(
    command: Path, pythons: dict[str, Path], shared: Path, scratch: Path, names: Sequence[str]
) -> str:
    """`pythons` has, for each backend, one with xla-lite and JAX 0.11 or later."""
    peers = read_table(shared / "recompute/baseline.tsv")
    rows = {kind: measure(pythons[kind], shared, kind, names) for kind in BACKENDS}
    models = [Model(kind, name, rows[kind], peers) for kind in BACKENDS for name in names]
    intro = (
        "## Recomputation\n\n"
        "Each cell is the share of XLA's own temp that is left, by `memory_analysis()`, and the"
        " extra time, by a roofline model that shares no code with xla-lite. H100 programs were"
        f" compiled by JAX {rows['gpu'][0]['jax']}, not run; CPU programs by JAX"
        f" {rows['cpu'][0]['jax']}. XLA's pass runs only on GPU, and its rows are recorded ones.\n"
    )
    parts = [curves(models), against_checkpoints(models), limits(models)]
    times = run_times(measure(pythons["cpu"], shared, "run"))
    return "\n".join([intro, *parts, large_module(command, scratch), times])
