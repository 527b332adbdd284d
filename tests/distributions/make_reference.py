"""Writes tables of textbook formulas and their differences, in 400-digit arithmetic.

    python3 make_reference.py families > reference.txt
    python3 make_reference.py functions > ../sdk/functions.txt

A family's line is: its name, a function (0 density, 1 cdf, 2 survival), x, the parameters, and then
the logarithm of the function with its derivatives, as the columns of order 2. The line of one of
the SDK's functions is its name, its arguments and its columns.
"""

import functools
import sys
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


def log1p_over(x: Number, c: Number) -> Number:
    return mp.log1p(c * x) / c if c else x


def expm1_over(x: Number, c: Number) -> Number:
    return mp.expm1(c * x) / c if c else x


def gev(x: Number, location: Number, scale: Number, shape: Number) -> Triple:
    t = mp.exp(-log1p_over((x - location) / scale, shape))
    return t ** (1 + shape) * mp.exp(-t) / scale, mp.exp(-t), -mp.expm1(-t)


def gpd(x: Number, scale: Number, shape: Number) -> Triple:
    survival = mp.exp(-log1p_over(x / scale, shape))
    return survival / (scale + shape * x), 1 - survival, survival


def gompertz(x: Number, rate: Number, shape: Number) -> Triple:
    survival = mp.exp(-rate * expm1_over(x, shape))
    return rate * mp.exp(shape * x) * survival, 1 - survival, survival


def logistic(x: Number, location: Number, scale: Number) -> Triple:
    odds = mp.exp((x - location) / scale)
    return odds / (1 + odds) ** 2 / scale, odds / (1 + odds), 1 / (1 + odds)


def beta_of_shapes(x: Number, a: Number, b: Number) -> Triple:
    if x > 0.5:
        density, survival, cdf = beta_of_shapes(1 - x, b, a)
        return density, cdf, survival
    kernel = x**a * (1 - x) ** b / mp.beta(a, b)
    cdf = kernel / a * mp.hyp2f1(a + b, 1, a + 1, x, maxterms=10**6)
    return kernel / (x * (1 - x)), cdf, 1 - cdf


def owens_t(h: Number, a: Number) -> Number:
    if abs(a) > 1:
        p, q = mp.ncdf(-abs(h)), mp.ncdf(-abs(a * h))
        return mp.sign(a) * ((p + q) / 2 - p * q) - owens_t(a * h, 1 / a)
    # Euler's series for the arctangent, whose term k is weighted by a Poisson cdf at k.
    mean = h * h * (1 + a * a) / 2
    term, total, k = a / (1 + a * a), 0, 0
    cdf = mass = mp.exp(-mean)
    while abs(term) > mp.eps * abs(a):
        total += term * cdf
        k += 1
        term *= a * a / (1 + a * a) * 2 * k / (2 * k + 1)
        mass *= mean / k
        cdf += mass
    return total / (2 * mp.pi)


def skew_normal(x: Number, location: Number, scale: Number, shape: Number) -> Triple:
    z = (x - location) / scale
    extra = 2 * owens_t(z, shape)
    return 2 * mp.npdf(z) * mp.ncdf(shape * z) / scale, mp.ncdf(z) - extra, mp.ncdf(-z) + extra


def nearly_normal_loggamma(w: Number, q: Number) -> Triple:
    """The density over the normal's is a power series in w, which is integrated term by term."""
    exponent = {j: -(q ** (j - 2)) / mp.factorial(j - 1) for j in range(3, 30)}
    series = [mp.mpf(1)]
    for n in range(1, 150):
        series.append(mp.fdot((c, series[n - j]) for j, c in exponent.items() if j <= n) / n)

    def tail(side: int) -> Number:
        density = mp.npdf(w)
        moments = [mp.ncdf(-side * w), side * density]
        for n in range(2, len(series)):
            moments.append(side * w ** (n - 1) * density + (n - 1) * moments[n - 2])
        return mp.fdot(series, moments)

    below, above = tail(-1), tail(1)
    whole = below + above
    return mp.polyval(series[::-1], w) * mp.npdf(w) / whole, below / whole, above / whole


