"""Seeded regressions of counts and shares, psychometric functions, and typed densities."""

from typing import Callable

import numpy as np
from scipy import special as sp
from scipy import stats

from family_model import between
from formula_model import RUN_OFF, FormulaModel
from formulas import Derived, calculate
from model import Axis, Case

Random = np.random.Generator
Parameters = dict[str, tuple[float, Axis]]
PROBABILITY = Axis("logit", least=-18, most=18)
CHOOSE = "lgamma(n + 1) - lgamma(y + 1) - lgamma(n - y + 1)"
BINOMIAL = CHOOSE + " + y*log_{link}({eta}) + (n - y)*log_{link}(-{eta})"
# The family, its link, and its log-density in the linear predictor.
REGRESSIONS = {
    "poisson-log": ("poisson", "exp", "y*({eta} + log(n)) - n*exp({eta}) - lgamma(y + 1)"),
    "negbin-log": ("negative-binomial", "exp",
                   "lgamma(y + size) - lgamma(size) - lgamma(y + 1) + y*({eta} + log(n/size))"
                   " - (y + size)*log1p(n*exp({eta})/size)"),
    "logit": ("binomial", "logistic", BINOMIAL),
    "probit": ("binomial", "pnorm", BINOMIAL),
    "beta-logit": ("beta", "logistic",
                   "lgamma(precision) - lgamma(precision*logistic({eta}))"
                   " - lgamma(precision*logistic(-{eta})) + (precision*logistic({eta}) - 1)*log(y)"
                   " + (precision*logistic(-{eta}) - 1)*log1p(-y)")}


def real(value: float, unit: float = 1) -> tuple[float, Axis]:
    return value, Axis("real", value, unit)


def positive(value: float) -> tuple[float, Axis]:
    return value, Axis("log", 0, value, most=RUN_OFF)


