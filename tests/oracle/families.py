"""The distributions, twice: as logarithms in NumPy, and plainly in mpmath."""

from dataclasses import dataclass
from typing import Any, Callable

import mpmath as mp
import numpy as np
from numpy import exp, log
from scipy import special as sp

from model import Array

LOG_ROOT_2PI = log(2 * np.pi) / 2
Function = Callable[..., Any]


def log1mexp(x: Array) -> Array:
    return np.where(x > -0.7, log(-np.expm1(x)), np.log1p(-exp(x)))


def log_mills(z: Array) -> Array:
    """log Phi(-z) + z^2/2"""
    return log(sp.erfcx(z / np.sqrt(2)) / 2)


def log_gumbel_cdf(z: Array) -> Array:
    return np.where(z < -35, z, log1mexp(-exp(z)))


def stirling_remainder(a: Array) -> Array:
    """log Gamma(a) less Stirling's formula."""
    r = 1 / (a * a)
    return np.where(a > 30, (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r / 1680))) / a,
                    sp.gammaln(a) - (a - 0.5) * log(a) + a - LOG_ROOT_2PI)


def root_of(miss: Function, u: Array) -> Array:
    """Of a rising function of a coordinate, by secants kept in a bracket; NaN if they fail."""
    here = miss(u)
    u, slope = u + np.zeros(np.shape(here)), 2.0
    low, high = np.full(u.shape, -np.inf), np.full(u.shape, np.inf)
    for _ in range(30):
        is_open = abs(here) > 1e-11
        if not is_open.any():
            break
        low, high = np.where(here < 0, u, low), np.where(here > 0, u, high)
        goal = u - np.where(slope > 0, np.clip(here / slope, -4, 4), np.sign(here))
        goal = np.where(is_open, np.where((goal < low) | (goal > high), (low + high) / 2, goal), u)
        there = miss(goal)
        slope = np.nan_to_num((there - here) / (goal - u), posinf=0)
        u, here = goal, there
    return np.where(abs(here) < 1e-7, u, np.nan)


@dataclass
class Family:
    """Functions take a value and then the parameters. The first of those places the family."""

    names: tuple[str, ...]
    scales: tuple[int, ...]  # the parameters that grow with the unit; none if the first is added to
    is_positive: bool
    log_pdf: Function
    log_cdf: Function
    log_sf: Function
    exact: Function  # density, cdf and survival
    quantile: Any = None  # in closed form, where there is one
    exact_pdf: Any = None  # where the tails would take long
    link: str = ""  # "exp" or "logistic": the first parameter as a function of a + b*z

    def __post_init__(self) -> None:
        self.link = self.link or ("exp" if self.scales else "")

    def lead_at(self, predictor: Any, library: Any = np) -> Any:
        if self.link == "logistic":
            return 1 / (1 + library.exp(-predictor))
        return library.exp(predictor) if self.link else predictor

    def predictor_at(self, lead: Array) -> Array:
        return sp.logit(lead) if self.link == "logistic" else log(lead) if self.link else lead

    def log_odds(self, x: Array, *theta: Array) -> Array:
        cdf = self.log_cdf(x, *theta)
        return cdf - (self.log_sf(x, *theta) if np.any(cdf > -1e-4) else log1mexp(cdf))

    def quantile_of(self, p: Array, *theta: Array) -> Array:
        return (self.quantile or self.solve_quantile)(p, *theta)

    def solve_quantile(self, p: Array, *theta: Array) -> Array:
        """Newton's method on the logit of the cdf, kept in a bracket."""
        p, *theta_ = np.broadcast_arrays(p, *theta)
        warp: Function
        slope: Function
        if self.is_positive:
            origin, unit, warp, slope = 0, np.minimum(*theta_), exp, exp
        else:
            tau = theta_[2] if "tau" in self.names else 0
            origin, unit, warp, slope = theta_[0] + tau, theta_[1] + tau, np.sinh, np.cosh
        u, low, high = np.zeros(p.shape), np.full(p.shape, -60.0), np.full(p.shape, 60.0)
        for _ in range(40):
            x = origin + unit * warp(u)
            cdf = self.log_cdf(x, *theta_)
            sf = self.log_sf(x, *theta_) if (cdf > -1e-4).any() else log1mexp(cdf)
            miss = cdf - sf - sp.logit(p)
            low, high = np.where(miss < 0, u, low), np.where(miss > 0, u, high)
            step = np.clip(-miss / (exp(self.log_pdf(x, *theta_) - cdf - sf) * unit * slope(u)),
                           -4, 4)
            u = np.where((u + step >= low) & (u + step <= high), u + step, (low + high) / 2)
            if not (np.abs(miss) > 1e-6).any():
                break
        return np.where(np.abs(miss) <= 1e-6, origin + unit * warp(u), np.nan)


