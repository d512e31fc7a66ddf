import json
import logging
import subprocess
import sys

import pytest

PROGRAM = """
import jax, jax.numpy as jnp, xla_lite
def counts(vs):
    return [jnp.bincount(a * 4 + b, length=16) for a in vs for b in vs]
vs = [jnp.arange(1 << 14) * k % 4 for k in range(4)]
def temp(lowered):
    return lowered.compile().memory_analysis().temp_size_in_bytes
"""


@pytest.fixture
def program(jax):
    names = {}
    exec(PROGRAM, names)
    return jax.jit(names["counts"]), names["vs"], names["temp"]


def test_in_memory_caches_keep_both_apart(xla_lite, program):
    function, vs, temp = program
    lowered = function.lower(vs)
    plain = temp(lowered)
    with xla_lite.jax.minimize_memory():
        small = temp(function.lower(vs))
        with xla_lite.jax.minimize_memory():
            pass
        assert temp(lowered) == small < plain / 4
    assert temp(function.lower(vs)) == temp(lowered) == plain


def test_plain_calls_compile_again_and_agree(xla_lite, program, monkeypatch):
    function, vs, _ = program
    changed = []
    reschedule = xla_lite._native.reschedule

    def spy(*arguments):
        changed.append(reschedule(*arguments))
        return changed[-1]

    monkeypatch.setattr(xla_lite._native, "reschedule", spy)
    plain = function(vs)
    with xla_lite.jax.minimize_memory():
        small = function(vs)
        function(vs)
    function(vs)
    assert len(changed) == 1 and changed[0][0]
    assert [x.tolist() for x in small] == [x.tolist() for x in plain]


def test_an_unreadable_module_is_left_alone(xla_lite, program, monkeypatch, caplog):
    function, vs, temp = program
    reschedule = xla_lite._native.reschedule
    monkeypatch.setattr(
        xla_lite._native, "reschedule", lambda module, *rest: reschedule(module[:-9], *rest)
    )
    with xla_lite.jax.minimize_memory():
        unchanged = temp(function.lower(vs))
    assert unchanged == temp(function.lower(vs))
    assert "left a module as it was" in caplog.text


def test_every_outcome_is_logged(xla_lite, jax, program, caplog):
    function, vs, _ = program
    caplog.set_level(logging.INFO, "xla_lite.jax")
    square = jax.ShapeDtypeStruct((64, 64), "float32")
    with xla_lite.jax.minimize_memory(effort=2):
        function.lower(vs).compile()
        jax.jit(jax.numpy.negative).lower(square).compile()
        jax.jit(lambda a: jax.numpy.sort(a * 2)[:, 0]).lower(square).compile()
    records = [record for record in caplog.records if record.name == "xla_lite.jax"]
    assert {record.levelno for record in records} == {logging.INFO}
    changed, no_temp, no_order = (record.getMessage() for record in records)
    assert changed.startswith("reordered jit_counts to save about")
    assert no_temp == "left jit_negative as it was: it needs no temp"
    assert no_order.startswith("left jit__lambda as it was: no order was found")


def test_a_lowered_function_keeps_its_text(xla_lite, program):
    function, vs, _ = program
    lowered = function.lower(vs)
    text = lowered.as_text(debug_info=True)
    with xla_lite.jax.minimize_memory():
        lowered.compile()
    assert lowered.as_text(debug_info=True) == text


def test_the_persistent_cache_keeps_both_apart(jax, tmp_path):
    def temp_in_new_process(context):
        script = f"""{PROGRAM}
import contextlib
jax.config.update("jax_compilation_cache_dir", {str(tmp_path)!r})
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
jax.experimental.compilation_cache.compilation_cache.reset_cache()
with {context}():
    print(temp(jax.jit(counts).lower(vs)))
"""
        script = "import jax.experimental.compilation_cache.compilation_cache" + script
        return json.loads(subprocess.check_output([sys.executable, "-c", script]))

    on, off = "xla_lite.jax.minimize_memory", "contextlib.nullcontext"
    small, plain, small_again = map(temp_in_new_process, [on, off, on])
    assert small == small_again < plain / 4
    assert len(list(tmp_path.glob("jit_counts-*cache"))) == 2


@pytest.mark.parametrize("size", [16, 1 << 20])
@pytest.mark.parametrize("update", ["state + 1", "state.at[3].add(1)"])
def test_donation_survives_or_is_worth_less(xla_lite, jax, size, update):
    """jaxlib 0.10.2 forgets the donations of a changed module."""
    names = {}
    exec(f"{PROGRAM}\ndef step(state, vs): return {update}, counts(vs)", names)
    state, vs = jax.numpy.zeros(size), names["vs"]
    lowered = jax.jit(names["step"], donate_argnums=0).lower(state, vs)
    before = lowered.compile().memory_analysis()
    with xla_lite.jax.minimize_memory():
        compiled = lowered.compile()
    after = compiled.memory_analysis()
    saved = before.temp_size_in_bytes - after.temp_size_in_bytes
    assert saved >= before.alias_size_in_bytes - after.alias_size_in_bytes
    assert saved > 0 or (jax.__version__ == "0.10.2" and (size > 16 or ".at" in update))
    assert xla_lite.analyze(compiled).passes
    assert compiled(state, vs)[0][3] == 1
    assert state.is_deleted() or state[3] == 0
