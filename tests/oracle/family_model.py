"""A sample of a family that needs axes or a way to hold a quantile of its own."""

import numpy as np

from families import Family
from model import Array
from sample_model import SampleModel


def between(low: float, high: float, random: np.random.Generator) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


class FamilyModel(SampleModel):
    own_family: Family
    sizes: tuple[int, ...] = (8, 15, 30, 80)
    unsuited: tuple[str, ...] = ()  # conditions

    @staticmethod
    def true_law(unit: float, random: np.random.Generator) -> list[float]:
        raise NotImplementedError

    def move_lead(self, theta: Array, lead: Array, z: float) -> Array:
        """Gives the family's first parameter this value at `z`."""
        has_slope = self.sample.covariate is not None
        theta[..., 0] = self.family.predictor_at(lead) - theta[..., 1] * z if has_slope else lead
        return theta

    def off_edge(self, theta: Array) -> Array:
        inside = self.within_axes(np.where(theta == 0, np.exp(-30) * self.truth, theta))
        return np.where([name in self.finite_edges for name in self.names], inside, theta)

    def is_probability(self, i: int) -> bool:
        return self.family.link == "logistic" and i < self.rest and self.sample.covariate is None
