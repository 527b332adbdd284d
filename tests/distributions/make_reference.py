"""Writes reference.txt: textbook formulas and their differences, in 400-digit arithmetic.

    python3 make_reference.py > reference.txt

A line is: family, function (0 density, 1 cdf, 2 survival), x, the parameters, and then the
logarithm of the function with its derivatives, as the columns of order 2.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import mpmath  # type: ignore

mp = mpmath.mp
mp.dps = 400
Number = Any
Triple = tuple[Number, Number, Number]  # density, cdf, survival


def weibull(x: Number, scale: Number, shape: Number) -> Triple:
    hazard = (x / scale) ** shape
    return shape / x * hazard * mp.exp(-hazard), -mp.expm1(-hazard), mp.exp(-hazard)


def loglogistic(x: Number, scale: Number, shape: Number) -> Triple:
    odds = (x / scale) ** shape
    return shape / x * odds / (1 + odds) ** 2, odds / (1 + odds), 1 / (1 + odds)


def normal(x: Number, mean: Number, sd: Number) -> Triple:
    return mp.npdf(x, mean, sd), mp.ncdf(x, mean, sd), mp.ncdf(-x, -mean, sd)


def lognormal(x: Number, meanlog: Number, sdlog: Number) -> Triple:
    density, cdf, survival = normal(mp.log(x), meanlog, sdlog)
    return density / x, cdf, survival


def gamma(x: Number, scale: Number, shape: Number) -> Triple:
    y = x / scale
    kernel = mp.exp(shape * mp.log(y) - y - mp.loggamma(shape))
    cdf = kernel / shape * mp.hyp1f1(1, shape + 1, y, maxterms=10**6)
    return kernel / x, cdf, 1 - cdf


def wald(x: Number, mean: Number, shape: Number) -> Triple:
    root = mp.sqrt(shape / x)
    z = root * (x / mean - 1)
    extra = mp.exp(2 * shape / mean) * mp.ncdf(-root * (x / mean + 1))
    return root / x * mp.npdf(z), mp.ncdf(z) + extra, mp.ncdf(-z) - extra


def exgaussian(x: Number, mu: Number, sigma: Number, tau: Number) -> Triple:
    z, ratio = (x - mu) / sigma, sigma / tau
    extra = mp.exp(ratio * (ratio / 2 - z)) * mp.ncdf(z - ratio)
    return extra / tau, mp.ncdf(z) - extra, mp.ncdf(-z) + extra


def gumbel_min(x: Number, location: Number, scale: Number) -> Triple:
    hazard = mp.exp((x - location) / scale)
    return hazard * mp.exp(-hazard) / scale, -mp.expm1(-hazard), mp.exp(-hazard)


def gumbel_max(x: Number, location: Number, scale: Number) -> Triple:
    density, survival, cdf = gumbel_min(-x, -location, scale)
    return density, cdf, survival


def student(x: Number, location: Number, scale: Number, df: Number) -> Triple:
    t = (x - location) / scale
    density = (1 + t * t / df) ** (-(df + 1) / 2) / (mp.sqrt(df) * mp.beta(df / 2, 0.5))
    if t * t < df:
        tail = (1 - mp.betainc(0.5, df / 2, 0, t * t / (df + t * t), regularized=True)) / 2
    else:
        tail = mp.betainc(df / 2, 0.5, 0, df / (df + t * t), regularized=True) / 2
    cdf = tail if t < 0 else 1 - tail
    return density / scale, cdf, 1 - cdf


FAMILIES: dict[str, Callable[..., Triple]] = {
    "exgaussian": exgaussian,
    "exponential": lambda x, scale: weibull(x, scale, 1),
    "gamma": gamma,
    "gumbel-max": gumbel_max,
    "gumbel-min": gumbel_min,
    "loglogistic": loglogistic,
    "lognormal": lognormal,
    "normal": normal,
    "shifted-weibull": lambda x, shift, *rest: weibull(x - shift, *rest),
    "student": student,
    "wald": wald,
    "weibull": weibull,
}

CASES: list[tuple[str, Sequence[float], Sequence[float]]] = [
    ("weibull", [2, 1.5], [1e-250, 1e-9, 0.05, 1.7, 20, 1e4]),
    ("weibull", [1e-12, 0.3], [1e-40, 3e-12]),
    ("weibull", [1e12, 40], [1e3, 0.99e12, 1.1e12]),
    ("shifted-weibull", [300, 100, 2], [300.001, 380, 1500]),
    ("exponential", [3], [1e-30, 0.5, 90, 1e5]),
    ("normal", [1, 2], [-1e5, -70, -9.1, -8.9, 0.3, 1, 9, 50]),
    ("lognormal", [-1, 0.4], [1e-20, 0.3, 5, 1e9]),
    ("lognormal", [-27.6, 1], [2e-12]),
    ("loglogistic", [2, 3], [1e-120, 0.01, 2, 3, 1e20]),
    ("gumbel-min", [1, 2], [-2000, -60, -8.5, 0.5, 7, 30]),
    ("gumbel-max", [1e12, 2e12], [-2e13, 0, 6e13]),
    ("gamma", [2, 3], [1e-50, 0.5, 9.9, 10.1, 500]),
    ("gamma", [1, 0.05], [1e-100, 1e-3, 2, 2.1, 100]),
    ("gamma", [1, 1e-12], [1e-3, 1.9, 3]),
    ("gamma", [1, 9e-5], [1e-30, 0.7]),
    ("gamma", [1e-12, 9.9], [1e-11]),
    ("gamma", [1e12, 49], [2e13, 5e13, 6e13]),
    ("gamma", [1, 51], [30, 31, 51, 71, 72]),
    ("gamma", [0.5, 1e6], [4.9e5, 4.995e5, 5e5, 5.01e5, 5.1e5]),
    ("wald", [2, 5], [1e-4, 0.1, 2, 9, 300, 1e5]),
    ("wald", [1, 1e6], [0.5, 0.98, 0.999, 1, 1.002, 1.02, 3]),
    ("wald", [1e-12, 1e-15], [1e-17, 1e-12, 1e-8]),
    ("wald", [1e12, 3e13], [1.2e12]),
    ("exgaussian", [4, 0.5, 1.2], [-30, 1.6, 1.8, 3.5, 5, 60]),
    ("exgaussian", [0, 1, 0.11], [-3, 4, 4.2, 12]),
    ("exgaussian", [0, 1, 1e-3], [-2, 0.5, 20, 1100]),
    ("exgaussian", [0, 1, 1e-6], [-20, -1, 0.3, 9]),
    ("exgaussian", [0, 1e-6, 1], [-1, -2e-5, -3e-6, 1e-6, 1e-3, 1, 40]),
    ("exgaussian", [4e-12, 1e-12, 2e-12], [5e-12]),
    ("student", [1, 2, 4], [-1e30, -4, 0.9, 4.9, 5.1, 300]),
    ("student", [0, 1, 0.2], [-1e9, 0.4, 0.5]),
    ("student", [0, 1e12, 30], [-2.4e12, 2.5e12]),
    ("student", [0, 1, 1e7], [-25, -2.4, 0.1, 2.5, 8]),
]


def columns(family: str, x: float, parameters: Sequence[float]) -> list[list[Number]]:
    """The columns of each of the three functions, by central differences."""
    steps = [mp.mpf(abs(value) or 1) * mp.mpf(10) ** -30 for value in parameters]
    count = len(parameters)

    @functools.cache
    def logs(moves: tuple[int, ...]) -> Number:
        point = [value + move * step for value, move, step in zip(parameters, moves, steps)]
        return mp.matrix([mp.log(value) for value in FAMILIES[family](mp.mpf(x), *point)])

    def derivative(variables: Sequence[int], moves: tuple[int, ...] = (0,) * count) -> Number:
        if not variables:
            return logs(moves)
        k, *rest = variables
        up, down = (moves[:k] + (moves[k] + side,) + moves[k + 1:] for side in (1, -1))
        return (derivative(rest, up) - derivative(rest, down)) / (2 * steps[k])

    wanted: list[list[int]] = [[], *([i] for i in range(count))]
    wanted += [[i, j] for i in range(count) for j in range(i + 1)]
    results = [derivative(variables) for variables in wanted]
    return [[result[function] for result in results] for function in range(3)]


def main() -> None:
    for family, parameters, points in CASES:
        for x in points:
            for function, row in enumerate(columns(family, x, parameters)):
                print(family, function, x, *parameters, *(float(value) for value in row))


if __name__ == "__main__":
    main()
