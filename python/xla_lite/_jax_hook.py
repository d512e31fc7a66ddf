"""Runs a pass after XLA's scheduler, and keeps what it compiles apart in JAX's caches.

Each compile chooses its pass once, and writes the pass's label into a copy of its module. XLA's
hook reads the label from there, and JAX's caches are keyed on the module, so the two agree whatever
blocks open or close meanwhile.
"""

import contextlib
import copy
import functools
import logging
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import jax

from . import _native
from ._analyze import BACKENDS

try:
    from jax.extend.xla import PipelineStage, register_hlo_module_transformation
except ImportError as error:
    raise ImportError(f"xla_lite.jax needs JAX 0.10.2 or later, not {jax.__version__}") from error


from jax._src import pjit
from jax._src.interpreters import pxla
from jax._src.lib import _jax  # type: ignore[attr-defined]
from jaxlib.mlir import ir

_logger = logging.getLogger("xla_lite.jax")


@dataclass(frozen=True)
class Pass:
    call: str
    """The call that asked for it, with every argument that can change the result."""
    priority: int
    """Of the open blocks, the one with the highest applies."""
    run: Callable[[bytes, str, _native.Stop], tuple[bytes | None, str]]
    """From an HloModuleProto and a backend to the new module, if any, and what to log."""
    oversee: "Callable[[str, Callable[[Pass], Any]], Any] | None" = field(
        default=None, compare=False
    )
    """Gives the executable of a named function, from one or more compiles with passes it picks."""

    @property
    def label(self) -> str:
        return f"xla-lite {_native.version}, {self.call}"


@dataclass
class _Demand:
    """The compiles that wait for one pass. XLA's hook cannot tell them apart."""

    wanted: Pass
    waiting: int = 0
    running: int = 0
    stop: _native.Stop = field(default_factory=_native.Stop)


class _ThisThread(threading.local):
    # XLA turns an exception in the hook into an error of its own, so it is kept here.
    interrupt: BaseException | None = None


_blocks_lock = threading.Lock()
_open: list[Pass] = []
_current: Pass | None = None
# The label of `_current`. JAX keys the executables of plain calls on it.
_cache_key: Any = jax.make_user_context(None)  # type: ignore[no-untyped-call]

_demands_changed = threading.Condition()
_demands: dict[str, _Demand] = {}
_this_thread = _ThisThread()


@contextlib.contextmanager
def applying(wanted: Pass) -> Iterator[None]:
    """Applies a pass to the compiles that start, on any thread, while the block is open."""
    with _blocks_lock:
        _install()
        _open.append(wanted)
        _choose_pass()
    try:
        yield
    finally:
        with _blocks_lock:
            _open.remove(wanted)
            _choose_pass()


def _choose_pass() -> None:
    global _current
    _current = max(_open, key=lambda candidate: candidate.priority, default=None)
    label = _current.label if _current else None
    if label == _cache_key.get_global():
        return
    _cache_key.set_global(label)
    # A call takes its key before it is traced, so one that is under way may store an executable
    # under the wrong key. These caches only speed up dispatch, and refill without compiling.
    if _is_jax_running():
        pjit._cpp_pjit_cache_fun_only.clear()
        pjit._cpp_pjit_cache_explicit_attributes.clear()
        _jax.PjitFunctionCache.clear_all()


def _is_jax_running() -> bool:
    return any(
        str(frame.f_globals.get("__name__")).startswith("jax._src.")
        for top in sys._current_frames().values()
        for frame, _ in traceback.walk_stack(top)
    )


@functools.cache
def _install() -> None:
    """Runs once and stays: JAX cannot take a hook back from a backend that has yet to start."""
    hooked = set()
    for platform in ("cpu", "gpu", "cuda", "rocm"):
        # Releases differ in which name they take, and newer ones refuse an absent platform.
        with contextlib.suppress(jax.errors.JaxRuntimeError):
            register_hlo_module_transformation(
                functools.partial(_hook, BACKENDS[platform]),
                name=f"xla_lite_{platform}",
                stage=PipelineStage.POST_SCHEDULER,
                platforms=platform,
            )
            hooked.add(platform)
    _wrap_compile(hooked)


