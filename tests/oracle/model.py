"""What the judge needs of a model: coordinates, a criterion, and ways to hold a quantity fixed."""

from dataclasses import dataclass
from typing import Any, Callable, Optional

import numpy as np
from scipy import special

Array = Any  # of NumPy. Parameters lie along the last axis.
LEVEL = 0.95
CHI_SQUARE_RISE = special.ndtri((1 + LEVEL) / 2) ** 2 / 2
FREE = -1  # in place of a target's index: nothing is held


def f_rise(rows: float, coefficients: int) -> float:
    degrees = rows - coefficients
    return rows / 2 * np.log1p(special.stdtrit(degrees, (1 + LEVEL) / 2) ** 2 / degrees)


@dataclass
class Axis:
    """Maps a coordinate, near 0 at ordinary values, onto a domain.

    Every kind is logarithmic far out, which straightens the valleys that run to infinity.
    """

    kind: str  # "real", "log" or "logit"
    origin: float = 0
    unit: float = 1  # negative where the domain lies below the origin
    least: float = -690
    most: float = 690

    def value(self, u: Array) -> Array:
        u = np.minimum(np.maximum(u, self.least), self.most)
        if self.kind == "logit":
            return self.origin + self.unit * special.expit(u)
        return self.origin + self.unit * (np.sinh(u) if self.kind == "real" else np.exp(u))

    def coordinate(self, value: Array) -> Array:
        z = (value - self.origin) / self.unit
        if self.kind == "real":
            u = np.arcsinh(z)
        else:
            u = np.log(np.maximum(z, 0))
            if self.kind == "logit":
                u = u - np.log(np.maximum(1 - z, 0))
        return np.clip(u, self.least, self.most).astype(float)

    def holds(self, value: Array) -> Array:
        return self.kind == "real" or (value - self.origin) / self.unit >= 0


@dataclass
class Target:
    """A parameter or a derived quantity."""

    name: str
    axis: Axis
    of: Callable[[Array], Array]
    hold: Callable[[Array, Array], Array]  # moves parameters to where the target has a value
    is_whole: bool = False  # the program reports the next whole number above it


class Model:
    """A negative log-likelihood, evaluated at many points at once."""

    names: list[str]
    axes: list[Axis]
    searched: list[int]  # the other parameters have closed forms
    targets: list[Target]  # the parameters in their order, and then the derived quantities
    truth: Array
    finite_edges: tuple[str, ...] = ()  # parameters that may end on a finite edge of their axis
    regression: Optional[tuple[float, int]] = None  # rows and coefficients, where `sd` is estimated
    is_rugged = False  # has many minima as a rule

    def criterion(self, theta: Array) -> Array:
        raise NotImplementedError

    def exact(self, theta: Array) -> float:
        """The criterion at one point, by mpmath."""
        raise NotImplementedError

    def draw(self, random: np.random.Generator, count: int) -> Array:
        """Coordinates to start from."""
        raise NotImplementedError

    def adopt_labelling(self, theta: Array) -> None:
        """From now on, keep to the labelling that these parameters have."""

    def settled(self, u: Array, held: Array, at: Array) -> Array:
        """Starts for each row's profile that are no worse than these."""
        return u

    def through_infinity(self, theta: Array) -> Optional[Array]:
        """The twin of a remote point on the other side of infinity, which no axis may reach."""
        return None

    def is_separated(self) -> bool:
        """Whether the data alone prove that there is no optimum."""
        return False

    def is_near_pole(self, theta: Array) -> bool:
        return False

    def is_in_pole(self, theta: Array) -> bool:
        """Near a pole that the program keeps out of regions by no rule but giving up the end."""
        return self.is_near_pole(theta)

    def is_at_range_limit(self, theta: Array) -> bool:
        """Whether a parameter has run as far as the oracle can follow it."""
        return bool((abs(np.log10(abs(theta[theta != 0]))) > 250).any())

    def is_held_by_range(self, theta: Array) -> bool:
        """Whether a real parameter stands on the oracle's own upper limit, and could go on."""
        return any(self.axes[i].kind == "real" and u >= self.axes[i].most - 1e-9
                   for i, u in zip(self.searched, self.coordinates(theta)))

    def off_edge(self, theta: Array) -> Array:
        """A point like this one, at which the criterion has a value and not only a limit."""
        return theta

    def is_moderate(self, theta: Array) -> bool:
        """False if a parameter that is not searched is on its way to infinity."""
        return True

    def rise(self, name: str, estimate: Array) -> float:
        return f_rise(*self.regression) if self.regression else CHI_SQUARE_RISE

    def parameter_targets(self) -> list[Target]:
        def target(i: int) -> Target:
            def hold(theta: Array, value: Array) -> Array:
                theta[..., i] = value
                return theta
            return Target(self.names[i], self.axes[i], lambda theta: theta[..., i], hold)
        return [target(i) for i in range(len(self.names))]

    def within_axes(self, theta: Array) -> Array:
        return np.array([axis.value(axis.coordinate(x)) for axis, x in zip(self.axes, theta)])

    def coordinates(self, theta: Array) -> Array:
        return np.stack([self.axes[i].coordinate(theta[..., i]) for i in self.searched], axis=-1)

    def parameters(self, u: Array, held: Array, at: Array) -> Array:
        """`u` has points by row, and each row holds its own target `held` at the value `at`."""
        theta = np.zeros(u.shape[:-1] + (len(self.names),))
        for k, i in enumerate(self.searched):
            theta[..., i] = self.axes[i].value(u[..., k])
        for index in set(held.tolist()) - {FREE}:
            rows = held == index
            moved = self.targets[index].hold(theta[rows], at[rows, None])
            if index >= len(self.names):
                for i in self.searched:
                    moved[np.logical_not(self.axes[i].holds(moved[..., i]))] = np.nan
            theta[rows] = moved
        return theta

    def evaluate(self, u: Array, held: Array, at: Array) -> tuple[Array, Array]:
        """The criterion, infinite where it has no value, and the parameters."""
        theta = self.parameters(u, held, at)
        value = self.criterion(theta)
        return np.where(np.isfinite(value), value, np.inf), theta


@dataclass
class Case:
    """A plan and its data for the program, and the same problem for the oracle."""

    columns: dict[str, Array]
    plan: list[str]  # lines of TOML with dotted keys
    model: Model
