"""Donors, the entry layout and split layouts, from text and through --output."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

CASES = Path(__file__).parent / "data/cases"
MIB = 1 << 20
Call = Callable[..., Any]


def advises_donating(report: Any) -> bool:
    return any("Donating" in str(finding) for finding in report["findings"])


@pytest.fixture
def sizes(analyze: Call, run: Call, tmp_path: Path) -> Call:
    """sizes(text) is the report's bytes, which a plan written and read twice must keep."""

    def call(text: str, *flags: str) -> Any:
        source, first, second = (tmp_path / name for name in ("m.hlo", "1.pb", "2.pb"))
        source.write_text(text)
        report = analyze(source, "--output", first, *flags)
        assert analyze(first, "--output", second, "--plan=ours")["bytes"] == report["bytes"]
        assert analyze(second)["bytes"] == report["bytes"]
        run("verify", second)
        assert "buffer_donor" not in text or not advises_donating(report)
        return report["bytes"]

    return call


def test_a_donor_is_given_to_an_output(sizes: Call) -> None:
    found = sizes((CASES / "buffer_donor.hlo").read_text())
    assert (found["total"], found["aliased"]) == (4 * MIB, 4 * MIB)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("buffer_donor=", "is_scheduled=true, buffer_donor="),
        ("parameter(0)", "parameter(0), sharding={devices=[2,1]<=[2]}"),
        ("f32[1024,1024] negate", "bf16[1024,1024] convert"),
        ("f32[1024,1024] negate", "f32[1024,1024]{1,0:S(5)} copy"),
    ],
    ids=["finished", "sharded", "other size", "other space"],
)
def test_a_donor_that_xla_may_not_pair_aliases_nothing(sizes: Call, old: str, new: str) -> None:
    assert sizes((CASES / "buffer_donor.hlo").read_text().replace(old, new))["aliased"] == 0


def test_donors_pair_by_size_and_leave_aliases_alone(sizes: Call) -> None:
    text = """HloModule m, input_output_alias={ {0}: (0, {}) }, buffer_donor={ (1, {0}), (1, {1}) }
    ENTRY e {
      a = f32[256] parameter(0)
      t = (f32[256], f32[256], f32[64]) parameter(1)
      ROOT r = tuple(negate(a), s32[256] convert(t#0), negate(t#2))
    }"""
    assert sizes(text)["aliased"] == 2048


def test_without_the_donor_donating_is_advised(analyze: Call) -> None:
    text = (CASES / "buffer_donor.hlo").read_text().replace(", buffer_donor={ (0, {}) }", "")
    assert advises_donating(analyze("-", input=text))


def test_a_donor_must_be_a_parameter(run: Call) -> None:
    text = (CASES / "buffer_donor.hlo").read_text().replace("(0, {})", "(1, {})")
    assert "has no parameter 1" in run("analyze", "-", input=text, status=2).stderr


def test_the_entry_layout_puts_a_parameter_in_host_memory(analyze: Call, sizes: Call) -> None:
    case = CASES / "host_entry_layout.hlo"
    assert analyze(case, "--backend=gpu")["device_bytes"] == 8 * 4096 * 4
    sizes(case.read_text(), "--backend=gpu")


def test_the_entry_layout_puts_a_result_in_host_memory(analyze: Call, sizes: Call) -> None:
    text = """HloModule m, entry_computation_layout={(f32[1024])->(f32[1024]{0:S(5)}, f32[1024])}
    ENTRY e {
      x = f32[1024] parameter(0)
      ROOT r = tuple(copy(x), negate(x))
    }"""
    assert analyze("-", "--backend=gpu", input=text)["device_bytes"] == 2 * 4096 + 16
    sizes(text, "--backend=gpu")


def test_a_plan_that_copies_a_parameter_to_a_tiled_result_reads_back(sizes: Call) -> None:
    text = """HloModule m, entry_computation_layout={(f32[3]{0:T(128)})->f32[3]{0:T(256)S(5)}}
    ENTRY e { x = f32[3] parameter(0) }"""
    assert sizes(text)["parameters"] == 512


@pytest.mark.parametrize(
    ("layout", "temp"),
    [
        ("1,0:T(8,128)S(1)SC(0:512)", 512 * 512),
        ("1,0:T(8,128)S(1)SC(0:100,300)", 728 * 512),
        ("0,1:T(8,128)S(1)SC(0:32)", 96 * 4096),
        ("1,0:S(1)SC(0:512)", 1024 * 512),
    ],
)
def test_a_split_array_takes_its_largest_piece(
    run: Call, tmp_path: Path, layout: str, temp: int
) -> None:
    text = (CASES / "tpu_split.hlo").read_text().replace("1,0:T(8,128)S(1)SC(0:512)", layout)
    run("analyze", "-", "--output", tmp_path / "plan.pb", input=text)
    for source in ("-", tmp_path / "plan.pb"):
        values = json.loads(run("liveness", source, "--json", input=text).stdout)["values"]
        assert [v["size"] for v in values if v["instruction"] == "halves"] == [temp]


@pytest.mark.parametrize("case", ["buffer_donor", "host_entry_layout", "tpu_split"])
def test_xlas_proto_of_a_case_reads_as_its_text(
    case: str, analyze: Call, run: Call, tmp_path: Path
) -> None:
    plan = tmp_path / "plan.pb"
    text = analyze(CASES / f"{case}.hlo")
    for report in (analyze(CASES / f"{case}.hlo.pb", "--output", plan), analyze(plan)):
        assert (report["bytes"], report["device_bytes"]) == (text["bytes"], text["device_bytes"])
    run("verify", plan)
