"""The command lines that use each feature on a model."""

from pathlib import Path

from .measure import Rows, run, unpack
from .planning import timed_models


def smallest_and_largest(shared: Path) -> list[str]:
    by_size = sorted(timed_models(shared), key=lambda row: int(row["instructions"]))
    return [by_size[0]["name"], by_size[-1]["name"]]


def command_lines(command: Path, file: Path) -> Rows:
    """Writes what they need, and has them write, beside `file`."""
    lifetimes = file.with_name("lifetimes.csv")
    lifetimes.write_bytes(run(command, "liveness", file, "--csv").output)
    name = run(command, "liveness", file, "--json").report["values"][0]["instruction"]
    out = file.parent / "out"
    out.mkdir(exist_ok=True)
    return {
        "analyze": ["analyze", file],
        "minimize": ["analyze", file, "--schedule=minimize"],
        "json": ["analyze", file, "--json"],
        "html": ["analyze", file, "--html", out / "report.html"],
        "output": ["analyze", file, "--output", out / "plan.hlo.pb"],
        "verify": ["verify", file],
        "liveness": ["liveness", file, "--json"],
        "explain": ["explain", file, name],
        "diff": ["diff", file, file],
        "pack": ["pack", lifetimes],
    }


def command_rows(command: Path, shared: Path, scratch: Path) -> Rows:
    return {
        f"{name} {feature}": words
        for name in smallest_and_largest(shared)
        for feature, words in command_lines(command, unpack(shared, f"cpu/{name}", scratch)).items()
    }


def overhead_rows(shared: Path, scratch: Path) -> Rows:
    """What the Python module is timed against."""
    names = ("gpt2_donation", "gpt96_train")
    return {name: ["analyze", unpack(shared, f"cpu/{name}", scratch)] for name in names}
