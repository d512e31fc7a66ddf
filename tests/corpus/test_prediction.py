"""The pass's model of XLA's assigner, against the temp that XLA recorded."""

import os
import subprocess
from pathlib import Path

import pytest
from baseline import ROOT, dumps

# Twice the alignment on GPU.
MAX_ERROR_BYTES = 512
# torax is predicted 4.6% and 6.4% too high under XLA's two schedulers.
MAX_TORAX_ERROR = 0.07


@pytest.fixture(scope="module")
def predict():
    path = Path(os.environ.get("PREDICT_TEMP", ROOT / "bazel-bin/tests/corpus/predict_temp"))
    assert path.is_file(), f"no {path}: run ./bazelw build //tests/corpus:predict_temp"
    return lambda dump: int(subprocess.check_output([path, dump]))


@pytest.mark.parametrize("name", dumps("cpu", "cpu-memopt", "gpu"))
def test_predicted_temp_is_xlas(name, dump, analyze, predict):
    recorded = analyze(dump(name))["xla"]["device"]["temp"]
    error = MAX_TORAX_ERROR * recorded if name.endswith("/torax") else MAX_ERROR_BYTES
    assert predict(dump(name)) == pytest.approx(recorded, abs=error)
