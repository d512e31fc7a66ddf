"""Our GPU plans under the referee's in-place rules, and XLA's plans under ours."""

import pytest
from baseline import allowance


@pytest.mark.parametrize("pattern", ["cases/*gpu*.hlo*", "causes/gpu/*.hlo.pb.gz"])
@pytest.mark.parametrize("schedule", ["keep", "minimize"])
def test_the_referee_accepts_our_gpu_plans(pattern, schedule, shared, analyze, referee, tmp_path):
    dumps = sorted(shared.glob(pattern))
    assert dumps
    for dump in dumps:
        output = tmp_path / "plan.hlo.pb"
        report = analyze(dump, "--backend=gpu", "--schedule", schedule, "--output", output)
        referee.Referee(referee.hlo.load(output), gpu=True).judge()
        if "xla" in report:
            assert report["bytes"]["temp"] <= allowance(report["xla"]["bytes"]["temp"]), dump


def test_a_real_a100_step_is_safe(shared, run, analyze):
    (dump,) = (shared / "field").glob("*pjit__wrapped_step_fn*")
    assert " is safe" in run("verify", dump).stdout
    report = analyze(dump)
    assert report["xla"]["bytes"]["temp"] == 16_384_178_784
    assert not report["estimate"]
