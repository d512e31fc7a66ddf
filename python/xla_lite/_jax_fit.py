"""Fits each compile to a budget, and holds the result to XLA's own figures."""

import dataclasses
import functools
import warnings
from collections.abc import Callable
from typing import Any

from . import _native
from ._jax_hook import Pass

_MAX_RETRIES = 2


class _Attempt:
    """One compile, after others that XLA put over the budget by `misses` bytes."""

    def __init__(self, budget: int, effort: int, misses: list[int]) -> None:
        self._budget, self._effort, self._misses = budget, effort, list(misses)
        self.gave_up = ""
        """Why a lower aim would not help. Stays empty if the executable came from a cache."""

    def as_pass(self) -> Pass:
        call = f"fit_memory({self._budget}, {self._effort}, misses={self._misses})"
        # The smallest budget applies, and any budget before any effort of minimize_memory().
        return Pass(call, 2**64 - self._budget, self._run)

    def _run(self, module: bytes, backend: str, stop: _native.Stop) -> tuple[bytes | None, str]:
        # Earlier attempts are planned again, so that the result depends on nothing but the
        # module and the call, on which JAX's caches are keyed.
        aim = self._budget
        for miss in [*self._misses, 0]:
            changed, predicted, message = _native.fit_in_xla(
                module, backend, aim, self._effort, stop
            )
            if predicted is None or predicted > aim:
                self.gave_up = message
                break
            aim = max(predicted - miss, 0)
        return changed, message


def fitting(budget: int, effort: int) -> Pass:
    first = _Attempt(budget, effort, []).as_pass()
    return dataclasses.replace(first, oversee=functools.partial(_compile_within, budget, effort))


def _compile_within(
    budget: int, effort: int, name: str, compile_with: Callable[[Pass], Any]
) -> Any:
    misses: list[int] = []
    tried = []
    while True:
        attempt = _Attempt(budget, effort, misses)
        executable = compile_with(attempt.as_pass())
        memory = executable.memory_analysis()
        fixed = (
            memory.argument_size_in_bytes + memory.output_size_in_bytes - memory.alias_size_in_bytes
        )
        needed = fixed + memory.temp_size_in_bytes
        if needed <= budget:
            return executable
        tried.append((needed, executable))
        if attempt.gave_up or fixed > budget or len(misses) == _MAX_RETRIES:
            break
        misses.append(needed - budget)
    needed, executable = min(tried, key=lambda pair: pair[0])
    size = _native.format_bytes
    warnings.warn(
        f"{name} does not fit in {size(budget)}: its smallest version needs {size(needed)}, which "
        f"is {size(needed - budget)} over. Arguments and outputs take {size(fixed)} of that."
        + (f" xla-lite {attempt.gave_up}." if attempt.gave_up else ""),
        RuntimeWarning,
        stacklevel=1,
    )
    return executable