def regression(name: str, condition: str, random: Random) -> Case:
    """`n` is the exposure or the trials. The covariate has an odd unit, and is not centred."""
    family, link, log_density = REGRESSIONS[name]
    is_thin = condition in ("sparse", "separated")
    rows = int(random.choice([8, 12] if condition in ("exposure", "trials") else
                             [12, 24] if is_thin else [24, 48, 96]))
    unit = 10 ** random.uniform(-2, 3)
    centre = unit * random.choice([0, 3, 20])
    z = random.uniform(-1, 1, rows)
    data = {"x": centre + unit * z, "n": np.ones(rows)}
    slope = random.choice([-1, 1]) * (between(2, 6, random) if is_thin else random.uniform(0.2, 2))
    level = random.uniform(-1, 1) + (link == "exp") * (-2 if is_thin else 1)
    plan, labels = [f'model.distribution = "{family}"'], {}
    parameters: Parameters = {"b": real(slope / unit, 1 / unit)}
    intercept, formula, design = level - slope * centre / unit, "a + b*x", [data["x"]]
    width = 1 + centre / unit
    if condition == "levels":
        lot = np.arange(rows) % 3
        labels["lot"] = np.array(list("ABC"))[lot]
        for k, label in enumerate("ABC"):
            parameters[f"a_{label}"] = real(intercept + random.normal(), width)
            data[f"is{label}"] = 1.0 * (lot == k)
            design.append(data[f"is{label}"])
        eta = "(a_A*isA + a_B*isB + a_C*isC + b*x)"
        plan.append('parameters.a.per = "lot"')
    else:
        parameters["a"] = real(intercept, width)
        design.append(np.ones(rows))
        if condition == "regression":
            parameters["c"], data["w"] = real(random.normal()), 1.0 * (np.arange(rows) % 4 == 0)
            formula += " + c*w"
            design.append(data["w"])
        eta = f"({formula})"
    if condition == "exposure":
        data["n"] = 10 ** random.uniform(-1, 3, rows)
    elif condition == "trials":
        data["n"] = 1.0 * random.integers(5, 200, rows)
        plan.append('data.trials = "n"')
    plan.append(f'model.formula = "y ~ {"n*" * (condition == "exposure")}{link}({formula})"')

    mean = calculate(link + eta, data | {key: value for key, (value, _) in parameters.items()})
    matrix, helps = np.stack(design, axis=1), None
    if family == "beta":
        precision = between(2, 30, random) / np.minimum(mean, 1 - mean).min()
        parameters["precision"] = positive(precision)
        y = random.beta(mean * precision, (1 - mean) * precision)
    elif family == "binomial":
        y = random.binomial(data["n"].astype(int), mean)
        if condition == "separated":  # wholly, with a tie at the gap, or but for one pair of rows
            order = np.argsort(slope * z)
            y[order], gap = np.arange(rows) >= rows // 2, order[rows // 2 - 1:][:2]
            kind = random.integers(3)
            y[gap] = y[gap][::-1] if kind == 2 else y[gap]
            matrix[gap, 0] = data["x"][gap] = data["x"][gap[0] if kind == 1 else gap]
        helps = np.vstack([matrix[y > 0], -matrix[y < data["n"]]])
    else:
        if family == "negative-binomial":
            size = between(0.5, 8, random)
            parameters["size"] = positive(size)
            mean = mean * random.gamma(size, 1 / size, rows)
        y = random.poisson(data["n"] * mean)
        helps = np.vstack([matrix[y > 0], -matrix])
    data["y"] = y

    at = float(centre + unit * random.uniform(-1.5, 1.5))
    if condition == "levels":
        derived = {"contrast": Derived("a_B - a_A", "a_B", "T + a_A", Axis("real"))}
        plan.append('inference.derived.contrast = "`a[B]` - `a[A]`"')
    else:
        inverse, axis = ("log", Axis("log")) if link == "exp" else (f"inverse_{link}", PROBABILITY)
        derived = {"there": Derived(f"{link}(a + b*{at!r})", "a", f"{inverse}(T) - b*{at!r}", axis)}
        lead = "probability" if family == "binomial" else "mean"
        plan += [f'inference.derived.there = "{lead}"', f"inference.at.x = {at!r}"]
        plan += ["inference.at.w = 0"] * ("w" in data)
        plan += ["inference.at.n = 1"] * (condition == "exposure")
        if family == "binomial":
            derived["ld50"] = Derived("-a/b", "a", "-T*b", Axis("real", centre, unit))
            plan.append('inference.derived.ld50 = "-a/b"')
    columns = {key: column for key, column in data.items() if not key.startswith("is")} | labels
    return Case(columns, plan, FormulaModel(log_density.format(eta=eta, link=link), data,
                                            parameters, derived, helps))


def psychometric(_: str, condition: str, random: Random) -> Case:
    """A yes-no task with both asymptotes free, or a forced choice whose guess is a half."""
    unit, rows = 10 ** random.uniform(-2, 2), int(random.choice([7, 11]))
    x = unit * np.linspace(2, 8, rows)
    rate = Axis("logit", 0, 0.5, -25, 25)
    parameters = {"m": real(unit * random.uniform(4, 6), unit),
                  "s": positive(unit * between(0.6, 1.6, random)),
                  "lapse": (random.uniform(0.005, 0.06), rate)}
    guess = "0.5" if condition == "forced-choice" else "guess"
    if condition == "yes-no":
        parameters["guess"] = (random.uniform(0.005, 0.15), rate)
    formula = f"{guess} + (1 - {guess} - lapse)*pnorm((x - m)/s)"
    data = {"x": x, "n": np.full(rows, random.choice([20, 40, 100]))}
    data["y"] = random.binomial(data["n"], calculate(
        formula, data | {key: value for key, (value, _) in parameters.items()}))
    plan = ['model.distribution = "binomial"', f'model.formula = "y ~ {formula}"',
            'data.trials = "n"', "parameters.s.lower = 0", 'inference.derived.high = "m + s"',
            *(f"parameters.{key} = {{ lower = 0, upper = 0.5 }}" for key in list(parameters)[2:])]
    model = FormulaModel(
        f"{CHOOSE} + y*log({formula})"
        f" + (n - y)*log(lapse + (1 - {guess} - lapse)*pnorm((m - x)/s))", data, parameters,
        {"high": Derived("m + s", "m", "T - s", Axis("real", 5 * unit, unit))})
    model.is_rugged = True
    return Case(data, plan, model)


