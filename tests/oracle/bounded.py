"""The beta and uniform distributions."""

from typing import Any

import mpmath as mp
import numpy as np
from numpy import log
from scipy import special as sp

from families import Family, root_of
from family_model import FamilyModel, between
from model import Array, Axis
from sample_model import Sample


def shapes(mean: Array, precision: Array) -> tuple[Array, Array]:
    return mean * precision, (1 - mean) * precision


def beta_log_pdf(x: Array, mean: Array, precision: Array) -> Array:
    a, b = shapes(mean, precision)
    return (a - 1) * log(x) + (b - 1) * np.log1p(-x) - sp.betaln(a, b)


def exact_beta_pdf(x: Any, mean: Any, precision: Any) -> Any:
    a, b = shapes(mean, precision)
    return x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)


def exact_beta(x: Any, mean: Any, precision: Any) -> tuple[Any, Any, Any]:
    if not 0 < x < 1:
        return 0, int(x >= 1), int(x <= 0)
    a, b = shapes(mean, precision)
    return (exact_beta_pdf(x, mean, precision), mp.betainc(a, b, 0, x, regularized=True),
            mp.betainc(b, a, 0, 1 - x, regularized=True))


class BetaModel(FamilyModel):
    own_family = Family(
        ("mean", "precision"), (), False, beta_log_pdf,
        lambda x, *law: log(sp.betainc(*shapes(*law), np.clip(x, 0, 1))),
        lambda x, *law: log(sp.betainc(*shapes(*law)[::-1], np.clip(1 - x, 0, 1))), exact_beta,
        lambda p, *law: sp.betaincinv(*shapes(*law), p), exact_beta_pdf, "logistic")
    finite_edges = ("mean",)  # beside a limit of truncation

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        mean = sp.expit(random.uniform(-5, 5))
        return [mean, between(0.8, 20, random) / min(mean, 1 - mean)]

    def axis_of(self, i: int) -> Axis:
        if self.is_probability(i):
            return Axis("logit", least=-25, most=25)
        axis = super().axis_of(i)
        return Axis("log", 0, axis.unit, -30, 10) if axis.kind == "log" else axis

    def axis_of_quantile(self, typical: float) -> Axis:
        return Axis("logit", least=-300, most=25)

    def hold_quantile(self, theta: Array, p: Array, x: Array, z: float) -> Array:
        def miss(u: Array) -> Array:
            return sp.logit(p) - self.family.log_odds(x, sp.expit(u), theta[..., -1])
        return self.move_lead(theta, sp.expit(root_of(miss, np.clip(sp.logit(x), -8, 8))), z)


def share(x: Array, low: Array, high: Array) -> Array:
    return np.clip((x - low) / (high - low), 0, 1)


def exact_uniform(x: Any, low: Any, high: Any) -> tuple[Any, Any, Any]:
    cdf = min(max((x - low) / (high - low), 0), 1)
    return (low <= x <= high) / (high - low), cdf, 1 - cdf


class UniformModel(FamilyModel):
    own_family = Family(
        ("low", "high"), (), False,
        lambda x, low, high: np.where((low <= x) & (x <= high), -log(high - low), -np.inf),
        lambda x, low, high: log(share(x, low, high)),
        lambda x, low, high: log(share(x, high, low)), exact_uniform,
        lambda p, low, high: low + p * (high - low))
    # Truncation hides an end, and one that is a formula has no profile.
    unsuited = ("truncated-once", "truncated-twice", "delayed-entry", "covariate")

    def __init__(self, name: str, sample: Sample, truth: list[float]) -> None:
        super().__init__(name, sample, truth)
        self.finite_edges = tuple(self.names)

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        low = unit * random.uniform(-6, 8)
        return [low, low + 4 * unit]

    def axis_of(self, i: int) -> Axis:
        if self.names[i] == "high":
            return Axis("log", self.sample.lower.max(), self.spread, -22, 12)
        rows = slice(None) if self.z is None else self.z == i
        return Axis("log", self.sample.upper[rows].min(), -self.spread, -22, 12)

    def sharp_edges(self) -> list[int]:
        return [i for i in self.searched
                if self.axes[i].origin in self.sample.lower[self.exact_rows]]

    def hold_quantile(self, theta: Array, p: Array, x: Array, z: float) -> Array:
        """From the narrowest support that has this quantile, the gap of `high` widens it."""
        width = np.maximum((x - self.axes[0].origin) / p, (self.axes[-1].origin - x) / (1 - p))
        width = width + theta[..., -1] - self.axes[-1].origin
        theta[..., 0], theta[..., -1] = x - p * width, x + (1 - p) * width
        return theta
