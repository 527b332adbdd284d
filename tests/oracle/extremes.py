"""The generalized extreme-value and Pareto distributions, whose supports move with all of their
parameters."""

from typing import Any

import mpmath as mp
import numpy as np
from numpy import log
from scipy import special as sp

from families import MAXIMUM, Family, exact_maximum, log1mexp
from family_model import FamilyModel
from model import Array, Axis


SHAPE_UNIT = 0.3
LEAST_SHAPE = -0.99  # the program's rule, since below -1 the greatest value is a pole
GREATEST_SHAPE = 5.0  # the GEV has another at the least value, as the shape nears the sample's size


def reduced(z: Array, shape: Array) -> Array:
    """log(1 + shape z)/shape, and infinite outside the support."""
    y = shape * z
    return z * np.where(y == 0, 1, np.log1p(np.maximum(y, -1)) / y)


def expanded(y: Array, shape: Array) -> Array:
    return y * sp.exprel(shape * y)


def exact_reduced(z: Any, shape: Any) -> Any:
    return z if shape == 0 else mp.log1p(shape * z) / shape


def gev_log_pdf(x: Array, location: Array, scale: Array, shape: Array) -> Array:
    y = reduced((x - location) / scale, shape)
    return np.where(np.isinf(y), -np.inf, MAXIMUM.log_pdf(y) - shape * y - log(scale))


def exact_gev(x: Any, location: Any, scale: Any, shape: Any) -> tuple[Any, Any, Any]:
    z = (x - location) / scale
    if shape * z <= -1:
        return 0, int(z > 0), int(z < 0)
    pdf, cdf, sf = exact_maximum(exact_reduced(z, shape))
    return pdf / (scale * (1 + shape * z)), cdf, sf


def gpd_log_pdf(x: Array, scale: Array, shape: Array) -> Array:
    y = reduced(x / scale, shape)
    return np.where(np.isinf(y), -np.inf, -(1 + shape) * y - log(scale))


def exact_gpd(x: Any, scale: Any, shape: Any) -> tuple[Any, Any, Any]:
    if shape * x <= -scale:
        return 0, 1, 0
    y = exact_reduced(x / scale, shape)
    return mp.exp(-y) / (scale + shape * x), -mp.expm1(-y), mp.exp(-y)


class ExtremesModel(FamilyModel):
    sizes = (15, 25, 40, 80)
    finite_edges = ("scale",)  # above a limit of truncation, the Pareto

    def has_upper_pole(self) -> bool:
        rows = self.exact_rows
        return len(rows) > 0 and (self.z is not None or self.sample.lower.argmax() in rows)

    def axis_of(self, i: int) -> Axis:
        if self.names[i].startswith("scale"):  # a double holds its second derivative so far down
            return Axis("log", 0, self.truth[i], least=-320)
        if self.names[i] != "shape":
            return super().axis_of(i)
        least = np.arcsinh(LEAST_SHAPE / SHAPE_UNIT) if self.has_upper_pole() else -8
        most = np.arcsinh(GREATEST_SHAPE / SHAPE_UNIT) if self.has_lower_pole() else 8
        return Axis("real", 0, SHAPE_UNIT, least, most)

    def has_lower_pole(self) -> bool:
        return self.base == "gev" and len(self.exact_rows) > 0

    def is_near_pole(self, theta: Array) -> bool:
        return (self.has_upper_pole() and theta[-1] < -0.97) or self.is_in_pole(theta)

    def is_in_pole(self, theta: Array) -> bool:
        """With delayed entry a smaller shape makes one, as the scale shrinks onto a value."""
        if not self.has_lower_pole():
            return False
        location, scale, shape = self.law(theta, self.z)[1]
        gaps = (self.sample.lower - location)[self.exact_rows]
        return shape > 0.8 * GREATEST_SHAPE or max(abs(gaps).min(), scale) < 1e-4 * self.spread

    def is_at_range_limit(self, theta: Array) -> bool:
        return abs(theta[-1]) > 50 or bool(abs(self.coordinates(theta)).max() > 100)

    def draw(self, random: np.random.Generator, count: int) -> Array:
        """A quarter have the upper end just above the values, where basins are narrow."""
        u = super().draw(random, count)
        theta = np.stack([axis.value(u[::4, i]) for i, axis in enumerate(self.axes)], axis=-1)
        theta[:, -1] = -random.choice([0.6, 0.9, 0.99], len(theta))
        shift, law = self.law(theta.T[:, :, None], self.z)
        rows = np.isfinite(self.sample.lower)
        room = law[-2] / -law[-1] + (law[0] if self.base == "gev" else 0)
        x, margin = self.sample.lower - shift, 0.1 * (1 + theta[:, -1])
        if self.base == "gev":
            change = (x - room)[:, rows].max(axis=1) + margin * self.spread
        else:
            change = log((x / room)[:, rows].max(axis=1)) + margin
        u[::4] = np.nan_to_num(self.coordinates(self.move(theta, change)))
        return u


class GevModel(ExtremesModel):
    own_family = Family(
        ("location", "scale", "shape"), (), False, gev_log_pdf,
        lambda x, location, scale, shape: MAXIMUM.log_cdf(reduced((x - location) / scale, shape)),
        lambda x, location, scale, shape: MAXIMUM.log_sf(reduced((x - location) / scale, shape)),
        exact_gev,
        lambda p, location, scale, shape: location + scale * expanded(MAXIMUM.quantile(p), shape))

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        return [unit * random.uniform(-2, 8), unit, random.uniform(-0.45, 0.5)]


class GpdModel(ExtremesModel):
    own_family = Family(
        ("scale", "shape"), (0,), True, gpd_log_pdf,
        lambda x, scale, shape: log1mexp(-reduced(x / scale, shape)),
        lambda x, scale, shape: -reduced(x / scale, shape), exact_gpd,
        lambda p, scale, shape: scale * expanded(-np.log1p(-p), shape))

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        return [unit, random.uniform(-0.4, 0.7)]