def generalized_gamma(x: Number, mu: Number, sigma: Number, q: Number) -> Triple:
    w = (mp.log(x) - mu) / sigma
    if abs(q) < 1e-3:
        density, cdf, survival = nearly_normal_loggamma(w, q)
        return density / (sigma * x), cdf, survival
    y = mp.exp(q * w)
    density, below, above = gamma(y, q * q, 1 / (q * q))
    cdf, survival = (below, above) if q > 0 else (above, below)
    return density * y * abs(q) / (sigma * x), cdf, survival


FAMILIES: dict[str, Callable[..., Triple]] = {
    "beta": lambda x, mean, size: beta_of_shapes(x, mean * size, (1 - mean) * size),
    "exgaussian": exgaussian,
    "exponential": lambda x, scale: weibull(x, scale, 1),
    "gamma": gamma,
    "generalized-gamma": generalized_gamma,
    "gev": gev,
    "gompertz": gompertz,
    "gpd": gpd,
    "gumbel-max": gumbel_max,
    "gumbel-min": gumbel_min,
    "logistic": logistic,
    "loglogistic": loglogistic,
    "lognormal": lognormal,
    "normal": normal,
    "shifted-weibull": lambda x, shift, *rest: weibull(x - shift, *rest),
    "skew-normal": skew_normal,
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
    ("beta", [0.3, 7], [1e-100, 0.05, 0.29, 0.6, 1 - 1e-15]),
    ("beta", [0.4, 1e-9], [1e-200, 0.5, 0.999]),
    ("beta", [1e-9, 50], [1e-30, 0.03, 0.05, 0.9]),
    ("beta", [0.25, 1e6], [0.24, 0.2485, 0.25, 0.251, 0.26]),
    ("beta", [1e-10, 1e12], [1e-12, 0.9e-10, 4e-10]),
    ("gev", [1, 2, 0], [-9, 1, 4, 900]),
    ("gev", [1, 2, 1e-9], [-5, 40]),
    ("gev", [1, 2, -0.02], [-4.9, -5.1, 6.9, 7.1, 100]),
    ("gev", [1e12, 2e12, 0.5], [-2.8e12, 3e12, 1e90]),
    ("gev", [0, 1e-12, -1.5], [-1e-9, 6e-13]),
    ("gpd", [2, 0], [1e-100, 3, 1000]),
    ("gpd", [2, -1e-7], [0.5, 300]),
    ("gpd", [1e-12, 3], [1e-14, 3e-14, 1e100]),
    ("gpd", [2, -0.5], [1, 3.99]),
    ("gompertz", [0.5, 0], [1e-100, 2, 900]),
    ("gompertz", [0.5, 1e-8], [3]),
    ("gompertz", [1e-20, 1e-12], [2.4e11, 2.6e11, 2e13, 3e13]),
    ("gompertz", [2, -0.5], [0.1, 4, 1e4]),
    ("logistic", [1, 2], [-1200, 0.5, 1, 70, 1e6]),
    ("generalized-gamma", [0.5, 2, 0], [1e-20, 0.4, 30, 1e20]),
    ("generalized-gamma", [0.5, 2, -1e-7], [1e-9, 2]),
    ("generalized-gamma", [0.5, 2, 1.1e-4], [0.01, 1e9]),
    ("generalized-gamma", [0, 1, 0.02], [1e-11, 2e-11, 1, 6e10, 8e10]),
    ("generalized-gamma", [0, 1, -0.24], [1e-4, 0.13, 7, 9, 1e50]),
    ("generalized-gamma", [-27.6, 1, 0.26], [1e-13, 1e-12, 1e-10]),
    ("generalized-gamma", [0, 0.1, 5], [1e-60, 0.2, 0.4, 1.2]),
    ("generalized-gamma", [0, 0.01, -100], [0.999, 1.5, 1e30]),
    ("skew-normal", [1, 2, 0], [-50, -2.9, 1, 5.1]),
    ("skew-normal", [1, 2, 1e-8], [-10, 2]),
    ("skew-normal", [1, 2, 3], [-15, -0.3, -0.2, 1, 2.2, 2.3, 3.1, 50]),
    ("skew-normal", [0, 1e12, -0.7], [-9e12, 1e12, 2e13]),
    ("skew-normal", [0, 1, 1e6], [-2e-5, -1e-6, 1e-6, 3e-6, 0.5, 8]),
]

