"""Writes tail_reference.txt: the families whose tails are sums or integrals, in many digits.

    python3 make_tail_reference.py > tail_reference.txt

A line is: family, function (0 density, 1 cdf, 2 survival), its options, x, the parameters, the
data, and then the logarithm of the function with its derivatives, as the columns of order 2.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import mpmath  # type: ignore

mp = mpmath.mp
Number = Any
Logs = list[Number]  # of the density, the cdf and the survival

MOST_SUMMED = 1e7  # beyond this count only the mass is tabulated


def by_sums(x: Number, log_mass: Number, ratio: Callable[[Number], Number]) -> Logs:
    """Sums the tail that lies away from the mode. ratio(k) is the mass at k + 1 over that at k."""
    if x > MOST_SUMMED:
        return [log_mass]
    is_lower = ratio(x) > 1
    term = mp.mpf(1) if is_lower else ratio(x)
    total, k = term, x if is_lower else x + 1
    while term > total * mp.eps and k > 0:
        term = term / ratio(k - 1) if is_lower else term * ratio(k)
        total, k = total + term, k + (-1 if is_lower else 1)
    tail = log_mass + mp.log(total)
    rest = mp.log1p(-mp.exp(tail))
    return [log_mass, tail, rest] if is_lower else [log_mass, rest, tail]


def logs(*values: Number) -> Logs:
    return [mp.log(value) for value in values]


def poisson(x: Number, mean: Number) -> Logs:
    return by_sums(x, x * mp.log(mean) - mean - mp.loggamma(x + 1), lambda k: mean / (k + 1))


def binomial(x: Number, p: Number, n: Number) -> Logs:
    log_mass = mp.log(mp.binomial(n, x)) + x * mp.log(p) + (n - x) * mp.log1p(-p)
    return [log_mass] if x == n else by_sums(x, log_mass, lambda k: (n - k) * p / (k + 1) / (1 - p))


def negative_binomial(x: Number, mean: Number, size: Number) -> Logs:
    q = mean / (mean + size)
    log_mass = mp.log(mp.binomial(x + size - 1, x)) + x * mp.log(q) + size * mp.log1p(-q)
    if mean < 100 * size:
        return by_sums(x, log_mass, lambda k: (k + size) * q / (k + 1))
    cdf = mp.betainc(size, x + 1, 0, 1 - q, regularized=True)
    return [log_mass, *logs(cdf, 1 - cdf)]


def wiener(x: Number, v: Number, a: Number, w: Number, delay: Number, choice: Number) -> Logs:
    """The series of sines alone, with as many terms as a short time needs."""
    def lower(v: Number, w: Number) -> Number:
        density = survival = mp.mpf(0)
        for k in itertools.count(1):
            decay = mp.exp(-(k * mp.pi / a) ** 2 * (x - delay) / 2)
            term = k * mp.sinpi(k * w) * decay
            density, survival = density + term, survival + 2 * term / (v * v + (k * mp.pi / a) ** 2)
            if k > 1 and decay < mp.eps * mp.exp(-(mp.pi / a) ** 2 * (x - delay) / 2):
                break
        factor = mp.pi / a**2 * mp.exp(-v * a * w - v * v * (x - delay) / 2)
        whole = mp.exp(-v * a * w) * mp.sinh(v * a * (1 - w)) / mp.sinh(v * a) if v else 1 - w
        return mp.matrix([factor * density, whole - factor * survival, factor * survival])

    return logs(*((choice != 1) * lower(v, w) + (choice != 0) * lower(-v, 1 - w)))


def gamma(shape: Number, x: Number, scale: Number) -> Logs:
    y = x / scale
    lower = mp.gammainc(shape, 0, y, regularized=True)
    return logs(y**shape * mp.exp(-y) / mp.gamma(shape) / x, lower, 1 - lower)


def kumaraswamy(x: Number, top: Number, a: Number, b: Number) -> Logs:
    rest = 1 - (x / top) ** a
    return logs(a * b / x * (1 - rest) * rest ** (b - 1), 1 - rest**b, rest**b)


def bare_real(kind: Number, x: Number, location: Number, scale: Number, shape: Number) -> Logs:
    z = (x - location) / scale
    if kind == 0:
        density = (1 + z * z / shape) ** (-(shape + 1) / 2)
        density /= mp.sqrt(shape) * mp.beta(shape / 2, 0.5)
        tail = mp.betainc(shape / 2, 0.5, 0, shape / (shape + z * z), regularized=True) / 2
        cdf = tail if z < 0 else 1 - tail
    elif kind == 1:
        density = mp.exp(-z * shape if z > 0 else z / shape) / (shape + 1 / shape)
        cdf = 1 - density / shape if z > 0 else density * shape
    elif kind == 2:
        density, cdf = (mp.npdf(z) + mp.npdf(z - shape)) / 2, (mp.ncdf(z) + mp.ncdf(z - shape)) / 2
    else:
        density, cdf = (1 - shape * z) ** (1 / shape - 1), 1 - (1 - shape * z) ** (1 / shape)
    return logs(density / scale, cdf, 1 - cdf)


def race(x: Number, reach: Number, share: Number, choice: Number) -> Logs:
    whole = [1, 1 - share, share][int(choice) + 1]
    survival = reach / (reach + x + 1)
    return logs(whole * survival / (reach + x), whole * (1 - survival), whole * survival)


def uniform(x: Number, low: Number, high: Number) -> Logs:
    return logs(1 / (high - low), (x - low) / (high - low), (high - x) / (high - low))


FAMILIES: dict[str, Callable[..., Logs]] = {
    "bare-binomial": binomial,
    "bare-gamma": gamma,
    "bare-kumaraswamy": kumaraswamy,
    "bare-race": race,
    "bare-real": bare_real,
    "binomial": binomial,
    "negative-binomial": negative_binomial,
    "poisson": poisson,
    "shifted-bare-gamma": lambda shape, x, shift, scale: gamma(shape, x - shift, scale),
    "uniform": uniform,
    "wiener": wiener,
}


class Case(NamedTuple):
    family: str
    parameters: Sequence[float]
    points: Sequence[float]
    data: Sequence[float] = ()
    options: Sequence[float] = ()
    digits: int = 300


CASES = [
    Case("poisson", [3.5], [0, 1, 4, 40, 255, 256]),
    Case("poisson", [1e-40], [0, 2]),
    Case("poisson", [700], [0, 690]),
    Case("poisson", [1e6], [990000, 1000200, 1020000], digits=70),
    Case("poisson", [1e15], [1e15, 1.00000005e15]),
    Case("binomial", [0.3], [0, 1], [1]),
    Case("binomial", [0.3], [0, 4, 11, 12], [12]),
    Case("binomial", [1e-30], [0, 3], [5]),
    Case("binomial", [1 - 2**-40], [0, 299, 300], [300]),
    Case("binomial", [2e-12], [0, 3, 40], [1e12]),
    Case("binomial", [0.25], [240000, 250100, 252000], [1e6], digits=70),
    Case("binomial", [0.5], [5.000001e13], [1e14]),
    Case("negative-binomial", [6, 1.5], [0, 1, 6, 300], digits=90),
    Case("negative-binomial", [2, 1e-8], [0, 1, 1000]),
    Case("negative-binomial", [1e-30, 2], [0, 2]),
    Case("negative-binomial", [1e9, 2.5], [0, 7e8, 2e10]),
    Case("negative-binomial", [6, 1e4], [0, 5, 40]),
    Case("negative-binomial", [6, 1e12], [0, 5, 40]),
    Case("negative-binomial", [1e5, 1e7], [95000, 100100], digits=70),
    Case("negative-binomial", [1e14, 1e13], [1.0000003e14]),
    Case("uniform", [-1, 3], [-1 + 2**-40, 0.5, 3 - 2**-40]),
    *(Case("wiener", [1.5, 1.2, 0.4, 0.25], [0.252, 0.4, 0.72, 0.74, 2, 60], [choice])
      for choice in (0, 1, -1)),
    Case("wiener", [0, 2, 0.5, 0], [0.3, 3], [1]),
    Case("wiener", [-30, 1, 0.5, 0], [0.003, 0.02, 0.3, 0.5], [0]),
    Case("wiener", [-30, 1, 0.5, 0], [0.003, 0.3], [1]),
    Case("wiener", [0.5, 1, 0.001, 0], [1e-3, 0.2, 1], [0]),
    Case("wiener", [0.5, 1, 0.001, 0], [0.01, 0.2, 1], [1]),
    Case("wiener", [0.05, 40, 0.6, 300], [400, 1500], [-1]),
    Case("bare-gamma", [2], [1e-60, 0.5, 5, 9, 600], options=[3]),
    Case("bare-gamma", [1], [1e-200, 1e-3, 30], options=[0.01]),
    Case("bare-gamma", [1e-12], [3e-13], options=[0.5]),
    Case("bare-gamma", [1e12], [3e14, 5e14, 6e14], options=[500]),
    Case("shifted-bare-gamma", [5, 2], [5.001, 6, 40], options=[0.6]),
    Case("bare-kumaraswamy", [2, 2.5, 3], [1e-9, 1, 1.999]),
    Case("bare-kumaraswamy", [1e12, 0.3, 0.2], [1e3, 2e11, 0.999e12]),
    Case("bare-real", [1, 2, 4], [-1e30, 0.9, 1.5, 300], options=[0]),
    Case("bare-real", [0, 1e-12, 0.1], [-1e-3, 4e-13], options=[0]),
    Case("bare-real", [1, 2, 3], [-900, 0.9, 1.1, 50], options=[1]),
    Case("bare-real", [0, 1e12, 60], [-2e13, -1e12, 2e12, 2.5e13, 5.9e13, 6.5e13], options=[2]),
    Case("bare-real", [1, 2, 0.4], [1.001, 3, 5.9], options=[3]),
    Case("bare-real", [0, 2, 1], [0.01, 1.5], options=[3]),
    Case("bare-binomial", [0.3], [0, 4, 11], [12]),
    Case("bare-binomial", [0.25], [4500, 5010, 5600], [20000], digits=70),
    *(Case("bare-race", [3, 0.2], [0, 7, 3000], [choice]) for choice in (1, -1)),
]


def columns(case: Case, x: float) -> list[list[Number]]:
    """The columns of each function, by central differences."""
    mp.dps = case.digits
    steps = [mp.mpf(abs(value) or 1) * mp.mpf(10) ** -20 for value in case.parameters]
    count = len(steps)

    @functools.cache
    def at(moves: tuple[int, ...]) -> Number:
        point = [value + move * step for value, move, step in zip(case.parameters, moves, steps)]
        arguments = [*case.options, x, *point, *case.data]
        return mp.matrix(FAMILIES[case.family](*map(mp.mpf, arguments)))

    def derivative(variables: Sequence[int], moves: tuple[int, ...] = (0,) * count) -> Number:
        if not variables:
            return at(moves)
        k, *rest = variables
        up, down = (moves[:k] + (moves[k] + side,) + moves[k + 1:] for side in (1, -1))
        return (derivative(rest, up) - derivative(rest, down)) / (2 * steps[k])

    wanted: list[list[int]] = [[], *([i] for i in range(count))]
    wanted += [[i, j] for i in range(count) for j in range(i + 1)]
    return [list(row) for row in zip(*(derivative(variables) for variables in wanted))]


def main() -> None:
    for case in CASES:
        for x in case.points:
            for function, row in enumerate(columns(case, x)):
                print(case.family, function, *case.options, x, *case.parameters, *case.data,
                      *(float(value) for value in row))


if __name__ == "__main__":
    main()
