"""Fits seeded cases with the program, and judges its statuses, estimates and intervals.

A case is named MODEL.CONDITION.SEED. The exit status is 1 if there is a fault.
"""

import argparse
import hashlib
import json
import os
import re
import zlib
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any, Optional

import numpy as np

import curve_cases
import formula_cases
import program
import sample_cases
from judge import judge
from model import Case
from verdict import LOUD, SILENT, Verdict

MAKERS: dict[str, Any] = {f"{model}.{condition}": cases.make
                          for cases in (sample_cases, curve_cases, formula_cases)
                          for model, condition in cases.KINDS}
KINDS = list(MAKERS)


def make(name: str) -> Case:
    model, condition, _ = name.split(".")
    random = np.random.default_rng(zlib.crc32(name.encode()))
    return MAKERS[f"{model}.{condition}"](model, condition, random)


@cache
def own_source() -> str:
    files = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def key_of(name: str, fit: dict[str, Any]) -> str:
    """Changes with anything that the verdict rests on, but not with the last digits."""
    def rounded(value: Any) -> Any:
        return f"{value:.5g}" if isinstance(value, float) else value

    terms = fit.get("parameters", {}) | fit.get("derived", {})
    answer = [fit["status"], round(fit.get("loglik") or 0, 3),
              {term: [rounded(values.get(key)) for key in ("estimate", "lower", "upper",
                                                           "not_found")]
               for term, values in terms.items()}]
    return hashlib.sha256(repr([name, own_source(), np.__version__, answer]).encode()).hexdigest()


def check(binary: Path, folder: Optional[Path], name: str) -> Verdict:
    with np.errstate(all="ignore"):
        case = make(name)
        fit = program.fit(binary, case)
        if folder is None or fit["status"] == "crash":
            return judge(case.model, fit)
        file = folder / key_of(name, fit)
        if file.exists():
            return Verdict(**json.loads(file.read_text()))
        verdict = judge(case.model, fit)
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(asdict(verdict)))
    draft.replace(file)
    return verdict


def print_tallies(verdicts: dict[str, Verdict]) -> None:
    for title, part in (("model", 0), ("condition", 1), ("", None)):
        groups = defaultdict(list)
        for name, verdict in verdicts.items():
            groups["all" if part is None else name.split(".")[part]].append(verdict)
        print(f"\n{title:22}  fits  optima  silently wrong  failed  undecided    ends  not found")
        for label, group in groups.items():
            print(f"{label:22}{len(group):6}"
                  f"{sum(v.status in ('converged', 'at_bound') for v in group):8}"
                  f"{sum(v.count(*SILENT) > 0 for v in group):16}"
                  f"{sum(v.count(*LOUD) > 0 for v in group):8}"
                  f"{sum(v.count('undecided') > 0 for v in group):11}"
                  f"{sum(v.ends for v in group):8}{sum(v.count('not-found') for v in group):11}")
    kinds = Counter(kind for verdict in verdicts.values() for kind in dict(verdict.findings))
    print("\nFits with each finding:", ", ".join(f"{k} {n}" for k, n in kinds.most_common()) or "-")


def seed_range(text: str) -> range:
    first, end = text.split(":")
    return range(int(first), int(end))


def names_in(file: str) -> list[str]:
    try:
        names = re.sub("#.*", "", Path(file).read_text()).split()
    except OSError as error:
        raise argparse.ArgumentTypeError(error) from error
    for name in names:
        if name.rpartition(".")[0] not in MAKERS:
            raise argparse.ArgumentTypeError(f"{name} is no case")
    return names


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/oracle/run", description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the program")
    cases = parser.add_mutually_exclusive_group(required=True)
    cases.add_argument("--seeds", type=seed_range, metavar="A:B",
                       help=f"from A up to but not including B; each has {len(KINDS)} cases")
    cases.add_argument("--cases", type=names_in, metavar="FILE",
                       help="those that it names, one a line; a # begins a comment")
    parser.add_argument("--filter", default="", metavar="REGEX", help="only names that it matches")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--save", type=Path, metavar="FOLDER",
                        help="write each chosen case's plan and data there")
    parser.add_argument("--cache", type=Path, metavar="FOLDER",
                        help="keep verdicts there, and judge only the answers that have changed")
    parser.add_argument("--verbose", action="store_true", help="also print what is not a fault")
    options = parser.parse_args()
    if not (options.bin.is_file() and os.access(options.bin, os.X_OK)):
        parser.error(f"{options.bin} is not a program; try build/bin/nestim")
    names = options.cases or [f"{kind}.{seed}" for seed in options.seeds or () for kind in KINDS]
    names = [name for name in names if re.search(options.filter, name)]
    if not names:
        parser.error(f"no case matches; names look like {KINDS[0]}.0")
    for folder in (options.save, options.cache):
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    if options.save:
        with np.errstate(all="ignore"):
            for name in names:
                program.save(make(name), options.save, name)

    verdicts = {}
    with ProcessPoolExecutor(options.jobs) as pool:
        work = partial(check, options.bin.resolve(), options.cache)
        for name, verdict in zip(names, pool.map(work, names)):
            verdicts[name] = verdict
            for kind, text in verdict.findings:
                if options.verbose or kind in SILENT + LOUD:
                    print(f"{name} {kind}: {text}", flush=True)
    print_tallies(verdicts)
    print(f"{sum(os.times()[:4]) / len(names):.3f} s of CPU a case")
    return int(any(verdict.count(*SILENT, *LOUD) for verdict in verdicts.values()))


if __name__ == "__main__":
    raise SystemExit(main())
