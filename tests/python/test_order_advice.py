"""The report advises the pass only where it delivers, and with the saving that it delivers."""

import pytest


def programs(jax):
    jnp = jax.numpy

    def mlp(weights, x):
        for w in weights:
            x = x + jax.nn.gelu(x @ w)
        return x.sum()

    def counts(vs):
        return [jnp.bincount(a * 4 + b, length=16) for a in vs for b in vs]

    def step(state, vs):
        return state + 1, counts(vs)

    def array(*shape, dtype="float32"):
        return jax.ShapeDtypeStruct(shape, dtype)

    vs = [array(1 << 14, dtype="int32")] * 4
    donating = jax.jit(step, donate_argnums=0)
    return {
        "mlp": lambda: jax.jit(jax.grad(mlp)).lower([array(512, 512)] * 24, array(65536, 512)),
        "counts": lambda: jax.jit(counts).lower(vs),
        "small_donation": lambda: donating.lower(array(1 << 15), vs),
        "large_donation": lambda: donating.lower(array(1 << 22), vs),
    }


def promised(report):
    findings = report.to_dict()["findings"]
    return sum(f["bytes"] for f in findings if "minimize_memory" in f["advice"])


@pytest.mark.parametrize("name", ["mlp", "counts", "small_donation", "large_donation"])
def test_the_pass_delivers_what_is_promised(xla_lite, jax, name):
    lowered = programs(jax)[name]()
    plain = lowered.compile()
    with xla_lite.jax.minimize_memory():
        small = lowered.compile()
    before, after = xla_lite.analyze(plain), xla_lite.analyze(small)
    searched = xla_lite.analyze(plain, schedule="minimize")
    delivered = before.device_bytes - after.device_bytes
    assert promised(before) == pytest.approx(delivered, rel=0.01)
    assert promised(searched) == pytest.approx(delivered, rel=0.01)
    assert promised(after) == promised(xla_lite.analyze(small.as_text(), backend="cpu")) == 0
    assert delivered > 0 or name in ("mlp", "large_donation")
