"""Programs written with Flax Linen."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from common import (
    along_longest_axis,
    array,
    integers,
    key_shape,
    lower,
    lower_training,
    program,
    training,
)
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

cross_entropy = optax.softmax_cross_entropy_with_integer_labels


def init(model, *inputs):
    return jax.eval_shape(model.init, key_shape(), *inputs)


@program("cpu")
def wide_resnet(fixed, devices):
    class Residual(nn.Module):
        width: int

        @nn.compact
        def __call__(self, x):
            y = nn.Conv(self.width, (3, 3))(nn.silu(nn.GroupNorm(8)(x)))
            y = nn.Conv(self.width, (3, 3))(nn.silu(nn.GroupNorm(8)(y)))
            return x + y

    if fixed:
        Residual = nn.remat(Residual)

    class ResNet(nn.Module):
        @nn.compact
        def __call__(self, x):
            for width in (64, 128):
                x = nn.Conv(width, (3, 3), strides=2)(x)
                for _ in range(4):
                    x = Residual(width)(x)
            return nn.Dense(100)(x.mean((1, 2)))

    def loss(params, images, labels):
        return cross_entropy(ResNet().apply(params, images), labels).mean()

    images = array(128, 128, 128, 3)
    return lower_training(loss, devices, init(ResNet(), images), images, integers(128))


@program("gpu")
def diffusion_unet(fixed, devices):
    class Stage(nn.Module):
        width: int

        @nn.compact
        def __call__(self, x, time):
            x = nn.Conv(self.width, (3, 3))(x)
            h = nn.swish(nn.LayerNorm()(x)) + nn.Dense(self.width)(time)[:, None, None]
            h = nn.Conv(self.width, (3, 3))(h)
            return x + nn.swish(nn.LayerNorm()(h))

    if fixed:
        Stage = nn.remat(Stage)

    class UNet(nn.Module):
        @nn.compact
        def __call__(self, x, t):
            time = jnp.sin(t[:, None] * jnp.arange(64))
            skips = []
            for width in (64, 128, 256):
                skips.append(Stage(width)(x, time))
                x = nn.avg_pool(skips[-1], (2, 2), (2, 2))
            for skip in reversed(skips):
                x = x.repeat(2, 1).repeat(2, 2)
                x = Stage(skip.shape[-1])(jnp.concatenate([x, skip], -1), time)
            return nn.Conv(3, (1, 1))(x)

    def loss(params, images, noise, t):
        mix = t[:, None, None, None]
        return ((UNet().apply(params, (1 - mix) * images + mix * noise, t) - noise) ** 2).mean()

    images, t = array(64, 256, 256, 3), array(64)
    return lower_training(loss, devices, init(UNet(), images, t), images, images, t)


@program("cpu")
def speech_lstm(fixed, devices):
    class Classifier(nn.Module):
        @nn.compact
        def __call__(self, frames):
            cell = (nn.remat(nn.OptimizedLSTMCell) if fixed else nn.OptimizedLSTMCell)(512)
            (_, last), _ = nn.RNN(cell, return_carry=True)(frames)
            return nn.Dense(35)(last)

    def loss(params, frames, labels):
        return cross_entropy(Classifier().apply(params, frames), labels).mean()

    frames = array(128, 2000, 40)
    return lower_training(loss, devices, init(Classifier(), frames), frames, integers(128))


@program("gpu")
def long_document_encoder(fixed, devices):
    """Inference only."""

    def in_chunks(query, key, value):
        def one(q):
            return nn.dot_product_attention(q[:, None], key, value)[:, 0]

        return jax.lax.map(one, query.swapaxes(0, 1), batch_size=128).swapaxes(0, 1)

    attend = in_chunks if fixed else nn.dot_product_attention

    class Encoder(nn.Module):
        @nn.compact
        def __call__(self, tokens):
            x = nn.Embed(30000, 768)(tokens)
            for _ in range(3):
                attention = nn.MultiHeadDotProductAttention(12, attention_fn=attend)
                x = nn.LayerNorm()(x + attention(x))
                x = nn.LayerNorm()(x + nn.Dense(768)(nn.gelu(nn.Dense(3072)(x))))
            return x.mean(1)

    tokens = integers(4, 8192)
    return lower(Encoder().apply, devices, init(Encoder(), tokens), tokens)


@program("gpu")
def data_parallel_autoencoder(fixed, devices):
    """The batch is split over eight devices, and nothing else is."""

    class Autoencoder(nn.Module):
        @nn.compact
        def __call__(self, x):
            code = nn.relu(nn.Dense(131072, name="encoder")(x))
            return nn.Dense(x.shape[-1], name="decoder")(code), code

    def loss(params, x):
        y, code = Autoencoder().apply(params, x)
        return ((y - x) ** 2).mean() + 1e-3 * code.mean()

    mesh = Mesh(np.array(devices[:8]), ("data",))
    x = array(4096, 4096)
    step, state = training(loss, init(Autoencoder(), x))
    whole, rows = NamedSharding(mesh, P()), NamedSharding(mesh, P("data"))
    of_state = whole, whole
    if fixed:
        of_state = whole, jax.tree.map(lambda a: along_longest_axis(mesh, a), state[1])
    return jax.jit(
        step,
        in_shardings=(*of_state, rows),
        out_shardings=(*of_state, whole),
        donate_argnums=(0, 1),
    ).lower(*state, x)


@program("cpu")
def click_model(fixed, devices):
    """The sharding rule looks for kernels, and so misses the embedding tables."""

    class Clicks(nn.Module):
        @nn.compact
        def __call__(self, users, items):
            user = nn.Embed(4_000_000, 64, name="users")(users)
            item = nn.Embed(1_000_000, 64, name="items")(items)
            x = jnp.concatenate([user, item, user * item], -1)
            for _ in range(3):
                x = nn.relu(nn.Dense(1024)(x))
            return x.mean(-1)

    def loss(params, users, items, clicked):
        logits = Clicks().apply(params, users, items)
        return optax.sigmoid_binary_cross_entropy(logits, clicked).mean()

    def rule(path, a):
        name = jax.tree_util.keystr(path)
        if fixed and "sum_of_squares" in name and "kernel" not in name:
            return along_longest_axis(mesh, a)
        return NamedSharding(mesh, P(None, "model") if "kernel" in name else P())

    mesh = Mesh(np.array(devices[:8]).reshape(2, 4), ("data", "model"))
    ids = integers(8192)
    step, state = training(loss, init(Clicks(), ids, ids), optax.adagrad(0.01))
    of_state = jax.tree.map_with_path(rule, state)
    rows = NamedSharding(mesh, P("data"))
    return jax.jit(
        step,
        in_shardings=(*of_state, rows, rows, rows),
        out_shardings=(*of_state, None),
        donate_argnums=(0, 1),
    ).lower(*state, ids, ids, array(8192))
