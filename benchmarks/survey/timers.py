"""CPU seconds of one job, on one thread: through the library, the program, and each peer."""

import itertools
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from jobs import Job
from peers import Compiled, InR, Peer
from samples import Recipe

GROUP_ROWS = 10
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Size:
    rows: int
    in_groups: bool = False


def seconds_of(command: Command, folder: str | None = None) -> float:
    """Of a whole process and its children. Status 1 only says that some fit has no optimum."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=folder) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise RuntimeError(f"{command} failed")
    return usage.ru_utime + usage.ru_stime


def best_seconds(measure: Callable[[], float], patience: float = 0.25) -> float:
    times = [measure()]
    while len(times) < 5 and sum(times) < patience:
        times.append(measure())
    return min(times)


class Data:
    """One draw of a recipe, and its first rows as files. The column g numbers every ten rows."""

    def __init__(self, recipe: Recipe, rows: int, seed: int, folder: Path) -> None:
        self.recipe = recipe
        self.columns = recipe(np.random.default_rng(seed), rows)
        self.columns["g"] = np.arange(rows) // GROUP_ROWS
        self.folder = folder
        self.files: dict[int, Path] = {}

    def file(self, rows: int) -> Path:
        if rows not in self.files:
            formats = {"f": "%.7g", "U": "%s"}
            line = ",".join(formats.get(c.dtype.kind, "%d") for c in self.columns.values()) + "\n"
            cells = zip(*(column[:rows].tolist() for column in self.columns.values()))
            text = "".join(map(line.__mod__, cells)).replace("nan", "")
            self.files[rows] = self.folder / f"{rows}.csv"
            self.files[rows].write_text(",".join(self.columns) + "\n" + text)
        return self.files[rows]

    def samples(self, size: Size) -> Path:
        """Small fits vary, so their file holds many samples."""
        return self.file(size.rows * {10: 200, 100: 50, 1000: 10}.get(size.rows, 1))


class Timers:
    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs = programs
        self.folder = folder
        self.r = subprocess.Popen(["Rscript", str(Path(__file__).with_name("peers.R"))],
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def plan(self, job: Job, file: Path, size: Size) -> Path:
        text = f"data.file = '{file}'\n" + job.plan.replace("{n}", str(size.rows))
        if "inference.intervals" not in text:
            text += "inference.intervals = 'none'\n"
        if size.in_groups:
            text += "data.by = 'g'\n"
        path = self.folder / "plan.toml"
        path.write_text(text)
        return path

    def library(self, job: Job, data: Data, size: Size, *compiled_peer: str) -> float:
        plan = self.plan(job, data.samples(size), size)
        return float(subprocess.check_output(
            [self.programs / "benchmark-fits", plan, str(size.rows), *compiled_peer]))

    def command(self, job: Job, data: Data, size: Size) -> Command:
        plan = self.plan(job, data.file(size.rows), size)
        words = (job.command or "fit {plan} --format csv").split()
        return [self.programs / "nestim", *(w.format(plan=plan, folder=self.folder) for w in words),
                "--threads", "1", "--quiet"]

    def program(self, job: Job, data: Data, size: Size, patience: float = 0.25) -> float:
        command = self.command(job, data, size)
        return best_seconds(lambda: seconds_of(command), patience)

    def peer(self, peer: Peer, job: Job, data: Data, size: Size) -> float:
        if isinstance(peer, Compiled):
            return self.library(job, data, size, peer.model)
        if isinstance(peer, InR):
            return self.in_r(peer.call, data.file(size.rows) if "file" in peer.call
                             else data.samples(size), size)
        start = time.process_time()
        for count in itertools.count(1):
            first = (count - 1) * size.rows % min(200 * size.rows, len(data.columns["g"]))
            try:
                peer.fit({name: c[first:first + size.rows] for name, c in data.columns.items()})
            except RuntimeError:
                pass  # it gave up, and is timed so far
            if time.process_time() - start > 0.1:
                break
        return (time.process_time() - start) / count

    def in_r(self, call: str, file: Path, size: Size) -> float:
        assert self.r.stdin and self.r.stdout
        print(file, size.rows, call, sep="\t", file=self.r.stdin, flush=True)
        return float(self.r.stdout.readline())

    def reading(self, data: Data, rows: int) -> float:
        """By the fastest reader that peers' users have."""
        return self.in_r("fread(file, drop = 'g')", data.file(rows), Size(rows))


@cache
def start_up(is_r: bool) -> float:
    """Of a peer's interpreter, with one package that it cannot do without."""
    command = (["Rscript", "-e", "library(data.table)"] if is_r
               else [sys.executable, "-c", "import scipy.optimize"])
    return best_seconds(lambda: seconds_of(command))
