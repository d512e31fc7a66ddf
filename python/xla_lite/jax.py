"""xla-lite's scheduler as a pass inside XLA. Needs JAX 0.10.2 or later."""

from contextlib import _GeneratorContextManager

from . import _arguments, _jax_hook, _native
from ._analyze import pass_loses_donations

__all__ = ["minimize_memory"]


def minimize_memory(effort: int = 1) -> "_GeneratorContextManager[None]":
    """Compiles for CPU and GPU with an instruction order that needs less memory.

    It applies to every thread while the block is open. A module that cannot be read or
    improved is left as it is. A higher `effort` searches that many times as long.
    """
    effort = _arguments.effort(effort)

    def run(module: bytes, backend: str, stop: _native.Stop) -> tuple[bytes | None, str]:
        return _native.reschedule(module, backend, effort, pass_loses_donations(), stop)

    return _jax_hook.applying(_jax_hook.Pass(f"minimize_memory({effort})", effort, run))
