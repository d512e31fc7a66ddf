"""What the programs share. Each is a function of (fixed, devices) that returns a lowered step."""

import jax
import jax.numpy as jnp
import optax
from jax.sharding import NamedSharding, PartitionSpec, SingleDeviceSharding

PROGRAMS = {}  # name: (backend, function)


def program(backend):
    def add(function):
        PROGRAMS[function.__name__] = backend, function
        return function

    return add


def array(*shape, dtype=jnp.float32):
    return jax.ShapeDtypeStruct(shape, dtype)


def integers(*shape):
    return array(*shape, dtype=jnp.int32)


def key_shape():
    return jax.eval_shape(jax.random.key, 0)


def lower(function, devices, *arguments, **options):
    """Lowers for the first device, from the shapes of the arguments alone."""
    where = SingleDeviceSharding(devices[0])
    shapes = jax.tree.map(
        lambda a: jax.ShapeDtypeStruct(a.shape, a.dtype, sharding=where), arguments
    )
    return jax.jit(function, **options).lower(*shapes)


def along_longest_axis(mesh, a):
    before = [None] * a.shape.index(max(a.shape)) if a.ndim else []
    return NamedSharding(mesh, PartitionSpec(*[*before, mesh.axis_names][: a.ndim]))


def training(loss, params, optimizer=None):
    """The usual Optax step, and the shapes of its first two arguments."""
    optimizer = optimizer or optax.adam(1e-3)

    def train_step(params, opt_state, *batch):
        value, grads = jax.value_and_grad(loss)(params, *batch)
        updates, opt_state = optimizer.update(grads, opt_state, params)
        return optax.apply_updates(params, updates), opt_state, value

    return train_step, (params, jax.eval_shape(optimizer.init, params))


def lower_training(loss, devices, params, *batch):
    step, state = training(loss, params)
    return lower(step, devices, *state, *batch, donate_argnums=(0, 1))
