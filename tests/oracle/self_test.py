"""Tests the oracle on answers that are known in closed form, and on falsified ones."""

import copy
import unittest
from typing import Any, Callable, Optional

import numpy as np
from scipy import integrate, optimize, stats

import sample_cases
import sweep
from bounded import UniformModel
from counts import TRIALS, PoissonModel
from curve_cases import signed
from curve_model import Curve, CurveModel
from formulas import Derived
from judge import judge
from model import Array, Model
from sample_model import Sample, SampleModel
from verdict import exactly

Fit = dict[str, Any]
RISE = stats.chi2.ppf(0.95, 1) / 2
X = np.linspace(1, 10, 12)
NOISE = stats.norm.ppf((np.arange(12) * 5 % 12 + 0.5) / 12)


def term(estimate: float, lower: Optional[float], upper: Optional[float]) -> dict[str, Any]:
    return {"estimate": estimate, "std_error": None, "lower": lower, "upper": upper}


def converged(loglik: float, parameters: Fit, derived: Fit) -> Fit:
    return {"status": "converged", "message": "", "loglik": loglik, "parameters": parameters,
            "derived": derived}


def ratios(rise: Callable[[float], float]) -> Array:
    """Of a scale to its estimate, at both ends."""
    return np.array([optimize.brentq(lambda r: rise(r) - RISE, *bracket)
                     for bracket in ((0.01, 1), (1, 100))])


def normal() -> tuple[Model, Fit]:
    x, n = 5 + 2 * NOISE, len(NOISE)
    mean, sd = x.mean(), x.std()
    half = sd * np.sqrt(np.expm1(2 * RISE / n))
    sds = sd * ratios(lambda r: n * (np.log(r) + (r ** -2 - 1) / 2))
    model = SampleModel("normal", Sample(x, x, np.ones(n)), [4, 3])
    model.add_quantile("median", 0.5, 0)
    return model, converged(stats.norm.logpdf(x, mean, sd).sum(),
                            {"mean": term(mean, mean - half, mean + half), "sd": term(sd, *sds)},
                            {"median": term(mean, mean - half, mean + half)})


def censored_exponential() -> tuple[Model, Fit]:
    events = (X < 8).sum()
    scale = X.sum() / events
    scales = scale * np.array([1, *ratios(lambda r: events * (np.log(r) + 1 / r - 1))])
    model = SampleModel("exponential", Sample(X, np.where(X < 8, X, np.inf), np.ones(len(X))), [5])
    model.add_survival("s", 3, 0)
    return model, converged(-events * (np.log(scale) + 1), {"scale": term(*scales)},
                            {"s": term(*np.exp(-3 / scales))})


def line(intercept: float = 10) -> tuple[Model, Fit]:
    y, n = intercept + 2 * X + NOISE, len(X)
    design = np.stack([np.ones(n), X], axis=1)
    beta, (rss,) = np.linalg.lstsq(design, y, rcond=None)[:2]
    covariance = rss / (n - 2) * np.linalg.inv(design.T @ design)

    def t_interval(*weights: float) -> dict[str, Any]:
        w = np.array(weights)
        return term(w @ beta, *stats.t.interval(0.95, n - 2, w @ beta, np.sqrt(w @ covariance @ w)))

    # Written so that the slope is searched for, and the intercept is solved for.
    curve = Curve("a*(1 + r*x)", X, {"a": intercept}, {"r": signed(2 / intercept)},
                  {"b": Derived("a*r", "a", "T/r")})
    sd = np.sqrt(rss / n)
    parameters = {"a": t_interval(1, 0), "r": term(beta[1] / beta[0], None, None),
                  "sd": term(sd, *np.sqrt(rss / stats.chi2.ppf([0.975, 0.025], n - 2)))}
    # Fieller's interval of a ratio.
    form = np.outer(beta, beta) - stats.t.ppf(0.975, n - 2) ** 2 * covariance
    if form[0, 0] > 0:  # or else the intercept's interval holds 0, and the ratio has no ends
        parameters["r"] = term(beta[1] / beta[0],
                               *sorted(np.roots([form[0, 0], -2 * form[0, 1], form[1, 1]])))
    return (CurveModel(curve, {"x": X, "y": y}, "normal", {}),
            converged(stats.norm.logpdf(y, design @ beta, sd).sum(), parameters,
                      {"b": t_interval(0, 1)}))


def uniform() -> tuple[Model, Fit]:
    """The gap to an end, over the range, exceeds r with probability (1 + r)^(1 - n)."""
    n, low, high = len(X), X.min(), X.max()
    gap = (high - low) * (0.05 ** (1 / (1 - n)) - 1)
    model = UniformModel("uniform", Sample(X, X, np.ones(n)), [0, 11])
    model.add_quantile("q", 0.25, 0)
    q = low + (high - low) / 4
    ends = {"low": term(low, low - gap, low), "high": term(high, high, high + gap)}
    return model, converged(-n * np.log(high - low), ends,
                            {"q": term(q, q - 0.75 * gap, q + 0.25 * gap)})


