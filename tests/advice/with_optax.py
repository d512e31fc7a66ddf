"""Programs written with JAX and Optax alone."""

import jax
import jax.numpy as jnp
import optax
from common import array, integers, key_shape, lower, lower_training, program
from jax import lax


@program("cpu")
def waveform_inversion(fixed, devices):
    """The time step is checkpointed already."""

    def loss(speed, wavelet, observed):
        @jax.checkpoint
        def step(fields, source):
            before, now = fields
            around = sum(jnp.roll(now, shift, axis) for shift in (1, -1) for axis in (0, 1))
            after = 2 * now - before + speed**2 * (around - 4 * now)
            after = after.at[2, 256].add(source)
            return (now, after), after[2]

        rest = jnp.zeros_like(speed), jnp.zeros_like(speed)
        if fixed:
            stretch = jax.checkpoint(lambda fields, sources: lax.scan(step, fields, sources))
            traces = lax.scan(stretch, rest, wavelet.reshape(64, 64))[1].reshape(observed.shape)
        else:
            _, traces = lax.scan(step, rest, wavelet)
        return optax.l2_loss(traces, observed).sum()

    return lower_training(loss, devices, array(512, 512), array(4096), array(4096, 512))


@program("cpu")
def routed_experts(fixed, devices):
    """Each token goes to one of four experts."""

    def loss(experts, tokens, routes, target):
        def expert(up, down):
            return lambda x: jax.nn.relu(x @ up) @ down

        def route(x, choice):
            if fixed:
                return sum(jnp.where(choice == i, expert(*w)(x), 0) for i, w in enumerate(experts))
            return lax.switch(choice, [expert(*weights) for weights in experts], x)

        return optax.l2_loss(jax.vmap(route)(tokens, routes), target).mean()

    experts, tokens = [(array(256, 512), array(512, 256))] * 4, array(2048, 256)
    return lower_training(loss, devices, experts, tokens, integers(2048), tokens)


@program("cpu")
def langevin_posterior(fixed, devices):
    """Takes gradients inside the loop, but none through it."""
    optimizer = optax.sgd(1e-4)

    def energy(weights, x, y):
        return optax.sigmoid_binary_cross_entropy(x @ weights, y).sum() + weights @ weights / 2

    def posterior_mean(chains, x, y, key):
        def step(state, key):
            chains, opt_state = state
            grads = jax.vmap(jax.grad(energy), (0, None, None))(chains, x, y)
            updates, opt_state = optimizer.update(grads, opt_state)
            chains = chains + updates + 0.014 * jax.random.normal(key, chains.shape)
            return (chains, opt_state), chains.mean(0) if fixed else chains

        start = chains, optimizer.init(chains)
        _, samples = lax.scan(step, start, jax.random.split(key, 10000))
        return samples.mean(0 if fixed else (0, 1))

    return lower(
        posterior_mean, devices, array(128, 1000), array(2000, 1000), array(2000), key_shape()
    )
