"""Every fit of a plan."""

import math
import operator
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np

from . import _core
from ._columns import Columns, typed_labels
from ._errors import Error, wrong
from ._fit import Estimate, Fit, OneFit
from ._frames import Column, Library, frame_of
from ._results import Result
from ._session import PATHS, Session


class Fits(Result, OneFit):
    """A Fit for each group, model and strategy, in that order.

    Where there is only one, this has its members too: `fits.params`, `fits["shape"]`, `fits.aic`.
    """

    _made: _core.Fits
    _pickled: tuple[str, bytes] | None = None

    def __init__(self, analysis: _core.Analysis, notes: list[str], shown: _core.Format | None,
                 trace: Sequence[Any] | None, columns: Columns | None, session: Session) -> None:
        self._made, self.notes, self._shown, self._kept = analysis.fits(), notes, shown, trace
        self._analysis = analysis
        # The library reads these in place.
        self._columns, self._session = columns, session

    def __len__(self) -> int:
        return self._made.count()

    def __iter__(self) -> Iterator[Fit]:
        return (self[i] for i in range(len(self)))

    @overload
    def __getitem__(self, key: int) -> Fit: ...

    @overload
    def __getitem__(self, key: slice) -> list[Fit]: ...

    @overload
    def __getitem__(self, key: str) -> Estimate: ...

    def __getitem__(self, key: int | slice | str) -> Fit | list[Fit] | Estimate:
        if isinstance(key, str):
            if len(self) != 1:
                raise KeyError(self._several())
            return self._term(key)
        if isinstance(key, slice):
            return [self[i] for i in range(len(self))[key]]
        index = range(len(self))[operator.index(key)]
        return Fit(self._made.fit(index), self, index)

    def find(self, **wanted: Any) -> Fit:
        """The one fit with these values of the `by` columns, and this model, strategy or rank."""
        known = {*self._made.by(), "model", "strategy", "rank"}
        for name in wanted.keys() - known:
            raise wrong(name, "the fits do not differ in it", f"Use {', '.join(sorted(known))}.")

        def suits(fit: Fit) -> bool:
            its = {"model": fit.model, "strategy": fit.strategy, "rank": fit.rank} | fit.group
            return all(value in (its[name], str(its[name])) for name, value in wanted.items())
        found = list(filter(suits, self))
        if len(found) != 1:
            raise Error("", f"{len(found)} of the {len(self)} fits have {wanted}",
                        "summary() lists them all.")
        return found[0]

    @property
    def success(self) -> bool:  # type: ignore[override]
        """Whether every fit is an optimum: `converged` or `at_bound`."""
        return all(self._made.fit(i).success for i in range(len(self)))

    @property
    def plan(self) -> str:
        """What was fitted, as TOML."""
        return self._pickled[0] if self._pickled else self._analysis.plan().toml()

    def summary(self, library: Library = None) -> Any:
        """A row for each fit, with its status and its figures."""
        return self._frame(self._made.frame("summary"), library)

    def tests_frame(self, library: Library = None) -> Any:
        """A row for each test of each fit, and for each sum over groups."""
        return self._frame(self._made.frame("tests"), library)

    def optima(self, library: Library = None) -> Any:
        """With several starts: a row for each parameter at each optimum."""
        return self._frame(self._made.frame("optima"), library)

    def trace(self, library: Library = None) -> Any:
        """A row for each evaluation, if `trace=True` kept them."""
        return self._kept_frame("trace", library)

    def predict(self, data: Any = None, *, mean: bool = False, quantile: float | None = None,
                level: float | None = None, population: bool = False,
                library: Library = None) -> Any:
        """Fitted values with their bands, at new rows or else at those that were fitted.

        The frame has a row for each row of the data and each fit of its group, but none where a
        value is missing. `row` counts them from 0, and pandas's index is kept. `fitted` is the
        median, or the mean of a count, unless `mean` or `quantile` asks for another. With random
        effects, `population` takes the median group in place of each row's own.
        """
        return self._predict(data, None, mean=mean, quantile=quantile, level=level,
                             population=population, library=library)

    def bands(self, *, mean: bool = False, quantile: float | None = None,
              level: float | None = None, population: bool = False, library: Library = None) -> Any:
        """The same on a grid along the one covariate."""
        settings = _settings(mean, quantile, level, population)
        return self._frame(self._analysis.predict(None, True, settings)[0], library)

    @property
    def fitted(self) -> np.ndarray:
        """For each row of the data, or NaN if it was left out. Of a file, only the rows fitted."""
        return self._at_rows("fitted", None)

    @property
    def residuals(self) -> np.ndarray:
        """Likewise, observed less fitted. A censored value has none."""
        return self._at_rows("residual", None)

    def _pictures(self) -> Any:
        return self._analysis.pictures()

    def _several(self) -> str:
        return f"there are {len(self)} fits: choose one, as in fits[0] or fits.find(...)"

    def _record(self) -> _core.Fit:
        if self._made.count() != 1:
            raise AttributeError(self._several())
        return self._made.fit(0)

    def _place(self) -> tuple["Fits", int]:
        self._record()
        return self, 0

    def _values_of(self, name: str, labels: Sequence[str]) -> list[Any]:
        return self._columns.values_of(name, labels) if self._columns else typed_labels(labels)

    @cached_property
    def _groups(self) -> dict[str, dict[str, Any]]:
        """For each column of `by`, what each label stands for."""
        all_labels = zip(*(self._made.fit(i).group() for i in range(len(self))))
        distinct = [list(dict.fromkeys(labels)) for labels in all_labels]
        return {name: dict(zip(labels, self._values_of(name, labels)))
                for name, labels in zip(self._made.by(), distinct)}

    def _group_of(self, index: int) -> dict[str, Any]:
        return {name: values[label] for (name, values), label
                in zip(self._groups.items(), self._made.fit(index).group())}

    def _typed(self, columns: Sequence[Any]) -> list[Column]:
        """The columns of `by` come first, and get back the types that they had in the data."""
        typed = [Column(*column) for column in columns]
        for i, name in enumerate(self._made.by()[:len(typed)]):
            typed[i] = typed[i]._replace(levels=self._values_of(name, typed[i].levels))
        return typed

    def _frame(self, columns: Sequence[Any], library: Library) -> Any:
        return frame_of(self._typed(columns), library)

    def _predict(self, data: Any, index: int | None, *, mean: bool = False,
                 quantile: float | None = None, level: float | None = None,
                 population: bool = False, library: Library = None) -> Any:
        if isinstance(data, PATHS):
            raise wrong("data", "new rows must be in memory", "Read the file into a data frame.")
        new = None if data is None else Columns(data)
        found, fits, lines = self._analysis.predict(new, False,
                                                    _settings(mean, quantile, level, population))
        rows = np.arange(len(fits)) if index is None else np.flatnonzero(fits == index)
        rows = rows[np.argsort(lines[rows], kind="stable")]
        columns = [column.take(rows) for column in self._typed(found)]
        source = new or self._columns
        if source is None:
            return frame_of(columns, library)
        columns = [column._replace(name="data_row") if column.name == "row" else column
                   for column in columns if column.name != "line"]
        places = lines[rows] - 1
        return frame_of([*columns, Column("row", "whole", places)], library,
                        places if source.index is None else source.index[places])

    def _at_rows(self, name: str, index: int | None) -> np.ndarray:
        found, fits, lines = self._analysis.predict(None, False, _settings())
        values = next((column[2] for column in found if column[0] == name), np.empty(0))
        if index is not None:
            values, lines = values[fits == index], lines[fits == index]
        elif len(self) > 1 and len(np.unique(lines)) < len(lines):
            raise AttributeError(self._several())
        if self._columns is None:
            return np.asarray(values[np.argsort(lines)])
        spread = np.full(self._columns.rows(), math.nan)
        spread[lines - 1] = values
        return spread

    @cached_property
    def _analysis(self) -> _core.Analysis:
        """After a pickle, and only once it is needed: a plan's file may not be here."""
        assert self._pickled
        plan, saved = self._pickled
        return _core.restore(_core.parse_plan(plan, {}), self._columns, self._session, saved)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: vars(self)[name] for name in vars(self).keys() - {"_made", "_analysis"}}
        # Python's own functions stay behind: only a new search would need them.
        return state | {"_pickled": self._pickled or (self.plan, self._analysis.saved()),
                        "_session": Session(self._session.threads, self._session.directories)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        plan, saved = state["_pickled"]
        # What another version saved is fitted again.
        self._made = _core.fits_in(_core.parse_plan(plan, {}), saved) or self._analysis.fits()


def _settings(mean: bool = False, quantile: float | None = None, level: float | None = None,
              population: bool = False) -> tuple[bool, float | None, float | None, bool]:
    if mean and quantile is not None:
        raise wrong("quantile", "it cannot go with mean=True", "Ask for one at a time.")
    return (bool(mean), None if quantile is None else float(quantile),
            None if level is None else float(level), bool(population))
