"""Minimizing a Python function, in SciPy's manner."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._calls import analyse
from ._errors import wrong
from ._fits import Fits
from ._objective import Objective
from ._session import session_from, tell

_CODES = {"converged": 0, "at_bound": 0, "not_converged": 1, "not_identified": 2, "unbounded": 3,
          "refused": 4}


class Status(str):
    """Its name. It also equals a number, which is 0 for an optimum as in SciPy."""

    def __int__(self) -> int:
        return _CODES[self]

    def __eq__(self, other: object) -> bool:
        return int(self) == other if isinstance(other, int) else str(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Minimum(dict[str, Any]):
    """Where a search ended. As in SciPy, each key is also an attribute."""

    x: np.ndarray
    fun: float
    status: Status
    success: bool
    message: str
    nfev: int
    """The calls of the function, with those for differences and for the test of the optimum."""
    njev: int
    fits: Fits
    """The whole result: its table, constraints, optima, trace and figures."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __dir__(self) -> list[str]:
        return [*self, "fits"]

    def __repr__(self) -> str:
        return "\n".join(f"{name:>8}: {value}" for name, value in self.items())


def minimize(fun: Callable[..., Any], x0: Any, args: Any = (), *, minimizer: Any = None,
             jac: Callable[..., Any] | bool | None = None, bounds: Any = None,
             constraints: str | Sequence[str] = (), names: Sequence[str] | None = None,
             squares: bool = False, explain: bool = False, quiet: bool = False,
             **flags: Any) -> Minimum:
    """Minimize `fun(x, *args)` from `x0`, and test whether the end is a minimum.

    >>> nestim.minimize(function, [0, 0], minimizer="nlopt:LN_BOBYQA")

    Parameters
    ----------
    minimizer
        A name, a dict with a name and options, a function as in `compare`, or a list of those to
        chain. By default, whatever suits.
    jac
        A function for the gradient, or True if `fun` returns that too. By default, differences.
    bounds
        A pair for each variable, with None for an open end; or SciPy's Bounds.
    constraints
        Formulas such as "x1 + x2 <= 1".
    names
        Of the variables. By default x1, x2, ...
    squares
        `fun` returns residuals, whose squares add up to the objective.
    **flags
        As in `fit`: starts, fallback, seed, trace and so on.

    Whatever `fun` raises comes out of this call.
    """
    for keyword in flags.keys() & {"method", "options", "tol"}:
        raise wrong(keyword, "the search and its options go in minimizer=",
                    "For example, minimizer='scipy:BFGS', or "
                    "minimizer={'name': 'nlopt:LN_BOBYQA', 'max_evaluations': 500}.")
    objective = Objective(fun, x0, args, jac=jac, bounds=bounds, constraints=constraints,
                          names=names, squares=squares)
    flags = objective.keywords() | flags | {"minimizer": minimizer}
    session = session_from(flags)._replace(objectives=[objective])
    fits, _ = analyse(None, None, session, flags, explain)
    if not quiet:
        tell(fits.notes)
    found = fits.params
    minimum = Minimum(message=fits.message, success=fits.success, status=Status(fits.status),
                      fun=fits.objective,
                      x=np.array([found.get(name, np.nan) for name in objective.names]),
                      nfev=objective.nfev, njev=objective.njev)
    minimum.fits = fits
    return minimum
