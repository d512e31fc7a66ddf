"""What the benchmarks share: running and timing the command, and writing tables."""

import argparse
import csv
import gzip
import json
import resource
import subprocess
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, TypeVar

RUNS = 7

T = TypeVar("T")
# The words after `xla-lite`, by the name of their row.
Rows = dict[str, Sequence[object]]


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    output: bytes

    @property
    def report(self) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(self.output)
        return report


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The wall time and the result, which is freed outside that time."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_seconds(work: Callable[[], object], runs: int = RUNS) -> float:
    return min(timed(work)[0] for _ in range(runs))


def best_in_turn(runs: int, *timers: Callable[[], float]) -> list[float]:
    """The least that each timer returns. They alternate, so a busy spell hits all alike."""
    rounds = [[timer() for timer in timers] for _ in range(runs)]
    return [min(seconds) for seconds in zip(*rounds, strict=True)]


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(*words: object) -> Run:
    """Fails unless the exit status is 0."""
    before = _cpu_seconds_of_children()
    seconds, output = timed(lambda: subprocess.check_output(list(map(str, words))))
    return Run(seconds, _cpu_seconds_of_children() - before, output)


def peak_mib(*words: object) -> float:
    """Through time(1), since a child of this process would inherit its peak."""
    done = subprocess.run(["time", "-f%M", *map(str, words)], capture_output=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def decompress(packed: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / packed.stem
    file.write_bytes(gzip.decompress(packed.read_bytes()))
    return file


def unpack(shared: Path, name: str, scratch: Path) -> Path:
    """The uncompressed optimized dump of, say, "cpu/torax"."""
    (packed,) = (shared / "corpus" / name).glob("*after_optimizations.hlo.pb.gz")
    return decompress(packed, scratch / name)


def read_table(file: Path) -> list[dict[str, str]]:
    with file.open() as lines:
        return list(csv.DictReader(lines, delimiter="\t" if file.suffix == ".tsv" else ","))


def table(header: Iterable[str], rows: Iterable[Iterable[str]], text_columns: int = 1) -> str:
    titles = list(header)
    rule = ["---" if i < text_columns else "--:" for i in range(len(titles))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (titles, rule, *rows))


def with_averages(rows: list[tuple[list[str], list[float]]], digits: list[int]) -> list[list[str]]:
    """Each row's cells and ratios, and last the median and geometric mean of each ratio."""
    columns = list(zip(*(ratios for _, ratios in rows), strict=True))
    blanks = [""] * (len(rows[0][0]) - 1)
    averages = [
        (["**Median**", *blanks], [median(column) for column in columns]),
        (["**Geometric mean**", *blanks], [geometric_mean(column) for column in columns]),
    ]
    return [
        [*cells, *(f"{ratio:.{n}f}×" for ratio, n in zip(ratios, digits, strict=True))]
        for cells, ratios in rows + averages
    ]


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f}"


def parse_arguments(
    parser: argparse.ArgumentParser, sections: Collection[str]
) -> argparse.Namespace:
    """Adds the test sets' folder and a choice of sections to the parser's own arguments."""
    parser.add_argument("sections", nargs="*", help=f"by default all: {', '.join(sections)}")
    shared = Path(__file__).resolve().parents[3] / "shared"
    parser.add_argument("--shared", type=Path, default=shared, help="the test sets")
    arguments = parser.parse_intermixed_args()
    for name in arguments.sections:
        if name not in sections:
            parser.error(f"no section is named {name}; there are {', '.join(sections)}")
    return arguments