FUNCTIONS: dict[str, tuple[Callable[..., Number], list[Sequence[float]]]] = {
    "log_beta_p": (lambda a, b, x: mp.log(beta_of_shapes(x, a, b)[1]), [
        (2, 3, 0.1), (5, 4, 0.45), (1, 1, 0.7), (1e-12, 3, 0.4), (3, 1e-12, 0.4), (1e-9, 1e-7, 0.2),
        (900, 2000, 0.32), (0.3, 1e10, 1e-9), (190, 1e5, 1.9e-3), (3e4, 5e4, 0.35),
        (1e9, 2.5, 1 - 1e-8), (7, 0.5, 1e-40), (1e5, 1e5, 0.5), (12, 30, 0.99)]),
    "log_rising_factorial": (lambda a, n: mp.loggamma(a + n) - mp.loggamma(a), [
        (1, 1e-14), (1e12, 3), (1e-8, 2.5), (9.9, 1e6), (10, 0.5), (4, 0)]),
    "log_scaled_bessel_i": (lambda order, x: mp.log(mp.besseli(order, x)) - x, [
        (0, 1e-3), (0, 24.9), (0, 25.1), (-0.9, 0.3), (-0.5, 30), (26, 1e-30), (1, 4), (0.5, 1e12),
        (18, 18), (1000, 700), (2.5, 1e-100)]),
    "log_scaled_bessel_k": (lambda order, x: mp.log(mp.besselk(order, x)) + x, [
        (0, 1), (1e-3, 1e-30), (-2.5, 0.01), (0.3, 1e12), (300.5, 2), (0.999, 12), (40.2, 45)]),
    "owens_t": (owens_t, [
        (0, 1), (0.5, 0), (-1, 0.49), (1, -0.51), (20, 0.09), (20, 0.11), (3, 1e-20), (1e-5, 1e6),
        (-6, -4), (0.1, 3)]),
    "log1p_over": (log1p_over, [(2, 0), (0.59, 0.1), (0.61, -0.1), (0, 3), (1e80, 2), (3, 1e-20)]),
    "expm1_over": (expm1_over, [(2, 0), (2.4, -0.1), (2.6, 0.1), (0, 3), (30, 2), (1e5, -1)]),
    "exprel2": (lambda x: mp.hyp1f1(1, 3, x), [(0,), (-0.49,), (0.51,), (-0.51,), (-1e9,), (90,)]),
}


def columns(function: Callable[..., Sequence[Number]], point: Sequence[float]) -> list[list[float]]:
    """The columns of each of the function's results, by central differences."""
    steps = [mp.mpf(abs(value) or 1) * mp.mpf(10) ** -30 for value in point]
    count = len(point)

    @functools.cache
    def moved(moves: tuple[int, ...]) -> Number:
        return mp.matrix(function(*(x + move * h for x, move, h in zip(point, moves, steps))))

    def derivative(variables: Sequence[int], moves: tuple[int, ...] = (0,) * count) -> Number:
        if not variables:
            return moved(moves)
        k, *rest = variables
        up, down = (moves[:k] + (moves[k] + side,) + moves[k + 1:] for side in (1, -1))
        return (derivative(rest, up) - derivative(rest, down)) / (2 * steps[k])

    wanted: list[list[int]] = [[], *([i] for i in range(count))]
    wanted += [[i, j] for i in range(count) for j in range(i + 1)]
    return [[float(value) for value in row] for row in zip(*map(derivative, wanted))]


def write_families() -> None:
    for name, parameters, points in CASES:
        family = FAMILIES[name]
        for x in points:
            rows = columns(lambda *at: [mp.log(f) for f in family(mp.mpf(x), *at)], parameters)
            for function, row in enumerate(rows):
                print(name, function, x, *parameters, *row)


def write_functions() -> None:
    for name, (function, points) in FUNCTIONS.items():
        for point in points:
            print(name, *point, *columns(lambda *at: [function(*at)], point)[0])


if __name__ == "__main__":
    {"families": write_families, "functions": write_functions}[sys.argv[1]]()
