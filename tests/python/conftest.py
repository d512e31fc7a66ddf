"""These tests need the installed module: `pip install ".[jax]"`, or tests/packaging/run."""

import pytest


@pytest.fixture(scope="session")
def xla_lite():
    pytest.importorskip("xla_lite._native")
    return pytest.importorskip("xla_lite")


@pytest.fixture(scope="session")
def jax(xla_lite):
    jax = pytest.importorskip("jax", minversion="0.10.2")
    jax.config.update("jax_num_cpu_devices", 4)
    return jax
