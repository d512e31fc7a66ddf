"""What the reports say about real dumps."""

import json
import tarfile

import pytest

MIB = 1 << 20


@pytest.fixture
def findings(analyze, dump):
    return lambda name, kind: [
        finding for finding in analyze(dump(f"cpu/{name}"))["findings"] if finding["kind"] == kind
    ]


def test_donation_predicts_the_real_total(analyze, dump):
    report = analyze(dump("cpu/gpt2_no_donation"))
    (finding,) = (f for f in report["findings"] if f["kind"] == "donation")
    assert finding["saves"] and "27 parameters (20.9 MiB) in p, m and v" in finding["message"]
    real = analyze(dump("cpu/gpt2_donation"))["device_bytes"]
    assert report["device_bytes"] - finding["bytes"] == pytest.approx(real, rel=0.1)


@pytest.mark.parametrize(
    ("name", "kind", "size", "line", "words"),
    [
        ("donation_wrong_shape", "donation", 4, 199, "cannot be donated: no output has its size"),
        (
            "donation_read_then_update",
            "copy",
            1,
            204,
            "The donated 1 MiB array a is copied twice: the read by slice_bitcast_fusion",
        ),
        ("cond_noop_branch", "copy", 1, 209, "changes nothing, but still copies it"),
        ("scan_carry_copy", "copy", 1, 215, "carry f32[262144] is copied twice on every iteration"),
    ],
)
def test_known_surprise(findings, name, kind, size, line, words):
    (finding,) = (f for f in findings(name, kind) if words in f["message"])
    assert (finding["bytes"], finding["saves"]) == (size * MIB, False)
    assert finding["source"] == f"programs.py:{line}"


def test_order_costs_most_of_the_histograms_temp(findings):
    (finding,) = findings("pairwise_histograms", "order")
    assert finding["saves"] and "of the 65 MiB of temp" in finding["message"]
    assert finding["bytes"] == pytest.approx(63 * MIB, abs=1.5 * MIB)


def test_checkpointing_the_whole_loss_changes_nothing(run, dump):
    dumps = dump("cpu/mlp_grad"), dump("cpu/mlp_grad_checkpointed")
    assert "the peak did not change" in run("diff", *dumps, "--fail-above", "0%").stdout


def test_diff_names_what_lost_its_donation(run, dump):
    dumps = dump("cpu/gpt2_donation"), dump("cpu/gpt2_no_donation")
    done = run("diff", *dumps, "--fail-above", "5%", "--json", status=1)
    (diff,) = json.loads(done.stdout)["modules"]
    assert {change["where"] for change in diff["donations"]} == {f"argument {a}" for a in "pmv"}
    outputs = sum(change["bytes"] for change in diff["changes"] if change["kind"] == "output")
    assert outputs == -sum(change["bytes"] for change in diff["donations"]) > diff["growth"]
    run("diff", *reversed(dumps), "--fail-above", "5%")


def test_text_and_proto_do_not_differ(run, dump):
    text = dump("cpu/gpt2_donation", "after_optimizations.txt.gz")
    (diff,) = json.loads(run("diff", text, dump("cpu/gpt2_donation"), "--json").stdout)["modules"]
    assert (diff["growth"], diff["changes"], diff["donations"]) == (0, [], [])


def test_large_model_fits_a_screen_and_a_small_page(run, dump, tmp_path):
    page = tmp_path / "page.html"
    lines = run("analyze", dump("cpu/gpt96_train"), "--html", page).stdout.splitlines()
    assert len(lines) <= 60 and max(map(len, lines)) <= 100
    assert lines[2].startswith("To do")
    assert page.stat().st_size < 3e6


def test_sharding_the_optimizer_resizes_what_stays_donated(run, shared):
    dumps = [shared / f"causes/cpu/replicated_optimizer{fix}.hlo.pb.gz" for fix in ("", ".fixed")]
    for pair in dumps, dumps[::-1]:
        text = run("diff", *pair).stdout
        assert "resized" in text and "donated" not in text


def test_llama_fits_the_tpu_that_it_ran_on(run, analyze, shared):
    (path,) = (shared / "field").glob("*jit_train_step*")
    report = analyze(path, "--budget=31.25GiB")
    hbm, *others = report["spaces"]
    assert report["device_bytes"] == hbm["bytes"]["total"] > 25 << 30
    assert {space["kind"] for space in others} == {"on-chip"}
    assert run("analyze", path).stdout.count("VMEM") == 1
    assert not any("no update, loop or branch" in f["message"] for f in report["findings"])


def test_offloading_profile_keeps_hbm_and_host_apart(run, shared):
    text = run("analyze", shared / "field/tpu.xplane.pb.gz", "--module=jit_f").stdout
    assert "needs 20 GiB of device memory and 15 GiB of host memory" in text
    assert "VMEM" not in text
    # XLA keeps four arrays live where three would do, with no gap between them.
    assert "To do: XLA's plan takes" in text and "could be overwritten but are not" in text


def test_dump_folder_gives_a_row_per_module(analyze, shared, tmp_path):
    with tarfile.open(shared / "corpus/dump-dir.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    folder = next(tmp_path.rglob("module_*")).parent
    sizes = [report["device_bytes"] for report in analyze(folder)["modules"]]
    assert len(sizes) == 4 and sizes == sorted(sizes, reverse=True)