def _wrap_compile(hooked: set[str]) -> None:
    compile_plain = pxla.MeshComputation.compile
    # A lowered function remembers its executable, so each pass gets a copy of its own.
    copies: weakref.WeakKeyDictionary[Any, dict[str, Any]] = weakref.WeakKeyDictionary()
    # Some calls ask for their executable each time, and must not be overseen each time.
    overseen: weakref.WeakKeyDictionary[Any, dict[str, Any]] = weakref.WeakKeyDictionary()

    @functools.wraps(compile_plain)
    def compile_with_pass(lowered: Any, *args: Any, **kwargs: Any) -> Any:
        wanted = _current
        if wanted is None:
            return compile_plain(lowered, *args, **kwargs)
        if hooked.isdisjoint(lowered._platforms):
            platforms = ", ".join(lowered._platforms)
            _logger.info("left %s as it was: the pass does not run on %s", lowered._name, platforms)
            return compile_plain(lowered, *args, **kwargs)

        def compile_with(chosen: Pass) -> Any:
            labelled = copies.setdefault(lowered, {})
            if chosen.label not in labelled:
                labelled[chosen.label] = _labelled_copy(lowered, chosen.label)
            with _demanding(chosen):
                return compile_plain(labelled[chosen.label], *args, **kwargs)

        if wanted.oversee is None:
            return compile_with(wanted)
        has_options = any(args) or any(kwargs.values())
        executables = {} if has_options else overseen.setdefault(lowered, {})
        if wanted.label not in executables:
            executables[wanted.label] = wanted.oversee(lowered._name, compile_with)
        return executables[wanted.label]

    pxla.MeshComputation.compile = compile_with_pass  # type: ignore[method-assign, assignment]


def _labelled_copy(lowered: Any, label: str) -> Any:
    original = lowered._hlo.operation
    with original.context, original.location:
        module = ir.Module.create()
        for operation in lowered._hlo.body.operations:
            operation.operation.clone(ip=ir.InsertionPoint(module.body))
        attributes = module.operation.attributes
        for name in original.attributes:
            attributes[name] = original.attributes[name]
        key = "mhlo.frontend_attributes"
        frontend: Any = attributes[key] if key in attributes else []  # noqa: SIM401
        attributes[key] = ir.DictAttr.get(
            {entry.name: entry.attr for entry in frontend}
            | {_native.pass_attribute: ir.StringAttr.get(label)}
        )
    result = copy.copy(lowered)
    result._hlo, result._executable = module, None
    return result


@contextlib.contextmanager
def _demanding(wanted: Pass) -> Iterator[None]:
    with _demands_changed:
        demand = _demands.setdefault(wanted.label, _Demand(wanted))
        demand.waiting += 1
    try:
        yield
    except Exception:
        interrupt, _this_thread.interrupt = _this_thread.interrupt, None
        if interrupt is not None:
            raise interrupt from None
        raise
    finally:
        # Where XLA compiles on a thread of its own, Ctrl-C ends the wait but not the compile.
        with _demands_changed:
            demand.waiting -= 1
            if demand.waiting == 0:
                del _demands[wanted.label]
                demand.stop.request()
                _demands_changed.wait_for(lambda: demand.running == 0)


def _hook(backend: str, module: bytes) -> bytes | None:
    with _demands_changed:
        demand = next((d for label, d in _demands.items() if label.encode() in module), None)
        if demand is None:
            return None
        demand.running += 1
    try:
        changed, message = demand.wanted.run(module, backend, demand.stop)
        _logger.info("%s", message)
        return changed
    except _native.Error as error:
        if demand.waiting == 0:
            raise  # Ends a compile that nobody waits for.
        _logger.warning("xla-lite left a module as it was: %s", error)
        return None
    except BaseException as interrupt:
        _this_thread.interrupt = interrupt
        raise
    finally:
        with _demands_changed:
            demand.running -= 1
            _demands_changed.notify_all()
