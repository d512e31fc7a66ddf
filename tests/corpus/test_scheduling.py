"""The scheduler against XLA's two schedulers and the prototype's figures."""

from statistics import geometric_mean

import pytest
from baseline import allowance, rows

BASELINE = rows()


def best_of_xla(row):
    return min(row["xla_temp"], row.get("xla_temp_memopt", row["xla_temp"]))


@pytest.mark.parametrize("keeps_schedule", [True, False])
@pytest.mark.parametrize("name", BASELINE)
def test_order_is_safe_and_small(name, keeps_schedule, dump, run, analyze, referee, tmp_path):
    row, source, output = BASELINE[name], dump(name), tmp_path / "plan.hlo.pb"
    original = referee.hlo.load(source)
    if not keeps_schedule:
        bare = referee.hlo.load(source)
        bare.ClearField("buffer_assignment")
        bare.hlo_module.ClearField("schedule")
        source = tmp_path / source.stem
        source.write_bytes(bare.SerializeToString())
        # The file's order now decides that of the effects.
        del original.hlo_module.schedule.sequences[:]
        for computation in original.hlo_module.computations:
            if any(i.opcode.endswith("-done") for i in computation.instructions):
                entry = original.hlo_module.schedule.sequences.add(key=computation.id)
                entry.value.instruction_ids.extend(i.id for i in computation.instructions)
    report = analyze(source, "--schedule=minimize", "--output", output)
    run("verify", output)
    plan = referee.hlo.load(output)
    referee.Referee(plan, gpu=name.startswith("gpu")).judge()
    referee.check_effect_order(original, plan)
    temp, floor = report["bytes"]["temp"], report["floor"]
    assert not report["estimate"]
    assert floor["any_order"] <= floor["this_order"] <= temp <= allowance(best_of_xla(row))
    if "prototype_peak" in row:
        assert temp <= row["prototype_peak"] * (1.05 if name.endswith("/gpt2_donation") else 1.01)


def test_timed_models_on_average(shared, dump, analyze):
    timed = {name: row for name, row in BASELINE.items() if "xla_assign_ms" in row}
    reports = {name: analyze(dump(name), "--schedule=minimize") for name in timed}
    temps = {name: report["bytes"]["temp"] for name, report in reports.items()}
    assert geometric_mean(row["xla_temp"] / temps[n] for n, row in timed.items()) >= 3
    assert geometric_mean(best_of_xla(row) / temps[n] for n, row in timed.items()) >= 1.12
    assert sum(temps[n] <= 1.02 * r["floor"]["any_order"] for n, r in reports.items()) >= 9
