"""Real XLA compiles and runs what the rewriter makes, through the hook that the pass uses."""

import os
import re
import subprocess
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.xla import PipelineStage, register_hlo_module_transformation

ROOT = Path(__file__).resolve().parents[2]
REWRITE = os.environ.get("XLA_LITE_REWRITE", ROOT / "bazel-bin/tests/rewriter/rewrite")


def hook(module):
    if b"jit_rewritten" not in module:
        return None
    return subprocess.run([REWRITE], input=module, stdout=subprocess.PIPE, check=True).stdout


def plain(x, w):
    shared = jnp.exp(jnp.sin(x @ w))
    start = shared * x + shared.sum(0)
    looped = jax.lax.fori_loop(0, 5, lambda i, c: jnp.tanh(c @ w) + i, start)
    return looped @ w - shared / 3


def rewritten(x, w):
    return plain(x, w)


def loop_width(compiled):
    return re.search(r"= \((.*)\) while\(", compiled.as_text())[1].count("[")


def test_clones_and_a_wider_loop_state_give_equal_bits():
    register_hlo_module_transformation(
        hook, name="rewrite", stage=PipelineStage.POST_SCHEDULER, platforms="cpu"
    )
    x, w = np.random.default_rng(0).normal(size=(2, 256, 256)).astype("float32")
    before, after = (jax.jit(f).lower(x, w).compile() for f in (plain, rewritten))
    assert ".clone-" in after.as_text()
    assert loop_width(after) == loop_width(before) + 1
    assert np.asarray(after(x, w)).tobytes() == np.asarray(before(x, w)).tobytes()
