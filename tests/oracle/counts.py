"""The Poisson, negative binomial and binomial distributions.

Their tails are incomplete gamma and beta functions, which run smoothly through the whole numbers
from -1 on. So their quantiles here are real numbers, and the program's are those rounded up.
"""

from typing import Any

import mpmath as mp
import numpy as np
from numpy import log
from scipy import special as sp

from families import Family, Function, root_of, stirling_remainder
from family_model import FamilyModel, between
from model import Array, Axis
from sample_model import Sample

TRIALS = 12


def count_family(names: tuple[str, ...], link: str, axis: Axis, log_pdf: Function, cdf: Function,
                 sf: Function, exact_pdf: Function) -> Family:
    """`axis` spans the real quantiles."""
    top = axis.origin + axis.unit if axis.kind == "logit" else np.inf

    def tail(function: Function, below: float) -> Function:
        return lambda x, *law: log(np.where(x <= -1, below,
                                            np.where(x >= top, 1 - below, function(x, *law))))

    def exact(x: Any, *law: Any) -> tuple[Any, Any, Any]:
        lower = mp.fsum(exact_pdf(mp.mpf(k), *law) for k in range(int(min(x, top)) + 1))
        return exact_pdf(x, *law) if 0 <= x <= top else 0, lower, max(1 - lower, 0)

    def quantile(p: Array, *law: Array) -> Array:
        return axis.value(root_of(lambda u: family.log_odds(axis.value(u), *law) - sp.logit(p),
                                  axis.coordinate(law[0] * (top if top < np.inf else 1) - 0.5)))

    family = Family(names, (), False, log_pdf, tail(cdf, 0), tail(sf, 1), exact, quantile,
                    exact_pdf, link)
    return family


class CountModel(FamilyModel):
    is_discrete = True
    unsuited = ("rounded",)
    quantiles = Axis("log", -1)

    def __init__(self, name: str, sample: Sample, truth: list[float]) -> None:
        super().__init__(name, sample, truth)
        self.finite_edges = tuple(self.names[:self.rest]) if sample.covariate is None else ()

    def axis_of(self, i: int) -> Axis:
        if self.is_probability(i):
            return Axis("logit", least=-25, most=25)
        axis = super().axis_of(i)
        most = 12 if self.names[i] == "size" else 60
        return Axis("log", 0, axis.unit, -60, most) if axis.kind == "log" else axis

    def axis_of_quantile(self, typical: float) -> Axis:
        return self.quantiles


class PoissonModel(CountModel):
    own_family = count_family(
        ("mean",), "exp", CountModel.quantiles,
        lambda x, mean: x * log(mean) - mean - sp.gammaln(x + 1),
        lambda x, mean: sp.gammaincc(x + 1, mean), lambda x, mean: sp.gammainc(x + 1, mean),
        lambda x, mean: mean ** x * mp.exp(-mean) / mp.factorial(x))

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        return [between(0.1, 100, random)]

    def hold_quantile(self, theta: Array, p: Array, x: Array, z: float) -> Array:
        return self.move_lead(theta, sp.gammainccinv(x + 1, p), z)


def negative_binomial_log_pdf(x: Array, mean: Array, size: Array) -> Array:
    """The Poisson's, and what vanishes as the size grows."""
    return (x * log(mean) - sp.gammaln(x + 1) - (x + size) * np.log1p(mean / size)
            + (x + size - 0.5) * np.log1p(x / size) - x
            + stirling_remainder(x + size) - stirling_remainder(size))


def exact_negative_binomial(x: Any, mean: Any, size: Any) -> Any:
    return (mp.rf(size, x) / mp.factorial(x) * (mean / (mean + size)) ** x
            * (size / (mean + size)) ** size)


def negative_binomial_sf(x: Array, mean: Array, size: Array) -> Array:
    return np.where(mean > 1e4 * size, 1 - sp.betainc(size, x + 1, size / (size + mean)),
                    sp.betainc(x + 1, size, mean / (size + mean)))


class NegativeBinomialModel(CountModel):
    own_family = count_family(
        ("mean", "size"), "exp", CountModel.quantiles, negative_binomial_log_pdf,
        lambda x, mean, size: sp.betainc(size, x + 1, size / (size + mean)), negative_binomial_sf,
        exact_negative_binomial)
    sizes = (15, 25, 40, 80)

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        return [between(0.7, 40, random), between(0.4, 8, random)]

    def hold_quantile(self, theta: Array, p: Array, x: Array, z: float) -> Array:
        size = theta[..., -1]
        odds = sp.betaincinv(x + 1, size, 1 - p) / sp.betaincinv(size, x + 1, p)
        return self.move_lead(theta, size * odds, z)


class BinomialModel(CountModel):
    quantiles = Axis("logit", -1, TRIALS + 1)
    own_family = count_family(
        ("probability",), "logistic", quantiles,
        lambda x, p: log(sp.comb(TRIALS, x)) + x * log(p) + (TRIALS - x) * np.log1p(-p),
        lambda x, p: sp.betainc(TRIALS - x, x + 1, 1 - p),
        lambda x, p: sp.betainc(x + 1, TRIALS - x, p),
        lambda x, p: mp.binomial(TRIALS, x) * p ** x * (1 - p) ** (TRIALS - x))

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        return [sp.expit(random.uniform(-5, 5))]

    def hold_quantile(self, theta: Array, p: Array, x: Array, z: float) -> Array:
        return self.move_lead(theta, sp.betaincinv(x + 1, TRIALS - x, 1 - p), z)
