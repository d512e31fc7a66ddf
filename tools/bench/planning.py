"""Assignment and scheduling beside XLA's own. Needs gdb and a jaxlib with symbols."""

import importlib
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .measure import RUNS, Rows, ms, peak_mib, read_table, run, table, unpack, with_averages

XLA_RUNS = 2
# The corpus's whole training and inference steps; its other programs show one feature each.
STEP = re.compile(r".*_(train|decode)|gpt2_.*")


@dataclass(frozen=True)
class Model:
    name: str
    file: Path
    xla_schedule: float
    xla_assign: float
    xla_best_temp: int
    assign: float
    minimize: float
    kept: dict[str, Any]
    minimized: dict[str, Any]


def timed_models(shared: Path) -> list[dict[str, str]]:
    return [r for r in read_table(shared / "corpus/baseline.tsv") if r["xla_assign_ms"] != "-"]


def gpu_steps(shared: Path) -> list[str]:
    rows = read_table(shared / "corpus/baseline.tsv")
    return [row["name"] for row in rows if row["set"] == "gpu" and STEP.fullmatch(row["name"])]


def analysis(file: Path, schedule: str) -> list[object]:
    return ["analyze", file, "--json", "--timings", f"--schedule={schedule}"]


def assignment_rows(shared: Path, scratch: Path) -> Rows:
    names = [f"cpu/{row['name']}" for row in timed_models(shared)]
    return {name: analysis(unpack(shared, name, scratch), "keep") for name in names}


def scheduling_rows(shared: Path, scratch: Path) -> Rows:
    names = [f"cpu/{row['name']}" for row in timed_models(shared)]
    names += [f"gpu/{name}" for name in gpu_steps(shared)]
    return {name: analysis(unpack(shared, name, scratch), "minimize") for name in names}


def time_xla(shared: Path, name: str, scratch: Path) -> tuple[float, float]:
    """Compiles the module from before optimization, and times two passes of that."""
    (source,) = (shared / "corpus/cpu" / name).glob("*before_optimizations.hlo.pb.gz")
    sys.path.append(str(shared / "tools"))
    proto = importlib.import_module("hlo").load(source).hlo_module.SerializeToString()
    module = importlib.import_module("jaxlib._hlo").HloModule
    text = scratch / "module.hlo"
    text.write_text(module.from_serialized_hlo_module_proto(proto).to_string())
    tools = shared / "tools"
    gdb: list[str | Path] = ["gdb", "-q", "-batch", "-x", tools / "stopwatch_gdb.py", "--args"]
    done = subprocess.run(
        [*gdb, sys.executable, tools / "compile_one.py", text], capture_output=True, text=True
    )
    found = re.search(r"XLA_SECONDS (\S+) (\S+)", done.stdout)
    if not found:
        raise RuntimeError(f"could not time XLA on {name}:\n{done.stdout}{done.stderr}")
    return float(found[1]), float(found[2])


def measure(command: Path, shared: Path, row: dict[str, str], scratch: Path) -> Model:
    name = row["name"]
    file = unpack(shared, f"cpu/{name}", scratch)
    xla = [time_xla(shared, name, scratch) for _ in range(XLA_RUNS)]
    kept, minimized = (
        [run(command, *analysis(file, schedule)).report for _ in range(RUNS)]
        for schedule in ("keep", "minimize")
    )
    return Model(
        name=name,
        file=file,
        xla_schedule=min(seconds for seconds, _ in xla),
        xla_assign=min(seconds for _, seconds in xla),
        xla_best_temp=min(int(row["xla_temp"]), int(row["xla_temp_memopt"])),
        assign=min(report["timings"]["assign"] for report in kept),
        minimize=min(r["timings"]["schedule"] + r["timings"]["assign"] for r in minimized),
        kept=kept[0],
        minimized=minimized[0],
    )


