"""Brute-force searches of one model: for its optima, and for points of its profiles."""

from dataclasses import dataclass
from typing import Optional

import numpy as np

from descent import descend
from model import FREE, Array, Model

KEPT_POINTS = 48  # of earlier results, as starts
ORDINARY = 3.0  # a coordinate beyond this may be on a plateau, from which no descent returns


@dataclass
class Point:
    value: float
    theta: Array
    is_settled: bool = True


@dataclass
class Probe:
    """A place on a profile."""

    target: int
    u: float  # on the target's axis
    hint: Optional[Array] = None  # coordinates to start from, besides the usual


class Search:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.random = np.random.default_rng(0)
        self.known = model.coordinates(model.truth)[None]

    def remember(self, points: list[Point]) -> None:
        found = [self.model.coordinates(point.theta) for point in points if point.value < np.inf]
        self.known = np.vstack([self.known, *found])

    def points_at(self, u: Array) -> list[Point]:
        values, theta = self.model.evaluate(u[None], np.array([FREE]), np.zeros(1))
        return [Point(*pair) for pair in zip(values[0], theta[0])]

    def descend(self, starts: Array, steps: int, reach: float = 5) -> list[Point]:
        """The lowest first."""
        ends = descend(self.model, starts, np.full(len(starts), FREE), np.zeros(len(starts)),
                       steps, reach)
        return [Point(ends.value[i], ends.theta[i], ends.is_settled[i])
                for i in np.argsort(ends.value) if ends.value[i] < np.inf]

    def minima(self, effort: int) -> list[Point]:
        """Where descents end, each value once and the lowest first."""
        draws = self.model.draw(self.random, 150 * effort)
        count = (6 if self.model.is_rugged else 3) * effort
        lowest = np.argsort([point.value for point in self.points_at(draws)])[:4 * count:4]
        points = self.descend(np.vstack([self.known[:4], draws[lowest], draws[:count]]),
                              30 + 15 * effort)
        distinct = [point for i, point in enumerate(points)
                    if i == 0 or point.value > points[i - 1].value + 1e-4]
        self.remember(distinct[:6])
        return distinct

    def is_proper(self, point: Point) -> bool:
        """Whether this is an optimum: every profile rises both ways, but towards a finite edge."""
        step, least_rise, remote = 0.25, 2e-4, 12
        model = self.model
        if not point.is_settled or model.is_near_pole(point.theta):
            return False
        u = model.coordinates(point.theta)
        probes = [Probe(i, u[k] + side * step, u) for k, i in enumerate(model.searched)
                  for side in (-1, 1)
                  if not (model.names[i] in model.finite_edges
                          and (abs(u[k]) if model.axes[i].kind == "logit" else -u[k]) > ORDINARY)]
        if not model.is_moderate(point.theta) or any(
                not max(-remote, model.axes[probe.target].least) < probe.u
                < min(remote, model.axes[probe.target].most) for probe in probes):
            return False
        return all(np.inf > other.value > point.value + least_rise
                   for other in self.profile(probes, 0, 80))

    def way_down(self, point: Point) -> Optional[Point]:
        """Where a profile leads that only falls from the point, as it does from an inflection."""
        steps = (0.003, 0.01, 0.03, 0.1, 0.3, 0.6)
        u = self.model.coordinates(point.theta)
        for k, i in enumerate(self.model.searched):
            for side in (-1, 1):
                path = self.profile([Probe(i, u[k] + side * step, u) for step in steps], 0, 40)
                if (np.diff([each.value for each in (point, *path)]) < 1e-8).all():
                    return path[-1]
        return None

    def profile(self, probes: list[Probe], effort: int, steps: int,
                hopeless: float = np.inf) -> list[Point]:
        """The best point found at each probe. With no effort only the hints are tried."""
        if not probes:
            return []
        model = self.model
        held = np.array([probe.target for probe in probes])
        at = np.array([model.targets[probe.target].axis.value(probe.u) for probe in probes])
        hints = [self.known[0] if probe.hint is None else probe.hint for probe in probes]
        starts = np.array(hints)[:, None]
        if effort:
            known = np.vstack([self.known[:8], self.known[8:][-KEPT_POINTS:]])
            count = 16 * effort
            shaken = known[self.random.integers(len(known), size=count)]
            shaken = shaken + self.random.normal(size=shaken.shape) * self.random.choice(
                [0.1, 0.5, 2], (count, 1))
            fresh = np.vstack([model.draw(self.random, count), shaken[::2],
                               np.clip(shaken[1::2], -ORDINARY, ORDINARY)])
            chosen = [starts] if any(probe.hint is not None for probe in probes) else []
            for pool in (known, fresh):
                values = model.evaluate(np.tile(pool, (len(probes), 1, 1)), held, at)[0]
                chosen.append(pool[np.argsort(values, axis=1)[:, :3 * effort:3]])
            starts = np.concatenate(chosen, axis=1)
        starts = model.settled(starts, held, at)
        each = starts.shape[1]
        ends = descend(model, starts.reshape(len(probes) * each, -1), held.repeat(each),
                       at.repeat(each), steps, hopeless=hopeless)
        best = ends.value.reshape(-1, each).argmin(axis=1) + each * np.arange(len(probes))
        return [Point(ends.value[i], ends.theta[i], ends.is_settled[i]) for i in best]
