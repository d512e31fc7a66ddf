"""Our cost model against the corpus's own yardstick."""

import importlib

import pytest
from baseline import dumps


@pytest.mark.parametrize("name", dumps("cpu", "gpu"))
def test_flops_agree_from_text_and_proto(name, dump, analyze, referee):
    work = importlib.import_module("work").Work(referee.hlo.load(dump(name)).hlo_module, 1)
    flops, _ = work.total()
    for form in ("hlo.pb.gz", "txt.gz"):
        cost = analyze(dump(name, "after_optimizations." + form), "--cost")["cost"]
        assert cost["flops"] == pytest.approx(flops, rel=0.02)
