"""How fast HLO text is read, beside XLA's own parser. Needs jaxlib."""

import importlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from .measure import Rows, best_in_turn, decompress, ms, run, table, timed

RUNS = 5


def command_rows(shared: Path, scratch: Path) -> Rows:
    packed = sorted((shared / "corpus/production-text").glob("*.hlo.gz"))
    if not packed:
        raise FileNotFoundError(f"no corpus/production-text in {shared}")
    files = [decompress(each, scratch) for each in packed]
    return {file.stem: ["analyze", "--json", "--timings", file] for file in files}


def row(command: Path, name: str, words: Sequence[object]) -> list[str]:
    parse = importlib.import_module("jaxlib._hlo").hlo_module_from_text
    text = Path(str(words[-1])).read_text()
    theirs, ours = best_in_turn(
        RUNS,
        lambda: timed(lambda: parse(text))[0],
        lambda: run(command, *words).report["timings"]["read"],
    )
    return [f"`{name}`", f"{len(text) / 1e6:.2f}", ms(theirs), ms(ours), f"{theirs / ours:.1f}×"]


def section(command: Path, shared: Path, scratch: Path) -> str:
    rows = [row(command, *each) for each in command_rows(shared, scratch).items()]
    return (
        "## Parsing HLO text\n\n"
        f"Unoptimized training steps, best of {RUNS} alternating runs. XLA is"
        f" `hlo_module_from_text` in jaxlib {version('jaxlib')}, on a string in memory. xla-lite is"
        " `timings.read`: reading the uncompressed file, parsing and validating. It decodes an"
        " attribute only when that is asked for, while XLA builds its whole IR.\n\n"
        + table(["Module", "MB", "XLA, ms", "xla-lite, ms", "Faster by"], rows)
    )