def typed(name: str, _: str, random: Random) -> Case:
    rows, unit = int(random.choice([15, 30, 80])), 10 ** random.uniform(-3, 4)
    p, k = random.random(rows), between(1, 4, random)
    centre, z = unit * random.uniform(-2, 8), random.uniform(0, 2, rows)
    scale = Axis("log", 0, unit)
    formula, data, parameters, derived = {
        "typed-lomax": (
            "log(k/s) - (k + 1)*log1p(x/s)", {"x": stats.lomax.ppf(p, k, scale=unit)},
            {"k": positive(k), "s": positive(unit)},
            Derived("s*expm1(log(2)/k)", "s", "T/expm1(log(2)/k)", scale)),
        "typed-frechet": (
            "log(k/x) + k*log(s/x) - (s/x)^k", {"x": stats.invweibull.ppf(p, k, scale=unit)},
            {"k": positive(k), "s": positive(unit)},
            Derived("s/log(2)^(1/k)", "s", "T*log(2)^(1/k)", scale)),
        "typed-cauchy": (
            "-log(pi*s) - log1p(((x - m)/s)^2)", {"x": stats.cauchy.ppf(p, centre, unit)},
            {"m": real(centre, unit), "s": positive(unit)},
            Derived("m + s", "m", "T - s", Axis("real", centre, unit))),
        "typed-spread": (
            "-log(2*pi)/2 - (c + d*z) - ((x - a - b*z)/exp(c + d*z))^2/2",
            {"x": centre + unit * (k * z + np.exp(z / 2) * sp.ndtri(p)), "z": z},
            {"a": real(centre, unit), "b": real(k * unit, unit), "c": real(np.log(unit)),
             "d": real(0.5)}, Derived("exp(c + d)", "c", "log(T) - d", scale)),
        "typed-positive-count": (
            "x*(a + b*z) - log(expm1(exp(a + b*z))) - lgamma(x + 1)",
            {"x": stats.poisson.isf(-p * np.expm1(-k * np.exp(z / 2)), k * np.exp(z / 2)), "z": z},
            {"a": real(np.log(k)), "b": real(0.5)}, Derived("exp(b)", "b", "log(T)", Axis("log"))),
    }[name]
    plan = [f'model.log_density = "{formula}"', f'inference.derived.it = "{derived.formula}"',
            *(f"parameters.{key}.lower = 0" for key, (_, axis) in parameters.items()
              if axis.kind == "log")]
    return Case(data, plan, FormulaModel(formula, data, parameters, {"it": derived}))


MAKERS: dict[tuple[str, str], Callable[[str, str, Random], Case]] = {
    (name, condition): maker for maker, names, conditions in (
        (regression, list(REGRESSIONS), ["regression", "levels"]),
        (regression, ["poisson-log", "negbin-log"], ["exposure", "sparse"]),
        (regression, ["logit", "probit"], ["trials", "sparse", "separated"]),
        (psychometric, ["psychometric"], ["yes-no", "forced-choice"]),
        (typed, [f"typed-{name}" for name in ("lomax", "frechet", "cauchy", "spread",
                                              "positive-count")], ["typed"]))
    for name in names for condition in conditions}
KINDS = list(MAKERS)


def make(name: str, condition: str, random: Random) -> Case:
    return MAKERS[name, condition](name, condition, random)
