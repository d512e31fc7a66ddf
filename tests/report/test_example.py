"""The report on the dump in examples/."""

from pathlib import Path

DUMP = Path(__file__).resolve().parents[2] / "examples/dumps"


def test_searching_for_an_order_only_moves_bytes_to_the_order(analyze):
    plain = analyze(DUMP, "--module=jit_step")
    searched = analyze(DUMP, "--module=jit_step", "--schedule=minimize")
    before, after = plain["breakdown"], searched["breakdown"]
    assert before["needed"] >= after["needed"] >= searched["floor"]["any_order"]
    assert after["packing"] == before["packing"]
    for report in plain, searched:
        (saving,) = (f["bytes"] for f in report["findings"] if f["kind"] == "order")
        lost = report["breakdown"]["order"] + report["breakdown"]["packing"]
        assert 0 < saving <= lost * 1.01
