"""Seeded samples of every family under every condition."""

import numpy as np

from bounded import BetaModel, UniformModel
from counts import TRIALS, BinomialModel, NegativeBinomialModel, PoissonModel
from extremes import GevModel, GpdModel
from families import FAMILIES, Family
from family_model import FamilyModel, between
from flexible import GeneralizedGammaModel, GompertzModel, SkewNormalModel
from model import Array, Case
from sample_model import Sample, SampleModel
from wiener import WienerModel, draw_choices

OWN_MODELS: dict[str, type[FamilyModel]] = {
    "poisson": PoissonModel, "negative-binomial": NegativeBinomialModel, "binomial": BinomialModel,
    "beta": BetaModel, "uniform": UniformModel, "gev": GevModel, "gpd": GpdModel,
    "shifted-gpd": GpdModel, "generalized-gamma": GeneralizedGammaModel, "gompertz": GompertzModel,
    "skew-normal": SkewNormalModel, "wiener": WienerModel}
NAMES = [*FAMILIES, *(f"shifted-{name}" for name in FAMILIES if FAMILIES[name].is_positive),
         *OWN_MODELS]
CONDITIONS = ["exact", "right-censored", "heavily-censored", "interval-censored", "rounded",
              "counts", "truncated-once", "truncated-twice", "delayed-entry", "covariate", "per"]
KINDS = [(name, condition) for name in NAMES for condition in CONDITIONS
         if name not in OWN_MODELS or condition not in OWN_MODELS[name].unsuited]


def true_law(base: str, is_shifted: bool, unit: float, random: np.random.Generator) -> list[float]:
    if base in ("weibull", "gamma", "loglogistic"):
        return [unit, between(1.4, 5, random) if is_shifted else between(0.6, 8, random)]
    centre = unit * random.uniform(-2, 8)
    return {"exponential": [unit],
            "lognormal": [np.log(unit), between(0.25, 0.9, random) if is_shifted else
                          between(0.1, 1.5, random)],
            "wald": [unit, unit * between(0.5, 15, random)],
            "exgaussian": [centre, unit, unit * between(0.5, 5, random)],
            "student": [centre, unit, between(2, 10, random)]}.get(base, [centre, unit])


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
        end = np.floor(end) if (x == np.floor(x)).all() else end
    return Sample(np.minimum(x, end), np.where(x <= end, x, np.inf), count)


def whole_window(family: Family, law: list[float], low: float, high: float) -> tuple[float, float]:
    """Moves probabilities to just inside steps of the cdf, to cut some counts off and leave two."""
    cdf = np.exp(family.log_cdf(np.arange(1000.0), *law))
    first, top, last = np.searchsorted(cdf, [low, high, 1 - 1e-6]).tolist()
    first = max(min(first, last - 1), 1) if low > 0 else 0
    top = max(top, first + 1)
    return (cdf[first - 1] + 1e-9 if low > 0 else 0,
            cdf[top] - 1e-9 if high < 1 and top < last else 1)


def merge_equal_rows(sample: Sample) -> Sample:
    rows, inverse = np.unique(np.stack([sample.lower, sample.upper], axis=1), axis=0,
                              return_inverse=True)
    return Sample(rows[:, 0], rows[:, 1], np.bincount(inverse.ravel(), sample.count), sample.window)


