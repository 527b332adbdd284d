"""Judges the ends of a fit's profile intervals."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from model import LEVEL, Array, Axis, Model
from search import Point, Probe, Search
from verdict import Verdict, describe, exactly

# An end is wrong only if it is off by both of these.
TOLERANCE = 0.02  # of log-likelihood
MARGIN = 2e-3  # of the way from the estimate
WIDEST = 3.0  # the most that counts as that way, in coordinates
BEYOND = (MARGIN, 0.4, 2.5)  # where the region is looked for past an end, in such ways
REMOTE = 9.0  # the coordinate at which a level profile counts as having a limit
FAR = 2.0  # a target beyond this coordinate runs off with a parameter that is at its range's limit
LEVEL_SLOPE = 1e-3  # per coordinate
NEAR_CUTOFF = 0.15  # a profile followed this near to the cutoff has been seen to cross it
STRONG = 8  # the effort that confirms an accusation


@dataclass
class End:
    label: str
    target: int
    axis: Axis
    direction: float  # on the axis, away from the estimate
    start: float  # the estimate's coordinate
    u: float
    is_absent: bool
    cutoff: float
    # A whole number makes these two claims at different places.
    is_reached: bool = True
    is_last: bool = True

    def way(self) -> float:
        is_on_edge = self.start in (self.axis.least, self.axis.most)
        return WIDEST if is_on_edge else min(max(abs(self.u - self.start), 1e-6), WIDEST)

    def past(self, ways: float) -> float:
        return self.u + self.direction * ways * self.way()

    def limit(self) -> float:
        return self.axis.most if self.direction > 0 else self.axis.least

    def within(self, u: float) -> float:
        return min(max(u, self.axis.least), self.axis.most)

    def claims_of_whole(self, value: float) -> list["End"]:
        """The target's own end lies above `value` - 1, and not above `value`."""
        inner, outer = (float(self.axis.coordinate(np.float64(x)))
                        for x in (value - 1, value)[::int(self.direction)])
        claims = [replace(self, u=outer, is_reached=False)] if outer != self.limit() else []
        if self.direction * (inner - self.start) > 0:
            claims.append(replace(self, u=inner, is_last=False))
        return claims

    def admits(self, point: Point) -> bool:
        return point.value <= self.cutoff + TOLERANCE


@dataclass
class Walk:
    """Follows a profile outwards for as long as it stays inside the region."""

    end: End
    goal: float
    u: float
    point: Point
    step: float
    trend: Array = 0  # of the coordinates, per unit of u
    is_rising: bool = True
    has_arrived: bool = False
    is_over: bool = False

    def next_u(self) -> float:
        return self.u + self.end.direction * min(self.step, abs(self.goal - self.u))

    def take(self, point: Point, search: Search) -> None:
        end, u = self.end, self.next_u()
        step = abs(u - self.u)
        if not end.admits(point):
            self.step = step / 3
            self.is_over = step < 1e-4 * end.way() or self.is_at_crossing()
            return
        coordinates = search.model.coordinates
        self.trend = (coordinates(point.theta) - coordinates(self.point.theta)) / (u - self.u)
        self.is_rising = point.value - self.point.value > LEVEL_SLOPE * step
        self.u, self.point, self.step = u, point, 2 * step
        if self.has_run_off(search.model):
            self.has_arrived = self.is_over = True
        elif abs(u - self.goal) < 1e-12:
            # A scale may end many decades out. So far along a real axis, formulas cancel.
            if (end.is_absent and self.is_rising and end.axis.kind != "real"
                    and self.goal != end.limit()):
                self.goal = end.within(2 * u)
            else:
                self.has_arrived = self.is_over = True

    def resume(self, u: float, point: Point) -> None:
        self.u, self.point, self.trend = u, point, 0
        self.step = min(abs(self.goal - u) / 4, 1)
        self.has_arrived = self.is_over = self.end.direction * (u - self.goal) >= 0

    def has_run_off(self, model: Model) -> bool:
        return (self.end.is_absent and self.end.direction * self.u > FAR
                and model.is_at_range_limit(self.point.theta))

    def is_at_crossing(self) -> bool:
        return self.is_rising and self.point.value > self.end.cutoff - NEAR_CUTOFF


def is_not_found(fit: dict[str, Any], name: str, side: str) -> bool:
    return (fit["parameters"] | fit["derived"])[name].get("not_found") in (side, "both")


