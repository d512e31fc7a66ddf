"""Programs written with Equinox and Diffrax."""

import diffrax
import equinox as eqx
import jax
import jax.numpy as jnp
import optax
from common import array, integers, key_shape, lower, lower_training, program


def split(make):
    """The shapes of a model's arrays, and the rest of it."""
    model = eqx.filter_eval_shape(make, jax.random.key(0))
    return eqx.partition(model, lambda leaf: isinstance(leaf, jax.ShapeDtypeStruct))


@program("cpu")
def private_sgd(fixed, devices):
    """Clips the gradient of each example."""
    params, static = split(lambda key: eqx.nn.MLP(784, 10, 1024, 2, key=key))

    def loss(params, x, label):
        logits = eqx.combine(params, static)(x)
        return optax.softmax_cross_entropy_with_integer_labels(logits, label)

    def clipped_sum(params, xs, labels):
        grads = jax.vmap(jax.grad(loss), (None, 0, 0))(params, xs, labels)
        leaves, tree = jax.tree.flatten(grads)
        return tree.unflatten(optax.per_example_global_norm_clip(leaves, 1.0)[0])

    def running_sum(params, xs, labels):
        def add(total, chunk):
            return optax.tree.add(total, clipped_sum(params, *chunk)), None

        chunks = xs.reshape(-1, 16, 784), labels.reshape(-1, 16)
        return jax.lax.scan(add, optax.tree.zeros_like(params), chunks)[0]

    def step(params, xs, labels, key):
        total = (running_sum if fixed else clipped_sum)(params, xs, labels)
        noise = optax.tree.random_like(key, total)
        return jax.tree.map(lambda p, g, n: p - 0.1 * (g + n) / len(xs), params, total, noise)

    batch = array(1024, 784), integers(1024)
    return lower(step, devices, params, *batch, key_shape(), donate_argnums=0)


@program("cpu")
def poisson_pinn(fixed, devices):
    params, static = split(lambda key: eqx.nn.MLP(8, "scalar", 256, 4, jnp.tanh, key=key))

    def loss(params, points):
        model = eqx.combine(params, static)

        def residual(x):
            return jnp.trace(jax.hessian(model)(x)) + jnp.sin(x).prod()

        if fixed:
            return (jax.lax.map(jax.checkpoint(residual), points, batch_size=2048) ** 2).mean()
        return (jax.vmap(residual)(points) ** 2).mean()

    return lower_training(loss, devices, params, array(32768, 8))


@program("gpu")
def mesh_graph_network(fixed, devices):
    def make(key):
        return [
            (eqx.nn.MLP(256, 128, 256, 2, jax.nn.silu, key=a), eqx.nn.MLP(256, 128, 128, 1, key=b))
            for a, b in jax.random.split(key, (8, 2))
        ]

    params, static = split(make)

    def propagate(layer, nodes, senders, receivers):
        edge_mlp, node_mlp = layer
        pairs = jnp.concatenate([nodes[senders], nodes[receivers]], -1)
        messages = jax.vmap(edge_mlp)(pairs)
        received = jax.ops.segment_sum(messages, receivers, len(nodes))
        return nodes + jax.vmap(node_mlp)(jnp.concatenate([nodes, received], -1))

    if fixed:
        propagate = eqx.filter_checkpoint(propagate)

    def loss(params, nodes, senders, receivers, target):
        for layer in eqx.combine(params, static):
            nodes = propagate(layer, nodes, senders, receivers)
        return ((nodes[:, :3] - target) ** 2).mean()

    edges = integers(1_000_000)
    return lower_training(
        loss, devices, params, array(100_000, 128), edges, edges, array(100_000, 3)
    )


@program("gpu")
def tangent_kernel(fixed, devices):
    """The empirical neural tangent kernel between test and training points."""
    params, static = split(lambda key: eqx.nn.MLP(256, "scalar", 1024, 2, key=key))

    def kernel(params, test, train):
        def features(x):
            grads = jax.grad(lambda p: eqx.combine(p, static)(x))(params)
            return jnp.concatenate([g.ravel() for g in jax.tree.leaves(grads)])

        left = jax.vmap(features)(test)
        if fixed:
            return jax.lax.map(lambda x: left @ features(x), train, batch_size=64)
        return jax.vmap(features)(train) @ left.T

    return lower(kernel, devices, params, array(128, 256), array(4096, 256))


@program("cpu")
def neural_ode(fixed, devices):
    params, static = split(lambda key: eqx.nn.MLP(256, 256, 256, 2, jax.nn.softplus, key=key))

    def loss(params, start, end):
        field = jax.vmap(eqx.combine(params, static))
        solution = diffrax.diffeqsolve(
            diffrax.ODETerm(lambda t, y, _: field(y)),
            diffrax.Heun(),
            t0=0.0,
            t1=1.0,
            dt0=0.002,
            y0=start,
            max_steps=500,
            adjoint=diffrax.RecursiveCheckpointAdjoint(checkpoints=62 if fixed else 500),
        )
        return ((solution.ys[-1] - end) ** 2).mean()

    return lower_training(loss, devices, params, array(8192, 256), array(8192, 256))


@program("gpu")
def reaction_diffusion(fixed, devices):
    """Only the mean concentration over time is wanted."""

    def field(t, u, rate):
        around = sum(jnp.roll(u, shift, axis) for shift in (1, -1) for axis in (0, 1))
        return around - 4 * u + rate * u * (1 - u)

    def simulate(u, rate):
        reduce = {"fn": lambda t, u, _: u.mean()} if fixed else {}
        solution = diffrax.diffeqsolve(
            diffrax.ODETerm(field),
            diffrax.Tsit5(),
            t0=0.0,
            t1=10.0,
            dt0=0.01,
            y0=u,
            args=rate,
            saveat=diffrax.SaveAt(ts=jnp.linspace(0, 10, 1000), **reduce),
            stepsize_controller=diffrax.PIDController(1e-4, 1e-6),
        )
        return solution.ys if fixed else solution.ys.mean((1, 2))

    return lower(simulate, devices, array(2048, 2048), array())
