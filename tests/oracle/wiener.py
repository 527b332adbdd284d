"""First passage of a Wiener process through one of two boundaries.

Inside, time is in squares of the boundary, and `pull` is the drift times the boundary.
"""

from typing import Any, Optional

import mpmath as mp
import numpy as np
from numpy import exp, log, pi
from scipy import special as sp

from families import LOG_ROOT_2PI, Family, log1mexp, root_of
from family_model import FamilyModel, between
from model import Array, Axis

EARLY = 0.3  # before this time five images give all the digits, and after it four modes
IMAGES, MODES = range(-2, 3), range(1, 5)


def lower_log_pdf(t: Array, pull: Array, w: Array) -> Array:
    images = sum((w + 2 * k) * exp(-2 * k * (k + w) / t) for k in IMAGES)
    modes = sum(k * np.sin(k * pi * w) * exp((1 - k * k) * pi * pi / 2 * t) for k in MODES)
    return -pull * (w + pull * t / 2) + np.where(
        t < EARLY, log(images / (t * np.sqrt(t))) - w * w / (2 * t) - LOG_ROOT_2PI,
        log(pi * modes) - pi * pi / 2 * t)


def log_pdf(x: Array, drift: Array, boundary: Array, bias: Array, delay: Array,
            choice: Optional[Array] = None) -> Array:
    if choice is None:
        return np.logaddexp(*(log_pdf(x, drift, boundary, bias, delay, each) for each in (0, 1)))
    return lower_log_pdf((x - delay) / boundary ** 2, (1 - 2 * choice) * drift * boundary,
                         abs(choice - bias)) - 2 * log(boundary)


def log_tails(x: Array, drift: Array, boundary: Array, bias: Array,
              delay: Array) -> tuple[Array, Array]:
    """The cdf and survival of the time, whatever the choice."""
    t, pull, w = np.broadcast_arrays((x - delay) / boundary ** 2, drift * boundary, bias)
    is_early = t < EARLY
    cdf, sf = np.empty(t.shape), np.empty(t.shape)

    def both_ways(rows: Array) -> tuple[Array, Array, Array]:
        return t[rows], np.stack([pull[rows], -pull[rows]]), np.stack([w[rows], 1 - w[rows]])

    u, m, start = both_ways(is_early)
    way = start + 2 * np.array(IMAGES)[:, None, None]
    walds = sum(exp(side * m * way - m * start
                    + sp.log_ndtr(-np.sign(way) * (way + side * m * u) / np.sqrt(u)))
                for side in (-1, 1))
    cdf[is_early] = np.where(u > 0, log((np.sign(way) * walds).sum(axis=(0, 1))), -np.inf)
    u, m, start = both_ways(~is_early)
    k = pi * np.array(MODES)[:, None, None]
    rate = (m * m + k * k) / 2
    modes = k * np.sin(k * start) / rate * exp(-m * start - (rate - rate[0]) * u)
    sf[~is_early] = log(modes.sum(axis=(0, 1))) - rate[0, 0] * u
    return np.where(is_early, cdf, log1mexp(sf)), np.where(is_early, log1mexp(cdf), sf)


def quantile(p: Array, drift: Array, boundary: Array, bias: Array, delay: Array) -> Array:
    def miss(u: Array) -> Array:
        return np.subtract(*log_tails(exp(u), drift, boundary, bias, 0)) - sp.logit(p)
    typical = boundary ** 2 * bias * (1 - bias) / (1 + abs(drift * boundary) / 4)
    return delay + exp(root_of(miss, log(typical)))


def exact_modes(x: Any, drift: Any, boundary: Any, bias: Any, delay: Any,
                choice: int) -> tuple[Any, Any]:
    """The density and survival of one choice, from the modes alone, with digits to spare."""
    t, pull = (x - delay) / boundary ** 2, (1 - 2 * choice) * drift * boundary
    if t <= 0:
        return 0, mp.mpf(0.5)
    digits = int(30 + (1 / (2 * t) + abs(pull)) / 2)
    if digits > 1000:
        raise ArithmeticError
    with mp.workdps(digits):
        w, pdf, sf = abs(choice - bias), 0, 0
        for k in range(1, int(mp.sqrt(digits / (2 * t))) + 2):
            rate = (pull ** 2 + (k * mp.pi) ** 2) / 2
            term = mp.pi * k * mp.sinpi(k * w) * mp.exp(-pull * w - rate * t)
            pdf, sf = pdf + term, sf + term / rate
        return pdf / boundary ** 2, sf


def exact(*given: Any) -> tuple[Any, Any, Any]:
    pdf, sf = map(sum, zip(*(exact_modes(*(*given, each)) for each in (0, 1))))
    return pdf, 1 - sf, sf


def draw_choices(x: Array, law: list[Array], random: np.random.Generator) -> Array:
    drift, boundary, bias, delay = law
    odds = np.subtract(*(log_pdf(x, drift, boundary, bias, delay, each) for each in (1, 0)))
    return 1 * (random.random(len(x)) < sp.expit(odds))


class WienerModel(FamilyModel):
    own_family = Family(("drift", "boundary", "bias", "delay"), (), False, log_pdf,
                        lambda *all: log_tails(*all)[0], lambda *all: log_tails(*all)[1], exact,
                        quantile, lambda *all: exact_modes(*all)[0])
    sizes = (30, 60)
    unsuited = ("heavily-censored", "interval-censored", "rounded", "delayed-entry")

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        second = 1000 if unit > 10 else 1
        return [random.uniform(-2, 2) / np.sqrt(second), between(0.8, 2, random) * np.sqrt(second),
                random.uniform(0.3, 0.7), random.uniform(0.15, 0.5) * second]

    def axis_of(self, i: int) -> Axis:
        if i < self.rest:
            return Axis("real", 0, 2 / self.truth[self.rest])
        if self.names[i] == "delay":
            return Axis("log", self.least, -self.spread / 4, -12, 12)
        return Axis("logit", least=-12, most=12) if self.names[i] == "bias" else super().axis_of(i)

    def is_at_range_limit(self, theta: Array) -> bool:
        return min(theta[-2], 1 - theta[-2]) < 1e-4 or super().is_at_range_limit(theta)

    def hold_quantile(self, theta: Array, p: Array, x: Array, z: float) -> Array:
        """Stretches the time of the decision."""
        law = self.law(np.moveaxis(theta, -1, 0), z)[1]
        factor = np.sqrt((x - law[3]) / (quantile(p, *law) - law[3]))
        theta[..., :self.rest] /= factor[..., None]
        theta[..., self.rest] *= factor
        return theta
