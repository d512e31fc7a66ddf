"""`xla_lite.fit`, and `fit_memory` inside real XLA."""

import importlib
import warnings

import pytest


@pytest.fixture(scope="module")
def programs(jax):
    return importlib.import_module("fit_programs")


@pytest.fixture
def fit_memory(xla_lite, jax):
    if jax.__version_info__ < (0, 11):
        pytest.skip("needs JAX 0.11")
    return xla_lite.jax.fit_memory


def needs(compiled):
    m = compiled.memory_analysis()
    fixed = m.argument_size_in_bytes + m.output_size_in_bytes - m.alias_size_in_bytes
    return fixed + m.temp_size_in_bytes


def with_share_of_temp(compiled, share):
    return needs(compiled) - int((1 - share) * compiled.memory_analysis().temp_size_in_bytes)


def bits(jax, compiled, arguments):
    # A donated argument may share the memory of the NumPy array that it came from.
    outputs = compiled(*jax.tree.map(lambda array: array.copy(), arguments))
    return [jax.device_get(output).tobytes() for output in jax.tree.leaves(outputs)]


@pytest.fixture
def passes(xla_lite, monkeypatch):
    """The aim and the log message of each run of the pass."""
    runs, fit_in_xla = [], xla_lite._native.fit_in_xla

    def spy(module, backend, aim, *rest):
        result = fit_in_xla(module, backend, aim, *rest)
        runs.append((aim, result[2]))
        return result

    monkeypatch.setattr(xla_lite._native, "fit_in_xla", spy)
    return runs


@pytest.fixture
def lowered(programs):
    function, arguments = programs.random_program(0)
    return function.lower(*arguments)


def test_fit_gives_the_trade_off_or_one_fit(xla_lite, lowered):
    compiled = lowered.compile()
    curve = xla_lite.fit(compiled)
    first, *_, last = curve.points
    assert "more time" in str(curve)
    budget = (first["device_bytes"] + last["device_bytes"]) // 2
    fit = xla_lite.fit(compiled, budget)
    assert fit.fits and fit.device_bytes <= budget and fit.extra_time > 0
    assert "fit_programs.py:" in fit.recomputed[0]["source"] and "fit_programs.py:" in str(fit)
    assert xla_lite.analyze(fit.to_proto(), budget=budget).passes
    assert ".clone" in fit.to_html()
    assert not xla_lite.fit(compiled, "1KiB").fits


def test_budgets_are_checked_at_once(xla_lite, jax):
    for call in (xla_lite.jax.fit_memory, lambda budget: xla_lite.fit(b"", budget)):
        with pytest.raises(xla_lite.Error, match=r"budget: .*not a size"):
            call("lots")
        with pytest.raises(TypeError, match="budget must be"):
            call([1])


def test_an_old_jax_is_refused(xla_lite, jax, monkeypatch):
    monkeypatch.setattr("jaxlib.version.__version__", "0.10.2")
    with pytest.raises(RuntimeError, match=r"needs JAX 0\.11"):
        xla_lite.jax.fit_memory("1GiB")


@pytest.mark.parametrize("name", ["gpt", "resnet", "unet"])
def test_models_fit_with_equal_bits(jax, programs, fit_memory, passes, name):
    function, arguments = getattr(programs, name)()
    lowered = function.lower(*arguments)
    plain = lowered.compile()
    budget = with_share_of_temp(plain, 0.6)
    with fit_memory(budget):
        fitted = lowered.compile()
    assert needs(fitted) <= budget
    assert "repeating" in passes[-1][1] and "repeating 0" not in passes[-1][1]
    donated = (compiled.memory_analysis().alias_size_in_bytes for compiled in (plain, fitted))
    assert next(donated) == next(donated) > 0
    assert bits(jax, fitted, arguments) == bits(jax, plain, arguments)


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_keep_their_bits(jax, programs, fit_memory, seed):
    function, arguments = programs.random_program(seed)
    lowered = function.lower(*arguments)
    plain = lowered.compile()
    budget = with_share_of_temp(plain, 0.5)
    with fit_memory(budget), warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        fitted = lowered.compile()
    assert (needs(fitted) > budget) == any("does not fit" in str(w.message) for w in warned)
    assert needs(fitted) < needs(plain) and ".clone-" in fitted.as_text()
    assert bits(jax, fitted, arguments) == bits(jax, plain, arguments)


def test_a_module_that_fits_is_left_alone(fit_memory, lowered, passes):
    with fit_memory("1GiB"):
        assert needs(lowered.compile()) > 0
    assert passes == [(1 << 30, "left jit_there_and_back as it was: it fits")]


def test_a_missed_budget_warns_and_gives_the_smallest(fit_memory, lowered, passes):
    plain = lowered.compile()
    with fit_memory(with_share_of_temp(plain, 0.01)):
        with pytest.warns(RuntimeWarning, match=r"does not fit in .* KiB over\. Arguments"):
            smallest = lowered.compile()
        assert needs(lowered.compile()) == needs(smallest) < needs(plain)
    assert len(passes) == 1


def test_a_low_prediction_is_made_up_for(xla_lite, fit_memory, lowered, monkeypatch):
    plain = lowered.compile()
    budget = with_share_of_temp(plain, 0.7)
    error = int(0.4 * plain.memory_analysis().temp_size_in_bytes)
    fit_in_xla = xla_lite._native.fit_in_xla

    def hopeful(module, backend, aim, *rest):
        changed, predicted, message = fit_in_xla(module, backend, aim + error, *rest)
        return changed, predicted - error, message

    monkeypatch.setattr(xla_lite._native, "fit_in_xla", hopeful)
    with fit_memory(budget):
        fitted = lowered.compile()
    assert needs(fitted) <= budget
    assert "misses=[]" not in fitted.as_text()


def test_retries_end(xla_lite, fit_memory, lowered, monkeypatch):
    aims = set()

    def useless(module, backend, aim, *rest):
        aims.add(aim)
        return None, aim, ""

    monkeypatch.setattr(xla_lite._native, "fit_in_xla", useless)
    budget = needs(lowered.compile()) - 100
    with fit_memory(budget), pytest.warns(RuntimeWarning, match="100 B over"):
        lowered.compile()
    assert aims == {budget, budget - 100, budget - 200}


def test_plain_calls_are_fitted_once_to_the_smallest_budget(
    xla_lite, jax, programs, fit_memory, passes
):
    function, arguments = programs.random_program(1)
    budget = with_share_of_temp(function.lower(*arguments).compile(), 0.7)
    expected = bits(jax, function, arguments)
    with fit_memory(budget), fit_memory("1GiB"), xla_lite.jax.minimize_memory():
        assert bits(jax, function, arguments) == expected
        first = list(passes)
        function(*arguments)
    function(*arguments)
    assert passes == first and first[0][0] == budget


def test_memory_kinds_stay(jax, fit_memory):
    mesh = jax.sharding.Mesh(jax.devices()[:1], ("x",))
    host = jax.NamedSharding(mesh, jax.P(), memory_kind="pinned_host")
    argument = jax.ShapeDtypeStruct((64, 64), "float32", sharding=host)
    lowered = jax.jit(lambda a: jax.device_put(a, jax.memory.Space.Device) * 2).lower(argument)
    with fit_memory(1), pytest.warns(RuntimeWarning, match="forget the memory kind"):
        lowered.compile()
