"""Times whole fits with a parameter per level, with profile intervals and a derived quantity each.

usage: levels.py NESTIM [--levels N,N,...] [--filter REGEX] [--repeats N] [--keep FOLDER]
"""
import argparse
import math
import random
import re
import resource
import subprocess
import tempfile
from pathlib import Path

ROWS = 10  # of each level
WEIBULL = 'model.distribution = "weibull"\ndata.response = "t"\n'
B10 = 'inference.derived.b10 = "quantile(0.1)"\n'
PLANS = {
    "Weibull, `scale` per level": WEIBULL + 'parameters.scale.per = "g"\n' + B10,
    "Weibull, both per level":
        WEIBULL + 'parameters = { scale.per = "g", shape.per = "g" }\n' + B10,
    "Poisson, `n ~ a[g] + b*x`":
        'model = { distribution = "poisson", link = "log", formula = "n ~ a[g] + b*x" }\n'
        'inference.derived.rate = "exp(a + b)"\n',
    "`y ~ a[g] + b*x`":
        'model.formula = "y ~ a[g] + b*x"\ninference.derived.at2 = "a + 2*b"\n',
    "`z ~ a[g]*exp(-k*x)`":
        'model.formula = "z ~ a[g]*exp(-k*x)"\ninference.derived.area = "a/k"\n',
    "`z ~ a[g]*exp(-k[g]*x) + c`":
        'model.formula = "z ~ a[g]*exp(-k[g]*x) + c"\ninference.derived.area = "a/k"\n',
}


def write_data(path: Path, levels: int) -> None:
    draw = random.Random(1)
    with path.open("w") as file:
        file.write("g,x,y,z,t,n\n")
        for level in range(levels):
            a, k = draw.uniform(2, 3), draw.uniform(0.5, 1.5)
            for row in range(ROWS):
                x = 3 * (row + draw.random()) / ROWS
                y = a + 0.7 * x + draw.gauss(0, 0.3)
                z = a * math.exp(-k * x) + draw.gauss(0, 0.05)
                count, wait = 0, draw.expovariate(1)
                while wait < a * math.exp(0.2 * x):
                    count, wait = count + 1, wait + draw.expovariate(1)
                life = draw.weibullvariate(a, 2.5)
                file.write(f"L{level},{x:.5g},{y:.6g},{z:.6g},{life:.6g},{count}\n")


def measure(program: str, plan: Path) -> tuple[float, float]:
    """CPU seconds and the peak memory in MB. The fit must converge, with nothing to remark."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [program, "fit", str(plan), "--threads", "1"]
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command],
                          capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if "converged" not in done.stdout or "not found" in done.stdout:
        raise SystemExit(f"{plan} gave no whole answer")
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, int(done.stderr.split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--levels", default="1000,10000,100000")
    parser.add_argument("--filter", default="")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    sizes = [int(size) for size in options.levels.split(",")]
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for size in sizes:
            write_data(folder / f"{size}.csv", size)
        print("| Model |" + "".join(f" {size:,} levels, s | MB |" for size in sizes))
        print("|---|" + "--:|--:|" * len(sizes))
        for number, (name, text) in enumerate(PLANS.items()):
            if not re.search(options.filter, name):
                continue
            cells = ""
            for size in sizes:
                plan = folder / f"{number}-{size}.toml"
                plan.write_text(f'data.file = "{size}.csv"\n{text}')
                seconds, memory = min(measure(options.program, plan)
                                      for _ in range(options.repeats))
                cells += f" {seconds:.3g} | {memory:.0f} |"
            print(f"| {name} |{cells}", flush=True)


if __name__ == "__main__":
    main()
