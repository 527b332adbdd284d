"""A Python function as an objective."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._errors import wrong


def plain_name(function: Any) -> str:
    """One that no list or pattern of names would read as anything else."""
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    return re.sub(r"[^\w.-]", "", name, flags=re.ASCII) or "function"


def _ends(bounds: Any, size: int) -> tuple[np.ndarray, np.ndarray]:
    try:
        if bounds is None:
            ends = [np.full(size, -math.inf), np.full(size, math.inf)]
        elif hasattr(bounds, "lb"):
            ends = [np.broadcast_to(end, size) for end in (bounds.lb, bounds.ub)]
        else:
            ends = [np.array([-math.inf if low is None else low for low, _ in bounds]),
                    np.array([math.inf if high is None else high for _, high in bounds])]
        lower, upper = (np.array(end, float).reshape(size) for end in ends)
    except (TypeError, ValueError):
        raise wrong("bounds", f"expected {size} pairs of a lower and an upper bound",
                    "Give None for an end that is open, as in [(0, None)].") from None
    if not (lower <= upper).all():
        raise wrong("bounds", "a lower bound is above its upper one, or is NaN")
    return lower, upper


class Objective:
    """A function to minimize, as a problem for `compare`. The arguments are those of `minimize`.

    `optimum` is the value that counts as solved, if it is known.
    """

    def __init__(self, fun: Callable[..., Any], x0: Any, args: Any = (), *,
                 jac: Callable[..., Any] | bool | None = None, bounds: Any = None,
                 constraints: str | Sequence[str] = (), names: Sequence[str] | None = None,
                 squares: bool = False, name: str | None = None,
                 optimum: float | Sequence[float] | None = None) -> None:
        if not callable(fun):
            raise wrong("fun", f"a {type(fun).__name__} cannot be called",
                        "For a formula, use nestim.fit(minimize='(x - 1)^2').")
        self.x0 = np.array(x0, float, ndmin=1)
        if self.x0.ndim > 1 or not self.x0.size or not np.isfinite(self.x0).all():
            raise wrong("x0", "expected a list of one or more finite numbers")
        if not callable(jac) and jac not in (None, True, False):
            raise wrong("jac", f"expected a function, or True, and not {jac!r}",
                        "Leave it out to have the gradient taken by differences.")
        if jac and squares:
            raise wrong("jac", "the slopes of residuals are always taken by differences")
        self.names = ([f"x{i + 1}" for i in range(self.x0.size)] if names is None else list(names))
        if len(self.names) != self.x0.size:
            raise wrong("names", f"there are {len(self.names)}, for {self.x0.size} variables")
        self.constraints = ([constraints] if isinstance(constraints, str)
                            or not isinstance(constraints, Sequence) else list(constraints))
        if constraints is None:
            self.constraints = []
        if not all(isinstance(constraint, str) for constraint in self.constraints):
            raise wrong("constraints", "a constraint is a formula, and cannot be a function",
                        f"Type it as text, such as '{self.names[0]}^2 + {self.names[-1]} <= 1'.")
        self.fun, self.jac, self.squares, self.optimum = fun, jac or None, bool(squares), optimum
        self.args = args if isinstance(args, tuple) else (args,)
        self.lower, self.upper = _ends(bounds, self.x0.size)
        self.name = name or plain_name(fun)
        self.nfev = self.njev = 0
        self._last: tuple[bytes, Any, Any] = (b"", None, None)

    def keywords(self) -> dict[str, Any]:
        return {"objective": self.name, "constraints": self.constraints or None,
                "optimum": self.optimum}

    def _with_gradient(self, x: np.ndarray) -> tuple[bytes, Any, Any]:
        point = x.tobytes()
        if point != self._last[0]:
            self.nfev += 1
            both = self.fun(x, *self.args)
            if not isinstance(both, (tuple, list)) or len(both) != 2:
                raise wrong("fun", "with jac=True, it must return its value and its gradient")
            self._last = (point, both[0], both[1])
        return self._last

    def _value(self, x: np.ndarray) -> float:
        if self.jac is True:
            value = self._with_gradient(x)[1]
        else:
            self.nfev += 1
            value = self.fun(x, *self.args)
        if isinstance(value, float):
            return value
        array = np.asarray(value)
        if array.size != 1 or array.dtype.kind not in "fiub":
            raise wrong("fun", f"it must return one real number, and not {value!r:.80}",
                        "If it returns residuals, add squares=True.")
        return float(array.item())

    def _gradient(self, x: np.ndarray) -> np.ndarray:
        self.njev += 1
        given = self.jac(x, *self.args) if callable(self.jac) else self._with_gradient(x)[2]
        gradient = np.asarray(given)
        if gradient.size != self.x0.size or gradient.dtype.kind not in "fiub":
            raise wrong("jac", f"expected {self.x0.size} real numbers, and not {given!r:.80}")
        return np.array(gradient, float).ravel()

    def _residuals(self, x: np.ndarray) -> np.ndarray:
        self.nfev += 1
        given = self.fun(x, *self.args)
        residuals = np.asarray(given)
        if residuals.dtype.kind not in "fiub":
            raise wrong("fun", f"it must return real numbers, and not {given!r:.80}")
        return np.array(residuals, float).ravel()
