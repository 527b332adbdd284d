"""Times nestim beside SciPy, fitdistrplus and survreg on fresh simulated samples, on one thread.

usage: peers.py BIN-FOLDER [RESPONSE-TIMES.csv]

The optional file has the columns id, condition and rt; without it the study is simulated.
"""

import csv
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

Samples = Sequence[np.ndarray]
GROUPS = 8


@dataclass
class Family:
    name: str
    truth: Any  # a frozen SciPy distribution
    fixed: dict[str, float] = field(default_factory=dict)
    in_r: dict[str, str] = field(default_factory=dict)


POSITIVE = [
    Family("weibull", stats.weibull_min(2, 0, 100), {"floc": 0},
           {"fitdistrplus": "weibull", "survreg": "weibull"}),
    Family("gamma", stats.gamma(3, 0, 50), {"floc": 0}, {"fitdistrplus": "gamma"}),
    Family("lognormal", stats.lognorm(0.5, 0, 100), {"floc": 0},
           {"fitdistrplus": "lnorm", "survreg": "lognormal"}),
    Family("wald", stats.invgauss(0.3, 0, 400), {"floc": 0}),
    Family("loglogistic", stats.fisk(4, 0, 100), {"floc": 0}, {"survreg": "loglogistic"}),
    Family("exponential", stats.expon(0, 100), {"floc": 0}, {"survreg": "exponential"}),
]
SHIFTED = [
    Family("shifted-" + f.name, f.truth.dist(*f.truth.args[:-2], 300, f.truth.args[-1]))
    for f in POSITIVE
]
REAL = [
    Family("exgaussian", stats.exponnorm(2.5, 400, 40)),
    Family("gumbel-max", stats.gumbel_r(400, 40)),
    Family("gumbel-min", stats.gumbel_l(400, 40), {}, {"survreg": "extreme"}),
    Family("normal", stats.norm(400, 40), {}, {"fitdistrplus": "norm", "survreg": "gaussian"}),
    Family("student", stats.t(3, 400, 40)),
]
FAMILIES = {family.name: family for family in POSITIVE + SHIFTED + REAL}


def best_seconds(job: Callable[[], Any], rounds: int = 3) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def scipy_seconds(family: Family, samples: Samples, rounds: int = 3) -> float:
    """The mean over the samples."""
    fit = partial(family.truth.dist.fit, **family.fixed)
    return float(np.mean([best_seconds(partial(fit, x), rounds) for x in samples]))


def write_columns(path: Path, **columns: Any) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*(np.asarray(column).tolist() for column in columns.values())))
    return path


def write_groups(path: Path, samples: Samples) -> Path:
    groups = np.repeat(np.arange(len(samples)), [len(x) for x in samples])
    return write_columns(path, g=groups, x=np.concatenate(samples))


