"""`xla-lite fit` as a function."""

import json
import os
import sys
from typing import Any, Literal, overload

from . import _arguments, _native
from ._analyze import Compiled, read

_Program = str | os.PathLike[str] | bytes | Compiled
_Backend = Literal["cpu", "gpu", "tpu"]


class Fit:
    """A module fitted to a budget, or else the smallest found. Prints as the command does."""

    def __init__(self, fitted: _native.Fitted) -> None:
        self._fitted = fitted

    @property
    def fits(self) -> bool:
        return bool(self.to_dict()["fits"])

    @property
    def device_bytes(self) -> int:
        """The device memory that XLA is predicted to need for the new module."""
        return int(self.to_dict()["device_bytes"])

    @property
    def extra_time(self) -> float:
        """As a share of the original's roofline time."""
        return float(self.to_dict()["extra"]["time"])

    @property
    def recomputed(self) -> list[dict[str, Any]]:
        """As in `--json`: what runs again, by source line, most bytes first."""
        return list(self.to_dict()["recomputed"])

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        result: dict[str, Any] = json.loads(self._fitted.json())
        return result

    def to_html(self) -> str:
        """The page that `--html` writes."""
        return self._fitted.html()

    def to_proto(self) -> bytes:
        """The HloProto that `--output` writes."""
        return self._fitted.plan_proto()

    def __repr__(self) -> str:
        return self._fitted.text()


class TradeOff:
    """Device memory against extra work. Prints as the command does."""

    def __init__(self, text: str, encoded: str) -> None:
        self._text, self._json = text, encoded

    @property
    def points(self) -> list[dict[str, Any]]:
        """As in `--json`, from the module as it is to the smallest that was found."""
        return list(self.to_dict()["points"])

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        result: dict[str, Any] = json.loads(self._json)
        return result

    def __repr__(self) -> str:
        return self._text


@overload
def fit(
    program: _Program,
    budget: None = None,
    *,
    module: str | int | None = None,
    backend: _Backend | None = None,
    effort: int = 1,
) -> TradeOff: ...
@overload
def fit(
    program: _Program,
    budget: float | str,
    *,
    module: str | int | None = None,
    backend: _Backend | None = None,
    effort: int = 1,
) -> Fit: ...
def fit(
    program: _Program,
    budget: float | str | None = None,
    *,
    module: str | int | None = None,
    backend: _Backend | None = None,
    effort: int = 1,
) -> Fit | TradeOff:
    """Finds what to recompute to meet `budget`, or without one what each saving costs.

    It takes the same programs as `analyze`, and the keywords are the flags of `xla-lite fit`.
    `xla_lite.jax.fit_memory` makes JAX run the result.
    """
    request = _native.Request()
    request.module = _arguments.word("module", str(module) if type(module) is int else module)
    request.backend = _arguments.word("backend", backend)
    request.effort = _arguments.effort(effort)
    limit = None if budget is None else _arguments.budget(budget)
    loaded = read(program, request)
    shows_progress = sys.stderr is not None and sys.stderr.isatty()
    if limit is None:
        return TradeOff(*_native.trade_off(loaded, request, shows_progress))
    return Fit(_native.fit(loaded, limit, request, shows_progress))
