"""Python's functions as objectives and as minimizers."""

import gc
import pickle
import traceback
import weakref
from functools import partial

import numpy as np
import pytest
from scipy import optimize
from scipy.optimize import rosen, rosen_der

import nestim


class Mine(Exception):
    pass


def bowl(x, centre=(1, 2)):
    return np.sum((x - centre)**2) + 3


@pytest.mark.parametrize("flags", [
    {}, {"minimizer": "nlopt:LN_BOBYQA"}, {"jac": rosen_der}, {"minimizer": "scipy:BFGS",
                                                               "fallback": "newton"},
    {"minimizer": [{"name": "nlopt:LN_NELDERMEAD", "max_evaluations": 20}, "newton"]}])
def test_minimize(flags):
    points = []
    found = nestim.minimize(lambda x: points.append(x) or rosen(x), [-1.2, 1], **flags)
    assert (found.status, found.success, found.nfev) == ("converged", True, len(points))
    assert found.status == 0 and not found.status != 0
    assert found.x == pytest.approx([1, 1], abs=1e-4)
    assert found.fun == found["fun"] == pytest.approx(rosen(found.x), abs=1e-15)
    assert (found.njev > 0) == ("jac" in flags)
    assert len({tuple(x) for x in points}) > 10
    again = pickle.loads(pickle.dumps(found))
    assert (again.fun, again.status, repr(again.fits)) == (found.fun, "converged", repr(found.fits))


def test_scipys_arguments():
    assert nestim.minimize(bowl, [0, 0], ([5, 6],)).x == pytest.approx([5, 6])
    assert nestim.minimize(lambda x: (x - 3)**2, 0).x == pytest.approx([3])
    assert nestim.minimize(lambda x: (bowl(x), 2 * (x - [1, 2])), [0, 0], jac=True).x == (
        pytest.approx([1, 2]))
    for bounds in ([(None, 0.5), (0, None)], optimize.Bounds(-1, [0.5, np.inf]),
                   [(0.5, 0.5), (None, None)]):
        found = nestim.minimize(bowl, [0.5, 0], bounds=bounds)
        assert found.success and found.x == pytest.approx([0.5, 2])
    found = nestim.minimize(bowl, [0, 0], names=["u", "v"], constraints="u + v <= 1")
    assert (found.status, found.x) == ("at_bound", pytest.approx([0, 1], abs=1e-6))
    found = nestim.minimize(lambda x: [x[0] - 1, x[0] - 3], [0], squares=True)
    assert (found.x[0], found.fun) == pytest.approx((2, 2))


def test_no_minimum_is_no_success():
    for function in (lambda x: x[0], lambda x: np.nan):
        found = nestim.minimize(function, [1])
        assert not found.success and found.status != 0 and found.message


@pytest.mark.parametrize("function, flags, words", [
    (lambda x: x, {}, "one real number"), (lambda x: None, {}, "None"),
    (bowl, {"jac": lambda x: [1]}, "2 real"), (bowl, {"bounds": [(0, 1)]}, "2 pairs"),
    (bowl, {"constraints": {"type": "eq", "fun": sum}}, "as text"),
    (bowl, {"method": "BFGS"}, "scipy:BFGS"), (bowl, {"minimizer": "newtn"}, "newton"),
    (bowl, {"minimizer": lambda fun, x0: None}, "best point")])
def test_mistakes(function, flags, words):
    with pytest.raises(nestim.Error, match=words):
        nestim.minimize(function, [0, 0], **flags)


@pytest.mark.parametrize("minimizer", [None, "nlopt:LN_BOBYQA", "scipy:BFGS"])
@pytest.mark.parametrize("error", [Mine("a", 1), ValueError("b"), KeyboardInterrupt()])
def test_an_exception_comes_back_whole(minimizer, error):
    calls = []

    def failing(x):
        calls.append(x)
        if len(calls) == 25:
            raise error
        return rosen(x)
    with pytest.raises(type(error)) as raised:
        nestim.minimize(failing, [-1.2, 1], minimizer=minimizer)
    assert raised.value is error and len(calls) == 25
    assert "failing" in [frame.name for frame in traceback.extract_tb(raised.tb)]


def newtons(fun, x0, jac, hess):
    for _ in range(30):
        x0 = x0 - np.linalg.solve(hess(x0), jac(x0))
    return x0


def test_contenders():
    def endless(fun, x0):
        while True:
            try:
                fun(x0 + np.random.default_rng(1).normal(size=len(x0)))
            except Exception:
                pass
    problems = [nestim.Objective(bowl, [4, 4], optimum=3),
                {"model": {"minimize": "(x - 2)^2 + (y - x)^2 + 1"}}]
    comparison = nestim.compare(problems, budget=2000, quiet=True, minimizers=[
        "auto", "scipy:*BFGS*", newtons, endless, {"idle": lambda fun, x0: x0},
        partial(optimize.minimize, method="Powell")])
    ranking = comparison.ranking().set_index("minimizer")
    assert ranking["solved"].to_dict() == {"auto": 2, "scipy:BFGS": 2, "scipy:L-BFGS-B": 2,
                                           "newtons": 2, "minimize": 2, "endless": 0, "idle": 0}
    assert ranking.loc["idle", "false_claims"] == 2


def test_each_method_of_scipy_runs():
    boxed = {"model": {"minimize": "(x - 2)^2 + (y - x)^2"},
             "parameters": {name: {"lower": -5, "upper": 5} for name in "xy"}}
    runs = nestim.compare(boxed, "scipy:*", budget=300, raw=True).to_frame()
    assert len(runs) > 12 and (runs["objective"] < 0.1).all()
    held = nestim.compare(suite="hs", problems="hs071", minimizers="scipy:SLSQP").to_frame()
    assert held["objective"][0] == pytest.approx(17.0140173, rel=1e-6)


def test_a_minimizer_fits_data(lives):
    flags = {"distribution": "weibull", "response": "hours", "by": "lot"}
    ours = nestim.fit(lives, minimizer=newtons, **flags)
    assert ours[1].params == pytest.approx(nestim.fit(lives, **flags)[1].params, rel=1e-5)
    runs = nestim.compare(data=lives, minimizers=[newtons], **flags).to_frame()
    assert runs["solved"].tolist() == [True, True]


def test_a_minimizers_exception_comes_back_and_its_function_ends():
    kept, error = [], Mine()

    def failing(fun, x0):
        kept.append(fun)
        raise error
    with pytest.raises(Mine) as raised:
        nestim.compare(suite="mgh", problems="beale", minimizers=[failing])
    assert raised.value is error
    with pytest.raises(RuntimeError, match="until it returns"):
        kept[0]([0, 0])


def test_a_function_may_call_nestim_and_hold_its_result():
    class Owner:
        def __call__(self, x):
            return nestim.minimize(lambda y: (y[0] - x[0])**2 + (x[0] - 2)**2, [0]).fun + 1
    owner = Owner()
    owner.found = nestim.minimize(owner, [0])
    assert owner.found.x == pytest.approx([2], abs=1e-4)
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is None