class EndJudge:
    def __init__(self, search: Search, optimum: Point, verdict: Verdict) -> None:
        self.search, self.model = search, search.model
        self.optimum, self.verdict = optimum, verdict

    def judge(self, fit: dict[str, Any]) -> None:
        ends = self.read(fit)
        unproven = self.not_reached([end for end in ends if end.is_reached])
        short = self.judge_beyond([end for end in ends if end.is_last and not end.is_absent])
        self.judge_within([end for end in unproven if end not in short])
        if self.model.regression:
            self.judge_sd(fit, *self.model.regression)

    def read(self, fit: dict[str, Any]) -> list[End]:
        ends = []
        for index, target in enumerate(self.model.targets):
            if target.name == "sd" and self.model.regression:
                continue
            term, axis = (fit["parameters"] | fit["derived"])[target.name], target.axis
            estimate = target.of(self.optimum.theta)
            if estimate == np.inf:
                continue  # a quantile beyond all of a defective distribution
            start = float(axis.coordinate(estimate))
            cutoff = self.optimum.value + self.model.rise(target.name, self.optimum.theta)
            for side, sign in (("lower", -1), ("upper", 1)):
                self.verdict.ends += 1
                value = term[side]
                label = f"the {side} end of {target.name} is {'null' if value is None else value}"
                if is_not_found(fit, target.name, side):
                    self.verdict.add("not-found", label)
                    continue
                u = float(axis.coordinate(np.float64(sign * np.inf if value is None else value)))
                end = End(label, index, axis, sign * np.sign(axis.unit), start, u, False, cutoff)
                if target.is_whole and value is not None:
                    ends += end.claims_of_whole(value)
                    continue
                if u == end.limit():
                    end.is_absent = True
                    end.u = end.within(end.direction * (REMOTE + max(end.direction * start, 0)))
                    if end.direction * start > REMOTE or start == end.limit():
                        continue  # the estimate itself is on that edge
                ends.append(end)
        return ends

    def not_reached(self, ends: list[End]) -> list[End]:
        """Those that a quick search does not show to be inside the region."""
        places = [(end, u) for end in ends for u in (
            (end.u - end.direction, end.u) if end.is_absent else (end.past(-MARGIN),))]
        points = self.search.profile([Probe(end.target, u) for end, u in places], 1, 20)
        self.search.remember([point for (end, _), point in zip(places, points)
                              if point.value < end.cutoff + 1])
        unproven = []
        for end in ends:
            own = [point for (other, _), point in zip(places, points) if other is end]
            is_shown = end.admits(own[-1]) and own[-1].value - own[0].value <= LEVEL_SLOPE
            if not is_shown and end.u != end.start:
                unproven.append(end)
        return unproven

    def judge_beyond(self, ends: list[End]) -> list[End]:
        """Accuses the ends that have a point of the region beyond them, and returns them."""
        places = [(end, ways) for end in ends for ways in BEYOND
                  if end.within(end.past(ways)) == end.past(ways)]
        points = self.search.profile([Probe(end.target, end.past(ways)) for end, ways in places],
                                     1, 25, max((end.cutoff for end in ends), default=0))
        accused = []
        for end in ends:
            inside = [(ways, point) for (other, ways), point in zip(places, points)
                      if other is end and point.value < end.cutoff - TOLERANCE
                      and not self.model.is_in_pole(point.theta)]
            for _, point in reversed(inside):
                value = exactly(self.model, point.theta)
                reached = self.model.targets[end.target].of(point.theta)
                if (value < end.cutoff - TOLERANCE and end.direction
                        * (end.axis.coordinate(reached) - end.past(MARGIN / 2)) > 0):
                    self.verdict.add("short" if inside[0][0] == MARGIN else "island",
                                     f"{end.label}, but {self.evidence(end, point, value)}")
                    accused.append(end)
                    break
            else:
                if inside:
                    self.verdict.add("undecided", f"{end.label}; mpmath rejects a point beyond it")
        return accused

    def walk(self, walks: list[Walk]) -> None:
        for _ in range(30):
            live = [walk for walk in walks if not walk.is_over]
            if not live:
                return
            probes = []
            for walk in live:
                here, u = self.model.coordinates(walk.point.theta), walk.next_u()
                probes += [Probe(walk.end.target, u, hint)
                           for hint in (here, here + walk.trend * (u - walk.u))]
            points = self.search.profile(probes, 0, 20)
            for walk, pair in zip(live, zip(points[::2], points[1::2])):
                walk.take(min(pair, key=lambda point: point.value), self.search)

    def judge_within(self, ends: list[End]) -> None:
        """Accuses the ends that neither continuation nor a strong search can reach."""
        walks = [Walk(end, end.u if end.is_absent else end.past(-MARGIN), end.start, self.optimum,
                      end.way() / 4) for end in ends]
        for walk in walks:
            if walk.end.direction * walk.u < -REMOTE:  # no descent leaves an edge, so start inside
                walk.step = abs(walk.u) - 3
        shares = (1, 0.5, 0.15, 0)  # of what is left of the way
        for is_last in (False, False, False, True):
            self.walk(walks)
            self.search.remember([walk.point for walk in walks])
            walks = [walk for walk in walks
                     if not (walk.has_arrived or walk.has_run_off(self.model))]
            stuck = [walk for walk in walks if is_last or not self.change_branch(walk)]
            probes = [Probe(walk.end.target, walk.u + share * (walk.goal - walk.u),
                            self.model.coordinates(walk.point.theta))
                      for walk in stuck for share in shares]
            points = self.search.profile(probes, STRONG, 60)
            for i, walk in enumerate(stuck):
                own = slice(i * len(shares), (i + 1) * len(shares))
                *ahead, here = points[own]
                inside = [(probe.u, point) for probe, point in zip(probes[own], ahead)
                          if walk.end.admits(point)]
                if here.value < walk.point.value - TOLERANCE:  # the walk had strayed uphill
                    inside.append((walk.u, here))
                if walk.end.admits(ahead[0]):
                    walk.resume(walk.goal, ahead[0])
                elif inside and not is_last:
                    walk.resume(*inside[0])
                else:
                    self.accuse(walk, ahead, is_sure=here.is_settled and not inside)
                    walks = [other for other in walks if other is not walk]

    def change_branch(self, walk: Walk) -> bool:
        """Goes on from a point of the region that another profile has met further out, if any."""
        end = walk.end
        target = self.model.targets[end.target]
        places = [(float(end.axis.coordinate(target.of(point.theta))), point)
                  for point in self.search.points_at(self.search.known)
                  if end.admits(point) and not self.model.is_in_pole(point.theta)]
        places = [(u, point) for u, point in places
                  if end.direction * (u - walk.u) > 0.1 * min(abs(walk.goal - walk.u), 1)]
        if places:
            walk.resume(*max(places, key=lambda place: end.direction * place[0]))
        return bool(places)

    def accuse(self, walk: Walk, outside: list[Point], is_sure: bool) -> None:
        end = walk.end
        if end.is_absent and self.pole_is_inside(end):
            return  # the program leaves an end open where its profile meets a pole
        if end.is_absent and self.returns_from_infinity(end):
            return
        point = outside[-1] if end.is_absent else outside[0]
        value = exactly(self.model, point.theta) if point.value < np.inf else np.nan
        # A profile that leaps over the cutoff has more likely been lost than followed.
        is_sure &= walk.is_at_crossing() and point.is_settled and abs(value - point.value) < 1e-3
        is_sure &= not any(self.model.is_in_pole(each.theta) for each in (walk.point, point))
        is_sure &= not (end.is_absent and self.model.is_at_range_limit(point.theta))
        is_sure &= not self.model.is_held_by_range(point.theta)
        # A coefficient that has grown this large lies in a valley too narrow to trust the walk.
        is_sure &= not (end.axis.kind == "real" and abs(walk.u - end.start) > WIDEST)
        self.verdict.add(
            "undecided" if not is_sure else "absent" if end.is_absent else "long",
            f"{end.label}, but the profile leaves the region near {end.axis.value(walk.u):.6g}: "
            f"at best {self.evidence(end, point, value)}")

    def pole_is_inside(self, end: End) -> bool:
        return any(end.admits(point) and self.model.is_in_pole(point.theta)
                   for point in self.search.points_at(self.search.known))

    def returns_from_infinity(self, end: End) -> bool:
        """Whether a target that runs off the other way is also inside with the opposite sign."""
        target = self.model.targets[end.target]
        remote = 100 * abs(target.of(self.optimum.theta))
        twins = (self.model.through_infinity(point.theta)
                 for point in self.search.points_at(self.search.known) if end.admits(point))
        return any(twin is not None
                   and end.direction * np.sign(end.axis.unit) * target.of(twin) > remote
                   and exactly(self.model, twin) < end.cutoff for twin in twins)

    def evidence(self, end: End, point: Point, value: float) -> str:
        reached = float(self.model.targets[end.target].of(point.theta))
        return (f"{reached:.7g} has a rise of {value - self.optimum.value:.3f} against "
                f"{end.cutoff - self.optimum.value:.3f}, at {describe(self.model, point.theta)}")

    def judge_sd(self, fit: dict[str, Any], rows: float, coefficients: int) -> None:
        """A regression's `sd` has the chi-square interval, extended to hold the estimate."""
        sd = np.exp(self.optimum.value / rows - 0.5) / np.sqrt(2 * np.pi)
        tails = np.array([1 - LEVEL, 1 + LEVEL]) / 2
        lower, upper = sd * np.sqrt(rows / special.chdtri(rows - coefficients, tails))
        for side, sign, right in (("lower", -1, min(lower, sd)), ("upper", 1, upper)):
            self.verdict.ends += 1
            value = fit["parameters"]["sd"][side]
            if value is None or abs(value / right - 1) > 1e-3:
                kind = "absent" if value is None else "long" if sign * (value - right) > 0 else (
                    "short")
                self.verdict.add(kind, f"the {side} end of sd is {value}, and not {right:.7g}")
