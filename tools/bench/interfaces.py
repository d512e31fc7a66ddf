"""Every feature through the command line, C++ and Python. Needs the module installed."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import xla_lite

from .features import command_lines, overhead_rows, smallest_and_largest
from .measure import RUNS, best_in_turn, best_seconds, ms, read_table, run, table, timed
from .planning import Model

Work = Callable[[], object]


def python(file: Path, lifetimes: Path) -> dict[str, Work]:
    rows = read_table(lifetimes)
    buffers = [(int(row["lower"]), int(row["upper"]), int(row["size"])) for row in rows]
    return {
        "analyze": lambda: str(xla_lite.analyze(file)),
        "minimize": lambda: str(xla_lite.analyze(file, schedule="minimize")),
        "json": lambda: xla_lite.analyze(file).to_dict(),
        "html": lambda: xla_lite.analyze(file).to_html(),
        "output": lambda: xla_lite.analyze(file).to_proto(),
        "pack": lambda: xla_lite.pack(buffers, alignment=int(rows[0].get("alignment", 1))),
    }


def rows_of(command: Path, programs: Path, model: Model) -> list[list[str]]:
    commands = command_lines(command, model.file)
    name, lifetimes = commands["explain"][-1], Path(str(commands["pack"][-1]))
    lines = run(programs / "time_features", model.file, name, lifetimes).output.decode()
    cpp = {feature: float(seconds) for feature, seconds in map(str.split, lines.splitlines())}
    module = python(model.file, lifetimes)
    peers = {"analyze": model.xla_assign, "minimize": model.xla_schedule + model.xla_assign}
    return [
        [
            f"`{model.name}`",
            feature,
            ms(best_seconds(partial(run, command, *words))),
            ms(cpp[feature]),
            ms(best_seconds(module[feature])) if feature in module else "",
            ms(peers[feature]) if feature in peers else "",
        ]
        for feature, words in commands.items()
    ]


def section(command: Path, programs: Path, shared: Path, models: list[Model]) -> str:
    by_name = {model.name: model for model in models}
    names = smallest_and_largest(shared)
    rows = [row for name in names for row in rows_of(command, programs, by_name[name])]
    built = [
        run(programs / "build_and_plan", str(size)).output.decode().split()
        for size in (100, 10_000, 100_000)
    ]
    return (
        "## Every feature, through each interface\n\n"
        "Milliseconds from an uncompressed proto to the result, on the smallest and the largest"
        " model above. `pack` takes the model's own lifetimes. XLA's column holds only the passes"
        " that we replace, with no reading, verifying or reporting; parsing and packing meet their"
        " peers below, and the rest have none that runs alone.\n\n"
        + table(["Module", "Feature", "Command", "C++", "Python", "XLA"], rows, text_columns=2)
        + "\nBuilding a graph through the C++ API, then planning and verifying it; medians.\n\n"
        + table(["Instructions", "Build, µs", "Plan, µs"], built, text_columns=0)
    )


def overhead_row(command: Path, name: str, words: Sequence[object]) -> list[str]:
    shell, module = best_in_turn(
        RUNS,
        lambda: run(command, *words).seconds,
        lambda: timed(lambda: str(xla_lite.analyze(str(words[-1]))))[0],
    )
    return [f"`{name}`", ms(shell), ms(module), f"{module / shell:.2f}×"]


def overhead(command: Path, shared: Path, scratch: Path) -> str:
    rows = [overhead_row(command, *row) for row in overhead_rows(shared, scratch).items()]
    return (
        "## Python\n\n"
        f"`xla_lite.analyze` in a running interpreter beside the command, best of {RUNS}.\n\n"
        + table(["Module", "Command, ms", "Python, ms", "Ratio"], rows)
    )