def poisson() -> tuple[Model, Fit]:
    x = np.round(40 + 6 * NOISE)
    means = x.mean() * np.array([1, *ratios(lambda r: x.sum() * (r - 1 - np.log(r)))])
    model = PoissonModel("poisson", Sample(x, x, np.ones(len(x))), [35])
    model.add_quantile("q", 0.9, 0)
    return model, converged(stats.poisson.logpmf(x, x.mean()).sum(), {"mean": term(*means)},
                            {"q": term(*stats.poisson.ppf(0.9, means))})


def findings(model: Model, fit: Fit) -> list[str]:
    return [kind for kind, _ in judge(model, fit).findings]


class KnownAnswers(unittest.TestCase):
    def each(self) -> list[tuple[Model, Fit]]:
        return [normal(), censored_exponential(), line()]

    def test_right_answers_pass(self) -> None:
        for model, fit in [*self.each(), uniform(), poisson()]:
            self.assertEqual(judge(model, fit).findings, [])

    def test_each_falsified_end_is_accused(self) -> None:
        for model, fit in self.each():
            for table in ("parameters", "derived"):
                for name, right in fit[table].items():
                    for side in ("lower", "upper"):
                        way = right[side] - right["estimate"]
                        for kind, end in (("short", right[side] - 0.03 * way), ("absent", None),
                                          ("long", right[side] + 0.03 * way)):
                            with self.subTest(name=name, side=side, kind=kind):
                                wrong = copy.deepcopy(fit)
                                wrong[table][name][side] = end
                                self.assertEqual(findings(model, wrong), [kind])

    def test_a_whole_number_that_is_off_by_one_is_accused(self) -> None:
        for key, change, kind in (("lower", 1, "short"), ("lower", -1, "long"),
                                  ("upper", -1, "short"), ("upper", 1, "long"),
                                  ("estimate", 1, "value"), ("estimate", -1, "value")):
            with self.subTest(key=key, change=change):
                model, fit = poisson()
                fit["derived"]["q"][key] += change
                self.assertEqual(findings(model, fit), [kind])

    def test_a_falsified_end_beside_a_sharp_edge_is_accused(self) -> None:
        for table, name, side in (("parameters", "low", "lower"), ("derived", "q", "upper")):
            for share, kind in ((-0.05, "short"), (0.05, "long")):
                with self.subTest(name=name, kind=kind):
                    model, fit = uniform()
                    right = fit[table][name]
                    right[side] += share * (right[side] - right["estimate"])
                    self.assertEqual(findings(model, fit), [kind])

    def test_an_optimum_of_separated_data_is_accused(self) -> None:
        cases = [sweep.make(f"logit.separated.{seed}") for seed in range(12)]
        for case in cases:
            x, y = case.columns["x"], case.columns["y"]
            overlaps = x[y == 0].max() > x[y == 1].min() and x[y == 1].max() > x[y == 0].min()
            self.assertEqual(case.model.is_separated(), not overlaps)
            self.assertEqual(findings(case.model, {"status": "unbounded", "parameters": {}}),
                             ["status"] * int(overlaps))
            if not overlaps:
                self.assertEqual(findings(case.model, converged(0, {}, {})), ["status"])
        self.assertEqual({case.model.is_separated() for case in cases}, {False, True})

    def test_an_end_that_does_not_exist_is_accused(self) -> None:
        model, fit = line(intercept=1)
        self.assertEqual(findings(model, fit), [])
        fit["parameters"]["r"]["upper"] = 1e4
        self.assertEqual(findings(model, fit), ["short"])

    def test_an_end_not_found_is_no_fault(self) -> None:
        model, fit = normal()
        fit["parameters"]["sd"]["upper"] = None
        fit["parameters"]["sd"]["not_found"] = "upper"
        self.assertEqual(findings(model, fit), ["not-found"])

    def test_a_falsified_estimate_is_accused(self) -> None:
        model, fit = normal()
        fit["parameters"]["mean"]["estimate"] += 0.2
        self.assertEqual(findings(model, fit), ["value"])
        fit["loglik"] = stats.norm.logpdf(
            5 + 2 * NOISE, *(each["estimate"] for each in fit["parameters"].values())).sum()
        self.assertEqual(findings(model, fit), ["estimate"])

    def test_a_falsified_status_is_accused(self) -> None:
        for model, _ in self.each():
            for status, kind in (("unbounded", "status"), ("not_converged", "gave-up")):
                self.assertEqual(findings(model, {"status": status, "parameters": {}}), [kind])


