"""What XLA and XProf make of our orders and plans."""

import importlib
import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def test_xprof_shows_our_total(xla_lite, jax, tmp_path):
    converter = pytest.importorskip("xprof.convert.raw_to_tool_data")
    step = jax.jit(lambda a: jax.lax.fori_loop(0, 3, lambda _, x: (x @ x).T @ a, a))
    compiled = step.lower(jax.ShapeDtypeStruct((256, 256), "float32")).compile()
    report = xla_lite.analyze(compiled, plan="ours")
    (tmp_path / "plan.hlo_proto.pb").write_bytes(report.to_proto())
    (tmp_path / "host.xplane.pb").touch()
    page, _ = converter.xspace_to_tool_data(
        [str(tmp_path / "host.xplane.pb")],
        "memory_viewer",
        {"module_name": "plan", "memory_space": "0"},
    )
    shown = json.loads(page)
    assert round(shown["totalBufferAllocationMib"] * 2**20) == report.device_bytes
    assert shown["peakHeapMib"] * 2**20 == pytest.approx(report.device_bytes, abs=1024)


@pytest.mark.skipif(not (SHARED / "corpus").is_dir(), reason="needs ../shared")
@pytest.mark.filterwarnings("ignore:Some donated buffers")
def test_the_pass_never_costs_memory(jax, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    bench = importlib.import_module("tools.bench.jax_pass")
    # The default order of later releases leaves less to save.
    least_saving = 0.15 if jax.__version__ == "0.10.2" else 0.10
    programs = bench.programs(SHARED)
    must_save = {"gpt12_train", "resnet50_train", "unet_train"}
    assert must_save <= programs.keys()
    for name, program in programs.items():
        if name == "gpt96_train":  # It compiles slowly; the benchmark has it.
            continue
        plain, small = bench.compile_both(bench.lower(name, program)[0])
        assert small.temp <= plain.temp and small.total <= plain.total, name
        if name in must_save:
            assert small.temp <= plain.temp * (1 - least_saving), name
