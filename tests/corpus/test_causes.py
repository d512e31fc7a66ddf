"""The first advice, on programs whose cause and fix are known."""

import csv

import pytest
from baseline import SHARED

CAUSES = SHARED / "causes"

pytestmark = pytest.mark.skipif(not CAUSES.is_dir(), reason="needs ../shared")


def cases():
    if not CAUSES.is_dir():
        return []
    with (CAUSES / "expected.tsv").open() as table:
        rows = csv.DictReader(table, delimiter="\t")
        return [pytest.param(row, id=f"{row['backend']}-{row['name']}") for row in rows]


@pytest.mark.parametrize("case", cases())
def test_the_first_advice_names_the_cause_and_its_saving(case, analyze):
    def findings(suffix):
        path = CAUSES / case["backend"] / f"{case['name']}{suffix}.hlo.pb.gz"
        return analyze(path, "--backend", case["backend"])["findings"]

    first = findings("")[0]
    assert first["kind"] in case["kinds"].split(",")
    saving = int(case["total"]) - int(case["total_fixed"])
    assert saving / 1.5 <= first["bytes"] <= saving * 1.5
    left = [finding["bytes"] for finding in findings(".fixed") if finding["kind"] == first["kind"]]
    assert max(left, default=0) < first["bytes"] / 3


def test_a_checkpointed_scan_is_told_to_nest(analyze):
    first = analyze(next((SHARED / "field").glob("*jit_train_step*")))["findings"][0]
    assert first["kind"] == "residuals"
    assert "8 GiB from 32 steps" in first["message"]
    assert "checkpointed already, so nest" in first["advice"]


def test_attention_scores_are_named_beside_the_residuals(analyze):
    first, second, *_ = analyze(next((SHARED / "field").glob("*wrapped_step_fn*")))["findings"]
    assert (first["kind"], second["kind"]) == ("residuals", "intermediate")
    assert "x_layers_0, x_layers_1" in first["advice"]
    assert second["message"].startswith("Attention scores take 9.")
    assert "dot_product_attention" in second["advice"]
