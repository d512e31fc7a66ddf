"""A block that opens or closes during a compile leaves no executable under the wrong key."""

import json
import subprocess
import sys

import pytest

# Another thread's call is held while it is traced, or inside XLA, and the block opens or closes.
SCRIPT = """
import contextlib, json, sys, threading
import jax, jax.numpy as jnp, numpy as np, xla_lite.jax
from jax._src.interpreters import pxla
from jax.extend.xla import register_hlo_module_transformation

folder, event, stage = sys.argv[1:]
jax.config.update("jax_compilation_cache_dir", folder)
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
held, released = threading.Event(), threading.Event()

def hold(at):
    if at == stage:
        held.set()
        assert released.wait(120)

register_hlo_module_transformation(lambda _: hold("compile"), name="hold", platforms="cpu")

@jax.jit
def counts(vs):
    hold("trace")
    return [jnp.bincount(a * 4 + b, length=16) for a in vs for b in vs]

vs = [np.arange(1 << 14) * k % 4 for k in range(4)]

# Notes the temp of what a plain call runs, unless dispatch finds it in its own cache.
ran = []
execute = pxla.ExecuteReplicated.__call__
def spy(self, *args):
    ran.append(self.xla_executable.get_compiled_memory_stats().temp_size_in_bytes)
    return execute(self, *args)
pxla.ExecuteReplicated.__call__ = spy

if event == "reopens":
    with xla_lite.jax.minimize_memory():
        pass
block = contextlib.ExitStack()
if event == "closes":
    block.enter_context(xla_lite.jax.minimize_memory())
thread = threading.Thread(target=counts, args=[vs])
thread.start()
assert held.wait(120)
block.close() if event == "closes" else block.enter_context(xla_lite.jax.minimize_memory())
released.set()
thread.join()
block.close()
raced = ran.pop()

def temps(context):
    with context():
        counts(vs)
        called = ran.pop() if ran else raced
        return [called, counts.lower(vs).compile().memory_analysis().temp_size_in_bytes]

off, on = contextlib.nullcontext, xla_lite.jax.minimize_memory
found = {"off": temps(off), "on": temps(on)}
jax.clear_caches()
print(json.dumps({"off": found["off"] + temps(off), "on": found["on"] + temps(on)}))
"""


@pytest.mark.parametrize("stage", ["trace", "compile"])
@pytest.mark.parametrize("event", ["opens", "reopens", "closes"])
def test_each_cache_gives_what_was_asked_for(jax, tmp_path, event, stage):
    command = [sys.executable, "-c", SCRIPT, tmp_path, event, stage]
    temps = json.loads(subprocess.check_output(command, timeout=300))
    (plain,), (small,) = set(temps["off"]), set(temps["on"])
    assert small < plain / 4
    assert len(list(tmp_path.glob("jit_counts-*cache"))) == 2
