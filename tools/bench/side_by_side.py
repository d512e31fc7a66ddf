"""Times two xla-lite binaries in turn on every command-line row of the benchmark page."""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from . import features, packing, parsing, planning, scale
from .measure import (
    Rows,
    best_in_turn,
    ms,
    parse_arguments,
    peak_mib,
    run,
    table,
    timed,
    with_averages,
)

# A short command is run more often, since noise is a larger share of its time.
SECONDS_PER_ROW = 1.5
MIN_RUNS, MAX_RUNS = 2, 25


def row(old: Path, new: Path, name: str, words: Sequence[object]) -> tuple[list[str], list[float]]:
    seconds, (old_mib, new_mib) = timed(lambda: [peak_mib(each, *words) for each in (old, new)])
    runs = max(MIN_RUNS, min(round(SECONDS_PER_ROW / seconds), MAX_RUNS))
    before, after = best_in_turn(
        runs, lambda: run(old, *words).seconds, lambda: run(new, *words).seconds
    )
    cells = [f"`{name}`", f"{ms(before)} → {ms(after)}", f"{old_mib:,.1f} → {new_mib:,.1f}"]
    return cells, [after / before, new_mib / old_mib]


def main(scratch: Path) -> None:
    sections: dict[str, Callable[[Path, Path], Rows]] = {
        "assignment": planning.assignment_rows,
        "scheduling": planning.scheduling_rows,
        "scale": scale.command_rows,
        "features": lambda shared, folder: features.command_rows(old, shared, folder),
        "parsing": parsing.command_rows,
        "packing": packing.command_rows,
        "python": features.overhead_rows,
    }
    parser = argparse.ArgumentParser("tools/bench/compare", description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    arguments = parse_arguments(parser, sections)
    old: Path = arguments.old.resolve()
    new: Path = arguments.new.resolve()
    header = ["Row", "Wall time, ms", "Peak MiB", "Time, new / old", "Memory, new / old"]
    for section in arguments.sections or sections:
        commands = sections[section](arguments.shared, scratch)
        rows = [row(old, new, name, words) for name, words in commands.items()]
        print(f"## {section}\n\n{table(header, with_averages(rows, [2, 2]))}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
