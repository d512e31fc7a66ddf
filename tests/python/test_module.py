import gzip
import html
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
MODULE = """x = f32[1000] parameter(0)
e = exponential(x), metadata={op_name="\\"></iframe><script>"}
y = add(e, tanh(x))"""


@pytest.mark.parametrize("page", [p for p in PAGES if "```python" in p.read_text()], ids=str)
def test_samples_run(jax, page, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = page.read_text()
    samples = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert samples
    exec("\n".join(samples), {})


def test_every_kind_of_input_gives_the_commands_report(xla_lite, tmp_path):
    path = tmp_path / "größe.hlo"
    path.write_text(MODULE)
    command = [Path(sys.executable).parent / "xla-lite", "analyze", path, "--backend=gpu"]
    report = xla_lite.analyze(path, backend="gpu")
    assert str(report) == subprocess.check_output(command, text=True)
    assert report.to_dict() == json.loads(subprocess.check_output([*command, "--json"]))
    for same in (str(path), MODULE, gzip.compress(MODULE.encode()), report.to_proto()):
        assert xla_lite.analyze(same).device_bytes == report.device_bytes == 12000


def test_members_are_those_of_the_json(xla_lite):
    report = xla_lite.analyze(MODULE, budget=1)
    for member in "to_do", "findings", "steps", "roles", "devices":
        assert getattr(report, member) == report.to_dict()[member]
    assert report.to_do in " ".join(str(report).split())


def test_budget(xla_lite):
    assert xla_lite.analyze(MODULE, budget=12000).passes
    assert not xla_lite.analyze(MODULE, budget="11 KiB").passes


@pytest.mark.parametrize(
    ("program", "options", "cause"),
    [
        ("missing.hlo", {}, "missing.hlo: No such file"),
        (b"", {}, "empty"),
        (b"x = f32[4] negate(\xff)", {}, "line 1"),
        (MODULE, {"backend": "npu"}, "backend must be one of cpu, gpu, tpu"),
        (MODULE, {"alignment": 3}, "power of two"),
        (MODULE, {"budget": "plenty"}, "plenty"),
    ],
)
def test_errors_name_the_cause(xla_lite, program, options, cause):
    with pytest.raises(xla_lite.Error, match=cause):
        xla_lite.analyze(program, **options)


def test_the_notebook_form_is_the_page_in_a_frame(xla_lite):
    report = xla_lite.analyze(MODULE)
    frame = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"></iframe>', report._repr_html_())
    assert html.unescape(frame[1]) == report.to_html()
    assert "</iframe>" not in report.to_html()


def test_a_compiled_function_carries_xlas_plan(xla_lite, jax):
    step = jax.jit(lambda a: jax.lax.fori_loop(0, 3, lambda _, x: x @ x @ a, a), donate_argnums=0)
    lowered = step.lower(jax.ShapeDtypeStruct((64, 64), "float32"))
    with pytest.raises(TypeError, match=r"\.compile\(\)"):
        xla_lite.analyze(lowered)
    compiled = lowered.compile()
    report = xla_lite.analyze(compiled).to_dict()
    stats = compiled.memory_analysis()
    assert report["xla"]["bytes"]["temp"] == stats.temp_size_in_bytes > 0
    assert report["xla"]["bytes"]["aliased"] == stats.alias_size_in_bytes > 0


def test_pack(xla_lite):
    packing = xla_lite.pack(iter([(0, 2, 10), (1, 3, 10)]), alignment=64)
    assert (sorted(packing.offsets), packing.height) == ([0, 64], 74)
    assert xla_lite.pack([]).offsets == []
    with pytest.raises(xla_lite.Error):
        xla_lite.pack([(0, 1, -1)])
