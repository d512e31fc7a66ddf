"""`xla-lite analyze` as a function."""

import html
import importlib
import json
import os
from typing import Any, Literal, Protocol

from . import _arguments, _native

# JAX's names for the platforms that xla-lite has rules for.
BACKENDS = {"cpu": "cpu", "gpu": "gpu", "cuda": "gpu", "rocm": "gpu", "tpu": "tpu"}


class Compiled(Protocol):
    """What `jax.jit(f).lower(*args).compile()` returns."""

    def memory_analysis(self) -> Any: ...
    def runtime_executable(self) -> Any: ...


class Report:
    """Prints as the command's report, and draws itself in a notebook."""

    def __init__(self, analyzed: _native.Analyzed) -> None:
        self._analyzed = analyzed

    @property
    def device_bytes(self) -> int:
        """The device memory that the judged plan needs in all."""
        return self._analyzed.device_bytes()

    @property
    def passes(self) -> bool:
        """False if the stored plan is unsafe, or the judged one is over budget."""
        return self._analyzed.passes()

    @property
    def devices(self) -> int:
        """How many devices the program is split over. All sizes are per device."""
        return int(self.to_dict()["devices"])

    @property
    def to_do(self) -> str:
        """The change that saves the most, or else what holds the memory."""
        return str(self.to_dict()["to_do"])

    @property
    def roles(self) -> dict[str, int]:
        """The bytes of device memory at the peak, by why they are there."""
        return dict(self.to_dict()["roles"])

    @property
    def findings(self) -> list[dict[str, Any]]:
        """As in `--json`, the largest expected fall in memory first."""
        return list(self.to_dict()["findings"])

    @property
    def steps(self) -> list[dict[str, Any]]:
        """Over budget, the findings to act on in order, each with the bytes left after it."""
        return list(self.to_dict()["steps"])

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        report: dict[str, Any] = json.loads(self._analyzed.json())
        return report

    def to_html(self) -> str:
        """The page that `--html` writes."""
        return self._analyzed.html()

    def to_proto(self) -> bytes:
        """The HloProto that `--output` writes."""
        return self._analyzed.plan_proto()

    def __repr__(self) -> str:
        return self._analyzed.text()

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe title="xla-lite report" sandbox="allow-scripts" '
            'style="width: 100%; height: 800px; border: 0" '
            f'srcdoc="{html.escape(self.to_html())}"></iframe>'
        )


def analyze(
    program: str | os.PathLike[str] | bytes | Compiled,
    *,
    module: str | int | None = None,
    backend: Literal["cpu", "gpu", "tpu"] | None = None,
    alignment: int | None = None,
    plan: Literal["xla", "ours"] | None = None,
    schedule: Literal["keep", "minimize"] | None = None,
    effort: int = 1,
    budget: float | str | None = None,
) -> Report:
    """Plans, verifies and reports on a path, a file's bytes or a compiled JAX function.

    The keywords are the flags of `xla-lite analyze`. Bad input raises `xla_lite.Error`, and an
    argument of the wrong type `TypeError`.
    """
    request = _native.Request()
    request.module = _arguments.word("module", str(module) if type(module) is int else module)
    request.backend = _arguments.word("backend", backend)
    request.alignment = None if alignment is None else _arguments.integer("alignment", alignment)
    request.plan = _arguments.word("plan", plan)
    request.schedule = _arguments.word("schedule", schedule)
    request.effort = _arguments.effort(effort)
    request.budget = None if budget is None else _arguments.size("budget", budget)
    return Report(_native.analyze(read(program, request), request))


def read(
    program: str | os.PathLike[str] | bytes | Compiled, request: _native.Request
) -> _native.Program:
    """Also fills in what a compiled function tells about the request."""
    if isinstance(program, str) and "\n" in program:
        program = program.encode()
    if isinstance(program, str | os.PathLike):
        path = os.fsencode(program)
        if b"\0" in path:
            raise _native.Error("the path holds a null character")
        return _native.read_path(path, request)
    if request.module:
        raise _native.Error("module chooses within a folder, which the program is not")
    if isinstance(program, bytes):
        return _native.read_bytes(program, b"", request)
    return _read_compiled(program, request)


def pass_loses_donations() -> bool:
    """Until jaxlib 0.11, XLA forgets the donations of any module that a pass changes."""
    version = importlib.import_module("jaxlib.version").__version__
    return tuple(map(int, version.split(".")[:2])) < (0, 11)


def _read_compiled(compiled: Compiled, request: _native.Request) -> _native.Program:
    if not hasattr(compiled, "runtime_executable"):
        raise TypeError(
            "expected a path, bytes, HLO text or jax.jit(f).lower(*args).compile(), "
            f"not {type(compiled).__name__}"
        )
    executable = compiled.runtime_executable()
    # One that was compiled for an absent device has no client; its module tells the backend.
    if hasattr(executable, "client"):
        request.backend = request.backend or BACKENDS.get(executable.client.platform, "")
    request.pass_loses_donations = pass_loses_donations()
    module = executable.hlo_modules()[0].as_serialized_hlo_module_proto()
    # Not every release and platform has it.
    assignment = getattr(compiled.memory_analysis(), "serialized_buffer_assignment_proto", b"")
    return _native.read_bytes(module, assignment, request)
