"""The likelihood of a sample: censored, counted, truncated, shifted or with a covariate."""

from dataclasses import dataclass
from typing import Any, Optional

import mpmath as mp
import numpy as np
from scipy import optimize, stats

from families import FAMILIES, Family, log1mexp
from model import CHI_SQUARE_RISE, LEVEL, Array, Axis, Model, Target

# Each term's rounding error is added to the criterion, so that no search can profit from it.
ROUNDING = 1e-14
SUNK = 7  # the coordinate of a shift that is a thousand spreads below the data
POLE_BELOW_SHAPE_1 = ("weibull", "gamma", "loglogistic")


@dataclass
class Sample:
    lower: Array  # equal to `upper` for an exact value, and infinite at an open end
    upper: Array
    count: Array
    window: tuple[Array, float] = (-np.inf, np.inf)  # with delayed entry, a lower end for each row
    covariate: Optional[Array] = None  # the first parameter, through its link, is a + b*z
    level: Optional[Array] = None  # 0 or 1: the first parameter is `per` level
    choice: Optional[Array] = None  # 0 or 1: a further argument of the density, but not of tails
    threshold: float = 0  # a fixed shift


def sharp_edge_rise(ratio: float, events: float) -> float:
    """Covers an error that is a unit exponential plus `ratio` times a unit normal."""
    pure = -np.log(1 - LEVEL)

    def excess(rise: float) -> float:
        law = stats.exponnorm(1 / ratio, scale=ratio)
        reach = ratio * np.sqrt(2 * rise)
        above = reach if reach < ratio ** 2 else rise + ratio ** 2 / 2
        return law.cdf(above) - law.cdf(-reach) - LEVEL

    rise = optimize.brentq(excess, 1, 4) if ratio > 1e-6 else pure
    share = (rise - CHI_SQUARE_RISE) / (pure - CHI_SQUARE_RISE)
    return rise * (1 + share / (events - 1) if events > 1 else 1)


