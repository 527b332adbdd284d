"""Other tools' ways of doing a job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import odr, optimize

from samples import FAMILIES, POSITIVE, Columns, Curve


@dataclass
class InPython:
    name: str
    fit: Callable[[Columns], Any]


@dataclass
class InR:
    name: str
    call: str  # of the data frame d, or of the path `file`


@dataclass
class Compiled:
    name: str
    model: str  # as benchmark-fits knows it


Peer = InPython | InR | Compiled

BY_HAND = Compiled("C++ by hand", "by-hand")
IN_SURVREG = {"weibull": "weibull", "lognormal": "lognormal", "loglogistic": "loglogistic",
              "exponential": "exponential", "gumbel-min": "extreme", "normal": "gaussian"}
IN_SCIPY_MINIMIZE = {"nlopt:LN_NELDERMEAD": "Nelder-Mead", "nlopt:LN_COBYLA": "COBYLA",
                     "nlopt:LD_LBFGS": "L-BFGS-B", "nlopt:LD_SLSQP": "SLSQP",
                     "nlopt:LD_TNEWTON": "TNC"}


def scipy_fit(name: str) -> Peer:
    family = FAMILIES[name.removeprefix("shifted-")][0]
    fixed = {"floc": 0} if name in POSITIVE else {}
    return InPython("SciPy", lambda d: family.fit(d["x"], **fixed))


def survreg(model: str, name: str = "weibull", more: str = "") -> list[Peer]:
    if name not in IN_SURVREG:
        return []
    return [InR("survreg", f"survreg({model}, d, dist = '{IN_SURVREG[name]}'{more})")]


def curve_fit(curve: Curve) -> Peer:
    return InPython("SciPy", lambda d: optimize.curve_fit(curve.value, d["x"], d["y"],
                                                          curve.typical))


def odrpack(curve: Curve) -> Peer:
    model = odr.Model(lambda b, x: curve.value(x, *b))
    return InPython("ODRPACK", lambda d: odr.ODR(odr.Data(d["x"], d["y"]), model,
                                                 curve.typical).run())


def scipy_minimize(minimizer: str) -> list[Peer]:
    """The same algorithm on a Weibull likelihood in logarithms, with its gradient if it helps."""
    method = IN_SCIPY_MINIMIZE.get(minimizer)
    has_gradient = ":LD_" in minimizer

    def fit(d: Columns) -> Any:
        logs = np.log(d["x"])

        def criterion(p: np.ndarray) -> Any:
            z = np.exp(p[1]) * (logs - p[0])
            power = np.exp(z)
            value = np.mean(power - z) - p[1]
            if not has_gradient:
                return value
            return value, [np.exp(p[1]) * (1 - power.mean()), np.mean(z * (power - 1)) - 1]
        start = [logs.mean(), np.log(1.28 / logs.std())]
        # To 1e-7 of log-likelihood, which is 1e-7 / n of this mean and its root in the point.
        gain = 1e-7 / len(logs)
        options = {"Nelder-Mead": {"fatol": gain, "xatol": gain ** 0.5},
                   "COBYLA": {"tol": gain ** 0.5}}.get(method or "", {"ftol": gain})
        return optimize.minimize(criterion, start, jac=has_gradient, method=method, options=options)
    return [InPython("SciPy", fit)] if method else []


def four_families(d: Columns) -> None:
    for name in ["weibull", "lognormal", "wald", "exgaussian"]:
        FAMILIES[name][0].fit(d["x"])
