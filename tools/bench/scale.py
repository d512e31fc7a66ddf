"""How time and memory grow with the module."""

from collections.abc import Sequence
from pathlib import Path

from .measure import Rows, peak_mib, run, table
from .planning import analysis
from .training_module import write_training_module

RUNS = 3


def command_rows(shared: Path, scratch: Path) -> Rows:
    files = {size: scratch / f"train{size}.hlo" for size in (10**4, 10**5, 10**6)}
    for size, file in files.items():
        write_training_module(size, file)
    return {
        f"{schedule} {size:,}": analysis(file, schedule)
        for schedule in ("keep", "minimize")
        for size, file in files.items()
    }


def row(schedule: str, arguments: Sequence[object]) -> list[str]:
    best = min((run(*arguments) for _ in range(RUNS)), key=lambda done: done.seconds)
    report = best.report
    planning = sum(report["timings"][stage] for stage in ("schedule", "assign", "verify"))
    floor = report["floor"].get("any_order", report["floor"]["this_order"])
    return [
        f"`{schedule}`",
        f"{report['instructions']:,}",
        f"{planning:.3f}",
        f"{best.seconds:.3f}",
        f"{peak_mib(*arguments):,.0f}",
        f"{report['bytes']['temp'] / floor:.4f}×",
    ]


def section(command: Path, shared: Path, scratch: Path) -> str:
    commands = command_rows(shared, scratch)
    rows = [row(name.split()[0], [command, *words]) for name, words in commands.items()]
    header = ["Schedule", "Instructions", "Plan and verify, s", "Whole command, s", "MiB"]
    return (
        "## Scale\n\n"
        f"Generated training steps as text (`tools/bench/training_module.py`), best of {RUNS}.\n\n"
        + table([*header, "Temp / floor"], rows)
    )
