"""In-place rules on dumps from real XLA, through the command."""

import json
from pathlib import Path

CASES = Path(__file__).parent / "data/cases"


def test_a_transposing_fusion_keeps_its_operand(run, analyze):
    report = analyze(CASES / "gpu_transpose_side_output.hlo", "--backend=gpu")
    assert report["floor"]["this_order"] == 3 * 2**19 + 16
    assert report["bytes"]["temp"] == 3 * 2**19 + 16
    real = CASES / "gpu_transpose_real.gpu_after_optimizations.hlo.pb.gz"
    for output in ("{0}", "{1}"):
        said = run("explain", real, "input_exponential_transpose_fusion" + output, "--plan=ours")
        assert "may read an element after writing over it" in " ".join(said.stdout.split())
        assert "is overwritten" not in said.stdout


def test_cublaslt_may_overwrite_its_bias(run, analyze):
    dump = CASES / "cublaslt_bias.gpu_after_optimizations.hlo.pb.gz"
    assert " is safe" in run("verify", dump).stdout
    report = analyze(dump)
    assert report["bytes"]["temp"] <= report["xla"]["bytes"]["temp"]


def test_analyze_says_that_xla_scatters_twice_into_one_array(run, tmp_path):
    dump = CASES / "scatter_same_operand.cpu_after_optimizations.hlo.pb.gz"
    fault = "two results of wrapped_scatter overlap"
    assert fault in run("verify", dump, status=1).stdout
    output = tmp_path / "plan.hlo.pb"
    report = " ".join(run("analyze", dump, "--output", output, status=1).stdout.split())
    assert "UNSAFE" in report
    assert fault in report
    assert "1 copy" in report
    assert " is safe" in run("verify", output).stdout


def test_an_async_context_may_alias_an_operand(analyze):
    assert analyze(CASES / "async_context_alias.hlo")["bytes"]["outputs"] == 256


def test_a_plan_from_text_keeps_the_attributes_that_prove_it(run, tmp_path):
    text = tmp_path / "horizontal.hlo"
    text.write_text("""HloModule m, is_scheduled=true
        parts {
          p = f32[64] parameter(0)  q = f32[64] parameter(1)
          c = concatenate(p, q), dimensions={0}
          x = slice(c), slice={[0:64]}  y = slice(c), slice={[64:128]}
          t = tuple(x, y)
        }
        ENTRY e {
          a = f32[64] custom-call()  b = f32[64] custom-call()
          f = (f32[64], f32[64]) fusion(a, b), kind=kInput, calls=parts
        }""")
    output = tmp_path / "plan.hlo.pb"
    report = run("analyze", text, "--backend=gpu", "--json", "--output", output).stdout
    assert json.loads(report)["bytes"]["temp"] == 0
    assert " is safe" in run("verify", output).stdout
