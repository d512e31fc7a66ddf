"""Compiles seeded random JAX programs for a GPU that need not be there, and dumps them.

    python programs.py DEVICE.txtpb DUMP_FOLDER FIRST_SEED COUNT

It needs jax[cuda12]. DEVICE.txtpb is one of XLA's descriptions of a GPU.
"""

import os
import random
import sys
from pathlib import Path

os.environ["JAX_PLATFORMS"] = "cpu"

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import topologies
from jax.sharding import Mesh, NamedSharding, PartitionSpec

DEVICES = 4


def rows_of(x, n):
    return jnp.argsort(x[:, 0])[:n]


def add_to_row(x, y):
    row = jnp.argmax(y[:, 0])
    return lax.dynamic_update_slice(
        x, lax.dynamic_slice(x, (row, 0), (1, len(x))) + y[:1], (row, 0)
    )


def halves_together(x, y):
    both = jnp.concatenate([x.ravel() * 2, y.ravel() + 1])
    return both[: x.size].reshape(x.shape) * both[x.size :].reshape(x.shape)


# Each takes two square matrices and gives a third.
STEPS = [
    lambda x, y: jnp.tanh(x) * y,
    lambda x, y: jnp.exp(x) + y,
    lambda x, y: jnp.where(x > 0, y, x.astype(jnp.bfloat16).astype(x.dtype)),
    lambda x, y: x.T * y,
    lambda x, y: jnp.sin(x).T + jnp.exp(y),
    lambda x, y: x.reshape(-1, 4, 8).transpose(1, 0, 2).reshape(x.shape) - y,
    lambda x, y: x.reshape(8, -1).T.reshape(x.shape) * y,
    lambda x, y: x - x.sum(1, keepdims=True),
    lambda x, y: y / (x * x).sum(0),
    lambda x, y: (x + y) * (x + y).max(),
    lambda x, y: jax.nn.softmax(x + y),
    lambda x, y: jax.nn.standardize(x) * y,
    lambda x, y: x * jnp.argmax(x * y, 1)[:, None],
    lambda x, y: jnp.cumsum(x, 1) + y,
    lambda x, y: jnp.concatenate([x[: len(x) // 2], y[len(x) // 2 :]]),
    lambda x, y: jnp.pad(x[1:, 1:], ((0, 1), (1, 0))) + y,
    lambda x, y: jnp.roll(x, 3, 1) * y[::-1],
    halves_together,
    add_to_row,
    lambda x, y: jnp.sort(x * y),
    lambda x, y: jnp.sort(x, 0) + y,
    lambda x, y: lax.sort((x, y), num_keys=1)[1],
    lambda x, y: jnp.take_along_axis(y, jnp.argsort(x), 1),
    lambda x, y: x.at[rows_of(y, 8)].add(y[:8]),
    lambda x, y: (x * 2).at[:, rows_of(y, 4)].set(y[:, :4]),
    lambda x, y: x @ y,
    lambda x, y: x @ x.T + y,
    lambda x, y: jax.nn.relu(x.T @ y + y[0]),
    lambda x, y: lax.scan(lambda c, _: (jnp.tanh(c.T @ y) + c, None), x, length=3)[0],
    lambda x, y: lax.scan(lambda c, r: (c + r, c * r), x[0], y)[1],
    lambda x, y: lax.cond(x[0, 0] > 0, lambda: x.T + y, lambda: y),
]
COLLECTIVES = [
    lambda x, y: lax.psum(x * y, "d"),
    lambda x, y: sum(lax.psum((x, y + 1), "d")),
    lambda x, y: lax.all_gather(x, "d").sum(0) + y,
    lambda x, y: lax.ppermute(x, "d", [(i, (i + 1) % DEVICES) for i in range(DEVICES)]) * y,
    lambda x, y: lax.all_to_all(x, "d", 0, 0, tiled=True) + y,
    lambda x, y: jnp.tile(lax.psum_scatter(x + y, "d", tiled=True), (DEVICES, 1)),
]


def compile_program(seed, devices, folder):
    rng = random.Random(seed)
    is_sharded = seed % 4 == 0
    kinds = STEPS + COLLECTIVES * 3 * is_sharded
    inputs = rng.randint(2, 4)
    steps = [
        (rng.choice(kinds), rng.randrange(max(0, n - 3), n), rng.randrange(n))
        for n in range(inputs, inputs + rng.randint(3, 12))
    ]
    kept = rng.sample(range(inputs, inputs + len(steps) - 1), rng.randint(0, 2))
    summed = [(rng.randrange(inputs + len(steps)), rng.choice([0, 1, None])) for _ in range(2)]

    def forward(*arrays):
        arrays = list(arrays)
        for step, x, y in steps:
            arrays.append(step(arrays[x], arrays[y]).astype(arrays[0].dtype))
        sums = [jnp.atleast_1d(arrays[i].sum(axis)) for i, axis in summed]
        return arrays[-1], *(arrays[i] for i in kept), *sums

    def loss(*arrays):
        return sum(jnp.sin(result).sum() for result in forward(*arrays))

    function = jax.grad(loss, tuple(range(inputs))) if rng.random() < 0.4 else forward
    mesh = Mesh(np.array(devices[: DEVICES if is_sharded else 1]), ("d",))
    spec = PartitionSpec("d")
    if is_sharded:
        function = jax.shard_map(
            function, mesh=mesh, in_specs=spec, out_specs=spec, check_vma=False
        )

    def program(*arrays):
        return function(*arrays)

    program.__name__ = f"seed_{seed}"
    side = rng.choice([32, 96, 256, 1024])
    argument = jax.ShapeDtypeStruct(
        (side * mesh.size, side),
        rng.choice([jnp.float32, jnp.float32, jnp.bfloat16]),
        sharding=NamedSharding(mesh, spec),
    )
    donated = tuple(range(rng.randint(0, inputs)))
    jax.jit(program, donate_argnums=donated).lower(*[argument] * inputs).compile(
        {
            "xla_dump_to": str(folder),
            "xla_dump_hlo_as_proto": True,
            "xla_dump_hlo_as_text": True,
            "xla_gpu_autotune_level": 0,
            "xla_gpu_enable_triton_gemm": rng.random() < 0.5,
        }
    )


if __name__ == "__main__":
    description, folder, first, count = sys.argv[1:]
    topology = topologies.get_topology_desc(
        "gpu", "cuda", target_config=Path(description).read_text(), topology=f"1x1x{DEVICES}"
    )
    for seed in range(int(first), int(first) + int(count)):
        compile_program(seed, topology.devices, folder)
