"""Formulas as the plans type them, evaluated by NumPy or mpmath."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Optional

import mpmath as mp
import numpy as np
from scipy import special as sp

from model import Array, Axis, Target

FUNCTIONS: dict[str, tuple[Any, Any]] = {
    "exp": (np.exp, mp.exp), "log": (np.log, mp.log), "sin": (np.sin, mp.sin), "abs": (abs, abs),
    "log1p": (np.log1p, mp.log1p), "expm1": (np.expm1, mp.expm1),
    "lgamma": (sp.gammaln, mp.loggamma), "pi": (np.pi, mp.pi),
    "logistic": (sp.expit, lambda x: 1 / (1 + mp.exp(-x))), "pnorm": (sp.ndtr, mp.ncdf),
    # The program has none of these.
    "log_logistic": (sp.log_expit, lambda x: -mp.log1p(mp.exp(-x))),
    "log_pnorm": (sp.log_ndtr, lambda x: mp.log(mp.ncdf(x))),
    "inverse_logistic": (sp.logit, None), "inverse_pnorm": (sp.ndtri, None)}
SCOPES = {library: {name: pair[i] for name, pair in FUNCTIONS.items()}
          for i, library in enumerate((np, mp))}


@cache
def compiled(formula: str) -> Any:
    return compile(formula.replace("^", "**"), "<formula>", "eval")


def calculate(formula: str, values: dict[str, Any], library: Any = np) -> Any:
    return eval(compiled(formula), SCOPES[library], values)


@dataclass
class Derived:
    formula: str
    pivot: str  # a parameter
    solution: str  # its value where the quantity is T; if it is linear, affine in the linear ones
    axis: Optional[Axis] = None  # unless it is any real number

    def target(self, name: str, symbols: list[str], truth: Array) -> Target:
        def named(theta: Array) -> dict[str, Array]:
            return {symbol: theta[..., i] for i, symbol in enumerate(symbols)}

        def of(theta: Array) -> Array:
            return calculate(self.formula, named(theta))

        def hold(theta: Array, value: Array) -> Array:
            theta[..., symbols.index(self.pivot)] = calculate(self.solution,
                                                              named(theta) | {"T": value})
            return theta

        return Target(name, self.axis or Axis("real", 0, abs(of(truth))), of, hold)
