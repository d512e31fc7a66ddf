"""A bad argument is refused by the call that gets it, by name."""

import pytest

MODULE = "x = f32[1000] parameter(0)\ny = exponential(x)"


@pytest.mark.parametrize("effort", [1.5, 2.0, "3", None, True])
def test_effort_of_the_wrong_type(xla_lite, jax, effort):
    with pytest.raises(TypeError, match="effort must be an integer"):
        xla_lite.jax.minimize_memory(effort=effort)
    with pytest.raises(TypeError, match="effort must be an integer"):
        xla_lite.analyze(MODULE, effort=effort)


@pytest.mark.parametrize("effort", [0, -1, 10_001, 2**31])
def test_effort_out_of_range(xla_lite, jax, effort):
    with pytest.raises(xla_lite.Error, match="effort must be from 1 to 10000"):
        xla_lite.jax.minimize_memory(effort=effort)
    with pytest.raises(xla_lite.Error, match="effort must be from 1 to 10000"):
        xla_lite.analyze(MODULE, effort=effort)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"module": 1.0}, TypeError, "module must be a string"),
        ({"module": 0}, ValueError, "module chooses within a folder"),
        ({"backend": 0}, TypeError, "backend must be a string"),
        ({"backend": "\udc80"}, ValueError, "backend must be printable"),
        ({"plan": True}, TypeError, "plan must be a string"),
        ({"schedule": "fast"}, ValueError, "schedule must be one of keep, minimize"),
        ({"alignment": 64.0}, TypeError, "alignment must be an integer"),
        ({"alignment": 0}, ValueError, "^alignment must be a power of two"),
        ({"alignment": 2**64}, ValueError, "alignment does not fit"),
        ({"budget": [1]}, TypeError, "budget must be a number of bytes or a size"),
        ({"budget": -1}, ValueError, "not a size"),
        ({"budget": float("nan")}, ValueError, "not a size"),
    ],
)
def test_analyze(xla_lite, options, error, message):
    with pytest.raises(error, match=message):
        xla_lite.analyze(MODULE, **options)


def test_a_path_does_not_end_at_a_null_character(xla_lite, tmp_path):
    (tmp_path / "m.hlo").write_text(MODULE)
    with pytest.raises(xla_lite.Error, match="null character"):
        xla_lite.analyze(f"{tmp_path}/m.hlo\0.gz")


@pytest.mark.parametrize(
    ("buffers", "options", "error", "message"),
    [
        (7, {}, TypeError, "buffers must be an iterable"),
        ([(0, 1, 8), (0, 1)], {}, TypeError, r"buffers\[1\] must be \(lower, upper, size\)"),
        ([(0, 1, 1.5)], {}, TypeError, r"size of buffers\[0\] must be an integer"),
        (["123"], {}, TypeError, r"lower of buffers\[0\] must be an integer"),
        ([(0, 2**63, 1)], {}, ValueError, r"upper of buffers\[0\] does not fit"),
        ([], {"alignment": 0}, ValueError, "alignment must be at least 1"),
        ([], {"capacity": 1.5}, TypeError, "capacity must be an integer"),
        ([], {"capacity": -1}, ValueError, "capacity is negative"),
        ([], {"timeout": "1"}, TypeError, "timeout must be a number of seconds"),
        ([], {"timeout": float("nan")}, ValueError, "timeout must be 0 or more"),
    ],
)
def test_pack(xla_lite, buffers, options, error, message):
    with pytest.raises(error, match=message):
        xla_lite.pack(buffers, **options)


def test_numpy_numbers_are_taken(xla_lite):
    np = pytest.importorskip("numpy")
    buffers = np.array([(-1, 2, 10), (1, 3, 10)])
    assert xla_lite.pack(buffers, alignment=np.int32(16), timeout=np.float32(1)).height == 26
    assert xla_lite.analyze(MODULE, effort=np.int64(2), budget=np.float64(1e6)).passes
