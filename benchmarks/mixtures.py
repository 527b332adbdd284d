"""Fits simulated mixtures and competing risks, and checks each fit against many starts of SciPy.

usage: mixtures.py NESTIM [--seeds A:B] [--filter REGEX] [--cache FOLDER] [--verbose]
"""
import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import gammaln

Array = NDArray[Any]
STARTS = 20
REACH = 12.0  # of each variable, in units of the standardized data: at that edge it has run off
SAME = 2e-3  # in log-likelihood


@dataclass
class Kind:
    """A model, with a row of true parameters for each component."""
    name: str
    family: str
    truth: list[tuple[float, float]]
    weights: Optional[list[float]]  # None for competing risks
    sizes: list[int]
    end: float = np.inf  # censoring times are uniform from half of this to this

    def distribution(self) -> str:
        parts = ", ".join([self.family] * len(self.truth))
        return f"{'mixture' if self.weights else 'minimum'}({parts})"

    def draw(self, size: int, random: np.random.Generator) -> tuple[Array, Array]:
        if self.family == "normal":
            each = [random.normal(mean, sd, size) for mean, sd in self.truth]
        elif self.family == "weibull":
            each = [scale * random.weibull(shape, size) for scale, shape in self.truth]
        else:
            each = [random.poisson(mean, size).astype(float) for mean, _ in self.truth]
        x = np.min(each, axis=0)
        if self.weights:
            x = np.array(each)[random.choice(len(each), size, p=self.weights), np.arange(size)]
        limit = self.end * random.uniform(0.5, 1, size)
        return np.minimum(x, limit), x < limit


KINDS = [
    Kind("two normals, far", "normal", [(0, 1), (5, 1.5)], [0.6, 0.4], [20, 100, 2000]),
    Kind("two normals, near", "normal", [(0, 1), (2.5, 1)], [0.5, 0.5], [20, 100, 250, 2000]),
    Kind("two normals, unequal", "normal", [(0, 1), (3, 0.5)], [0.93, 0.07], [60, 250]),
    Kind("two normals, nested", "normal", [(0, 1), (0.5, 0.2)], [0.8, 0.2], [60, 500]),
    Kind("three normals", "normal", [(0, 1), (4, 0.7), (8, 2)], [0.3, 0.5, 0.2], [40, 200, 1000]),
    Kind("censored Weibulls", "weibull", [(1, 2), (8, 3)], [0.35, 0.65], [40, 400], 10),
    Kind("Poissons", "poisson", [(1.5, 0), (5, 0)], [0.6, 0.4], [30, 1000]),
    Kind("competing Weibulls", "weibull", [(20, 0.7), (5, 4)], None, [40, 400], 9),
]


def columns(family: str, a: Array, b: Array, x: Array) -> tuple[Array, ...]:
    """Each component's log-density and log-survival, each followed by its two slopes."""
    if family == "poisson":
        return (x * a - np.exp(a) - gammaln(x + 1), x - np.exp(a)) + (0 * x * a,) * 4
    if family == "normal":
        z = (x - a) * np.exp(-b)
        return (-z * z / 2 - b - np.log(2 * np.pi) / 2, z * np.exp(-b), z * z - 1) + (0 * z,) * 3
    shape = np.exp(b)
    z = np.minimum(shape * (np.log(x) - a), 300)
    hazard = np.exp(z)
    return (b - np.log(x) + z - hazard, shape * (hazard - 1), 1 + z * (1 - hazard),
            -hazard, shape * hazard, -hazard * z)


def evaluate(u: Array, kind: Kind, x: Array, event: Array) -> tuple[float, Array, Array, Array]:
    """Minus the log-likelihood, its gradient, and each component's shares and log-density."""
    a, b, logits = u.reshape(3, -1, 1)
    pdf, pdf_a, pdf_b, sf, sf_a, sf_b = columns(kind.family, a, b, x)
    log_weights = logits - np.logaddexp.reduce(logits)
    terms = np.where(event, pdf, sf) + log_weights if kind.weights else pdf - sf
    top = terms.max(axis=0)
    shares = np.exp(terms - top)
    total = shares.sum(axis=0)
    shares /= total
    rows = top + np.log(total)
    pairs = (pdf_a, sf_a), (pdf_b, sf_b)
    if kind.weights:
        slopes = [shares * np.where(event, own, tail) for own, tail in pairs]
        slopes.append(shares - np.exp(log_weights))
    else:
        rows = event * rows + sf.sum(axis=0)
        slopes = [event * shares * (own - tail) + tail for own, tail in pairs] + [0 * shares]
    return -rows.sum(), -np.sum(slopes, axis=2).ravel(), shares, pdf


def is_spike(u: Array, kind: Kind, x: Array, event: Array) -> bool:
    """By the rule in docs/reference/distributions.md."""
    if kind.family == "poisson":
        return False
    shares, pdf = (each[:, event] for each in evaluate(u, kind, x, event)[2:])
    units = shares.sum(axis=1) + 1e-300
    stretch = np.log(x[event]) if kind.family == "weibull" else 0
    log_widths = -(shares * (pdf + stretch)).sum(axis=1) / units
    widths = np.exp(np.clip(log_widths - log_widths[units.argmax()], -99, 99))
    values = units / (shares.max(axis=1) + 1e-300)
    gains = -(np.log(np.maximum(1 - shares, 1e-300)) + shares).sum(axis=1)
    is_chance = (widths < 0.1) & (gains < 2 * np.log(len(x) / np.maximum(widths, 1e-3)))
    is_few = ((values < 2.5) & (widths <= 1)) | ((values < 12) & (widths < 1e-3))
    return bool(np.any((units > 0.5) & (is_chance | is_few)))


