"""Dumps and profiles from other people's GPUs and TPUs."""

import csv
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

Call = Callable[..., Any]


def test_every_module_loads(shared: Path, run: Call) -> None:
    modules = json.loads(run("analyze", shared / "field", "--json", status=None).stdout)["modules"]
    assert sorted(module["backend"] for module in modules) == ["gpu"] * 2 + ["tpu"] * 5


def test_a_tpu_profile_holds_xlas_plans(shared: Path, analyze: Call) -> None:
    modules = analyze(shared / "field/tpu.xplane.pb.gz")["modules"]
    assert len(modules) == 4
    assert max(module["xla"]["device"]["temp"] for module in modules) == 21_474_934_784


def test_sizes_agree_with_those_of_a_tpu(shared: Path, run: Call) -> None:
    rows = list(csv.DictReader((shared / "field/tpu_sizes.tsv").open(), delimiter="\t"))
    text = "".join(f"p{i} = {row['shape']} parameter({i})\n" for i, row in enumerate(rows))
    values = json.loads(run("liveness", "-", "--json", "--backend=tpu", input=text).stdout)[
        "values"
    ]
    sizes = {value["instruction"]: value["size"] for value in values}
    assert [sizes[f"p{i}"] for i in range(len(rows))] == [int(row["bytes"]) for row in rows]
