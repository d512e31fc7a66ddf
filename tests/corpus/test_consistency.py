"""The figures of every real dump agree with each other, and between flags."""

import pytest
from baseline import SHARED

PATTERNS = (
    "corpus/*/*/*after_optimizations.hlo.pb.gz",
    "causes/*/*.hlo.pb.gz",
    "field/module_*",
    "field/*.xplane.pb.gz",
)
DUMPS = sorted(str(path.relative_to(SHARED)) for each in PATTERNS for path in SHARED.glob(each))


def check_report(report):
    judged = report.get(report["plan"], report)
    device = [space for space in report["spaces"] if space["kind"] == "device"]
    assert report["device_bytes"] == judged["device"]["total"]
    for key, size in judged["bytes"].items():
        assert sum(space["bytes"][key] for space in report["spaces"]) == size
        assert sum(space["bytes"][key] for space in device) == judged["device"][key]
    fixed = judged["bytes"]["total"] - judged["bytes"]["temp"]
    assert sum(array["bytes"] for array in report["fixed"]) == fixed
    for space in report["spaces"]:
        peak = space["peak"]
        assert peak["bytes"] <= space["bytes"]["total"]
        for key in ("arrays", "by_source", "by_scope", "by_shape"):
            assert sum(row["bytes"] for row in peak[key]) == peak["bytes"]
    assert all(f["bytes"] <= report["device_bytes"] for f in report["findings"] if f["saves"])

    any_order = report["floor"].get("any_order", 0)
    assert any_order <= report["floor"]["this_order"] <= report["device"]["temp"]
    assert any_order <= judged["device"]["temp"]
    # A floor that had to be lowered to XLA's plan would hide a wrong one.
    assert not any("stands in for the floor" in note for note in report["notes"])
    if parts := report.get("breakdown"):
        sizes = [parts[key] for key in ("fixed", "needed", "order", "packing")]
        assert sum(sizes) == report["device_bytes"] and min(sizes) >= 0
        assert parts["needed"] >= any_order
        # The pass's saving is predicted with XLA's packer, and the losses with ours.
        for finding in report["findings"]:
            if finding["kind"] == "order":
                slack = judged["device"]["temp"] / 100
                assert finding["bytes"] <= parts["order"] + parts["packing"] + slack


def other_findings(report):
    return [finding for finding in report["findings"] if finding["kind"] != "order"]


def check_flags(plain, searched):
    check_report(plain)
    check_report(searched)
    assert searched["device"]["temp"] <= plain["device"]["temp"]
    if "breakdown" not in plain:
        return
    before, after = plain["breakdown"], searched["breakdown"]
    assert before["needed"] >= searched["floor"]["any_order"]
    if before["order"] > 0:
        assert searched["device"]["temp"] <= before["needed"]
    if plain["plan"] == "xla":
        assert after["packing"] == before["packing"] and after["order"] >= before["order"]
        assert searched["spaces"] == plain["spaces"]
        assert other_findings(searched) == other_findings(plain)
        assert len(searched["findings"]) >= len(plain["findings"])


@pytest.mark.parametrize("name", DUMPS)
def test_figures_agree(name, analyze):
    runs = analyze(SHARED / name), analyze(SHARED / name, "--schedule=minimize")
    for plain, searched in zip(*(run.get("modules", [run]) for run in runs), strict=True):
        check_flags(plain, searched)