def search(kind: Kind, x: Array, event: Array, random: np.random.Generator) -> float:
    """The log-likelihood of the best proper maximum that random starts lead to."""
    count = len(kind.truth)
    places = {"normal": x, "weibull": np.log(np.abs(x) + 1e-300), "poisson": np.log(abs(x) + 0.5)}
    place = places[kind.family]
    best = -np.inf
    for _ in range(STARTS * (count - 1)):
        spreads = np.log(place.std()) + random.uniform(-2, 0.3, count)
        start = np.concatenate([random.choice(place, count) + random.normal(0, 0.05, count),
                                spreads if kind.family == "normal" else -spreads,
                                random.normal(0, 0.7, count)])
        end = minimize(lambda u: evaluate(u, kind, x, event)[:2], start, jac=True,
                       method="L-BFGS-B", bounds=[(-REACH, REACH + 8)] * len(start),
                       options={"ftol": 1e-12, "maxfun": 150})
        is_stationary = np.abs(end.jac).max() < 0.02 and end.x[:2 * count].min() > -REACH
        is_used = evaluate(end.x, kind, x, event)[2].sum(axis=1).min() > 0.01
        if -end.fun > best and is_stationary and is_used and not is_spike(end.x, kind, x, event):
            best = -end.fun
    return float(best)


def fit_all(nestim: str, kind: Kind, samples: list[tuple[Array, Array]]) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        rows = [f"{k},{value!r},{int(seen)}" for k, (x, event) in enumerate(samples)
                for value, seen in zip(x.tolist(), event)]
        Path(folder, "rows.csv").write_text("\n".join(["sample,x,seen", *rows, ""]))
        censoring = 'event = { column = "seen", observed = 1 }' if np.isfinite(kind.end) else ""
        Path(folder, "plan.toml").write_text(
            f'[data]\nfile = "rows.csv"\nresponse = "x"\nby = "sample"\n{censoring}\n'
            f'[model]\ndistribution = "{kind.distribution()}"\n[inference]\nintervals = "none"\n')
        run = subprocess.run([nestim, "fit", f"{folder}/plan.toml", "--format", "json"],
                             capture_output=True, text=True, check=False)
    return list(json.loads(run.stdout)["fits"])


def point_of(kind: Kind, fit: Any) -> Array:
    count = len(kind.truth)
    values = [each["estimate"] for each in fit["parameters"].values()]
    a, b = np.reshape(values[:2 * count], (count, 2)).T
    weights = [1 - sum(values[2 * count:]), *values[2 * count:]] if kind.weights else [1] * count
    return np.concatenate([a if kind.family == "normal" else np.log(a), np.log(b), np.log(weights)])


def verdict(kind: Kind, fit: Any, sample: tuple[Array, Array], best: float) -> str:
    loglik = -np.inf if fit["loglik"] is None else fit["loglik"]
    if fit["status"] not in ("converged", "at_bound"):
        return "missed" if best > loglik + SAME else "no maximum"
    if kind.family != "poisson" and is_spike(point_of(kind, fit), kind, *sample):
        return "spike"
    return "same" if abs(loglik - best) < SAME else "better" if loglik > best else "worse"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nestim")
    parser.add_argument("--seeds", default="0:20")
    parser.add_argument("--filter", default="")
    parser.add_argument("--cache", type=Path, help="keeps SciPy's answers")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    seeds = range(*map(int, options.seeds.split(":")))
    verdicts = ["same", "better", "no maximum", "worse", "missed", "spike"]
    print(f"{'model':22} {'rows':>5}", *(f"{each:>10}" for each in verdicts), "evaluations")
    totals: Counter[str] = Counter()
    for number, kind in enumerate(KINDS):
        for size in kind.sizes if re.search(options.filter, kind.name) else []:
            randoms = [np.random.default_rng([number, size, seed]) for seed in seeds]
            samples = [kind.draw(size, random) for random in randoms]
            fits = fit_all(options.nestim, kind, samples)
            counts: Counter[str] = Counter()
            for seed, random, sample, fit in zip(seeds, randoms, samples, fits):
                kept = options.cache and options.cache / f"{number}-{size}-{seed}"
                is_kept = kept and kept.exists()
                best = float(kept.read_text()) if is_kept else search(kind, *sample, random)
                if kept:
                    kept.write_text(repr(best))
                counts[found := verdict(kind, fit, sample, best)] += 1
                if options.verbose and found not in verdicts[:2]:
                    print(" ", seed, found, fit["status"], fit["loglik"], best, fit["message"])
            evaluations = round(np.mean([fit["evaluations"] for fit in fits]))
            print(f"{kind.name:22} {size:5}", *(f"{counts[each]:10}" for each in verdicts),
                  f"{evaluations:11}", flush=True)
            totals += counts
    print(f"{'all':28}", *(f"{totals[each]:10}" for each in verdicts))


if __name__ == "__main__":
    main()