@dataclass
class Standard:
    """A distribution with no parameters, from which location and scale make families."""

    log_pdf: Function
    log_cdf: Function
    log_sf: Function
    exact: Function
    quantile: Function

    def family(self, names: tuple[str, ...], scales: tuple[int, ...], is_positive: bool,
               location_and_scale: Function) -> Family:
        """A positive family has this distribution in log x."""
        def z_of(library: Any, x: Array, theta: Any) -> tuple[Array, Array]:
            location, scale = location_and_scale(library, *theta)
            return ((library.log(x) if is_positive else x) - location) / scale, scale

        def log_pdf(x: Array, *theta: Array) -> Array:
            z, scale = z_of(np, x, theta)
            return self.log_pdf(z) - log(scale) - (log(x) if is_positive else 0)

        def exact(x: Any, *theta: Any) -> tuple[Any, Any, Any]:
            z, scale = z_of(mp, x, theta)
            pdf, cdf, sf = self.exact(z)
            return pdf / scale / (x if is_positive else 1), cdf, sf

        def quantile(p: Array, *theta: Array) -> Array:
            location, scale = location_and_scale(np, *theta)
            x = location + scale * self.quantile(p)
            return exp(x) if is_positive else x

        return Family(names, scales, is_positive, log_pdf,
                      lambda x, *theta: self.log_cdf(z_of(np, x, theta)[0]),
                      lambda x, *theta: self.log_sf(z_of(np, x, theta)[0]), exact, quantile)


def exact_minimum(z: Any) -> tuple[Any, Any, Any]:
    hazard = mp.exp(min(z, 1000))  # mpmath would spend its time on the exponent of a smaller tail
    return hazard * mp.exp(-hazard), -mp.expm1(-hazard), mp.exp(-hazard)


def exact_maximum(z: Any) -> tuple[Any, Any, Any]:
    pdf, cdf, sf = exact_minimum(-z)
    return pdf, sf, cdf


NORMAL = Standard(lambda z: -z * z / 2 - LOG_ROOT_2PI, sp.log_ndtr, lambda z: sp.log_ndtr(-z),
                  lambda z: (mp.npdf(z), mp.ncdf(z), mp.ncdf(-z)), sp.ndtri)
MINIMUM = Standard(lambda z: z - exp(z), log_gumbel_cdf, lambda z: -exp(z), exact_minimum,
                   lambda p: log(-np.log1p(-p)))
MAXIMUM = Standard(lambda z: -z - exp(-z), lambda z: -exp(-z), lambda z: log_gumbel_cdf(-z),
                   exact_maximum, lambda p: -log(-log(p)))
LOGISTIC = Standard(lambda z: -abs(z) - 2 * np.log1p(exp(-abs(z))), lambda z: -np.logaddexp(0, -z),
                    lambda z: -np.logaddexp(0, z),
                    lambda z: (mp.sech(z / 2) ** 2 / 4, 1 / (1 + mp.exp(-z)), 1 / (1 + mp.exp(z))),
                    sp.logit)


def gamma_log_pdf(x: Array, scale: Array, shape: Array) -> Array:
    y = x / scale
    return shape * log(y) - y - sp.gammaln(shape) - log(x)


def exact_gamma(x: Any, scale: Any, shape: Any) -> tuple[Any, Any, Any]:
    y = x / scale
    term = mp.exp(shape * mp.log(y) - y - mp.loggamma(shape))
    if y < shape + 10 * mp.sqrt(shape) + 20:
        cdf = term / shape * mp.hyp1f1(1, shape + 1, y, maxterms=10 ** 5)
        return term / x, cdf, 1 - cdf
    sf = mp.gammainc(shape, y, mp.inf, regularized=True)
    return term / x, 1 - sf, sf


def wald_tail(side: int) -> Function:
    def tail(x: Array, mean: Array, shape: Array) -> Array:
        root = np.sqrt(shape / x)
        a = root * (x / mean - 1)
        main, mirror = sp.log_ndtr(-side * a), log_mills(root * (x / mean + 1)) - a * a / 2
        return main + log1mexp(mirror - main) if side > 0 else np.logaddexp(main, mirror)
    return tail


def exact_wald(x: Any, mean: Any, shape: Any) -> tuple[Any, Any, Any]:
    root = mp.sqrt(shape / x)
    a = root * (x / mean - 1)
    mirror = mp.exp(2 * shape / mean) * mp.ncdf(-root * (x / mean + 1))
    return root / x * mp.npdf(a), mp.ncdf(a) + mirror, mp.ncdf(-a) - mirror


