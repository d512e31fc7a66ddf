"""Where an XLA program's memory goes, and how little it could need."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from ._analyze import Report, analyze
from ._fit import Fit, TradeOff, fit
from ._native import Error
from ._native import version as __version__
from ._pack import Packing, pack

__all__ = ["Error", "Fit", "Packing", "Report", "TradeOff", "__version__", "analyze", "fit", "pack"]

if TYPE_CHECKING:
    from . import jax as jax
else:

    def __getattr__(name: str) -> ModuleType:
        """Imports xla_lite.jax on first use, since only that needs JAX."""
        if name == "jax":
            return importlib.import_module(".jax", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
