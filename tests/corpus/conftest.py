"""Fixtures for checks that drive the built command over real dumps."""

import importlib
import sys

import pytest
from baseline import CORPORA, SHARED


def skip_without_shared():
    if not (SHARED / "corpus").is_dir():
        pytest.skip("needs ../shared")


@pytest.fixture(scope="session")
def shared():
    """The folder of test sets beside the checkout."""
    skip_without_shared()
    return SHARED


@pytest.fixture(scope="session")
def dump():
    """dump("cpu/add_gemm") is that module's optimized proto; a suffix picks another file."""

    def find(name, suffix="after_optimizations.hlo.pb.gz"):
        paths = [path for corpus in CORPORA for path in corpus.glob(f"{name}/*{suffix}")]
        if not paths:
            skip_without_shared()
        return paths[0]

    return find


@pytest.fixture(scope="session")
def referee(shared):
    """The corpus's own judge of plans; referee.hlo reads protos."""
    sys.path.append(str(shared / "tools"))
    return importlib.import_module("referee")