def assignment(command: Path, models: list[Model]) -> str:
    rows = [
        (
            [f"`{m.name}`", f"{m.kept['instructions']:,}", ms(m.xla_assign), ms(m.assign)],
            [
                m.xla_assign / m.assign,
                m.kept["bytes"]["temp"] / m.kept["xla"]["bytes"]["temp"],
                m.kept["bytes"]["temp"] / m.kept["floor"]["this_order"],
            ],
        )
        for m in models
    ]
    header = ["Module", "Instructions", "XLA, ms", "xla-lite, ms", "Faster by"]
    largest = max(models, key=lambda m: m.kept["instructions"])
    whole = min(run(command, "analyze", largest.file).seconds for _ in range(RUNS))
    return (
        "## Buffer assignment\n\n"
        "In XLA's order. XLA is the CPU time of `CreateBufferAssignment` inside a real compile,"
        f" best of {XLA_RUNS}. xla-lite is `timings.assign`, wall time in a fresh process, best"
        f" of {RUNS}.\n\n"
        + table([*header, "Temp / XLA's", "Temp / floor"], with_averages(rows, [1, 4, 4]))
        + f"\nAll of `analyze` on uncompressed `{largest.name}`, with reading, both plans verified"
        f" and the findings, takes {ms(whole)} ms, {whole / largest.xla_assign:.0%} of XLA's"
        f" assignment alone, and {peak_mib(command, 'analyze', largest.file):.0f} MiB.\n"
    )


def cpu_scheduling(models: list[Model]) -> str:
    rows = []
    for m in models:
        temp, xla_seconds = m.minimized["bytes"]["temp"], m.xla_schedule + m.xla_assign
        cells = [f"`{m.name}`", f"{temp / 1e6:,.2f}", ms(xla_seconds), ms(m.minimize)]
        ratios = [
            xla_seconds / m.minimize,
            m.kept["xla"]["bytes"]["temp"] / temp,
            m.xla_best_temp / temp,
            temp / m.minimized["floor"]["any_order"],
        ]
        rows.append((cells, ratios))
    header = ["Module", "Temp, MB", "XLA, ms", "xla-lite, ms", "Faster by"]
    return (
        "### CPU\n\n"
        "Times are those of scheduling and assigning together, measured"
        " as above. XLA's best is the lower temp of its default and its memory-optimized CPU"
        " scheduler.\n\n"
        + table(
            [*header, "Below XLA's default", "Below XLA's best", "Temp / floor"],
            with_averages(rows, [1, 2, 3, 3]),
        )
    )


def gpu_scheduling(command: Path, shared: Path, scratch: Path) -> str:
    rows = []
    for name in gpu_steps(shared):
        report = run(command, *analysis(unpack(shared, f"gpu/{name}", scratch), "minimize")).report
        ours, theirs = report["device"]["temp"], report["xla"]["device"]["temp"]
        cells = [f"`{name}`", f"{theirs / 1e6:,.2f}", f"{ours / 1e6:,.2f}"]
        rows.append((cells, [theirs / ours, ours / report["floor"]["any_order"]]))
    return (
        "### GPU\n\n"
        "Training and inference steps, compiled for an H100 with autotuning off. XLA's temp is"
        " that of the plan in the dump. Only device memory counts.\n\n"
        + table(
            ["Module", "XLA's temp, MB", "Our temp, MB", "Below XLA's", "Temp / floor"],
            with_averages(rows, [3, 3]),
        )
    )


def scheduling(command: Path, shared: Path, models: list[Model], scratch: Path) -> str:
    return (
        "## Scheduling\n\n"
        "`--schedule=minimize`; the floor is `floor.any_order`. The median is the saving to expect,"
        " since a few large ratios can carry a mean.\n\n"
        f"{cpu_scheduling(models)}\n{gpu_scheduling(command, shared, scratch)}"
    )


def measure_all(command: Path, shared: Path, scratch: Path) -> list[Model]:
    return [measure(command, shared, row, scratch) for row in timed_models(shared)]
