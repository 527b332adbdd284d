"""The survey's jobs through the Python package, beside SciPy, lmfit and statsmodels.

All run in this process on the same arrays, and times are the CPU time of one thread.
"""

import argparse
import re
import subprocess
import sys
import time
import tomllib
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import lmfit
import numpy as np
import pandas as pd
import polars as pl
import statsmodels.api as sm
from scipy import stats

import jobs
import nestim
from likelihoods import COVARIATES
from peers import IN_SCIPY_MINIMIZE, InPython
from samples import CURVES, FAMILIES, POSITIVE, Columns, Curve

PATIENCE = 0.05  # seconds, after which no further sample or round is begun


def by_lmfit(curve: Curve) -> InPython:
    model = lmfit.Model(curve.value)
    start = model.make_params(**dict(zip(model.param_names, curve.typical)))
    return InPython("lmfit", lambda d: model.fit(d["y"], start, x=d["x"]))


def by_statsmodels(model: Any) -> InPython:
    def fit(d: Columns) -> Any:
        design = np.column_stack([np.ones(len(d["y"])), *(d[name] for name in COVARIATES)])
        return model(d["y"], design).fit(disp=False)
    return InPython("statsmodels", fit)


def censored_by_scipy(name: str) -> InPython:
    fixed = {"floc": 0} if name in POSITIVE else {}
    return InPython("SciPy", lambda d: FAMILIES[name][0].fit(
        stats.CensoredData.right_censored(d["x"], d["event"] == 0), **fixed))


# Beside those that the survey has.
MORE_PEERS = {
    **{f"formula {name}": by_lmfit(curve) for name, curve in CURVES.items()},
    **{f"right-censored {name}": censored_by_scipy(name)
       for name in ["weibull", "lognormal", "exponential", "normal"]},
    "poisson regression": by_statsmodels(sm.Poisson),
    "binomial regression": by_statsmodels(sm.Logit),
    "negative-binomial regression": by_statsmodels(sm.NegativeBinomial),
    "gev": InPython("SciPy", lambda d: stats.genextreme.fit(d["x"])),
    "gpd": InPython("SciPy", lambda d: stats.genpareto.fit(d["x"], floc=0))}


def seconds_each(fit: Callable[[Any], object], samples: Sequence[Any], rounds: int = 5) -> float:
    """At its best of some rounds. One that gives up is timed so far."""
    best, begun = np.inf, time.process_time()
    for _ in range(rounds):
        start, wall = time.process_time(), time.perf_counter()
        for count, sample in enumerate(samples, 1):
            try:
                fit(sample)
            except (RuntimeError, np.linalg.LinAlgError):
                pass
            # The CPU's clock is slower to read than a small fit is to make.
            if time.perf_counter() - wall > PATIENCE and time.process_time() - start > PATIENCE:
                break
        best = min(best, (time.process_time() - start) / count)
        if time.process_time() - begun > PATIENCE:
            break
    return float(best)


def shown(seconds: float) -> str:
    unit, name = ((1e-6, "µs") if seconds < 999.5e-6 else (1e-3, "ms") if seconds < 0.9995
                  else (1, "s"))
    return f"{seconds / unit:.3g} {name}"


def cell_of(job: jobs.Job, peers: list[InPython], rows: int, seed: int) -> str:
    random = np.random.default_rng(seed)
    samples = [job.recipe(random, rows) for _ in range(max(1, min(50, 20_000 // rows)))]
    samples = [{name: its.astype(float) for name, its in d.items()} for d in samples]
    plan = tomllib.loads(job.plan)
    plan.setdefault("inference", {}).setdefault("intervals", "none")
    ours = seconds_each(lambda d: nestim.fit(d, plan, threads=1, quiet=True).params, samples)
    refitter = nestim.Refitter(list(samples[0]), plan)
    again = seconds_each(lambda d: refitter.fit(*d.values()).params, samples)
    theirs = min(seconds_each(peer.fit, samples) for peer in peers)
    ratios = [f"{float(f'{theirs / its:.2g}'):,g}" for its in (ours, again)]
    return f"{shown(ours)} ({'; '.join(ratios)})"


def time_jobs(pattern: str, sizes: list[int], seed: int) -> None:
    print("| Job | " + " | ".join(f"{rows:,}" for rows in sizes) + " | Peers |")
    print("|---|" + "--:|" * len(sizes) + "---|")
    for job in jobs.every_job(list(IN_SCIPY_MINIMIZE)):
        peers = [peer for peer in [*job.peers, MORE_PEERS.get(job.name)]
                 if isinstance(peer, InPython)]
        if not peers or job.command or not re.search(pattern, job.name):
            continue
        # Eleven coefficients need more rows than the smallest size has.
        least = 100 if job.name.endswith("regression") else 0
        cells = [cell_of(job, peers, max(rows, least), seed) for rows in sizes]
        print(f"| {job.name} | {' | '.join(cells)} | {', '.join(peer.name for peer in peers)} |",
              flush=True)


def time_calls(program: str) -> None:
    """The same 128 values and keywords as in benchmark-calls."""
    print("| A Weibull on 128 values | µs |\n|---|--:|")
    native = subprocess.check_output([program], text=True)
    for name, taken in re.findall(r"^  (.*?) +([\d.]+) µs", native.split("formula")[0], re.M):
        print(f"| C++: {name} | {float(taken):.1f} |")
    x = np.sqrt(-np.log((np.arange(128) + 0.5) / 128))
    flags: dict[str, Any] = {"distribution": "weibull", "intervals": "none"}
    whole = partial(nestim.fit, **flags)
    calls: list[tuple[str, Any, Any]] = [
        ("Refitter.fit", nestim.Refitter(**flags).fit, x), ("fit, on an array", whole, x),
        ("on a dict", whole, {"x": x}), ("on a Polars frame", whole, pl.DataFrame({"x": x})),
        ("on a pandas frame", whole, pd.DataFrame({"x": x}))]
    for name, call, data in calls:
        least = min(seconds_each(call, [data] * 200) for _ in range(5))
        print(f"| Python: {name} | {1e6 * least:.1f} |")
    code = "import time; t = time.process_time(); import nestim; print(time.process_time() - t)"
    taken_by_import = min(float(subprocess.check_output([sys.executable, "-c", code]))
                          for _ in range(5))
    print(f"\n`import nestim`: {shown(taken_by_import)}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", help="the program benchmark-calls")
    parser.add_argument("pattern", nargs="?", default="", help="only the jobs that match")
    parser.add_argument("--sizes", default="10,1000,100000")
    parser.add_argument("--seed", type=int, default=time.time_ns() % 10_000)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"Seed {options.seed}\n")
    time_calls(options.calls)
    time_jobs(options.pattern, [int(rows) for rows in options.sizes.split(",")], options.seed)


if __name__ == "__main__":
    main()
