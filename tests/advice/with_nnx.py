"""Programs written with Flax NNX."""

import jax
import jax.numpy as jnp
import optax
from common import array, integers, lower, lower_training, program, training
from flax import nnx

cross_entropy = optax.softmax_cross_entropy_with_integer_labels


def split(make):
    return nnx.split(nnx.eval_shape(lambda: make(nnx.Rngs(0))))


@program("gpu")
def vision_transformer(fixed, devices):
    class Layer(nnx.Module):
        def __init__(self, rngs):
            self.norm1, self.norm2 = nnx.LayerNorm(384, rngs=rngs), nnx.LayerNorm(384, rngs=rngs)
            self.attention = nnx.MultiHeadAttention(6, 384, decode=False, rngs=rngs)
            self.up, self.down = nnx.Linear(384, 1536, rngs=rngs), nnx.Linear(1536, 384, rngs=rngs)

        def __call__(self, x):
            x = x + self.attention(self.norm1(x))
            return x + self.down(nnx.gelu(self.up(self.norm2(x))))

    class ViT(nnx.Module):
        def __init__(self, rngs):
            self.patches = nnx.Linear(768, 384, rngs=rngs)
            self.layers = nnx.List([Layer(rngs) for _ in range(6)])
            self.head = nnx.Linear(384, 1000, rngs=rngs)

        def __call__(self, patches):
            x = self.patches(patches)
            for layer in self.layers:
                x = nnx.remat(Layer.__call__)(layer, x) if fixed else layer(x)
            return self.head(x.mean(1))

    graph, params = split(ViT)

    def loss(params, patches, labels):
        return cross_entropy(nnx.merge(graph, params)(patches), labels).mean()

    return lower_training(loss, devices, params, array(512, 256, 768), integers(512))


@program("gpu")
def contrastive_towers(fixed, devices):
    """Every query is scored against every document of the batch."""

    class Towers(nnx.Module):
        def __init__(self, rngs):
            self.query, self.document = (
                nnx.Sequential(
                    nnx.Linear(512, 512, rngs=rngs), nnx.relu, nnx.Linear(512, 128, rngs=rngs)
                )
                for _ in range(2)
            )

    graph, params = split(Towers)

    def loss(params, queries, documents):
        model = nnx.merge(graph, params)
        q, d = model.query(queries), model.document(documents)
        labels = jnp.arange(len(q))
        if fixed:
            one = jax.checkpoint(lambda row: cross_entropy(row[0] @ d.T / 0.07, row[1]))
            return jax.lax.map(one, (q, labels), batch_size=1024).mean()
        return cross_entropy(q @ d.T / 0.07, labels).mean()

    return lower_training(loss, devices, params, array(65536, 512), array(65536, 512))


@program("gpu")
def fine_tuning(fixed, devices):
    """Large weights and a small batch."""

    class Gated(nnx.Module):
        def __init__(self, rngs):
            self.gate = nnx.Linear(4096, 14336, rngs=rngs)
            self.up = nnx.Linear(4096, 14336, rngs=rngs)
            self.down = nnx.Linear(14336, 4096, rngs=rngs)

        def __call__(self, x):
            return x + self.down(nnx.silu(self.gate(x)) * self.up(x))

    graph, params = split(lambda rngs: nnx.Sequential(*(Gated(rngs) for _ in range(4))))

    def loss(params, x, y):
        return optax.l2_loss(nnx.merge(graph, params)(x), y).mean()

    optimizer = optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(1e-5))
    step, state = training(loss, params, optimizer)
    x = array(512, 4096)
    return lower(step, devices, *state, x, x, donate_argnums=(0, 1) if fixed else ())
