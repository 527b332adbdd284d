"""Simulated data. The true values are drawn too, so that no run repeats another's inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

Columns = dict[str, np.ndarray]
Random = np.random.Generator
Recipe = Callable[[Random, int], Columns]

# SciPy's family, and the range of its shape.
FAMILIES: dict[str, tuple[Any, tuple[float, float] | None]] = {
    "weibull": (stats.weibull_min, (1.5, 3.5)),
    "gamma": (stats.gamma, (2, 8)),
    "lognormal": (stats.lognorm, (0.3, 0.9)),
    "wald": (stats.invgauss, (0.1, 0.8)),
    "loglogistic": (stats.fisk, (3, 7)),
    "exponential": (stats.expon, None),
    "exgaussian": (stats.exponnorm, (1, 4)),
    "gumbel-max": (stats.gumbel_r, None),
    "gumbel-min": (stats.gumbel_l, None),
    "normal": (stats.norm, None),
    "student": (stats.t, (2.5, 6)),
}
POSITIVE = list(FAMILIES)[:6]


def exact(name: str) -> Recipe:
    family, shapes = FAMILIES[name.removeprefix("shifted-")]

    def draw(random: Random, n: int) -> Columns:
        shape = [random.uniform(*shapes)] if shapes else []
        scale = random.uniform(50, 150)
        location = 0 if name in POSITIVE else random.uniform(200, 400)
        return {"x": family.rvs(*shape, location, scale, size=n, random_state=random)}
    return draw


def right_censored(recipe: Recipe) -> Recipe:
    """Each unit is withdrawn at a time of its own, about a third of them before they fail."""
    def draw(random: Random, n: int) -> Columns:
        columns = recipe(random, n)
        life = columns["x"]
        end = np.maximum(random.permutation(life), random.permutation(life))
        return columns | {"x": np.minimum(life, end), "event": life <= end}
    return draw


def left_censored(random: Random, n: int) -> Columns:
    x = exact("weibull")(random, n)["x"]
    limit = np.quantile(x, 0.2)
    return {"left": np.where(x < limit, np.nan, x), "right": np.maximum(x, limit)}


def inspected(name: str) -> Recipe:
    def draw(random: Random, n: int) -> Columns:
        x = exact(name)(random, n)["x"]
        return {"left": x * random.uniform(0.7, 0.99, n), "right": x * random.uniform(1.01, 1.3, n)}
    return draw


def counted(random: Random, n: int) -> Columns:
    return exact("weibull")(random, n) | {"count": random.integers(1, 10, n)}


def rounded(random: Random, n: int) -> Columns:
    return {"x": np.ceil(exact("weibull")(random, n)["x"])}


def truncated(random: Random, n: int) -> Columns:
    x = exact("weibull")(random, 2 * n)["x"]
    return {"x": x[(x > 10) & (x < 250)][:n]}


def stressed(random: Random, n: int) -> Columns:
    stress = random.uniform(24, 30, n)
    return {"x": exact("weibull")(random, n)["x"] * np.exp(0.6 * (stress - 27)), "stress": stress}


def in_levels(random: Random, n: int) -> Columns:
    level = np.arange(n) % 3
    return {"x": exact("weibull")(random, n)["x"] * (1 + level), "level": level}


def trials(random: Random, n: int) -> Columns:
    """A long file of response times, most of whose columns a fit does not use."""
    return {"id": np.arange(n) // 20_000,
            "condition": random.choice(["speed", "accuracy"], n),
            "stimulus": random.choice(["word", "nonword"], n),
            "x": np.round(exact("exgaussian")(random, n)["x"] / 1000, 3),
            "excluded": random.choice(["FALSE", "TRUE"], n, p=[0.98, 0.02])}


@dataclass
class Curve:
    """A model of NIST's, at coefficients and on a design of our own."""
    nist_name: str
    formula: str
    typical: list[float]
    span: tuple[float, float]
    value: Callable[..., np.ndarray]

    def __call__(self, random: Random, n: int) -> Columns:
        # Every ten rows span the design.
        x = np.interp(np.arange(n) % 10 + random.random(n), (0, 10), self.span)
        y = self.value(x, *(self.typical * random.uniform(0.85, 1.15, len(self.typical))))
        return {"x": x, "y": y + random.normal(0, 0.02 * y.std(), n)}


CURVES = {
    "boxbod": Curve("BoxBOD", "b1*(1-exp(-b2*x))", [150, 0.3], (0.5, 15),
                    lambda x, a, b: a * (1 - np.exp(-b * x))),
    "chwirut": Curve("Chwirut1", "exp(-b1*x)/(b2+b3*x)", [0.3, 0.02, 0.01], (0.2, 8),
                     lambda x, a, b, c: np.exp(-a * x) / (b + c * x)),
    "rat42": Curve("Rat42", "b1/(1+exp(b2-b3*x))", [40, 4, 0.2], (0, 45),
                   lambda x, a, b, c: a / (1 + np.exp(b - c * x))),
    "mgh09": Curve("MGH09", "b1*(x^2+x*b2)/(x^2+x*b3+b4)", [2, 3, 0.5, 4], (0.1, 12),
                   lambda x, a, b, c, d: a * x * (x + b) / (x * (x + c) + d)),
    "bennett5": Curve("Bennett5", "b1*(b2+x)^(-1/b3)", [90, 2, 0.8], (0, 15),
                      lambda x, a, b, c: a * (b + x) ** (-1 / c)),
}


def two_predictors(random: Random, n: int) -> Columns:
    x1, x2 = random.uniform(1, 20, n), random.uniform(0, 10, n)
    log_y = 3 - 0.02 * x1 * np.exp(random.uniform(0.15, 0.25) * x2)
    return {"x1": x1, "x2": x2, "y": np.exp(log_y + random.normal(0, 0.03, n))}