class Densities(unittest.TestCase):
    def test_families_are_those_of_scipy(self) -> None:
        for name, theta, law in (
                ("weibull", (2, 3), stats.weibull_min(3, scale=2)),
                ("exponential", (2,), stats.expon(scale=2)),
                ("loglogistic", (2, 3), stats.fisk(3, scale=2)),
                ("lognormal", (2, 3), stats.lognorm(3, scale=np.exp(2))),
                ("gamma", (2, 3), stats.gamma(3, scale=2)),
                ("wald", (2, 3), stats.invgauss(2 / 3, scale=3)),
                ("normal", (2, 3), stats.norm(2, 3)),
                ("gumbel-min", (2, 3), stats.gumbel_l(2, 3)),
                ("gumbel-max", (2, 3), stats.gumbel_r(2, 3)),
                ("exgaussian", (1, 2, 3), stats.exponnorm(3 / 2, 1, 2)),
                ("student", (1, 2, 3), stats.t(3, 1, 2)),
                ("logistic", (2, 3), stats.logistic(2, 3)),
                ("gev", (1, 2, 0.3), stats.genextreme(-0.3, 1, 2)),
                ("gev", (1, 2, -0.3), stats.genextreme(0.3, 1, 2)),
                ("gpd", (2, -0.3), stats.genpareto(-0.3, scale=2)),
                ("generalized-gamma", (0, 1, 0.5), stats.gengamma(4, 0.5, scale=1 / 16)),
                ("generalized-gamma", (0, 1, -0.5), stats.gengamma(4, -0.5, scale=16)),
                ("generalized-gamma", (0, 1, 0), stats.lognorm(1)),
                ("gompertz", (0.1, 0.5), stats.gompertz(0.2, scale=2)),
                ("skew-normal", (1.5, 1, 3), stats.skewnorm(3, 1.5, 1)),
                ("uniform", (0, 5), stats.uniform(0, 5)),
                ("beta", (0.25, 8), stats.beta(2, 6))):
            with self.subTest(name):
                own = sample_cases.OWN_MODELS.get(name)
                family = own.own_family if own else sample_cases.FAMILIES[name]
                x = np.array([0.3, 1.1, 4.0]) / (5 if name == "beta" else 1)
                for ours, theirs in ((family.log_pdf, law.logpdf), (family.log_cdf, law.logcdf),
                                     (family.log_sf, law.logsf)):
                    np.testing.assert_allclose(ours(x, *theta), theirs(x), rtol=1e-9)
                np.testing.assert_allclose(family.quantile_of(law.cdf(x), *theta), x, rtol=1e-8)

    def test_counts_are_those_of_scipy(self) -> None:
        x, p = np.array([0.0, 3, 11]), np.array([0.05, 0.5, 0.99])
        for name, theta, law in (("poisson", (4,), stats.poisson(4)),
                                 ("negative-binomial", (6, 2), stats.nbinom(2, 0.25)),
                                 ("binomial", (0.3,), stats.binom(TRIALS, 0.3))):
            with self.subTest(name):
                family = sample_cases.OWN_MODELS[name].own_family
                for ours, theirs in ((family.log_pdf, law.logpmf), (family.log_cdf, law.logcdf),
                                     (family.log_sf, law.logsf)):
                    np.testing.assert_allclose(ours(x, *theta), theirs(x), rtol=1e-8)
                np.testing.assert_equal(np.ceil(family.quantile_of(p, *theta)) + 0, law.ppf(p))

    def test_the_wiener_has_the_known_share_of_choices_and_mean_time(self) -> None:
        family, law = sample_cases.OWN_MODELS["wiener"].own_family, (0.8, 1.5, 0.4, 0.2)
        drift, boundary, bias, delay = law
        share = np.expm1(-2 * drift * boundary * bias) / np.expm1(-2 * drift * boundary)
        for integrand, right in ((lambda x: family.log_pdf(x, *law, 1), share),
                                 (lambda x: family.log_sf(x, *law),
                                  boundary * (share - bias) / drift)):
            found = integrate.quad(lambda x: np.exp(integrand(np.float64(x))), delay, 20)[0]
            self.assertAlmostEqual(found, right, 7)

    def test_a_held_quantity_has_its_value(self) -> None:
        for kind in sweep.KINDS:
            model = sweep.make(f"{kind}.0").model
            for target in model.targets[len(model.names):]:
                with self.subTest(kind=kind, target=target.name):
                    u = np.clip(target.axis.coordinate(target.of(model.truth)), -9, 9) + 0.05
                    held = target.hold(model.truth[None].copy(), target.axis.value(u))
                    if np.isfinite(held).all():  # no count lies above all its trials
                        self.assertAlmostEqual(target.axis.coordinate(target.of(held))[0], u, 5)

    def test_both_criteria_agree_in_every_kind_of_case(self) -> None:
        for kind in sweep.KINDS:
            with self.subTest(kind):
                model = sweep.make(f"{kind}.0").model
                self.assertAlmostEqual(model.criterion(model.truth), exactly(model, model.truth), 6)


if __name__ == "__main__":
    np.seterr(all="ignore")
    unittest.main()
