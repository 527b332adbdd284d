"""Python's functions and SciPy's methods as minimizers."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._errors import Error, wrong
from ._objective import plain_name

_OFFERED = frozenset({"jac", "hess", "bounds", "lower", "upper", "constraints", "tol", "maxfev",
                      "seed"})
# What each method of scipy.optimize.minimize takes.
_LOCAL_IN_SCIPY = {
    "Nelder-Mead": {"bounds"}, "Powell": {"bounds"}, "CG": {"jac"}, "BFGS": {"jac"},
    "L-BFGS-B": {"jac", "bounds"}, "TNC": {"jac", "bounds"}, "COBYLA": {"bounds", "constraints"},
    "SLSQP": {"jac", "bounds", "constraints"},
    "trust-constr": {"jac", "hess", "bounds", "constraints"},
    **{name: {"jac", "hess"} for name in ("Newton-CG", "dogleg", "trust-ncg", "trust-exact",
                                          "trust-krylov")}}
_GLOBAL_IN_SCIPY = ("differential_evolution", "dual_annealing")


def _point(x: Any) -> np.ndarray:
    return np.array(x, float).ravel()


def _constraints_of(terrain: _core.Terrain, equalities: int, inequalities: int) -> list[Any]:
    """In SciPy's form, where an inequality is met above 0."""
    def part(kind: str, rows: slice, sign: int) -> dict[str, Any]:
        return {"type": kind,
                "fun": lambda x: sign * terrain.constraints(_point(x), False)[0][rows],
                "jac": lambda x: sign * terrain.constraints(_point(x), True)[1]
                .reshape(-1, len(x))[rows]}
    return ([part("eq", slice(equalities), 1)] * (equalities > 0)
            + [part("ineq", slice(equalities, None), -1)] * (inequalities > 0))


class Minimizer:
    """`takes` names the keywords that the function gets after `fun` and `x0`."""

    def __init__(self, name: str, function: Callable[..., Any], takes: Iterable[str],
                 needs_box: bool = False) -> None:
        self.name, self._function, self._takes = name, function, set(takes)
        self.needs_hessian = "hess" in self._takes
        self.needs_gradient = "jac" in self._takes or self.needs_hessian
        self.needs_box = needs_box
        self.takes_constraints = "constraints" in self._takes

    def search(self, terrain: _core.Terrain, x0: np.ndarray) -> tuple[np.ndarray, bool]:
        lower, upper, tolerance, budget, seed, equalities, inequalities = terrain.settings()
        size = len(x0)
        offered = {"jac": lambda x: terrain.value(_point(x), 1)[1],
                   "hess": lambda x: terrain.value(_point(x), 2)[2].reshape(size, size),
                   "bounds": list(zip(lower.tolist(), upper.tolist())),
                   "lower": lower, "upper": upper,
                   "constraints": _constraints_of(terrain, equalities, inequalities),
                   "tol": tolerance, "maxfev": budget, "seed": seed % 2**32}
        end = self._function(lambda x: terrain.value(_point(x), 0)[0], x0,
                             **{name: offered[name] for name in self._takes})
        try:
            x = _point(getattr(end, "x", end))
        except (TypeError, ValueError):
            x = np.empty(0)
        if end is None or len(x) != size:
            raise Error(f"minimizer '{self.name}'", f"it returned {end!r:.80}",
                        f"Return the best point, of {size} numbers, or something whose x is that.")
        return x, bool(getattr(end, "success", True))


def _by_scipy(method: str, fun: Callable[..., float], x0: np.ndarray, **given: Any) -> Any:
    from scipy import optimize
    if not np.isfinite(given.get("bounds", 0)).any():
        del given["bounds"]
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.filterwarnings("ignore", module="scipy|nestim")
        try:
            if method in _GLOBAL_IN_SCIPY:
                return getattr(optimize, method)(fun, x0=x0, **given)
            return optimize.minimize(fun, x0, method=method, **given)
        except (ValueError, ArithmeticError):
            # As at an infinite value. That is a run which failed, and no reason to end the others.
            return optimize.OptimizeResult(x=x0, success=False)


def _of_scipy() -> list[Minimizer]:
    import scipy.optimize  # noqa: F401  # now, so that no run is timed with it
    return ([Minimizer(f"scipy:{name}", partial(_by_scipy, name), takes)
             for name, takes in _LOCAL_IN_SCIPY.items()]
            + [Minimizer(f"scipy:{name}", partial(_by_scipy, name), {"bounds", "seed"}, True)
               for name in _GLOBAL_IN_SCIPY])


def _keywords_of(function: Callable[..., Any]) -> set[str]:
    method = getattr(function, "keywords", {}).get("method")
    for name, takes in _LOCAL_IN_SCIPY.items():
        # SciPy's minimize names every keyword, whether or not its method can use it.
        if isinstance(method, str) and method.lower() == name.lower():
            return takes & _named_by(function)
    return _named_by(function)


def _named_by(function: Callable[..., Any]) -> set[str]:
    parameters = list(inspect.signature(function).parameters.values())
    named = {its.name for its in parameters[2:]} & _OFFERED
    if any(its.kind is its.VAR_KEYWORD for its in parameters):
        named.add("bounds")
    return named - set(getattr(function, "keywords", ()))


def _named(item: Any, own: list[Minimizer], name: str | None = None) -> Any:
    """It adds to `own` those that the item needs."""
    taken = {minimizer.name.lower() for minimizer in own}
    if callable(item):
        stem = name = name or plain_name(item)
        for number in range(2, len(taken) + 2):
            if name.lower() in taken:
                name = f"{stem}-{number}"
        own.append(Minimizer(name, item, _keywords_of(item)))
        return name
    if isinstance(item, Mapping) and "name" in item:
        return {**item, "name": _named(item["name"], own)}
    if isinstance(item, str) and "scipy:" in item.lower() and "scipy:bfgs" not in taken:
        own += _of_scipy()
    return item


def named_minimizers(value: Any, own: list[Minimizer]) -> Any:
    """A minimizer or a chain, with a name in the place of each function."""
    if isinstance(value, (list, tuple)):
        return [_named(item, own) for item in value]
    return _named(value, own)


def contenders(minimizers: Any, own: list[Minimizer]) -> Sequence[str]:
    """The same of those that `compare` takes, where a dict gives names to functions."""
    if isinstance(minimizers, str):
        minimizers = _core.comma_list(minimizers)
    elif callable(minimizers) or isinstance(minimizers, Mapping):
        minimizers = [minimizers]
    names = []
    for item in () if minimizers is None else minimizers:
        if isinstance(item, Mapping) and all(map(callable, item.values())):
            names += [_named(function, own, str(name)) for name, function in item.items()]
        elif isinstance(item, str) or callable(item):
            names.append(_named(item, own))
        else:
            raise wrong("minimizers", f"{item!r:.80} is no name, function or dict of functions",
                        "Options follow a name, as in 'newton(tolerance=1e-6)'.")
    return names
