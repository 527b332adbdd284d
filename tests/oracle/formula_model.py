"""A likelihood whose rows are a formula: a regression of counts or shares, or a typed density."""

from typing import Optional

import mpmath as mp
import numpy as np
from scipy import optimize

from formulas import Derived, calculate
from model import Array, Axis, Model
from sample_model import ROUNDING

RUN_OFF = 14  # a coordinate beyond which the formulas cancel


class FormulaModel(Model):
    """`helps` has rows in the first parameters. Along a direction that has a negative product with
    none of them, no row's likelihood falls."""

    def __init__(self, log_density: str, data: dict[str, Array],
                 parameters: dict[str, tuple[float, Axis]], derived: dict[str, Derived],
                 helps: Optional[Array] = None) -> None:
        self.log_density, self.data, self.helps = log_density, data, helps
        self.symbols = list(parameters)
        self.names = [name.replace("_", "[") + "]" * ("_" in name) for name in parameters]
        self.truth = np.array([value for value, _ in parameters.values()])
        self.axes = [axis for _, axis in parameters.values()]
        self.searched = list(range(len(parameters)))
        self.finite_edges = tuple(name for name, axis in zip(self.names, self.axes)
                                  if axis.kind == "logit")
        self.targets = self.parameter_targets() + [
            each.target(name, self.symbols, self.truth) for name, each in derived.items()]

    def criterion(self, theta: Array) -> Array:
        terms = calculate(self.log_density, self.data | {
            name: theta[..., i, None] for i, name in enumerate(self.symbols)})
        return (ROUNDING * abs(terms) - terms).sum(axis=-1)

    def exact(self, theta: Array) -> float:
        values = {name: mp.mpf(float(value)) for name, value in zip(self.symbols, theta)}
        rows = [{name: mp.mpf(float(value)) for name, value in zip(self.data, row)}
                for row in zip(*self.data.values())]
        return -float(sum(calculate(self.log_density, values | row, mp) for row in rows))

    def draw(self, random: np.random.Generator, count: int) -> Array:
        width = random.choice([0.3, 1, 3], (count, 1))
        return self.coordinates(self.truth) + width * random.normal(size=(count, len(self.names)))

    def is_separated(self) -> bool:
        """Albert and Anderson's (1984) condition, as a linear program."""
        if self.helps is None:
            return False
        helps = self.helps / abs(self.helps).max(axis=0)
        best = optimize.linprog(-helps.sum(axis=0), -helps, np.zeros(len(helps)), bounds=(-1, 1))
        return best.fun < -1e-6

    def is_at_range_limit(self, theta: Array) -> bool:
        return any(axis.kind != "logit" and abs(u) > RUN_OFF - 2
                   for axis, u in zip(self.axes, self.coordinates(theta)))

    def off_edge(self, theta: Array) -> Array:
        return self.within_axes(theta)