class SampleModel(Model):
    """Parameters are the shift, if any, the coefficients of the family's first, and its others."""

    own_family: Optional[Family] = None  # of a subclass that serves one family
    is_discrete = False

    def __init__(self, name: str, sample: Sample, truth: list[float]) -> None:
        self.base = name.removeprefix("shifted-")
        self.family = family = self.own_family or FAMILIES[self.base]
        self.sample = sample
        self.truth = np.array(truth)
        self.first = int(self.base != name and not sample.threshold)
        self.z = sample.covariate if sample.level is None else sample.level
        self.rest = self.first + (1 if self.z is None else 2)
        lead = family.names[0]
        leads = (["a", "b"] if sample.covariate is not None else
                 [lead] if self.z is None else [f"{lead}[A]", f"{lead}[B]"])
        self.names = ["shift"] * self.first + leads + list(family.names[1:])
        self.searched = list(range(len(self.names)))

        is_exact = sample.lower == sample.upper
        is_open = np.isinf(sample.lower), np.isinf(sample.upper)
        self.exact_rows = np.flatnonzero(is_exact)
        self.censored_rows = [np.flatnonzero(rows) for rows in
                              (*is_open, ~is_exact & ~is_open[0] & ~is_open[1]) if rows.any()]
        self.least = sample.upper.min()
        self.is_least_exact = bool((sample.upper[is_exact] == self.least).any())
        self.has_pole = bool(self.first) and self.is_least_exact
        ends = np.concatenate([sample.lower, sample.upper])
        self.spread = np.std(ends[np.isfinite(ends)]) or abs(self.least) or 1
        self.axes = [self.axis_of(i) for i in self.searched]
        self.targets = self.parameter_targets()
        self.finite_edges = {"exgaussian": ("sigma", "tau"),
                             "exponential": ("shift",)}.get(self.base, self.finite_edges)
        if self.base == "normal" and self.z is not None:
            self.regression = sample.count.sum(), 2

    def axis_of(self, i: int) -> Axis:
        name, truth = self.names[i], self.truth[i]
        if name == "shift":
            # The lognormal's pole lies behind a ridge, which the search must not cross.
            nearest = -9 if self.has_pole and self.base == "lognormal" else -22
            return Axis("log", self.least, -self.spread, nearest, 12)
        if self.first <= i < self.rest and (not self.family.link or name in ("a", "b")):
            is_pure = self.family.is_positive or self.family.link
            return Axis("real", truth, 1 if is_pure else self.spread)
        if name == "shape" and self.base in POLE_BELOW_SHAPE_1:
            # Beyond the upper limit, the gamma's density cancels.
            return Axis("log", int(self.has_pole), 1, -25 if self.has_pole else -690, 14)
        if self.base == "student" and name == "scale":
            return Axis("log", 0, truth, least=-7)  # there is a pole at each value as `df` vanishes
        if name in ("df", "sigma", "tau"):
            return Axis("log", 0, truth, -22, 14)
        return Axis("log", 0, truth)

    def law(self, theta: Any, z: Any, library: Any = np) -> tuple[Any, list[Any]]:
        """The shift and the family's parameters, from a list of coefficients."""
        lead = theta[self.first]
        if self.sample.level is not None:
            lead = lead * (1 - z) + theta[self.first + 1] * z
        elif self.z is not None:
            lead = self.family.lead_at(lead + theta[self.first + 1] * z, library)
        return theta[0] if self.first else self.sample.threshold, [lead, *theta[self.rest:]]

    def log_mass(self, lower: Array, upper: Array, shift: Array, law: list[Array]) -> Array:
        """Of intervals that are all open on the same side, or all closed; and its error."""
        def tail(function: Any, x: Array, below_support: float) -> Array:
            if not self.family.is_positive:
                return function(x, *law)
            return np.where(x - shift <= 0, below_support, function(abs(x - shift), *law))

        cdf, sf = self.family.log_cdf, self.family.log_sf
        if np.isinf(lower[0]) or np.isinf(upper[0]):
            mass = tail(cdf, upper, -np.inf) if np.isinf(lower[0]) else tail(sf, lower, 0)
            return mass, abs(mass)
        large, small = tail(cdf, upper, -np.inf), tail(cdf, lower, -np.inf)
        is_high = small > -1e-3
        if is_high.any():
            large = np.where(is_high, tail(sf, lower, 0), large)
            small = np.where(is_high, tail(sf, upper, 0), small)
        return large + log1mexp(small - large), (1 + abs(large)) / -np.expm1(small - large)

    def criterion(self, theta: Array) -> Array:
        sample = self.sample
        columns = [theta[..., i, None] for i in self.searched]

        def law_of(rows: Array) -> tuple[Any, list[Any]]:
            return self.law(columns, None if self.z is None else self.z[rows])

        rows = self.exact_rows
        shift, law = law_of(rows)
        choice = [] if sample.choice is None else [sample.choice[rows]]
        terms = self.family.log_pdf(sample.lower[rows] - shift, *law, *choice)
        total = (ROUNDING * abs(terms) - terms) @ sample.count[rows]
        for rows in self.censored_rows:
            mass, error = self.log_mass(sample.lower[rows], sample.upper[rows], *law_of(rows))
            total = total + (ROUNDING * error - mass) @ sample.count[rows]
        lower, upper = np.broadcast_arrays(np.atleast_1d(sample.window[0]), sample.window[1])
        if np.isfinite([lower, upper]).any():
            mass, error = self.log_mass(lower, upper, *self.law(columns, None))
            total = total + ((ROUNDING * error + mass) * sample.count).sum(axis=-1)
        return total

    def exact(self, theta: Array) -> float:
        coefficients = [mp.mpf(float(value)) for value in theta]

        def log_likelihood(lower: float, upper: float, row: int) -> Any:
            shift, law = self.law(coefficients, None if self.z is None else float(self.z[row]), mp)

            def at(x: float) -> tuple[Any, Any, Any]:
                if x == np.inf:
                    return 0, 1, 0
                if x == -np.inf or (self.family.is_positive and x <= shift):
                    return 0, 0, 1
                return self.family.exact(mp.mpf(x) - shift, *law)

            if lower == upper and self.family.exact_pdf:
                choice = [] if sample.choice is None else [int(sample.choice[row])]
                return mp.log(self.family.exact_pdf(mp.mpf(lower) - shift, *law, *choice))
            pdf, cdf, sf = at(lower)
            if lower == upper:
                return mp.log(pdf)
            return mp.log(at(upper)[1] - cdf if cdf < sf else sf - at(upper)[2])

        sample = self.sample
        entries = np.broadcast_to(sample.window[0], sample.count.shape).tolist()
        windows = {entry: log_likelihood(entry, sample.window[1], 0) for entry in set(entries)}
        return float(sum(
            count * (windows[entry] - log_likelihood(float(lower), float(upper), row))
            for row, (lower, upper, count, entry) in enumerate(
                zip(sample.lower, sample.upper, sample.count.tolist(), entries))))

    def draw(self, random: np.random.Generator, count: int) -> Array:
        width = random.choice([0.3, 1, 3], (count, 1))
        u = np.clip(self.coordinates(self.truth), -3, 3) + width * random.normal(
            size=(count, len(self.names)))
        if self.base == "exgaussian":  # a sharp edge at the least value has a narrow basin
            edge = self.truth.copy()
            edge[self.rest] = self.spread * 1e-3
            edge[:self.rest] = self.least - 3 * edge[self.rest]
            if self.sample.covariate is not None:
                edge[1] = self.truth[1]
                edge[0] = (self.sample.upper - edge[1] * self.z).min() - 3 * edge[self.rest]
            edge[-1] = self.spread
            u[0] = self.coordinates(edge)
        return u

    def is_near_pole(self, theta: Array) -> bool:
        if self.base == "student":
            return self.coordinates(theta)[self.rest] < -5
        return self.has_pole and self.base != "exponential" and self.coordinates(theta)[0] < -8

    def is_in_pole(self, theta: Array) -> bool:
        if self.base == "wald" and self.has_pole and self.z is not None:
            # A row whose own mean shrinks to its gap is a spike.
            return bool(self.law(theta, self.z)[1][0].min() < 1e-2 * self.spread)
        return self.base in ("lognormal", "student") and self.is_near_pole(theta)

    def is_at_range_limit(self, theta: Array) -> bool:
        u, limits = self.coordinates(theta), np.array([axis.most for axis in self.axes])
        has_sunk = self.first and u[0] > SUNK
        return bool(has_sunk or (u > limits - 2).any()) or super().is_at_range_limit(theta)

    def off_edge(self, theta: Array) -> Array:
        if self.base != "exgaussian":
            return theta
        theta, tiny = theta.copy(), 1e-7 * self.spread
        if theta[-2] < tiny:
            theta[:self.rest - (self.sample.covariate is not None)] -= 5 * tiny
        theta[-2:] = np.maximum(theta[-2:], tiny)
        return theta

    def sharp_edges(self) -> list[int]:
        """The parameters that the nearest value may estimate."""
        return [0] if self.base == "exponential" and self.has_pole else []

    def rise(self, name: str, estimate: Array) -> float:
        edges = [i for i in self.sharp_edges()
                 if abs(self.axes[i].origin - estimate[i]) < 1e-6 * self.spread]
        others = [i for i in self.searched if i not in edges]
        if not edges or name in (self.names[i] for i in others):
            return super().rise(name, estimate)
        # The nearest value errs by an exponential, to which the other estimates add a normal error.
        target = next(target for target in self.targets if target.name == name)
        theta = estimate.copy()
        theta[edges] += [1e-4 * self.axes[i].unit for i in edges]
        steps = np.diag([1e-6 * self.spread if i in self.sharp_edges() else
                         1e-4 * max(abs(theta[i]), self.names[i] in ("a", "b"))
                         for i in self.searched])

        def slopes(of: Any, at: Array) -> Array:
            return (of(at + steps) - of(at - steps)) / (2 * np.diag(steps))

        gradient = slopes(target.of, theta)
        hessian = np.array([slopes(self.criterion, theta + step)
                            - slopes(self.criterion, theta - step)
                            for step in steps]) / (2 * np.diag(steps)[:, None])
        normal = np.sqrt(gradient[others] @ np.linalg.solve(hessian[np.ix_(others, others)],
                                                            gradient[others]))
        ratio = normal and normal / abs(gradient / slopes(self.criterion, theta))[edges].max()
        return sharp_edge_rise(ratio, self.sample.count[self.exact_rows].sum())

    def hold_quantile(self, theta: Array, p: Array, x: Array, z: float) -> Array:
        """Moves or stretches the distribution until its quantile at `p` is `x`."""
        shift, law = self.law(np.moveaxis(theta, -1, 0), z)
        quantile = self.family.quantile_of(p, *law)
        return self.move(theta, np.log((x - shift) / quantile) if self.family.is_positive else
                         x - quantile)

    def move(self, theta: Array, change: Array) -> Array:
        """Adds to the variable, or to its logarithm if it is positive."""
        has_slope = self.sample.covariate is not None
        for i in range(self.first, self.rest - has_slope):
            if self.family.scales and not has_slope:
                theta[..., i] *= np.exp(change)
            else:
                theta[..., i] += change
        if 1 in self.family.scales:
            theta[..., self.rest] *= np.exp(change)
        return theta

    def add_quantile(self, name: str, p: float, z: float) -> None:
        def of(theta: Array) -> Array:
            shift, law = self.law(np.moveaxis(theta, -1, 0), z)
            return shift + self.family.quantile_of(p, *law)

        self.targets.append(Target(name, self.axis_of_quantile(float(of(self.truth))), of,
                                   lambda theta, x: self.hold_quantile(theta, p, x, z),
                                   self.is_discrete))

    def axis_of_quantile(self, typical: float) -> Axis:
        if self.family.is_positive and not self.first:
            return Axis("log", self.sample.threshold, typical - self.sample.threshold)
        return Axis("real", typical, self.spread)

    def add_survival(self, name: str, x: float, z: float) -> None:
        def of(theta: Array) -> Array:
            shift, law = self.law(np.moveaxis(theta, -1, 0), z)
            return np.exp(self.log_mass(np.array([x]), np.array([np.inf]), shift, law)[0]).reshape(
                theta.shape[:-1])

        # Nearer to 0 or 1 than these limits, a probability and its complement lose their digits.
        self.targets.append(Target(name, Axis("logit", least=-18, most=18), of,
                                   lambda theta, s: self.hold_quantile(theta, 1 - s, x, z)))
