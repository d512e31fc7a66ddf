"""Checks the types of arguments, so that a mistake is named where it is made."""

import numbers
import operator
from typing import Any

from . import _native


def wrong_type(name: str, expected: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def integer(name: str, value: Any) -> int:
    """Takes NumPy's integers too, but no bool and no float."""
    if isinstance(value, bool):
        raise wrong_type(name, "an integer", value)
    try:
        number = operator.index(value)
    except TypeError:
        raise wrong_type(name, "an integer", value) from None
    if not -(2**63) <= number < 2**63:
        raise _native.Error(f"{name} does not fit in 64 bits")
    return number


def seconds(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number of seconds", value)
    return float(value)


def size(name: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real):
        raise wrong_type(name, "a number of bytes or a size such as '16GiB'", value)
    return _printable(name, str(value))


def budget(value: object) -> int:
    return _native.parse_budget(size("budget", value))


def word(name: str, value: object) -> str:
    """None becomes the empty string, which is a request's default."""
    if not isinstance(value, str | None):
        raise wrong_type(name, "a string", value)
    return _printable(name, value or "")


def effort(value: object) -> int:
    number = integer("effort", value)
    if not 1 <= number <= _native.max_effort:
        raise _native.Error(f"effort must be from 1 to {_native.max_effort}, not {number}")
    return number


def _printable(name: str, text: str) -> str:
    if not text.isprintable():
        raise _native.Error(f"{name} must be printable, unlike {text!r}")
    return text
