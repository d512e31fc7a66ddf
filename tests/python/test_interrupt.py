"""Ctrl-C ends searches that would otherwise take minutes."""

import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

HANG_GUARD_SECONDS = 20

PACK = """
import random, xla_lite
r = random.Random(0)
# At each moment two buffers end, and two of the same total size begin.
live, buffers = [(0, r.randrange(2, 10**6)) for _ in range(30)], []
for now in range(1, 300):
    r.shuffle(live)
    buffers += [(since, now, size) for since, size in live[:2]]
    total = live[0][1] + live[1][1]
    first = r.randrange(1, total)
    live[:2] = (now, first), (now, total - first)
print(flush=True)
xla_lite.pack(buffers, timeout=600)
"""

ANALYZE = """
import sys, xla_lite
print(flush=True)
xla_lite.analyze(sys.argv[1], schedule="minimize", effort=10_000)
"""

PASS = """
import random, jax, jax.numpy as jnp, xla_lite.jax
r = random.Random(0)
def tangle(x):
    vs = [x]
    for _ in range(150):
        a, b = r.choice(vs[-40:]), r.choice(vs[-40:])
        vs.append(a.T @ jnp.tile(b[:, :1], (1, r.randrange(8, 200)))[:1].repeat(len(a), 0))
    return sum(v[0, 0] for v in vs)
lowered = jax.jit(tangle).lower(jax.ShapeDtypeStruct((64, 64), "float32"))
reschedule = xla_lite._native.reschedule
def announce(*arguments):
    print(flush=True)
    return reschedule(*arguments)
xla_lite._native.reschedule = announce
with xla_lite.jax.minimize_memory(effort=10_000):
    lowered.compile()
"""


@pytest.fixture
def tangle(tmp_path):
    """A module whose best order is far above the floor, so the search uses all its steps."""
    r = random.Random(0)
    lines = ["v0 = f32[64] parameter(0)"]
    for i in range(1, 2000):
        operands = ", ".join(f"v{r.randrange(max(i - 100, 0), i)}" for _ in range(2))
        size = r.randrange(1000, 100_000)
        lines.append(f'v{i} = f32[{size}] custom-call({operands}), custom_call_target="f"')
    path = tmp_path / "tangle.hlo"
    path.write_text("\n".join(lines))
    return path


def interrupt(command, announces=True):
    """The standard error of a process that died of Ctrl-C."""
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell that starts the tests in the background has them ignore the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            if announces:
                process.stdout.readline()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=HANG_GUARD_SECONDS)
        finally:
            process.kill()
    assert process.returncode == -signal.SIGINT, errors
    return errors


@pytest.mark.parametrize("script", [PACK, ANALYZE], ids=["pack", "analyze"])
def test_functions(xla_lite, tangle, script):
    assert interrupt([sys.executable, "-c", script, tangle]).endswith("KeyboardInterrupt\n")


def test_the_pass(jax):
    assert interrupt([sys.executable, "-c", PASS]).endswith("KeyboardInterrupt\n")


def test_the_command(xla_lite, tangle):
    command = [Path(sys.executable).parent / "xla-lite", "analyze", tangle, "--effort=10000"]
    assert interrupt(command, announces=False) == ""
