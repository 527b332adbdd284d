"""Damped Newton descents from many starts at once, with derivatives by differences."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from model import Array, Model

DIFFERENCE = 3e-3  # in standard errors along each principal axis
LONGEST_DIFFERENCE = 3e-3  # in coordinates, along a level axis
LEAST_GAIN = 1e-7
RADII = np.array([8, 2, 0.5, 0.1, 0.01])  # of the damped steps, over the last step's length
MULTIPLES = np.array([1, 2.5])  # of the Newton step; a long one hastens the way to a limit


@dataclass
class Descents:
    value: Array
    theta: Array
    is_settled: Array  # it ended for want of gain, and not at a wall or for want of steps


@cache
def stencil(size: int) -> tuple[Array, Array, Array]:
    unit = np.eye(size)
    i, j = np.triu_indices(size, 1)
    return np.concatenate([unit, -unit, unit[i] + unit[j]]), i, j


def derivatives(centre: Array, around: Array, h: Array) -> tuple[Array, Array]:
    size = h.shape[1]
    _, i, j = stencil(size)
    rise = around - centre[:, None]
    up, down = rise[:, :size], rise[:, size:2 * size]
    hessian = np.zeros((len(h), size, size))
    hessian[:, i, j] = hessian[:, j, i] = rise[:, 2 * size:] - up[:, i] - up[:, j]
    hessian[:, range(size), range(size)] = up + down
    return (up - down) / (2 * h), hessian / (h[:, :, None] * h[:, None, :])


def descend(model: Model, starts: Array, held: Array, at: Array, steps: int,
            reach: float = 5, hopeless: float = np.inf) -> Descents:
    """No step is longer than `reach`. Descents that crawl above `hopeless` are given up."""
    u = starts.copy()
    count, size = u.shape
    value = model.evaluate(u[:, None], held, at)[0][:, 0]
    frame = np.tile(np.eye(size), (count, 1, 1))  # its rows are the principal axes
    h = np.full((count, size), 1e-4)
    radius = np.full(count, 0.3)
    last, before_last = u.copy(), u.copy()
    stalls = np.zeros(count, int)
    is_settled = np.zeros(count, bool)
    live = np.flatnonzero(np.isfinite(value))
    for step in range(steps):
        if not len(live):
            break
        here = u[live, None]
        around = model.evaluate(here + stencil(size)[0] @ (frame[live] * h[live, :, None]),
                                held[live], at[live])[0]
        slope, hessian = derivatives(value[live], around, h[live])
        is_clear = (abs(hessian) < 1e150).all(axis=(1, 2))  # LAPACK squares them
        slope[~is_clear], hessian[~is_clear] = 0, np.eye(size)
        curvature, turn = np.linalg.eigh(hessian)
        curvature = np.abs(curvature) + 1e-9
        slope = slope[:, None] @ turn
        frame[live] = turn.transpose(0, 2, 1) @ frame[live]
        h[live] = np.where(is_clear[:, None],
                           np.clip(DIFFERENCE / np.sqrt(curvature), 1e-11, LONGEST_DIFFERENCE),
                           h[live] / 30)

        newton = -slope / curvature[:, None]
        damping = np.abs(slope).max(axis=2) / (radius[live, None] * RADII)
        moves = np.concatenate([newton * MULTIPLES[:, None],
                                -slope / (curvature[:, None] + damping[:, :, None])], axis=1)
        # Going on as the last two steps went follows a bent valley faster.
        moves = np.concatenate([moves @ frame[live], here - before_last[live, None]], axis=1)
        lengths = np.abs(moves).max(axis=2)
        moves *= np.minimum(1, reach / (lengths + 1e-300))[:, :, None]
        tried = model.evaluate(here + moves, held[live], at[live])[0]
        best = np.arange(len(live)), tried.argmin(axis=1)
        gain = value[live] - tried[best]
        gains = gain > 0
        before_last[live], last[live] = last[live], u[live]
        u[live[gains]] += moves[best][gains]
        value[live[gains]] = tried[best][gains]
        radius[live] = np.where(gains, np.clip(lengths[best], 1e-9, reach), radius[live] / 100)

        stalls[live] = np.where(gain > LEAST_GAIN, 0, stalls[live] + 1)
        promise = -(newton * slope).sum(axis=(1, 2))
        is_done = (stalls[live] >= 3) | (is_clear & (promise < 1e-5) & (gain < 1e-5) & (step > 0))
        is_settled[live] = is_clear & (is_done | (gain < 1e-5))
        is_done |= (step >= 4) & (value[live] - 3 * np.maximum(gain, 0) * (steps - step) > hopeless)
        live = live[~is_done]
    return Descents(value, model.evaluate(u[:, None], held, at)[1][:, 0], is_settled)
