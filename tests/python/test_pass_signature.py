"""The pass changes neither how a function takes its arguments nor how it returns its results."""

import logging

import pytest

SHAPE = (64, 256)


def cases(jax):
    """Each is a function of (points, extra), the options of its jit, and where `extra` lies."""
    from jax.experimental.layout import Format, Layout

    def on(count, *spec, memory_kind="device"):
        mesh = jax.sharding.Mesh(jax.devices()[:count], ("x",))
        return jax.NamedSharding(mesh, jax.P(*spec), memory_kind=memory_kind)

    def double(x):
        return x * 2

    device, host = on(1), on(1, memory_kind="pinned_host")
    split, split_host = on(4, "x"), on(4, "x", memory_kind="pinned_host")
    columns, auto = Format(Layout((1, 0)), device), Format(Layout.AUTO, device)
    return {
        "host_result": (double, {"out_shardings": (None, host)}, device),
        "host_device_put": (lambda x: jax.device_put(x * 2, host), {}, device),
        "host_argument": (lambda x: jax.device_put(x, device) * 2, {}, host),
        "host_result_split": (double, {"out_shardings": (None, split_host)}, split),
        "argument_layout": (double, {"in_shardings": (None, columns)}, columns),
        "result_layout": (double, {"out_shardings": (None, columns)}, device),
        "auto_layouts": (
            lambda x: x.T,
            {"in_shardings": (None, auto), "out_shardings": (None, auto)},
            device,
        ),
        "split": (double, {}, split),
        "resplit": (double, {"out_shardings": (None, on(4, None, "x"))}, split),
        "four_bits": (lambda x: x.astype("int4"), {}, device),
    }


IN_HOST_MEMORY = ["host_result", "host_device_put", "host_argument", "host_result_split"]
ON_DEVICE = ["argument_layout", "result_layout", "auto_layouts", "split", "resplit", "four_bits"]


@pytest.mark.parametrize("name", IN_HOST_MEMORY + ON_DEVICE)
def test_formats_and_results_survive(xla_lite, jax, caplog, name):
    import numpy as np

    change, options, where = cases(jax)[name]

    def function(points, extra):
        pairs = [jax.numpy.sort((a - b) ** 2)[:, -1].sum() for a in points for b in points]
        return sum(pairs), change(extra)

    values = np.arange(np.prod(SHAPE), dtype="float32").reshape(SHAPE) % 7
    arguments = [values * k for k in range(4)], jax.device_put(values, where)
    abstract = jax.tree.map(
        lambda a: jax.ShapeDtypeStruct(a.shape, a.dtype, sharding=getattr(a, "sharding", None)),
        arguments,
    )
    lowered = jax.jit(function, **options).lower(*abstract)
    plain = lowered.compile()
    caplog.set_level(logging.INFO, "xla_lite.jax")
    with xla_lite.jax.minimize_memory():
        small = lowered.compile()

    assert small.input_formats == plain.input_formats
    assert small.output_formats == plain.output_formats
    arguments = jax.device_put(arguments, plain.input_formats[0])
    for got, expected in zip(small(*arguments), plain(*arguments), strict=True):
        assert got.format == expected.format
        assert got.tolist() == expected.tolist()

    before, after = (c.memory_analysis().temp_size_in_bytes for c in (plain, small))
    if name in IN_HOST_MEMORY:
        assert after == before
        assert "XLA would forget the memory kind" in caplog.text
        assert "minimize_memory" not in str(xla_lite.analyze(plain))
    else:
        assert after < before
