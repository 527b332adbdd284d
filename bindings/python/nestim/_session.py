"""The arguments that every call shares."""

import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from . import _core
from ._errors import Note, warn, wrong
from ._minimizers import Minimizer, named_minimizers
from ._objective import Objective

Path = str | bytes | os.PathLike[str]
PlanLike = Path | Mapping[str, Any]
Progress = Callable[[float], object]

PATHS = (str, bytes, os.PathLike)
MOST_THREADS = 65_536


class Session(NamedTuple):
    """In the order that the library reads. It must outlive what is made with it."""

    threads: int = 0
    directories: Sequence[Path] = ()
    progress: Progress | None = None
    objectives: Sequence[Objective] = ()
    minimizers: Sequence[Minimizer] = ()


USUAL = Session()
_OF_SESSION = frozenset({"threads", "plugin_dir", "progress", "mpi", "minimizer", "fallback"})


def count(keyword: str, value: Any, most: int = 2**53) -> int:
    try:
        whole = int(value) if isinstance(value, float) and value.is_integer() else value
        if not isinstance(value, bool) and 0 <= operator.index(whole) <= most:
            return operator.index(whole)
    except TypeError:
        pass
    raise wrong(keyword, f"expected a whole number from 0 to {most}, not {value!r}")


def session_from(flags: dict[str, Any], minimizers: Iterable[Minimizer] = ()) -> Session:
    """It takes its own keywords out of `flags`, and puts names in the place of functions."""
    if _OF_SESSION.isdisjoint(flags) and not minimizers:
        return USUAL
    if flags.pop("mpi", False):
        raise wrong("mpi", "only the program can share work among ranks",
                    "Run 'mpiexec nestim ... --mpi'.")
    own = list(minimizers)
    for keyword in ("minimizer", "fallback"):
        if flags.get(keyword) is not None:
            flags[keyword] = named_minimizers(flags[keyword], own)
    threads, directories = flags.pop("threads", None), flags.pop("plugin_dir", None) or ()
    return Session(0 if threads is None else count("threads", threads, MOST_THREADS),
                   [directories] if isinstance(directories, PATHS) else list(directories),
                   flags.pop("progress", None), (), own)


def is_plan_text(plan: Any) -> bool:
    return isinstance(plan, str) and "\n" in plan


def plan_from(plan: PlanLike | None, flags: dict[str, Any]) -> _core.Plan:
    if plan is None:
        return _core.plan_of(flags)
    if isinstance(plan, PATHS):
        return (_core.parse_plan if is_plan_text(plan) else _core.read_plan)(plan, flags)
    if isinstance(plan, Mapping):
        return _core.plan_of_table(plan, flags)
    raise wrong("plan", f"a {type(plan).__name__} is no plan", "Give a path, TOML text or a dict.")


class Outputs:
    """The keywords that say where results go, taken out of `flags`."""

    KEYWORDS = frozenset({"format", "output", "report", "plots", "fitted", "bands", "trace",
                          "estimates"})

    def __init__(self, flags: dict[str, Any], *own: str) -> None:
        """`own` are the keywords of one command. The last may be True, to keep a frame."""
        given = {name: flags.pop(name, None) for name in ("output", "report", "plots", *own)}
        self.keeps_frame = bool(own) and given[own[-1]] is True
        if self.keeps_frame:
            del given[own[-1]]
        self._paths = {name: path for name, path in given.items() if path not in (None, False)}
        for name, path in self._paths.items():
            if not isinstance(path, PATHS) or not os.fspath(path):
                raise wrong(name, f"expected a path, not {path!r}")
        typed = flags.pop("format", None)
        self._written = _core.format_for(typed, self._paths.get("output", ""))
        self.shown = self._written if typed else _core.Format.table

    def open(self, sources: Iterable[Any], plans: Iterable[_core.Plan]) -> _core.Files | None:
        """No file may replace a plan or its data."""
        if not self._paths:
            return None
        inputs = [path for path in sources if isinstance(path, PATHS) and not is_plan_text(path)]
        return _core.Files(self._paths, inputs + [plan.file() for plan in plans], self._written)


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        warn(Note("\n".join(map(_core.printable, note.splitlines()))))
