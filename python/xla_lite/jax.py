"""xla-lite's scheduler and recomputation as passes inside XLA. Needs JAX 0.10.2 or later."""

from contextlib import _GeneratorContextManager

from . import _arguments, _jax_fit, _jax_hook, _native
from ._analyze import pass_loses_donations

__all__ = ["fit_memory", "minimize_memory"]


def minimize_memory(effort: int = 1) -> "_GeneratorContextManager[None]":
    """Compiles for CPU and GPU with an instruction order that needs less memory.

    It applies to every thread while the block is open. A module that cannot be read or
    improved is left as it is. A higher `effort` searches that many times as long.
    """
    effort = _arguments.effort(effort)

    def run(module: bytes, backend: str, stop: _native.Stop) -> tuple[bytes | None, str]:
        return _native.reschedule(module, backend, effort, pass_loses_donations(), stop)

    return _jax_hook.applying(_jax_hook.Pass(f"minimize_memory({effort})", effort, run))


def fit_memory(budget: float | str, effort: int = 1) -> "_GeneratorContextManager[None]":
    """Compiles for CPU and GPU within `budget`, recomputing as little as it can. Needs JAX 0.11.

    The budget, a number of bytes or a size such as "16GiB", covers each function's arguments,
    outputs and temp on each device, donated bytes once. A function that cannot be made to fit is
    compiled as small as possible, with a `RuntimeWarning`. It applies to every thread while the
    block is open.
    """
    wanted = _jax_fit.fitting(_arguments.budget(budget), _arguments.effort(effort))
    if pass_loses_donations():
        raise RuntimeError(
            "fit_memory needs JAX 0.11 or later, whose XLA keeps the donations of a changed module"
        )
    return _jax_hook.applying(wanted)