def exgaussian_term(x: Array, mu: Array, sigma: Array, tau: Array) -> Array:
    """log(tau times the density)"""
    z, r = (x - mu) / sigma, sigma / tau
    mills = log_mills(abs(r - z))
    return np.where(z < r, mills - z * z / 2,
                    r * (r / 2 - z) + np.log1p(-exp(mills - (r - z) ** 2 / 2)))


def exgaussian_tail(side: int) -> Function:
    def tail(x: Array, mu: Array, sigma: Array, tau: Array) -> Array:
        main, term = sp.log_ndtr(side * (mu - x) / sigma), exgaussian_term(x, mu, sigma, tau)
        return np.logaddexp(main, term) if side > 0 else main + log1mexp(np.minimum(term - main, 0))
    return tail


def exact_exgaussian(x: Any, mu: Any, sigma: Any, tau: Any) -> tuple[Any, Any, Any]:
    z, r = (x - mu) / sigma, sigma / tau
    term = mp.exp(r * (r / 2 - z)) * mp.ncdf(z - r)
    return term / tau, mp.ncdf(z) - term, mp.ncdf(-z) + term


def student_log_pdf(x: Array, location: Array, scale: Array, df: Array) -> Array:
    constant = log(sp.poch(df / 2, 0.5) / np.sqrt(df * np.pi) / scale)
    return constant - (df + 1) / 2 * np.log1p(((x - location) / scale) ** 2 / df)


def student_tail(side: int) -> Function:
    def tail(x: Array, location: Array, scale: Array, df: Array) -> Array:
        z = side * (x - location) / scale
        far = sp.betainc(df / 2, 0.5, df / (df + z * z)) / 2
        return np.where(z > 0, log(far), np.log1p(-far))
    return tail


def exact_student_pdf(x: Any, location: Any, scale: Any, df: Any) -> Any:
    z = (x - location) / scale
    return (1 + z * z / df) ** (-(df + 1) / 2) / (mp.sqrt(df) * mp.beta(df / 2, 0.5) * scale)


def exact_student(x: Any, location: Any, scale: Any, df: Any) -> tuple[Any, Any, Any]:
    z = (x - location) / scale
    if z * z < min(df, 100):
        far = (1 - mp.betainc(0.5, df / 2, 0, z * z / (df + z * z), regularized=True)) / 2
    else:
        far = mp.betainc(df / 2, 0.5, 0, df / (df + z * z), regularized=True) / 2
    return (exact_student_pdf(x, location, scale, df),
            *((1 - far, far) if z > 0 else (far, 1 - far)))


def as_given(_: Any, location: Array, scale: Array) -> tuple[Array, Array]:
    return location, scale


def of_logarithm(library: Any, scale: Array, shape: Array = 1) -> tuple[Array, Array]:
    return library.log(scale), 1 / shape


FAMILIES = {
    "weibull": MINIMUM.family(("scale", "shape"), (0,), True, of_logarithm),
    "exponential": MINIMUM.family(("scale",), (0,), True, of_logarithm),
    "loglogistic": LOGISTIC.family(("scale", "shape"), (0,), True, of_logarithm),
    "lognormal": NORMAL.family(("meanlog", "sdlog"), (), True, as_given),
    "gamma": Family(("scale", "shape"), (0,), True, gamma_log_pdf,
                    lambda x, scale, shape: log(sp.gammainc(shape, x / scale)),
                    lambda x, scale, shape: log(sp.gammaincc(shape, x / scale)), exact_gamma,
                    lambda p, scale, shape: scale * sp.gammaincinv(shape, p)),
    "wald": Family(("mean", "shape"), (0, 1), True,
                   lambda x, mean, shape: ((log(shape) - 3 * log(x)) / 2 - LOG_ROOT_2PI
                                           - shape * (x / mean - 1) ** 2 / (2 * x)),
                   wald_tail(-1), wald_tail(1), exact_wald),
    "normal": NORMAL.family(("mean", "sd"), (), False, as_given),
    "gumbel-min": MINIMUM.family(("location", "scale"), (), False, as_given),
    "gumbel-max": MAXIMUM.family(("location", "scale"), (), False, as_given),
    "logistic": LOGISTIC.family(("location", "scale"), (), False, as_given),
    "exgaussian": Family(("mu", "sigma", "tau"), (), False,
                         lambda x, mu, sigma, tau: exgaussian_term(x, mu, sigma, tau) - log(tau),
                         exgaussian_tail(-1), exgaussian_tail(1), exact_exgaussian),
    "student": Family(("location", "scale", "df"), (), False, student_log_pdf,
                      student_tail(-1), student_tail(1), exact_student),
}