class Bench:
    def __init__(self, programs: Path, scratch: Path) -> None:
        self.programs = programs
        self.scratch = scratch
        self.random = np.random.default_rng()

    def library_seconds(self, data: Path, family: str, more: str = "") -> float:
        plan = self.scratch / "plan.toml"
        plan.write_text(f"data.file = '{data}'\ndata.response = 'x'\ndata.by = 'g'\n"
                        f"model.distribution = '{family}'\ninference.intervals = 'none'\n{more}")
        output = subprocess.check_output([self.programs / "benchmark-fits", plan], text=True)
        return float(output.split()[0])

    def process_seconds(self, *arguments: str | Path, rounds: int = 5) -> float:
        command = [self.programs / "nestim", "fit", *arguments, "--threads", "1", "--quiet"]
        return best_seconds(partial(subprocess.run, command, stdout=subprocess.DEVNULL), rounds)

    def r_seconds(self, jobs: Sequence[tuple[Path, str, str]]) -> list[float]:
        listing = self.scratch / "jobs"
        listing.write_text("".join(f"'{file}' {peer} {family}\n" for file, peer, family in jobs))
        script = Path(__file__).with_name("peers.R")
        output = subprocess.check_output(["Rscript", script, listing])
        return [float(word) for word in output.split()]

    def draw(self, family: Family, n: int, count: int = GROUPS) -> Samples:
        return [family.truth.rvs(n, random_state=self.random) for _ in range(count)]

    def shifted_weibull(self) -> None:
        print("| shifted Weibull, n | nestim, us | SciPy, us | ratio |\n|--:|--:|--:|--:|")
        family = FAMILIES["shifted-weibull"]
        for n, count, rounds in [(32, 32, 3), (128, 32, 3), (1024, 16, 3), (1_000_000, 1, 1)]:
            samples = self.draw(family, n, count)
            ours = self.library_seconds(write_groups(self.scratch / "w.csv", samples), family.name)
            theirs = scipy_seconds(family, samples, rounds)
            print(f"| {n} | {1e6 * ours:.1f} | {1e6 * theirs:.0f} | {theirs / ours:.0f} |")

    def families(self) -> None:
        cells = {}
        r_jobs = []
        for family in FAMILIES.values():
            for n in (100, 1000):
                samples = self.draw(family, n)
                data = write_groups(self.scratch / f"{family.name}-{n}.csv", samples)
                peers = {"SciPy": scipy_seconds(family, samples)}
                cells[family.name, n] = (self.library_seconds(data, family.name), peers)
                r_jobs += [(peers, (data, peer, name)) for peer, name in family.in_r.items()]
        for (peers, job), seconds in zip(r_jobs, self.r_seconds([job for _, job in r_jobs])):
            peers[job[1]] = seconds

        print("\n| family | n = 100, us | fastest peer | ratio "
              "| n = 1000, us | fastest peer | ratio |")
        print("|---|--:|---|--:|--:|---|--:|")
        for name in FAMILIES:
            row = f"| {name} |"
            for ours, peers in (cells[name, 100], cells[name, 1000]):
                peer = min(peers, key=peers.__getitem__)
                theirs = peers[peer]
                row += f" {1e6 * ours:.1f} | {peer} {1e6 * theirs:.0f} | {theirs / ours:.1f} |"
            print(row)

    def censored_regression(self) -> tuple[float, float]:
        n = 100_000
        stress = self.random.uniform(24, 30, n)
        life = np.exp(-13 + 0.8 * stress) * self.random.weibull(3, n)
        end = np.quantile(life, 0.7)
        data = write_columns(self.scratch / "lives.csv", g=np.zeros(n, int), stress=stress,
                             x=np.minimum(life, end), event=(life <= end).astype(int))
        more = ("data.event = { column = 'event', observed = 1 }\n"
                "parameters.scale.formula = 'exp(a + b*stress)'\n")
        theirs = self.r_seconds([(data, "survreg", "weibull")])[0]
        return self.library_seconds(data, "weibull", more), theirs

    def study(self, recorded: Path | None) -> tuple[float, float]:
        samples = self.draw(FAMILIES["exgaussian"], 820, 34)
        if recorded:
            cells: dict[tuple[str, str], list[float]] = {}
            for row in csv.DictReader(recorded.open()):
                cells.setdefault((row["id"], row["condition"]), []).append(float(row["rt"]))
            samples = [np.array(times) for times in cells.values()]
        names = ["shifted-weibull", "shifted-lognormal", "shifted-wald", "exgaussian"]
        data = write_groups(self.scratch / "study.csv", samples)
        ours = self.process_seconds(data, "--distribution", ",".join(names), "--by", "g")
        return ours, sum(scipy_seconds(FAMILIES[name], samples, 1) for name in names) * len(samples)

    def reading_speed(self, *flags: str) -> float:
        n = 50_000
        block = write_columns(
            self.scratch / "long.csv", id=np.arange(n) // 2000,
            condition=self.random.choice(["speed", "accuracy"], n),
            stimulus=self.random.choice(["word", "nonword"], n),
            rt=np.round(self.draw(FAMILIES["exgaussian"], n, 1)[0] / 1000, 3),
            excluded=self.random.choice(["FALSE", "TRUE"], n, p=[0.98, 0.02]))
        header, rows = block.read_text().split("\n", 1)
        block.write_text(header + "\n" + rows * 60)
        seconds = self.process_seconds(block, "--distribution", "normal", "--response", "rt",
                                       "--intervals", "none", *flags, rounds=3)
        return block.stat().st_size / seconds / 1e6

    def whole_jobs(self, recorded: Path | None) -> None:
        print("\n| job | nestim, ms | peer, ms | ratio |\n|---|--:|---|--:|")
        ours, theirs = self.censored_regression()
        print(f"| censored Weibull regression, 100,000 rows | {1e3 * ours:.1f} "
              f"| survreg {1e3 * theirs:.0f} | {theirs / ours:.0f} |")
        ours, theirs = self.study(recorded)
        print(f"| 34 cells, four families, profile intervals; whole process | {1e3 * ours:.0f} "
              f"| SciPy, no intervals {1e3 * theirs:.0f} | {theirs / ours:.0f} |")
        small = write_columns(self.scratch / "small.csv", x=self.draw(SHIFTED[0], 64, 1)[0])
        ours = self.process_seconds(small, "--distribution", "shifted-weibull", rounds=100)
        print(f"| 64 values, profile intervals; whole process | {1e3 * ours:.1f} | | |")

        print("\n| reading 3,000,000 rows and fitting a normal; whole process | MB/s |\n|---|--:|")
        by, where = ["--by", "id,condition"], ["--where", "rt < 3 and excluded == 'FALSE'"]
        none: list[str] = []
        for flags in (none, by, where):
            print(f"| {' '.join(flags) or 'one column'} | {self.reading_speed(*flags):.0f} |")


def main() -> None:
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(sys.argv[1]), Path(scratch))
        bench.shifted_weibull()
        bench.families()
        bench.whole_jobs(Path(sys.argv[2]) if len(sys.argv) == 3 else None)


if __name__ == "__main__":
    main()
