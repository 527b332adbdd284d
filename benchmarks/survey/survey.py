"""Times every job beside its fastest peer, at each size and CPU tier, and sorts by the gap."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import jobs
from jobs import Job
from peers import Compiled, InR
from timers import GROUP_ROWS, Data, Size, Timers, seconds_of, start_up

MILLION = 1_000_000
MANY_SAMPLES = 10_000  # rows, of which small samples are cut
SIZES = {f"{rows:,}": Size(rows) for rows in [10, 100, 1000, 20_000, 100_000, 300_000, MILLION]}
SIZES["100,000 groups"] = Size(MILLION, in_groups=True)
GROWING = ["shifted-weibull", "right-censored weibull", "censored regression", "per level",
           "formula rat42", "mps", "profile intervals, weibull"]


@dataclass
class Time:
    seconds: float
    is_scaled: bool = False

    def __add__(self, seconds: float) -> "Time":
        return Time(self.seconds + seconds, self.is_scaled)

    def __str__(self) -> str:
        unit, scale = next(pair for pair in [("µs", 1e-6), ("ms", 1e-3), ("s", 1)]
                           if self.seconds < 999.5 * pair[1] or pair[1] == 1)
        return f"{'~' * self.is_scaled}{float(f'{self.seconds / scale:.3g}'):g} {unit}"


@dataclass
class Row:
    job: str
    size: str
    interface: str
    tier: str
    ours: Time
    peers: dict[str, Time]

    def ratio(self) -> float:
        return min(time.seconds for time in self.peers.values()) / self.ours.seconds

    def nanoseconds_a_row(self) -> float:
        return 1e9 * self.ours.seconds / SIZES[self.size].rows

    def __str__(self) -> str:
        start = f"| {self.job} | {self.size} | {self.interface} | {self.tier} | {self.ours} |"
        if not self.peers:
            return f"{start} {self.nanoseconds_a_row():.0f} |"
        peer = min(self.peers, key=lambda name: self.peers[name].seconds)
        return f"{start} {peer} {self.peers[peer]} | {self.ratio():.1f} |"


def within(patience: float, measure: Callable[[Size], float], size: Size) -> Time:
    """A time that would be too long is extrapolated from the two longest that were taken."""
    rows = min(size.rows, 1000)
    seconds = measure(Size(rows, size.in_groups))
    each_row = 0.0
    while rows < size.rows and min(9 * rows, size.rows - rows) * each_row < patience:
        more = min(10 * rows, size.rows)
        before, seconds = seconds, measure(Size(more, size.in_groups))
        each_row = (seconds - before) / (more - rows)
        rows = more
    return Time(seconds + each_row * (size.rows - rows), rows < size.rows)


def survey(job: Job, data: Data, timers: Timers, tiers: list[str],
           patience: float) -> Iterator[Row]:
    small: dict[str, Time] = {}
    for label in job.sizes:
        size = SIZES[label]
        if size.in_groups and not job.has_groups:
            continue
        if size.in_groups:  # a peer fits one group after another
            fits = {name: Time(time.seconds * size.rows / GROUP_ROWS, True)
                    for name, time in small.items()}
        else:
            fits = {peer.name: within(patience, partial(timers.peer, peer, job, data), size)
                    for peer in job.peers}
        small = small or fits
        # A compiled peer is no program: it cannot read a file.
        whole = {peer.name: fits[peer.name] + start_up(isinstance(peer, InR))
                 for peer in job.peers if not isinstance(peer, Compiled)}
        if whole and not job.command and size.rows == MILLION:
            reading = timers.reading(data, size.rows)
            whole = {name: time + reading for name, time in whole.items()}
        for tier in tiers:
            os.environ["NESTIM_CPU_LEVEL"] = tier
            if not job.command:
                ours = within(patience, partial(timers.library, job, data), size)
                yield Row(job.name, label, "library", tier, ours, fits)
            ours = within(patience, partial(timers.program, job, data), size)
            # Where the peer reads the file too, its start-up would only hide a gap.
            is_bare = job.command != "" and size.rows == MILLION
            yield Row(job.name, label, "program", tier, ours, fits if is_bare else whole)


def print_gaps(rows: list[Row]) -> None:
    print("| job | n | through | CPU | nestim | fastest peer | ratio |\n"
          "|---|--:|---|---|--:|---|--:|")
    print(*sorted((row for row in rows if row.peers), key=Row.ratio), sep="\n")
    print("\n| job without a peer | n | through | CPU | nestim | ns a row |\n"
          "|---|--:|---|---|--:|--:|")
    print(*sorted((row for row in rows if not row.peers),
                  key=lambda row: (row.size, -row.nanoseconds_a_row())), sep="\n")


def print_growth(chosen: list[Job], timers: Timers, seed: int) -> None:
    print("\n| whole process | 1,000,000 rows | ten times the rows | its peak memory, MB "
          "| of which columns | 10,000 groups | ten times the groups |\n"
          "|---|--:|--:|--:|--:|--:|--:|")
    for job in chosen:
        data = Data(job.recipe, 10 * MILLION, seed, timers.folder)
        # Long enough that the larger size, too, gets the best of several runs.
        timed = partial(timers.program, job, data, patience=3)
        small, large = timed(Size(MILLION)), timed(Size(10 * MILLION))
        used = sum(bool(re.search(rf"\b{name}\b", job.plan)) for name in data.columns)
        # GNU time, since a child of this process would start from this one's peak.
        peak = subprocess.run(["time", "-f", "%M", *timers.command(job, data, Size(10 * MILLION))],
                              capture_output=True, text=True).stderr.split()[-1]
        line = (f"| {job.name} | {Time(small)} | {large / small:.1f} | {int(peak) / 1000:.0f} "
                f"| {80 * used} |")
        if job.has_groups:
            few, many = timed(Size(100_000, True)), timed(Size(MILLION, True))
            line += f" {Time(few)} | {many / few:.1f} |"
        print(line, flush=True)


def print_plugin_commands(program: Path, folder: str) -> None:
    print("\n| command | whole process |\n|---|--:|")
    for words in ["plugin list", "plugin check weibull", "plugin new mine"]:
        print(f"| {words} | {Time(seconds_of([program, *words.split()], folder))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with nestim and benchmark-fits")
    parser.add_argument("pattern", nargs="?", default="", help="only jobs whose names match")
    parser.add_argument("--seed", type=int, default=int.from_bytes(os.urandom(3), "big"))
    parser.add_argument("--patience", type=float, default=0.5, metavar="SECONDS",
                        help="longer runs are timed on a part of the rows, and marked with ~")
    parser.add_argument("--growth", action="store_true", help="only time and memory against size")
    options = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")

    program = options.programs / "nestim"
    plugins = json.loads(subprocess.check_output([program, "plugin", "list", "--format", "json"]))
    best = max(plugin["cpu_level"] for plugin in plugins["plugins"])
    tiers = ["v3", "v4"] if best == "v4" else [best]
    nlopt = [plugin["name"] for plugin in plugins["plugins"] if plugin["name"].startswith("nlopt:")]
    chosen = [job for job in jobs.every_job(nlopt) if re.search(options.pattern, job.name)]

    print(f"Seed {options.seed}.\n")
    with tempfile.TemporaryDirectory() as folder:
        timers = Timers(options.programs, Path(folder))
        rows: list[Row] = []
        data = None
        for job in [] if options.growth else chosen:
            if not data or data.recipe is not job.recipe:
                most = max(MANY_SAMPLES, *(SIZES[label].rows for label in job.sizes))
                data = Data(job.recipe, most, options.seed, timers.folder)
            for row in survey(job, data, timers, tiers, options.patience):
                print(row, file=sys.stderr)
                rows.append(row)
        if rows:
            print_gaps(rows)
        if options.growth or not options.pattern:
            print_growth([job for job in chosen if job.name in GROWING], timers, options.seed)
        if not options.pattern and not options.growth:
            print_plugin_commands(program, folder)


if __name__ == "__main__":
    main()
