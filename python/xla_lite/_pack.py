"""The packer alone: lifetimes and sizes in, offsets out."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from . import _arguments, _native


class Packing(NamedTuple):
    """The best packing found, even if it exceeds the capacity."""

    offsets: list[int]
    height: int
    floor: int
    """No packing is lower."""
    outcome: Literal["packed", "infeasible", "gave_up"]


def pack(
    buffers: Iterable[tuple[int, int, int]],
    *,
    alignment: int = 1,
    capacity: int | None = None,
    timeout: float | None = None,
) -> Packing:
    """Places (lower, upper, size) buffers, each live from `lower` until just before `upper`."""
    alignment = _arguments.integer("alignment", alignment)
    if alignment < 1:
        raise _native.Error(f"alignment must be at least 1, not {alignment}")
    capacity = None if capacity is None else _arguments.integer("capacity", capacity)
    timeout = None if timeout is None else _arguments.seconds("timeout", timeout)
    try:
        numbered = enumerate(buffers)
    except TypeError:
        raise _arguments.wrong_type("buffers", "an iterable", buffers) from None
    checked = [_checked(index, buffer) for index, buffer in numbered]
    return Packing(*_native.pack(checked, alignment, capacity, timeout))


def _checked(index: int, buffer: Any) -> tuple[int, int, int]:
    try:
        lower, upper, size = buffer
    except (TypeError, ValueError):
        raise TypeError(f"buffers[{index}] must be (lower, upper, size), not {buffer!r}") from None
    if type(lower) is type(upper) is type(size) is int and 0 <= lower | upper | size < 2**63:
        return lower, upper, size  # The usual case, which needs no names made.
    return (
        _arguments.integer(f"lower of buffers[{index}]", lower),
        _arguments.integer(f"upper of buffers[{index}]", upper),
        _arguments.integer(f"size of buffers[{index}]", size),
    )
