"""The generalized gamma, Gompertz and skew-normal distributions, whose shapes take either sign."""

from typing import Any

import mpmath as mp
import numpy as np
from numpy import exp, log
from scipy import special as sp

from extremes import expanded, reduced
from families import (LOG_ROOT_2PI, NORMAL, Family, Function, exact_gamma, log1mexp,
                      stirling_remainder)
from family_model import FamilyModel, between
from model import Array, Axis

NODES, WEIGHTS = sp.roots_laguerre(24)
SHARPEST = 12  # the coordinate of a shape at which a family is as good as its limit


def prentice_log_pdf(x: Array, mu: Array, sigma: Array, q: Array) -> Array:
    w = (log(x) - mu) / sigma
    y = q * w
    bend = np.where(abs(y) < 1e-3, 1 / 2 + y * (1 / 6 + y * (1 / 24 + y / 120)),
                    (np.expm1(y) - y) / (y * y))
    return -w * w * bend - stirling_remainder(1 / np.square(q)) - LOG_ROOT_2PI - log(sigma * x)


def prentice_tail(side: int) -> Function:
    def tail(x: Array, mu: Array, sigma: Array, q: Array) -> Array:
        w, k = np.broadcast_arrays((log(x) - mu) / sigma, 1 / np.square(q))
        log_y, is_lower = log(k) + q * w, np.broadcast_to(side * q < 0, w.shape)
        mass = np.empty(w.shape)
        for rows, function in ((is_lower, sp.gammainc), (~is_lower, sp.gammaincc)):
            mass[rows] = log(function(k[rows], (k * exp(q * w))[rows]))
        tiny = k * log_y - sp.gammaln(k + 1)
        mass = np.where(log_y < -40, np.where(is_lower, tiny, log1mexp(tiny)), mass)
        return np.where(abs(q) < 1e-5, sp.log_ndtr(-side * (w + q * (w * w + 2) / 6)), mass)
    return tail


def prentice_quantile(p: Array, mu: Array, sigma: Array, q: Array) -> Array:
    k, lower, z = 1 / np.square(q), np.where(q > 0, p, 1 - p), sp.ndtri(p)
    tiny = (log(lower) + sp.gammaln(k + 1)) / k
    w = np.where(tiny < -40, tiny - log(k), log(sp.gammaincinv(k, lower) / k)) / q
    return exp(mu + sigma * np.where(abs(q) < 1e-5, z - q * (z * z + 2) / 6, w))


def exact_prentice_pdf(x: Any, mu: Any, sigma: Any, q: Any) -> Any:
    k, y = q ** -2, min(q * (mp.log(x) - mu) / sigma, 1000)
    return abs(q) / (sigma * x) * mp.exp(k * (mp.log(k) + y - mp.exp(y)) - mp.loggamma(k))


def exact_prentice(x: Any, mu: Any, sigma: Any, q: Any) -> tuple[Any, Any, Any]:
    y = mp.exp(min(q * (mp.log(x) - mu) / sigma, 1000))
    _, lower, upper = exact_gamma(y, q * q, q ** -2)
    return exact_prentice_pdf(x, mu, sigma, q), *((lower, upper) if q > 0 else (upper, lower))


class GeneralizedGammaModel(FamilyModel):
    own_family = Family(("mu", "sigma", "q"), (), True, prentice_log_pdf, prentice_tail(-1),
                        prentice_tail(1), exact_prentice, prentice_quantile, exact_prentice_pdf)
    sizes = (25, 40, 80)

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        return [np.log(unit), between(0.2, 1.2, random), random.uniform(-1, 1.5)]

    def axis_of(self, i: int) -> Axis:
        if self.names[i] == "q":
            return Axis("real", 0, 1, -SHARPEST, SHARPEST)
        return super().axis_of(i)

    def is_at_range_limit(self, theta: Array) -> bool:
        return abs(theta[-1]) > 1e3 or super().is_at_range_limit(theta)

    def hold_quantile(self, theta: Array, p: Array, x: Array, z: float) -> Array:
        """Near a limit `mu` is an end of the support, and must stay where it is."""
        mu, _, q = self.law(np.moveaxis(theta, -1, 0), z)[1]
        sigma = (log(x) - mu) / log(prentice_quantile(p, 0, 1 / (1 + abs(q)), q)) / (1 + abs(q))
        theta[..., -2] = np.where((abs(q) > 10) & (sigma > 0), sigma, theta[..., -2])
        return super().hold_quantile(theta, p, x, z)

    def draw(self, random: np.random.Generator, count: int) -> Array:
        """The first are near the limits: powers that end at the greatest or least value."""
        u = super().draw(random, count)
        x = log(np.where(np.isfinite(self.sample.upper), self.sample.upper, self.sample.lower))
        x = x - self.law(self.truth, self.z)[1][0]
        for row, q in enumerate((60, -60, 6, -6)):
            extreme = np.max if q > 0 else np.min
            edge = extreme(x)
            theta = self.move(self.truth.copy(), edge)
            for level in (0, 1) if self.sample.level is not None else ():
                theta[level] += extreme(x[self.z == level]) - edge
            theta[-2:] = abs((edge - x.mean()) / q), q
            u[row] = self.coordinates(theta)
        return u