def make(name: str, condition: str, random: np.random.Generator) -> Case:
    base = name.removeprefix("shifted-")
    own = OWN_MODELS.get(name)
    family, is_shifted = own.own_family if own else FAMILIES[base], base != name
    is_discrete = bool(own and own.is_discrete)
    n = int(random.choice(own.sizes if own else [15, 25, 40, 80]
                          if is_shifted or len(family.names) > 2 else [8, 15, 30, 80]))
    n = max(n, 30) if condition == "heavily-censored" else n
    unit = 10 ** random.uniform(-3, 4)
    law = own.true_law(unit, random) if own else true_law(base, is_shifted, unit, random)
    shift = unit * random.uniform(0.5, 4) * is_shifted
    threshold = shift if own else 0
    plan = [f'model.distribution = "{name}"']

    def quantile(p: Array, lead: Array = law[0]) -> Array:
        x = shift + family.quantile_of(p, lead, *law[1:])
        return np.ceil(x) + 0.0 if is_discrete else x

    low, high = 0.0, 1.0
    if condition == "truncated-twice":
        low, high = random.uniform(0.02, 0.35), random.uniform(0.65, 0.98)
    elif condition == "truncated-once":
        low, high = [(random.uniform(0.05, 0.6), 1), (0, random.uniform(0.5, 0.95))][
            random.integers(2)]
    if is_discrete and condition.startswith("truncated"):
        low, high = whole_window(family, law, low, high)
    x = quantile(random.uniform(low, high, n))
    sample = Sample(x, x, np.ones(n))
    columns = {"x": x}
    lead: Array = law[0]
    leads, z_at = law[:1], 0.0

    if condition.endswith("censored"):
        sample = censor(x, condition, quantile, random)
        columns = {"x": sample.lower, "event": 1 * np.isfinite(sample.upper)}
        if condition == "interval-censored":
            # An interval of counts holds both its ends.
            first = sample.lower + (is_discrete & (sample.lower < sample.upper))
            columns = {"low": first, "high": sample.upper}
            plan.append('data.interval = ["low", "high"]')
        else:
            plan.append('data.event = { column = "event", observed = 1 }')
    elif condition == "rounded":
        step = float(f"{(quantile(0.75) - quantile(0.25)) * random.uniform(0.1, 0.6):.2g}")
        x = columns["x"] = np.round(x / step) * step
        if family.is_positive and not is_shifted:
            x = columns["x"] = np.maximum(x, step)
        if threshold:
            x = columns["x"] = np.maximum(x, np.ceil(threshold / step) * step)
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
    elif condition == "delayed-entry":
        entered = random.uniform(0.001, 0.7, n)
        entry, x, end = (quantile(p) for p in (entered, random.uniform(entered, 1),
                                               random.uniform((1 + entered) / 2, 1)))
        sample = Sample(np.minimum(x, end), np.where(x <= end, x, np.inf), sample.count,
                        (entry, np.inf))
        columns = {"x": sample.lower, "event": 1 * (x <= end), "entry": entry}
        plan += ['data.event = { column = "event", observed = 1 }', 'data.truncate.lower = "entry"']
    elif condition in ("covariate", "per"):
        slope = random.uniform(-0.8, 0.8) * (2 / law[1] if own is WienerModel else
                                             1 if family.is_positive or family.link else 2 * unit)
        z = random.uniform(-1, 1, n) if condition == "covariate" else np.arange(n) % 2
        lead = family.lead_at(family.predictor_at(law[0]) + slope * z)
        sample.lower = sample.upper = columns["x"] = quantile(random.random(n), lead)
        if condition == "covariate":
            sample.covariate = columns["z"] = z
            leads, z_at = [family.predictor_at(law[0]), slope], 0.5
            formula = f"{family.link}(a + b*z)" if family.link else "a + b*z"
            plan += [f'parameters.{family.names[0]}.formula = "{formula}"',
                     f"inference.at.z = {z_at}"]
        else:
            sample.level, columns["lot"], leads = z, np.array(["A", "B"])[z], list(lead[:2])
            plan += [f'parameters.{family.names[0]}.per = "lot"', 'inference.at.lot = "A"']
    if "x" in columns:
        plan.append('data.response = "x"')
    if own is BinomialModel:
        columns["trials"] = np.full(n, TRIALS)
        plan += ['data.trials = "trials"', f"inference.at.trials = {TRIALS}"]
    if own is WienerModel:
        sample.choice = draw_choices(sample.lower, [lead, *law[1:]], random)
        columns["key"] = np.array(["left", "right"])[sample.choice]
        plan.append('data.choice = { column = "key", upper = "right" }')
    elif condition not in ("covariate", "per", "delayed-entry"):
        sample = merge_equal_rows(sample)
    if threshold:
        sample.threshold = threshold
        plan.append(f"parameters.shift.fixed = {threshold!r}")
    if is_discrete:  # a limit of truncation can itself be recorded
        sample.window = (sample.window[0] - 1, sample.window[1])

    is_shifted &= not threshold
    model = (own or SampleModel)(name, sample, [shift] * is_shifted + leads + law[1:])
    p = float(random.choice([0.1, 0.1, 0.5, 0.9]))
    time = float(quantile(random.uniform(0.05, 0.95)))
    if is_shifted and random.random() < 0.3:  # about where the fitted shift will be
        time = float(model.least - model.spread * random.uniform(0.02, 0.5))
    label = "qp" if "q" in family.names else "q"
    model.add_quantile(label, p, z_at)
    model.add_survival("s", time, z_at)
    plan.append(f'inference.derived = {{ {label} = "quantile({p})", s = "survival({time!r})" }}')
    return Case(columns, plan, model)
