"""Small training steps and seeded random programs, as (jitted function, NumPy arguments)."""

import itertools
import random

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax


def _arrays(seed=0):
    numbers = np.random.default_rng(seed)
    return lambda *shape: numbers.normal(0, 0.1, shape).astype("float32")


def _training(loss, params, x):
    def step(params, x):
        value, gradients = jax.value_and_grad(loss)(params, x)
        return jax.tree.map(lambda p, g: p - 0.01 * g, params, gradients), value

    return jax.jit(step, donate_argnums=0), (params, x)


def _norm(x, axes=-1):
    return (x - x.mean(axes, keepdims=True)) * lax.rsqrt(x.var(axes, keepdims=True) + 1e-5)


def _conv(x, w, stride=1):
    names = ("NHWC", "HWIO", "NHWC")
    return lax.conv_general_dilated(x, w, (stride, stride), "SAME", dimension_numbers=names)


def gpt():
    def loss(blocks, h):
        for qkv, up, down in blocks:
            q, k, v = jnp.split((_norm(h) @ qkv).reshape(4, 64, 6, 16), 3, axis=2)
            scores = jax.nn.softmax(jnp.einsum("bthd,bshd->bhts", q, k))
            h += jnp.einsum("bhts,bshd->bthd", scores, v).reshape(h.shape)
            h += jax.nn.gelu(_norm(h) @ up) @ down
        return (h**2).mean()

    new = _arrays()
    blocks = [(new(32, 96), new(32, 128), new(128, 32)) for _ in range(4)]
    return _training(loss, blocks, new(4, 64, 32))


def resnet():
    def loss(blocks, h):
        for first, second in blocks:
            inner = jax.nn.relu(_norm(_conv(h, first), (0, 1, 2)))
            h = jax.nn.relu(h + _conv(inner, second))
        return (h**2).mean()

    new = _arrays()
    return _training(
        loss, [(new(3, 3, 8, 8), new(1, 1, 8, 8)) for _ in range(5)], new(4, 16, 16, 8)
    )


def unet():
    def loss(levels, h):
        skips = []
        for first, second, down, _ in levels:
            skips.append(jax.nn.silu(_conv(jax.nn.silu(_conv(h, first)), second)))
            h = _conv(skips[-1], down, 2)
        for *_, up in reversed(levels):
            h = jnp.concatenate([h.repeat(2, 1).repeat(2, 2), skips.pop()], -1)
            h = jax.nn.silu(_conv(h, up))
        return (h**2).mean()

    new = _arrays()
    levels = [(*(new(3, 3, 8, 8) for _ in range(3)), new(3, 3, 16, 8)) for _ in range(2)]
    return _training(loss, levels, new(2, 32, 32, 8))


def random_program(seed):
    """Goes out through random steps, and reads their results on the way back.

    One seed in three does so inside a loop, and one in four over four devices.
    """
    choose = random.Random(seed)
    steps = [
        lambda a, b, w: jnp.tanh(a @ w),
        lambda a, b, w: jnp.sin(a @ w) + b,
        lambda a, b, w: jnp.tanh(a @ w - b.mean(0)),
        lambda a, b, w: (a @ w).at[:, 3].set(b[:, 5]),
        lambda a, b, w: lax.dynamic_update_slice(a, b[:, :4], (0, jnp.argmax(w[0]))),
        lambda a, b, w: a.at[:, jnp.argmax(w[:2], 1)].add(b[:, :2]),
        lambda a, b, w: lax.fori_loop(0, 2, lambda _, c: jnp.cos(c @ w) * b, a),
        lambda a, b, w: lax.cond(w[0, 0] > 0, lambda: a @ w, lambda: a - b),
    ]
    chosen = choose.choices(steps, [6, 6, 2, 1, 1, 1, 1, 1], k=14)
    others = [choose.randint(max(0, i - 3), i) for i in range(len(chosen))]

    def there_and_back(x, state, w):
        values = [x]
        for step, other in zip(chosen, others, strict=True):
            values.append(step(values[-1], values[other], w))
        back = values.pop() + state
        for value in reversed(values):
            back = jnp.tanh(back @ w) * value + value
        return back, state.at[:, 0].set(back[:, 1])

    def looped(x, state, w):
        return lax.fori_loop(0, 2, lambda _, carry: there_and_back(*carry, w), (x, state))

    options = {"donate_argnums": choose.choice([(), (0,), (1,), (0, 1)])}
    if seed % 4 == 3:
        mesh = jax.sharding.Mesh(np.array(jax.devices()[:4]), ("x",))
        rows, whole = (jax.NamedSharding(mesh, spec) for spec in (jax.P("x"), jax.P()))
        options["in_shardings"] = (rows, rows, whole)
    arguments = tuple(itertools.starmap(_arrays(seed), [(256, 32), (256, 32), (32, 32)]))
    return jax.jit(looped if seed % 3 == 2 else there_and_back, **options), arguments
