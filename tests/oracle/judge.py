"""Judges a fit's status and estimates, and then its intervals."""

import re
from typing import Any, Optional

import numpy as np

from ends import EndJudge
from model import Model
from search import Point, Search
from verdict import Verdict, describe, exactly

BETTER = 0.01  # of log-likelihood
SLIGHTLY_BETTER = 2e-4
STRONG = 5  # the effort that confirms an accusation


def judge(model: Model, fit: dict[str, Any]) -> Verdict:
    verdict = Verdict(fit["status"])
    if fit["status"] == "crash":
        verdict.add("crash", fit["message"])
    elif fit["status"] in ("converged", "at_bound") and model.is_separated():
        verdict.add("status", f"{fit['status']}, but the data are separated")
    elif fit["status"] in ("converged", "at_bound"):
        judge_optimum(Search(model), fit, verdict)
    else:
        judge_lack_of_optimum(Search(model), fit, verdict)
    return verdict


def judge_lack_of_optimum(search: Search, fit: dict[str, Any], verdict: Verdict) -> None:
    """The program is wrong if the lowest point, poles aside, is an optimum."""
    model = search.model
    points: list[Point] = []
    for effort in (1, STRONG):
        points += [point for point in search.minima(effort) if not model.is_near_pole(point.theta)]
        best = min(points, key=lambda point: point.value, default=None)
        if best is None or not search.is_proper(best):
            return
    assert best is not None
    reached = np.array([fit["parameters"].get(name, {}).get("estimate") for name in model.names],
                       dtype=float)
    if (np.isfinite(reached).all() and not model.is_near_pole(reached)
            and exactly(model, reached) < best.value - 1e-4):
        return
    is_sure = abs(exactly(model, best.theta) - best.value) < 1e-3
    kind = "gave-up" if fit["status"] == "not_converged" else "status"
    verdict.add(kind if is_sure else "undecided",
                f"{fit['status']}, but there is an optimum with log-likelihood {-best.value:.4f} "
                f"at {describe(model, best.theta)}")


def named_point(search: Search, fit: dict[str, Any]) -> list[Point]:
    """Where the program says that a profile met a better value: a start, and no evidence."""
    place = re.search(r"criterion better by \S+ at (.*?)\. No optimum", fit.get("message") or "")
    values = dict(re.findall(r"(\S+) = (\S+?)(?:,| and|$)", place[1])) if place else {}
    if not set(search.model.names) <= set(values):
        return []
    theta = np.array([values[name] for name in search.model.names], dtype=float)
    return search.points_at(search.model.coordinates(theta)[None])


def judge_optimum(search: Search, fit: dict[str, Any], verdict: Verdict) -> None:
    model = search.model
    theta = np.array([fit["parameters"][name]["estimate"] for name in model.names], dtype=float)
    on_edge, theta = theta, model.off_edge(theta)
    claimed = -fit["loglik"]
    said = f"{fit['status']} with log-likelihood {-claimed:.4f}"
    u = model.coordinates(theta)[None]
    is_searchable = (abs(search.points_at(u)[0].value - claimed) < BETTER
                     and all(model.axes[i].holds(theta[i]) for i in model.searched))
    if not (is_searchable and abs(model.criterion(theta) - claimed) < BETTER):
        value = exactly(model, theta)
        if BETTER < abs(value - claimed) < np.inf:
            verdict.add("value", f"{said}, but it is {-value:.4f} at {describe(model, theta)}")
            return

    search.known = np.vstack([u, search.known])
    better = [point for point in search.minima(1) if point.value < claimed - BETTER
              and not model.is_near_pole(point.theta)]
    for point in better[:3]:
        point = search.descend(model.coordinates(point.theta)[None], 100)[0]
        if search.is_proper(point) and exactly(model, point.theta) < claimed - BETTER:
            verdict.add("estimate", f"{said}, but an optimum has {-point.value:.4f} at "
                                    f"{describe(model, point.theta)}")
            return
    if not is_searchable:
        verdict.add("undecided", f"the oracle does not search {describe(model, theta)}")
        return
    if better:
        near: Optional[Point] = search.descend(u, 10, reach=0.003)[0]
        if near and not exactly(model, near.theta) < claimed - BETTER:
            near = search.way_down(Point(claimed, theta))
        if near and exactly(model, near.theta) < claimed - SLIGHTLY_BETTER:
            verdict.add("status", f"{said}, but close by it is {-near.value:.4f}, at "
                                  f"{describe(model, near.theta)}")
            return
        # A local optimum is the documented answer where the criterion has a better limit.
        verdict.add("better-limit", f"{said}, and {-better[0].value:.4f} on the way to a limit, "
                                    f"at {describe(model, better[0].theta)}")

    for target in model.targets[len(model.names):]:
        term, right = fit["derived"][target.name], float(target.of(theta))
        tolerance = max(1e-5 * (abs(right) + abs(target.axis.unit)), (term["std_error"] or 0) / 100)
        # What has no limit at an edge depends on how near to it one stands.
        tolerance += 50 * abs(target.of((theta + on_edge) / 2) - right)
        reported = np.inf if term["estimate"] is None else term["estimate"]
        if target.is_whole:
            right, tolerance = right + 0.5, 0.5 + 1e-5
        if abs(reported - right) > tolerance:
            verdict.add("value", f"{target.name} is {term['estimate']}, but "
                                 f"{target.of(theta):.7g} at {describe(model, theta)}")
    model.adopt_labelling(theta)
    search.remember(named_point(search, fit))
    EndJudge(search, Point(claimed, theta), verdict).judge(fit)
