"""Our plans and live ranges against XLA's, in XLA's order."""

import gzip
import json
import re
from statistics import geometric_mean

import pytest
from baseline import allowance, dumps, rows

BASELINE = rows()
SCHEDULED = dumps("cpu", "cpu-memopt", "gpu", "cpu-jaxlib-0.6.2")
RANGE = re.compile(r"^    (\S+)\{([\d,]*)\}:(\d+)-(\d+)$", re.MULTILINE)


@pytest.mark.parametrize("name", SCHEDULED)
def test_plan_is_safe_and_no_larger_than_xlas(name, dump, run, analyze, tmp_path):
    output = tmp_path / "plan.hlo.pb"
    run("verify", dump(name))
    report = analyze(dump(name), "--output", output)
    run("verify", output)
    ours, theirs = report["bytes"], report["xla"]["bytes"]
    assert not report["estimate"]
    for kind in ("parameters", "outputs", "aliased", "constants"):
        assert ours[kind] == theirs[kind]
    assert report["floor"]["this_order"] <= ours["temp"] <= allowance(theirs["temp"])


@pytest.mark.parametrize("name", BASELINE)
def test_xlas_plan_is_read_with_xlas_own_figures(name, dump, analyze):
    report, row = analyze(dump(name)), BASELINE[name]
    theirs = report["xla"]["bytes"]
    assert report["instructions"] == row["instructions"]
    assert theirs["temp"] == row["xla_temp"]
    assert theirs["parameters"] + theirs["outputs"] - theirs["aliased"] == row["fixed_bytes"]


@pytest.mark.parametrize("name", SCHEDULED)
def test_the_referee_agrees(name, dump, analyze, referee, tmp_path):
    output = tmp_path / "plan.hlo.pb"
    report = analyze(dump(name), "--output", output)
    theirs, ours = referee.hlo.load(dump(name)), referee.hlo.load(output)
    referee.Referee(ours, gpu=name.startswith("gpu")).judge()
    assert ours.hlo_module.computations == theirs.hlo_module.computations
    assert referee.hlo.fixed_bytes(ours) == referee.hlo.fixed_bytes(theirs)
    assert report["bytes"]["temp"] == referee.hlo.temp_bytes(ours)
    assert report["xla"]["bytes"]["temp"] == referee.hlo.temp_bytes(theirs)


def test_temp_is_lower_on_average(shared, dump, analyze):
    reports = [analyze(dump(name)) for name in SCHEDULED]
    ratios = [(r["bytes"]["temp"] + 1) / (r["xla"]["bytes"]["temp"] + 1) for r in reports]
    assert geometric_mean(ratios) < 1


@pytest.mark.parametrize("name", dumps("cpu", "gpu"))
def test_live_ranges_are_xlas(name, dump, run):
    text = gzip.decompress(dump(name, "live-range.txt.gz").read_bytes()).decode()
    theirs = {(n, index): [int(a), int(b)] for n, index, a, b in RANGE.findall(text)}
    ours = {
        (value["instruction"], ",".join(map(str, value["shape_index"]))): value["live_range"]
        for value in json.loads(run("liveness", dump(name), "--json").stdout)["values"]
        if value.get("live_range")
    }
    assert theirs
    assert ours == theirs


@pytest.mark.parametrize("name", ["cpu/torax", "gpu/resnet50_train"])
@pytest.mark.parametrize("schedule", ["keep", "minimize"])
def test_runs_give_identical_bytes(name, schedule, dump, run, tmp_path):
    def once(threads):
        output = tmp_path / "plan.hlo.pb"
        flags = ["--schedule", schedule, "--threads", threads, "--output", output]
        return run("analyze", dump(name), "--json", *flags).stdout, output.read_bytes()

    assert once(1) == once(4)
