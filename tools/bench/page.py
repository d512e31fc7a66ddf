"""Writes docs/benchmarks.md. tools/bench/run installs what this needs, and calls it."""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from . import interfaces, jax_pass, packing, parsing, planning, recompute, scale
from .measure import parse_arguments

ROOT = Path(__file__).resolve().parents[2]


def heading() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = found[1] if found else "an unnamed processor"
    return (
        "# Benchmarks\n\n"
        "`tools/bench/run` writes this page in one run, with each peer measured beside xla-lite."
        " It needs micromamba, and the test sets in `../shared`: XLA dumps of JAX programs and of"
        " models from the OpenXLA repository, and public packing instances.\n\n"
        f"Measured on {os.cpu_count()} cores of {processor}, against jaxlib {version('jaxlib')}.\n"
    )


def main(scratch: Path) -> None:
    @cache
    def models() -> list[planning.Model]:
        return planning.measure_all(command, shared, scratch)

    sections: dict[str, Callable[[], str]] = {
        "assignment": lambda: planning.assignment(command, models()),
        "scheduling": lambda: planning.scheduling(command, shared, models(), scratch),
        "scale": lambda: scale.section(command, shared, scratch),
        "features": lambda: interfaces.section(command, programs, shared, models()),
        "parsing": lambda: parsing.section(command, shared, scratch),
        "packing": lambda: packing.section(command, shared, scratch),
        "python": lambda: interfaces.overhead(command, shared, scratch),
        "pass": lambda: jax_pass.section(shared),
        "recompute": lambda: recompute.section(command, pythons, shared, scratch, recompute.MODELS),
    }
    parser = argparse.ArgumentParser(
        "tools/bench/run", description="Rewrites the page, or prints the sections that are named."
    )
    parser.add_argument("--binaries", type=Path, default=ROOT / "bazel-bin")
    for kind in recompute.BACKENDS:
        parser.add_argument(
            f"--{kind}-python",
            type=Path,
            default=Path(sys.executable),
            help=f"with xla-lite and a JAX 0.11 or later that compiles for {kind.upper()}",
        )
    arguments = parse_arguments(parser, sections)
    shared: Path = arguments.shared
    command: Path = arguments.binaries / "tools/xla-lite"
    programs: Path = arguments.binaries / "tools/bench"
    pythons = {"cpu": arguments.cpu_python, "gpu": arguments.gpu_python}
    for name in arguments.sections:
        print(sections[name](), flush=True)
    if not arguments.sections:
        page = "\n".join([heading(), *(section() for section in sections.values())])
        (ROOT / "docs/benchmarks.md").write_text(page)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
