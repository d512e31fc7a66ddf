"""Profiles, compressed files and logs as input, and the files that output must spare."""

import gzip
import lzma
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

DATA = Path(__file__).parent / "data"
(LAMBDA, LOSS) = sorted((DATA / "dump").glob("*.gz"))
Call = Callable[..., Any]


def field(number: int, payload: bytes) -> bytes:
    size, head = len(payload), bytearray([number << 3 | 2])
    while size >= 128:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + payload


def profile(modules: dict[str, Path]) -> bytes:
    """An XSpace with a plane of timings, and the modules under their events' names."""
    events = {name: gzip.decompress(path.read_bytes()) for name, path in modules.items()}
    plane = field(2, b"/host:metadata")
    for name, stat in {**events, "other": b"no module"}.items():
        plane += field(4, field(2, field(2, name.encode()) + field(5, field(6, stat))))
    return field(1, field(2, b"/host:CPU")) + field(1, plane)


@pytest.fixture
def trace(tmp_path: Path) -> Path:
    """The file of one host, in the later of two runs."""
    old, new = (tmp_path / f"log/plugins/profile/2026_01_0{day}" for day in (1, 2))
    for folder in (old, new):
        folder.mkdir(parents=True)
    (old / "a.xplane.pb").write_bytes(profile({"jit_old(1)": LOSS}))
    both = profile({"jit__lambda(3)": LAMBDA, "jit_loss(18000000000000000000)": LOSS})
    (new / "a.xplane.pb").write_bytes(both)
    (new / "b.xplane.pb.xz").write_bytes(lzma.compress(both))
    (new / "idle.xplane.pb").write_bytes(profile({}))
    (new / "cache_version.txt").write_text("2.19")
    return new / "a.xplane.pb"


@pytest.mark.parametrize("level", range(5))
def test_a_profile_is_a_folder_of_modules(
    trace: Path, level: int, analyze: Call, run: Call
) -> None:
    given = [trace, *trace.parents][level]
    assert len(analyze(given)["modules"]) == 2
    report, dumped = analyze(given, "--module", "loss"), analyze(LOSS)
    assert (report["backend"], report["xla"]["bytes"]) == ("cpu", dumped["xla"]["bytes"])
    assert analyze(report["file"])["bytes"] == dumped["bytes"]
    run("verify", given)
    run("liveness", given, "--module", "18000000000000000000")
    run("diff", DATA / "dump", given, "--fail-above", "0%")


def test_a_profile_that_cannot_be_read_says_why(trace: Path, run: Call) -> None:
    def error(path: Path | str, **options: Any) -> Any:
        return run("analyze", path, status=2, **options).stderr

    assert "holds no HLO module" in error(trace.with_name("idle.xplane.pb"))
    with trace.open("rb") as piped:
        assert "this is a profile" in error("-", stdin=piped)
    trace.write_bytes(trace.read_bytes()[:-100])
    assert "truncated" in error(trace.parent)


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_compressed_input_is_read_whole_or_refused(
    compress: Call, analyze: Call, run: Call, tmp_path: Path
) -> None:
    proto = gzip.decompress(LOSS.read_bytes())
    path = tmp_path / LOSS.stem
    path.write_bytes(compress(proto[:100]) + compress(proto[100:]))
    assert analyze(path)["bytes"] == analyze(LOSS)["bytes"]
    packed = compress(proto)
    for size in [*range(6, len(packed), len(packed) // 20), len(packed) - 1]:
        path.write_bytes(packed[:size])
        assert "truncated" in run("analyze", path, status=2).stderr


@pytest.mark.parametrize(
    "message",
    [
        "JaxRuntimeError: RESOURCE_EXHAUSTED: Out of memory allocating 4398046511104 bytes.",
        "INTERNAL: Error dispatching computation: Out of memory allocating 8 bytes",
        "XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 80.00GiB.",
        "XLA:TPU compile permanent error. Ran out of memory in memory space hbm. Used 40G of 31G."
        "\n  1. Size: 4.00G\n     XLA label: fusion.1 = f32[8]{0} fusion(p), kind=kLoop",
        "\x1b[0;31mValueError\x1b[0m: RESOURCE_EXHAUSTED: Error allocating device buffer",
    ],
)
def test_an_out_of_memory_error_is_answered_with_how_to_dump(message: str, run: Call) -> None:
    log = "Traceback (most recent call last):\n" + '  File "train.py", line 1\n' * 500 + message
    error = run("analyze", "-", input=log, status=2).stderr
    assert "out-of-memory" in error
    assert "--xla_dump_to" in error


STEM = "dump/module_0000.jit__lambda.cpu_after_optimizations"
TEXT, PLAN = f"{STEM}.txt.gz", f"{STEM}-buffer-assignment.txt.gz"


@pytest.mark.parametrize(
    "words",
    [
        "pack m.csv --html m.csv",
        "pack m.csv --output dump/../m.csv",
        "pack m.csv --output soft",
        "pack soft --html hard",
        "pack - --output m.csv",
        "pack m.csv --output z --html z",
        "pack m.csv --output z --html dangling",
        "pack m.csv --output dump/z --html linked/z",
        f"analyze {TEXT} --output {TEXT}",
        f"analyze {TEXT} --html {PLAN}",
        f"analyze {TEXT} --html hard_plan",
        f"analyze {TEXT} --html {STEM}-buffer-assignment.txt",
        f"analyze linked --html {TEXT}",
        "analyze dump --output hard_plan",
        f"analyze dump --output {STEM}-buffer-assignment.txt",
        "analyze p.xplane.pb --module loss --html p.xplane.pb",
        "analyze p.xplane.pb/module_0001.jit_loss.after_optimizations --html p.xplane.pb",
    ],
)
def test_no_command_writes_over_its_input_or_twice_to_one_file(
    words: str, run: Call, tmp_path: Path
) -> None:
    def contents() -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    shutil.copytree(DATA / "jaxlib-0.12.2-cpu", tmp_path / "dump")
    (tmp_path / "p.xplane.pb").write_bytes(profile({"jit_loss(1)": LOSS}))
    (tmp_path / "m.csv").write_text("id,lower,upper,size\na,0,1,8\n")
    for link, target in {"soft": "m.csv", "dangling": "z", "linked": "dump"}.items():
        (tmp_path / link).symlink_to(target)
    for link, target in {"hard": "m.csv", "hard_plan": PLAN}.items():
        (tmp_path / link).hardlink_to(tmp_path / target)
    before = contents()
    with (tmp_path / "m.csv").open() as piped:
        error = run(*words.split(), cwd=tmp_path, stdin=piped, status=2).stderr
    assert "write to another file" in error or "name the same file" in error
    assert contents() == before


def test_a_page_in_the_dump_folder_can_be_written_again(run: Call, tmp_path: Path) -> None:
    shutil.copy(LOSS, tmp_path)
    page = tmp_path / "report.html"
    page.write_text("old")
    run("analyze", tmp_path, "--html", page)
    assert "</html>" in page.read_text()