def exact_gompertz(x: Any, rate: Any, shape: Any) -> tuple[Any, Any, Any]:
    growth = min(shape * x, 1000)
    hazard = rate * (mp.expm1(growth) / shape if shape else x)
    return rate * mp.exp(growth - hazard), -mp.expm1(-hazard), mp.exp(-hazard)


class GompertzModel(FamilyModel):
    own_family = Family(
        ("rate", "shape"), (), True,
        lambda x, rate, shape: log(rate) + shape * x - rate * expanded(x, shape),
        lambda x, rate, shape: log1mexp(-rate * expanded(x, shape)),
        lambda x, rate, shape: -rate * expanded(x, shape), exact_gompertz,
        lambda p, rate, shape: reduced(-np.log1p(-p) / rate, shape), link="exp")
    finite_edges = ("rate",)  # below a limit of truncation

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        return [between(1e-4, 5, random) / unit, 1 / unit]

    def axis_of(self, i: int) -> Axis:
        return Axis("real", 0, self.truth[i]) if self.names[i] == "shape" else super().axis_of(i)

    def hold_quantile(self, theta: Array, p: Array, x: Array, z: float) -> Array:
        return self.move_lead(theta, -np.log1p(-p) / expanded(x, theta[..., -1]), z)


def skew_log_cdf(z: Array, shape: Array) -> Array:
    """In the short tail Owen's T cancels, and Gauss-Laguerre quadrature takes its place."""
    z, shape = np.broadcast_arrays(z, shape)
    mass = np.array(log(sp.ndtr(z) - 2 * sp.owens_t(z, shape)))
    rows = (z < 0) & (shape * z < -3)
    z, shape = z[rows], shape[rows]
    t = shape[:, None] ** 2 + 2 * NODES / z[:, None] ** 2
    mass[rows] = (log(1 / ((1 + t) * np.sqrt(t)) @ WEIGHTS / (np.pi * z * z))
                  - z * z * (1 + shape * shape) / 2)
    return mass


def exact_skew_pdf(x: Any, location: Any, scale: Any, shape: Any) -> Any:
    z = (x - location) / scale
    return 2 * mp.npdf(z) * mp.ncdf(shape * z) / scale


def exact_skew(x: Any, location: Any, scale: Any, shape: Any) -> tuple[Any, Any, Any]:
    """The tail beyond x is the integral of the density, taken away from the location."""
    z = (x - location) / scale
    side = 1 if z > 0 else -1
    with mp.workdps(20):
        top = exact_skew_pdf(z, 0, 1, shape)
        step = side / (1 + abs(z) + (abs(shape) * (1 + abs(shape * z)) if side * shape < 0 else 0))
        far = top * abs(step) * mp.quad(
            lambda t: exact_skew_pdf(z + step * t, 0, 1, shape) / top,
            sorted({0, min(1, 3 / (1 + abs(step * shape))), 4, 50}), method="gauss-legendre",
            maxdegree=4)
    return top / scale, *((1 - far, far) if z > 0 else (far, 1 - far))


class SkewNormalModel(FamilyModel):
    own_family = Family(
        ("location", "scale", "shape"), (), False,
        lambda x, location, scale, shape: (NORMAL.log_pdf((x - location) / scale) + log(2 / scale)
                                           + sp.log_ndtr(shape * (x - location) / scale)),
        lambda x, location, scale, shape: skew_log_cdf((x - location) / scale, shape),
        lambda x, location, scale, shape: skew_log_cdf((location - x) / scale, -shape),
        exact_skew, exact_pdf=exact_skew_pdf)
    sizes = (25, 40, 80)

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        return [unit * random.uniform(-2, 8), unit, random.uniform(-4, 4)]

    def axis_of(self, i: int) -> Axis:
        if self.names[i] == "shape":
            return Axis("real", 0, 1, -SHARPEST, SHARPEST)
        return super().axis_of(i)

    def is_at_range_limit(self, theta: Array) -> bool:
        return abs(theta[-1]) > 1e3 or super().is_at_range_limit(theta)

    def draw(self, random: np.random.Generator, count: int) -> Array:
        """The first four are near the half-normal limits. Every other has its skew reversed."""
        u = super().draw(random, count)
        theta = self.parameters(u[None], np.array([-1]), np.zeros(1))[0]
        turn = 1.6 * theta[::2, -2] * np.sin(np.arctan(theta[::2, -1]))
        theta[::2] = self.move(theta[::2], turn)
        theta[::2, -1] *= -1
        x = np.where(np.isfinite(self.sample.upper), self.sample.upper, self.sample.lower)
        x = x - self.law(self.truth, self.z)[1][0]
        for row, (edge, shape) in enumerate(zip([x.min(), x.max()] * 2, (40, -40, 2e3, -2e3))):
            scale = np.sqrt(np.mean((x - edge) ** 2))
            theta[row] = self.move(self.truth.copy(), edge - 2 * scale / shape)
            theta[row, -2:] = scale, shape
        return self.coordinates(theta)
