"""Seeded laboratory curves, with designs that leave some parameters poorly determined."""

import re
from dataclasses import replace
from typing import Callable

import numpy as np

from curve_model import Curve, CurveModel
from formulas import Derived, calculate
from model import Array, Axis, Case

Random = np.random.Generator
CONDITIONS = ["least-squares", "known-sigma", "curve-per", "student-errors", "sd-formula"]
HINGE = "(x - k + abs(x - k))/2"


def positive(value: float, least: float = -690) -> tuple[float, Axis]:
    return value, Axis("log", 0, value, least)


def signed(value: float) -> tuple[float, Axis]:
    return value, Axis("real", 0, abs(value))


def place(value: float, x: Array) -> tuple[float, Axis]:
    return value, Axis("real", x.mean(), np.ptp(x) / 6)


def decay(random: Random, x: Array, rate: tuple[float, float] = (2, 7)) -> Curve:
    return Curve("c + a*exp(-k*x)", x, {"c": random.uniform(0.2, 1), "a": 1},
                 {"k": signed(random.uniform(*rate) / x[-1])},
                 {"half": Derived("log(2)/k", "k", "log(2)/T"),
                  "first": Derived("c + a", "c", "T - a")})


def biexponential(random: Random, x: Array) -> Curve:
    slow = x[-1] * random.uniform(0.25, 0.6)
    return Curve("a1*exp(-x/t1) + a2*exp(-x/t2)", x, {"a1": 1, "a2": random.uniform(0.3, 2)},
                 {"t1": positive(slow / random.uniform(2.5, 8)), "t2": positive(slow)},
                 {"area": Derived("a1*t1 + a2*t2", "a2", "(T - a1*t1)/t2")},
                 labelling=("t2 - t1",), noise=0.01)


def michaelis_menten(random: Random, x: Array) -> Curve:
    x = np.geomspace(x[-1] / 40, x[-1], len(x))
    half = x[-1] * 10 ** random.uniform(-1.3, 0.3)
    return Curve("Vm*x/(K + x)", x, {"Vm": 1}, {"K": (half, Axis("log", -x[0], half))},
                 {"unknown": Derived("K*0.85/(Vm - 0.85)", "Vm", "0.85*(K + T)/T")}, noise=0.05)


def four_parameter(random: Random, x: Array, slope: tuple[float, float] = (0.7, 2),
                   middle: tuple[float, float] = (-2, -1)) -> Curve:
    doses = np.geomspace(x[-1] / 1000, x[-1], 8)
    return Curve("bottom + (top - bottom)/(1 + (x/ec50)^h)", np.sort(np.resize(doses, len(x))),
                 {"bottom": random.uniform(0.1, 0.3), "top": 1.2},
                 {"ec50": positive(x[-1] * 10 ** random.uniform(*middle)),
                  "h": positive(random.uniform(*slope))},
                 {"span": Derived("top - bottom", "top", "T + bottom")},
                 stable="top/(1 + (x/ec50)^h) + bottom/(1 + (ec50/x)^h)")


def growth(random: Random, x: Array, middle: tuple[float, float] = (0.35, 0.65)) -> Curve:
    return Curve("L/(1 + exp(k*(m - x)))", x, {"L": 1},
                 {"m": place(x[-1] * random.uniform(*middle), x),
                  "k": signed(random.uniform(4, 10) / x[-1])},
                 {"lag": Derived("m - 2/k", "m", "T + 2/k")})


def peak(random: Random, x: Array) -> Curve:
    return Curve("c + a*exp(-(x - m)^2/(2*w^2))", x, {"c": random.uniform(0.2, 1), "a": 1},
                 {"m": place(x[-1] * random.uniform(0.25, 0.75), x),
                  "w": positive(x[-1] * random.uniform(0.07, 0.2))},
                 {"area": Derived("a*w", "a", "T/w")}, noise=0.05)


