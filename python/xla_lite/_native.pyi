from collections.abc import Sequence
from typing import Literal

version: str
max_effort: int
pass_attribute: str

class Error(ValueError): ...

class Request:
    module: str
    backend: str
    alignment: int | None
    plan: str
    schedule: str
    effort: int
    budget: str | None
    pass_loses_donations: bool

class Stop:
    def request(self) -> None: ...

class Analyzed:
    def text(self) -> str: ...
    def json(self) -> str: ...
    def html(self) -> str: ...
    def passes(self) -> bool: ...
    def device_bytes(self) -> int: ...
    def plan_proto(self) -> bytes: ...

def analyze_file(path: bytes, request: Request, /) -> Analyzed: ...
def analyze_bytes(module: bytes, assignment: bytes, request: Request, /) -> Analyzed: ...
def reschedule(
    module: bytes, backend: str, effort: int, loses_donations: bool, stop: Stop, /
) -> tuple[bytes | None, str]: ...
def pack(
    buffers: Sequence[tuple[int, int, int]],
    alignment: int,
    capacity: int | None,
    timeout: float | None,
    /,
) -> tuple[list[int], int, int, Literal["packed", "infeasible", "gave_up"]]: ...
