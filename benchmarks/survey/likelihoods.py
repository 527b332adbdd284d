"""Simulated data for counts, extremes, mixtures and choices."""

from collections.abc import Callable

import numpy as np
from scipy import special, stats

from samples import Columns, Random, Recipe

COVARIATES = [f"x{k}" for k in range(1, 11)]
MANY_COVARIATES = [f"x{k}" for k in range(1, 51)]


def regression(draw: Callable[[Random, np.ndarray], np.ndarray],
               covariates: list[str] = COVARIATES) -> Recipe:
    """`draw` gives the responses from the linear predictor."""
    def recipe(random: Random, n: int) -> Columns:
        columns = {name: random.normal(random.uniform(-1, 1), 1, n) for name in covariates}
        linear = sum(random.uniform(-0.3, 0.3) * x for x in columns.values())
        return columns | {"y": draw(random, random.uniform(-0.5, 1) + np.asarray(linear))}
    return recipe


poisson = regression(lambda random, linear: random.poisson(np.exp(linear)))
logistic = regression(lambda random, linear: random.binomial(1, special.expit(linear)))
overdispersed = regression(
    lambda random, linear: random.negative_binomial(2, 2 / (2 + np.exp(linear))))
wide_normal = regression(lambda random, linear: random.normal(linear), MANY_COVARIATES)


def wide_lifetimes(random: Random, n: int) -> Columns:
    """Weibull lives, of which about a third are censored."""
    columns = regression(lambda random, linear: np.exp(linear) * random.weibull(1.5, n),
                         MANY_COVARIATES)(random, n)
    lives = columns["y"]
    limits = random.exponential(3 * np.median(lives), n)
    return columns | {"y": np.minimum(lives, limits), "event": lives <= limits}


def maxima(random: Random, n: int) -> Columns:
    return {"x": stats.genextreme.rvs(random.uniform(-0.25, 0.2), random.uniform(20, 40),
                                      random.uniform(2, 6), size=n, random_state=random)}


def excesses(random: Random, n: int) -> Columns:
    return {"x": stats.genpareto.rvs(random.uniform(0.05, 0.4), 0, random.uniform(2, 6), size=n,
                                     random_state=random)}


def two_normals(random: Random, n: int) -> Columns:
    is_second = random.random(n) < random.uniform(0.3, 0.7)
    return {"x": np.where(is_second, random.normal(random.uniform(72, 85), 7, n),
                          random.normal(55, 5, n))}


def choices(random: Random, n: int) -> Columns:
    """From the middle of the boundary, the time and the choice are independent."""
    drift, boundary = random.uniform(0.5, 2), random.uniform(1, 1.8)
    times = np.geomspace(0.004, 12, 2000) * boundary ** 2
    k = np.arange(1, 200, 2)[:, None]
    rates = (drift ** 2 + (np.pi * k / boundary) ** 2) / 2
    survival = (k * (-1) ** (k // 2) / rates * np.exp(-rates * times)).sum(axis=0)
    cdf = np.maximum.accumulate(1 - survival / survival[0])
    return {"x": random.uniform(0.25, 0.4) + np.interp(random.random(n), cdf, times),
            "upper": random.random(n) < special.expit(drift * boundary)}


def entering_late(random: Random, n: int) -> Columns:
    """Gompertz lives, followed for ten years from their entry."""
    rate, shape = 5e-5, random.uniform(0.08, 0.1)
    entry = random.uniform(60, 85, n)
    age = np.log(np.exp(shape * entry) + shape / rate * random.exponential(size=n)) / shape
    return {"x": np.minimum(age, entry + 10), "entry": entry, "event": age < entry + 10}
