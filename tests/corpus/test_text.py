"""The text report as a user meets it, on every real dump."""

import re

import pytest
from baseline import SHARED

DUMPS = sorted(
    path
    for pattern in (
        "corpus/*/*/*after_optimizations.hlo.pb.gz",
        "corpus/production-text/*",
        "causes/*/*.hlo.pb.gz",
        "field/module_*",
    )
    for path in SHARED.glob(pattern)
)
GROUP_ROW = re.compile(r"^ +[\d.]+ \w+ +[\d.]+% +[\d,]+ arrays? +(?:of which )?(.+)$", re.M)
ARRAY_ROW = re.compile(r"^ +[\d.]+ \w+(?: \(.*unpadded\))? +\w+ +(\S+) +(\S+) *(.*)$", re.M)


def assert_fits(text):
    lines = text.splitlines()
    assert len(lines) <= 60 and max(map(len, lines)) <= 100, text
    assert any(line.startswith("To do: ") for line in lines[:6]), text


@pytest.mark.parametrize(
    "path",
    DUMPS,
    ids=lambda path: "/".join(path.relative_to(SHARED).parts[:3]),
)
def test_report_fits_a_screen(run, path):
    flags = [f"--backend={path.parent.name}"] if "causes" in path.parts else []
    assert_fits(run("analyze", path, *flags).stdout)
    over = run("analyze", path, *flags, "--budget=1", status=1).stdout
    assert_fits(over)
    assert "No steps were found that reach 1 B." in over


def test_report_on_a_profile_fits_a_screen(run, shared):
    assert_fits(run("analyze", shared / "field/tpu.xplane.pb.gz", "--module=jit_f").stdout)


@pytest.mark.parametrize("pattern", ["field/*jit_train_step*", "causes/gpu/flax_scan.hlo.pb.gz"])
def test_explain_takes_every_label_of_a_report(run, shared, pattern):
    (path,) = shared.glob(pattern)
    text = run("analyze", path, "--top=4").stdout
    arrays = text.partition("Largest arrays\n")[2].partition("By shape")[0]
    labels = {*GROUP_ROW.findall(text), *(c for row in ARRAY_ROW.findall(arrays) for c in row if c)}
    assert len(labels) > 20
    for label in labels:
        run("explain", path, label)


def test_explain_gives_the_line_in_the_body_of_a_scan(run, shared):
    text = run("explain", shared / "causes/gpu/flax_scan.hlo.pb.gz", "bf16[16,8,16,1024,1024]")
    assert "from programs.py:121" in text.stdout.partition("Lives")[0]


def test_stacks_repeat_no_frames(run, analyze, shared):
    path = shared / "causes/gpu/flax_scan.hlo.pb.gz"
    frames = analyze(path)["frames"]
    for frame in frames:
        steps = 0
        while frame:
            steps += frame["function"].endswith("train_step")
            frame = frame["parent"] is not None and frames[frame["parent"]]
        assert steps <= 1
    for text in run("analyze", path, "--stacks").stdout, run("explain", path, "working").stdout:
        stacks = text.split("in <module>")
        assert len(stacks) > 1
        assert all(stack.count("<locals>.train_step") <= 1 for stack in stacks)
