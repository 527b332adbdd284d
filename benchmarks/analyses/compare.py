"""Checks the plans of examples/analyses against R, and times both.

usage: compare.py NESTIM [--runs N]
"""
import argparse
import json
import math
import os
import resource
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples" / "analyses"
# The name of a plan and its R script, and that of the data.
CASES = [("words", "words"), ("capacitors", "capacitors"), ("assay", "assay"),
         ("silver", "silver"), ("silver", "silver-weak")]
RESAMPLES = 1000
RELATIVE = 1e-3  # the table prints three or four digits
OF_ERROR = 0.01  # of its standard error, a shift of an estimate changes no conclusion
MONTE_CARLO_ERRORS = 3  # the two bootstraps draw different samples

Key = tuple[str, str, str]  # model and group, term, field
Values = dict[Key, Any]


def run(command: list[str]) -> tuple[str, float]:
    """The command's output and its CPU seconds."""
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    output = subprocess.run(command, cwd=HERE, check=True, text=True, stdout=subprocess.PIPE,
                            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"}).stdout
    return output, spent() - before


def values_of_nestim(output: str) -> Values:
    result = json.loads(output)
    values: Values = {}

    def add(model: str, terms: dict[str, Any]) -> None:
        values.update({(model, term, field): value
                       for term, fields in terms.items() for field, value in fields.items()})

    for fit in result["fits"]:
        model = " ".join([fit["model"], *fit["group"].values()])
        add(model, {"fit": {"aic": fit["aic"]}})
        for kind in ("parameters", "derived", "tests"):
            add(model, fit.get(kind, {}))
    for summary in result.get("summary", []):
        add(summary["model"] + " all", summary["derived"])
    for test in result.get("overall_tests", []):
        add(test["model"] + " all", {test["test"]: test})
    return values


def values_of_r(output: str) -> Values:
    lines = (line.split("\t") for line in output.splitlines())
    return {(model, term, field): float(value) for model, term, field, value in lines}


def agrees(key: Key, ours: Values, theirs: float) -> bool:
    model, term, field = key
    value = ours.get(key)
    if value is None:
        return False
    if field == "p" and ours[model, term, "kind"] == "bootstrap":
        share = (value + theirs) / 2
        allowed = MONTE_CARLO_ERRORS * math.sqrt(2 * share * (1 - share) / RESAMPLES)
    elif field == "p":
        return math.isclose(math.log(value), math.log(theirs), rel_tol=RELATIVE, abs_tol=RELATIVE)
    elif field == "estimate":
        allowed = OF_ERROR * ours[model, term, "std_error"]
    elif field in ("statistic", "aic"):
        allowed = RELATIVE
    else:
        allowed = RELATIVE * abs(theirs)
    return abs(value - theirs) <= allowed


def compare(program: str, name: str, data: str, runs: int) -> bool:
    file = str(EXAMPLES / f"{data}.csv")
    nestim = [program, "fit", str(EXAMPLES / f"{name}.toml"), "--data", file, "--threads", "1",
              "--quiet", "--format", "json"]
    peer = ["Rscript", f"{name}.R", file]
    start_up = ("R", "start_up", "seconds")
    times = []
    for _ in range(runs):
        output, our_time = run(nestim)
        answer, their_time = run(peer)
        times.append((our_time, their_time, their_time - values_of_r(answer)[start_up]))
    our_time, whole, work = (statistics.median(column) for column in zip(*times))

    ours, theirs = values_of_nestim(output), values_of_r(run([*peer, "profiles"])[0])
    del theirs[start_up]
    differing = [key for key, value in theirs.items() if not agrees(key, ours, value)]
    for key in differing:
        print(*key, "is", ours.get(key), "and in R", theirs[key], file=sys.stderr)
    print(f"| `{data}` | {len(theirs) - len(differing)} of {len(theirs)} | {1e3 * our_time:.0f} "
          f"| {1e3 * whole:.0f} | {whole / our_time:.1f} | {1e3 * work:.0f} "
          f"| {work / our_time:.1f} |", flush=True)
    return not differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nestim", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    print("| Data | Values that agree | nestim, ms | R, ms | Ratio "
          "| R less its start-up, ms | Ratio |\n|---|--:|--:|--:|--:|--:|--:|")
    program = str(arguments.nestim.resolve())
    passed = [compare(program, name, data, arguments.runs) for name, data in CASES]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