def two_peaks(random: Random, x: Array) -> Curve:
    x = np.linspace(0, x[-1], len(x) + 15)
    return Curve("a1*w1^2/((x - m1)^2 + w1^2) + a2*w2^2/((x - m2)^2 + w2^2)", x,
                 {"a1": 1, "a2": random.uniform(0.5, 1.5)},
                 {"m1": place(x[-1] * random.uniform(0.2, 0.4), x),
                  "m2": place(x[-1] * random.uniform(0.6, 0.8), x),
                  "w1": positive(x[-1] * random.uniform(0.05, 0.12)),
                  "w2": positive(x[-1] * random.uniform(0.05, 0.12))}, labelling=("m2 - m1",))


def sine(random: Random, x: Array) -> Curve:
    # Frequencies beyond half a turn for each row are aliases.
    frequency, highest = 2 * np.pi * random.uniform(1, len(x) / 5) / x[-1], np.pi / x[1]
    return Curve("c + a*sin(w*x + p)", x, {"c": random.uniform(1.5, 3), "a": 1},
                 {"w": (frequency, Axis("log", 0, frequency, most=np.log(highest / frequency))),
                  "p": (random.uniform(-3, 3), Axis("real", 0, 2))},
                 {"period": Derived("6.283185307179586/w", "w", "6.283185307179586/T")},
                 labelling=("a",), phase="p", noise=0.06)


def broken_stick(random: Random, x: Array) -> Curve:
    return Curve(f"a + b*x + c*{HINGE}", x,
                 {"a": 1, "b": random.uniform(-0.5, 0.5) / x[-1], "c": 2 / x[-1]},
                 {"k": place(x[-1] * random.uniform(0.25, 0.75), x)},
                 {"slope": Derived("b + c", "c", "T - b")}, noise=0.06)


def plateau(random: Random, x: Array) -> Curve:
    return Curve("a + b*(x + k - abs(x - k))/2", x, {"a": 0.5, "b": 2 / x[-1]},
                 {"k": place(x[-1] * random.uniform(0.25, 0.75), x)},
                 {"height": Derived("a + b*k", "a", "T - b*k")}, noise=0.07)


def onset(random: Random, x: Array) -> Curve:
    return Curve(f"c + A*(1 - exp(-{HINGE}/tau))", x, {"c": 0.3, "A": 1},
                 {"k": place(x[-1] * random.uniform(0.2, 0.45), x),
                  "tau": positive(x[-1] * random.uniform(0.1, 0.25))})


def power_law(random: Random, x: Array) -> Curve:
    x = np.geomspace(x[-1] / 30, x[-1], len(x))
    power, far = random.choice([-1, 1]) * random.uniform(0.3, 2), float(2 * x[-1])
    return Curve("a*x^b", x, {"a": x.mean() ** -power}, {"b": signed(power)},
                 {"far": Derived(f"a*{far!r}^b", "a", f"T/{far!r}^b")})


def absorption(random: Random, x: Array) -> Curve:
    x = np.geomspace(x[-1] / 50, x[-1], len(x))
    slow = random.uniform(1.5, 4) / x[-1]
    return Curve("A*ka/(ka - ke)*(exp(-ke*x) - exp(-ka*x))", x, {"A": 1},
                 {"ke": signed(slow), "ka": positive(slow * random.uniform(2, 10))},
                 {"area": Derived("A/ke", "A", "T*ke")}, labelling=("ka - ke",), noise=0.04)


CURVES: dict[str, Callable[[Random, Array], Curve]] = {
    "decay": decay,
    "slow-decay": lambda random, x: decay(random, x, (0.2, 1)),
    "biexponential": biexponential,
    "michaelis-menten": michaelis_menten,
    "4pl": four_parameter,
    "steep-4pl": lambda random, x: four_parameter(random, x, slope=(3, 8)),
    "4pl-without-plateau": lambda random, x: four_parameter(random, x, middle=(-0.4, 0.3)),
    "growth": growth,
    "early-growth": lambda random, x: growth(random, x, (1, 1.4)),
    "peak": peak,
    "two-peaks": two_peaks,
    "sine": sine,
    "broken-stick": broken_stick,
    "plateau": plateau,
    "onset": onset,
    "power-law": power_law,
    "absorption": absorption,
}
KINDS = [(name, condition) for name in CURVES for condition in CONDITIONS]


