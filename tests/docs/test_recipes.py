"""The reports that docs/recipes.md quotes are those that its samples print."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
NUMBER = re.compile(r"\d+(?:\.\d+)?")


def outputs(page):
    return re.findall(r"^```text\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def words(output):
    return NUMBER.sub("N", output).split()


def numbers(output):
    return [float(number) for number in NUMBER.findall(output)]


def test_the_quoted_reports_are_current(command):
    # In a process of its own, since the page sets the number of devices and Keras's backend.
    environment = os.environ | {"XLA_LITE": str(command), "JAX_PLATFORMS": "cpu"}
    fresh = subprocess.check_output(
        [sys.executable, HERE / "recipes.py"], env=environment, text=True
    )
    quoted = outputs((HERE.parents[1] / "docs/recipes.md").read_text())
    assert quoted
    for old, new in zip(quoted, outputs(fresh), strict=True):
        hint = f"run tests/docs/recipes.py --write, for\n{new}"
        assert words(old) == words(new), hint
        # XLA's scratch space varies a little with the processor.
        assert numbers(old) == pytest.approx(numbers(new), rel=0.05), hint
