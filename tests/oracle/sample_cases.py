"""Seeded samples of every family under every condition."""

import numpy as np

from families import FAMILIES
from model import Array, Case
from sample_model import Sample, SampleModel

NAMES = [*FAMILIES, *(f"shifted-{name}" for name in FAMILIES if FAMILIES[name].is_positive)]
CONDITIONS = ["exact", "right-censored", "heavily-censored", "interval-censored", "rounded",
              "counts", "truncated-once", "truncated-twice", "covariate", "per"]


def true_law(base: str, is_shifted: bool, unit: float, random: np.random.Generator) -> list[float]:
    def between(low: float, high: float) -> float:
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    if base in ("weibull", "gamma", "loglogistic"):
        return [unit, between(1.4, 5) if is_shifted else between(0.6, 8)]
    centre = unit * random.uniform(-2, 8)
    return {"exponential": [unit],
            "lognormal": [np.log(unit), between(0.25, 0.9) if is_shifted else between(0.1, 1.5)],
            "wald": [unit, unit * between(0.5, 15)],
            "exgaussian": [centre, unit, unit * between(0.5, 5)],
            "student": [centre, unit, between(2, 10)]}.get(base, [centre, unit])


def censor(x: Array, condition: str, quantile: Array, random: np.random.Generator) -> Sample:
    count = np.ones(len(x))
    if condition == "interval-censored":
        times = np.concatenate([[-np.inf], quantile(np.linspace(0.08, 0.92, random.integers(5, 10))
                                                    + random.uniform(-0.05, 0.05)), [np.inf]])
        after = np.searchsorted(times, x)
        is_watched = random.random(len(x)) < random.choice([0, 0.5])
        return Sample(np.where(is_watched, x, times[after - 1]),
                      np.where(is_watched, x, times[after]), count)
    if condition == "right-censored":
        end = quantile(random.uniform(0.35, 0.999, len(x)))
    else:
        end = np.sort(x)[max(4, len(x) // 5):][:2].mean()
    return Sample(np.minimum(x, end), np.where(x <= end, x, np.inf), count)


def merge_equal_rows(sample: Sample) -> Sample:
    rows, inverse = np.unique(np.stack([sample.lower, sample.upper], axis=1), axis=0,
                              return_inverse=True)
    return Sample(rows[:, 0], rows[:, 1], np.bincount(inverse.ravel(), sample.count), sample.window)


def make(name: str, condition: str, random: np.random.Generator) -> Case:
    base = name.removeprefix("shifted-")
    family, is_shifted = FAMILIES[base], base != name
    n = int(random.choice([15, 25, 40, 80] if is_shifted or len(family.names) > 2 else
                          [8, 15, 30, 80]))
    n = max(n, 30) if condition == "heavily-censored" else n
    unit = 10 ** random.uniform(-3, 4)
    law = true_law(base, is_shifted, unit, random)
    shift = unit * random.uniform(0.5, 4) * is_shifted
    plan = [f'model.distribution = "{name}"']

    def quantile(p: Array, lead: Array = law[0]) -> Array:
        return shift + family.quantile_of(p, lead, *law[1:])

    low, high = 0.0, 1.0
    if condition == "truncated-twice":
        low, high = random.uniform(0.02, 0.35), random.uniform(0.65, 0.98)
    elif condition == "truncated-once":
        low, high = [(random.uniform(0.05, 0.6), 1), (0, random.uniform(0.5, 0.95))][
            random.integers(2)]
    x = quantile(random.uniform(low, high, n))
    sample = Sample(x, x, np.ones(n))
    columns = {"x": x}
    leads, z_at = law[:1], 0.0

    if condition.endswith("censored"):
        sample = censor(x, condition, quantile, random)
        columns = {"x": sample.lower, "event": 1 * np.isfinite(sample.upper)}
        if condition == "interval-censored":
            columns = {"low": sample.lower, "high": sample.upper}
            plan.append('data.interval = ["low", "high"]')
        else:
            plan.append('data.event = { column = "event", observed = 1 }')
    elif condition == "rounded":
        step = float(f"{(quantile(0.75) - quantile(0.25)) * random.uniform(0.1, 0.6):.2g}")
        x = columns["x"] = np.round(x / step) * step
        if family.is_positive and not is_shifted:
            x = columns["x"] = np.maximum(x, step)
        sample = Sample(x - step / 2, x + step / 2, sample.count)
        plan.append(f"data.resolution = {step}")
    elif condition == "counts":
        sample.count = columns["units"] = 1.0 + random.poisson(1.5, n)
        plan.append('data.count = "units"')
    elif condition.startswith("truncated"):
        sample.window = (float(quantile(low)) if low > 0 else -np.inf,
                         float(quantile(high)) if high < 1 else np.inf)
        plan += [f"data.truncate.{side} = {end!r}"
                 for side, end in zip(("lower", "upper"), sample.window) if np.isfinite(end)]
    elif condition in ("covariate", "per"):
        slope = random.uniform(-0.8, 0.8) * (1 if family.is_positive else 2 * unit)
        z = random.uniform(-1, 1, n) if condition == "covariate" else np.arange(n) % 2
        lead = law[0] * np.exp(slope * z) if family.scales else law[0] + slope * z
        sample.lower = sample.upper = columns["x"] = quantile(random.random(n), lead)
        if condition == "covariate":
            sample.covariate = columns["z"] = z
            leads, z_at = [np.log(law[0]) if family.scales else law[0], slope], 0.5
            formula = "exp(a + b*z)" if family.scales else "a + b*z"
            plan += [f'parameters.{family.names[0]}.formula = "{formula}"',
                     f"inference.at.z = {z_at}"]
        else:
            sample.level, columns["lot"], leads = z, np.array(["A", "B"])[z], list(lead[:2])
            plan += [f'parameters.{family.names[0]}.per = "lot"', 'inference.at.lot = "A"']
    if "x" in columns:
        plan.append('data.response = "x"')
    if sample.covariate is None and sample.level is None:
        sample = merge_equal_rows(sample)

    model = SampleModel(name, sample, [shift] * is_shifted + leads + law[1:])
    p = float(random.choice([0.1, 0.1, 0.5, 0.9]))
    time = float(quantile(random.uniform(0.05, 0.95)))
    if is_shifted and random.random() < 0.3:  # about where the fitted shift will be
        time = float(model.least - model.spread * random.uniform(0.02, 0.5))
    model.add_quantile("q", p, z_at)
    model.add_survival("s", time, z_at)
    plan.append(f'inference.derived = {{ q = "quantile({p})", s = "survival({time!r})" }}')
    return Case(columns, plan, model)