def split_by_level(curve: Curve, name: str, factor: float) -> Curve:
    """The oracle's form of `per`: a parameter for each level, chosen by the column `second`."""
    def split(text: str) -> str:
        return re.sub(rf"\b{name}\b", f"({name}_A*(1 - second) + {name}_B*second)", text)

    linear, nonlinear = dict(curve.linear), dict(curve.nonlinear)
    if name in linear:
        value = linear.pop(name)
        linear |= {f"{name}_A": value, f"{name}_B": value * factor}
    else:
        value, axis = nonlinear.pop(name)
        nonlinear |= {f"{name}_A": (value, axis), f"{name}_B": (value * factor, axis)}
    return replace(curve, formula=split(curve.formula), stable=curve.stable and split(curve.stable),
                   linear=linear, nonlinear=nonlinear, derived={})


def make(name: str, condition: str, random: Random) -> Case:
    n = int(random.choice([24, 40] if condition in ("student-errors", "sd-formula") else
                          [12, 16, 24, 40]))
    curve = CURVES[name](random, np.linspace(0, 10 ** random.uniform(-1, 3), n))
    plan = [f'model.formula = "y ~ {curve.formula}"']
    data, labels = {"x": curve.x}, {}
    if condition == "curve-per":
        # Terms that can be swapped are all split, or the model would lose its symmetry.
        splits = (["c"] if curve.phase else list(curve.linear) if curve.labelling else
                  list(curve.nonlinear)[:1])
        for split in splits:
            curve = split_by_level(curve, split, random.uniform(0.7, 1.3))
            plan.append(f'parameters.{split}.per = "lot"')
        curve.x = np.tile(curve.x, 2)
        second = np.repeat([0, 1], len(curve.x) // 2)
        data, labels = {"x": curve.x, "second": second}, {"lot": np.array(["A", "B"])[second]}

    mean = calculate(curve.formula, data | curve.truth())
    sd = np.ptp(mean) * curve.noise * 2 ** random.uniform(-1, 1)
    noise = random.normal(size=len(mean))
    errors, parameters = "normal", {}
    if condition == "known-sigma":
        errors = "sigma"
        sd = data["sigma"] = sd * random.uniform(0.5, 2, len(mean))
        plan.append('data.sigma = "sigma"')
    elif condition == "student-errors":
        errors = "student"
        wild = random.choice(len(mean), len(mean) // 12, replace=False)
        noise[wild] = random.choice([-1, 1], len(wild)) * random.uniform(8, 60, len(wild))
        plan.append('model.distribution = "student"')
        if random.random() < 0.6:
            parameters, data["df"] = {"scale": positive(sd)}, np.full(len(mean), 4.0)
            plan.append("parameters.df.fixed = 4")
        else:  # The floor keeps the search from the poles, where the curve meets a few rows.
            parameters = {"scale": positive(sd, least=-3), "df": (2, Axis("log", 0, 2, most=14))}
    elif condition == "sd-formula":
        errors, power = "sd-formula", random.uniform(0.5, 1)
        factor = sd / mean.mean() ** power / 2
        sd = factor * mean ** power
        parameters = {"s0": positive(factor), "power": (power, Axis("real", power, 1))}
        plan.append(f'parameters.sd.formula = "s0*({curve.formula})^power"')
    data["y"] = mean + sd * noise
    plan += [f'inference.derived.{key} = "{derived.formula}"'
             for key, derived in curve.derived.items()]
    columns = {key: column for key, column in data.items() if key in ("x", "y", "sigma")} | labels
    return Case(columns, plan, CurveModel(curve, data, errors, parameters))
