"""The command on committed dumps of recent releases, and on input past a limit."""

import gzip
import lzma
import resource
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
RELEASES = sorted(DATA.glob("jaxlib-*"))
MEMORY_CAP = 4 << 30


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_text_and_proto_of_a_recent_release_agree(folder, analyze, run):
    text, proto = (next(folder.glob(f"*after_optimizations.{f}.gz")) for f in ("txt", "hlo.pb"))
    from_text, from_proto = analyze(text), analyze(proto)
    assert from_text["backend"] == folder.name[-3:]
    assert from_text["bytes"] == from_proto["bytes"]
    assert from_text["xla"]["bytes"] == from_proto["xla"]["bytes"]
    run("verify", text)
    run("verify", proto)
    unoptimized = folder.glob("*before_optimizations*")
    assert [analyze(before)["estimate"] for before in unoptimized] == [True, True]


def test_text_and_proto_agree_on_transfers_and_compact_tuple_access(analyze):
    from_text, from_proto = (analyze(DATA / f"transfers.{form}") for form in ("hlo", "hlo.pb"))
    assert from_text["instructions"] == from_proto["instructions"] == 18
    assert from_text["bytes"] == from_proto["bytes"]
    assert from_text["bytes"]["temp"] > 0


def test_a_plan_made_from_standard_input_reads_back(analyze, run, tmp_path):
    text = gzip.decompress(next(RELEASES[0].glob("*after_optimizations.txt.gz")).read_bytes())
    plan = tmp_path / "plan.pb"
    piped = analyze("-", "--output", plan, input=text.decode())
    run("verify", plan)
    assert analyze(plan)["bytes"] == piped["bytes"]


def repeated(piece, megabytes):
    """Gzip members can be joined, so a large input is cheap to make."""
    return gzip.compress(piece * ((1 << 20) // len(piece))) * megabytes


def doubling(first, step):
    return (first + "".join(step.format(i + 1, i) for i in range(40))).encode()


PAST_A_LIMIT = {
    "gzip bomb": lambda: repeated(b"\0", 4096),
    "xz bomb": lambda: lzma.compress(bytes(1 << 24), preset=0) * 256,
    "tuple depth": lambda: b"p = " + b"(" * 10**6 + b")" * 10**6 + b" parameter(0)",
    "nested operands": lambda: b"p = " + b"f32[] negate(" * 10**6,
    "instructions": lambda: gzip.compress(b"a = f32[] iota(") + repeated(b"s8[] iota(),", 64),
    "operands": lambda: gzip.compress(b"a = f32[] iota() b = f32[] f(") + repeated(b"a,", 128),
    "tuple growth": lambda: doubling("t0 = f32[] iota()\n", "t{0} = tuple(t{1}, t{1})\n"),
    "call growth": lambda: doubling(
        "f0 { x = f32[] iota() }\n",
        "f{0} {{ a = call(), to_apply=f{1} b = call(), to_apply=f{1} c = add(a, b) }}\n",
    ),
    "array size": lambda: b"p = f32[4294967296,4294967296] parameter(0)",
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_within_4_gib(case, run, tmp_path):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    path = tmp_path / "input"
    path.write_bytes(PAST_A_LIMIT[case]())
    assert "limit" in run("analyze", path, status=2, preexec_fn=cap_memory).stderr
