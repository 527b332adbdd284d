"""The user's data, whose columns are converted only when the library asks for them."""

import math
import numbers
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._errors import Error, wrong

MISSING = 2**32 - 1  # the code of a missing label
LARGEST_EXACT = 2**53  # past this, a double cannot tell one whole number from the next


class Lent(NamedTuple):
    """A column as numbers, as labels or as both, in the order that the library reads."""

    name: str
    numbers: np.ndarray | None
    codes: np.ndarray | None = None
    labels: Sequence[str] = ()
    keeps_order: bool = False
    values: Sequence[Any] = ()  # what each label stands for


def _is_of(thing: Any, library: str, kind: str) -> bool:
    # No object can be of a library that has not been imported.
    module = sys.modules.get(library)
    return module is not None and isinstance(thing, getattr(module, kind))


def _is_missing(value: Any) -> bool:
    try:
        return value is None or value is np.ma.masked or bool(value != value or value == "")
    except TypeError:  # pandas.NA has no truth value
        return True


def _doubles(array: Any) -> np.ndarray:
    """The array itself, if it already holds plain doubles."""
    array = np.ascontiguousarray(array, float)
    return array if array.flags.aligned else array.copy()


def _spelt(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, float) and value.is_integer() and abs(value) <= LARGEST_EXACT:
        return str(int(value))
    return str(value)


def _from_levels(name: str, codes: Any, levels: Sequence[Any], keeps_order: bool = False) -> Lent:
    """`codes` index `levels`, and are -1 where a value is missing."""
    known = np.array([not _is_missing(level) for level in levels] + [False])
    values = [level for level, is_known in zip(levels, known) if is_known]
    codes = np.where(known, np.cumsum(known) - 1, -1)[codes]
    doubles = None
    if all(isinstance(value, (numbers.Real, np.bool_)) for value in values):
        doubles = np.array([*values, math.nan], float)[codes]
    return Lent(name, doubles, codes.astype(np.uint32), [_spelt(value) for value in values],
                keeps_order, values)


def _from_objects(name: str, cells: Sequence[Any]) -> Lent:
    code_of: dict[Any, int] = {}
    try:
        codes = np.array([code_of.setdefault(cell, len(code_of)) for cell in cells], np.intp)
    except TypeError as error:
        raise Error("data", f"column '{name}' holds something other than numbers and labels "
                            f"({error})", "Give each row one number or one label.") from None
    return _from_levels(name, codes, list(code_of))


def _from_array(name: str, array: np.ndarray) -> Lent:
    if array.ndim != 1:
        if array.ndim > 1 and array.size != len(array):
            raise Error("data", f"column '{name}' has the shape {array.shape}",
                        "Give each column on its own, in a dict or a data frame.")
        array = array.reshape(-1)
    kind = array.dtype.kind
    if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
        if kind == "f":
            return Lent(name, _doubles(array.filled(math.nan)))
        return _from_objects(name, array.tolist())
    if kind == "f":
        return Lent(name, _doubles(array))
    if kind in "iu":
        doubles = _doubles(array)
        if np.abs(doubles).max(initial=0) < LARGEST_EXACT:
            return Lent(name, doubles)
    if kind == "b":
        return Lent(name, _doubles(array), array.astype(np.uint32), ("False", "True"), False,
                    (False, True))
    if kind in "mM":  # as Python's objects, the finest times would be bare integers
        levels, codes = np.unique(array, return_inverse=True)
        return _from_levels(name, codes, [None if np.isnat(t) else str(t) for t in levels])
    return _from_objects(name, array.tolist())


def _from_pandas(name: str, series: Any) -> Lent:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return _from_array(name, series.values)
    if dtype.kind == "f":
        return Lent(name, _doubles(series.to_numpy(float, na_value=math.nan)))
    if dtype.name == "category":
        return _from_levels(name, series.array.codes, dtype.categories.tolist(),
                            bool(dtype.ordered))
    try:
        codes, levels = series.factorize()
    except TypeError:
        return _from_objects(name, series.tolist())
    return _from_levels(name, codes, levels.tolist())


def _column_of_pandas(frame: Any, i: int) -> Any:
    # Making a Series takes longer than a small fit. The shortcut is not public, and may go.
    array = frame._get_column_array(i) if hasattr(frame, "_get_column_array") else None
    is_plain = isinstance(array, np.ndarray) and array.dtype.kind in "fiub"
    return array if is_plain else frame.iloc[:, i]


def _from_polars(name: str, series: Any) -> Lent:
    polars = sys.modules["polars"]
    dtype = series.dtype
    if dtype.is_float() or dtype.is_decimal():
        return Lent(name, _doubles((series if dtype.is_float() else series.cast(float)).to_numpy()))
    if (dtype.is_integer() or dtype == polars.Boolean) and not series.null_count():
        return _from_array(name, series.to_numpy())
    keeps_order = isinstance(dtype, polars.Enum)
    if dtype in (polars.String, polars.Categorical):
        series = series.cast(str)
        series = series.cast(polars.Enum(series.drop_nulls().unique(maintain_order=True)))
    if not isinstance(series.dtype, polars.Enum):
        return _from_objects(name, series.to_list())
    return _from_levels(name, series.to_physical().cast(int).fill_null(-1).to_numpy(),
                        series.dtype.categories.to_list(), keeps_order)


def convert(name: str, column: Any) -> Lent:
    if isinstance(column, np.ndarray):
        return _from_array(name, column)
    if _is_of(column, "pandas", "Series"):
        return _from_pandas(name, column)
    if _is_of(column, "polars", "Series"):
        return _from_polars(name, column)
    if _is_of(column, "pandas", "Categorical"):
        return _from_pandas(name, sys.modules["pandas"].Series(column))
    if isinstance(column, (list, tuple)) and not set(map(type, column)) <= {float, int}:
        return _from_objects(name, column)  # NumPy would make text of a NaN among labels
    return _from_array(name, np.asarray(column))


def _number(label: str) -> int | float:
    number = float(label)
    return int(number) if number.is_integer() else number


class Columns:
    """It keeps those that were lent, since the library reads them in place."""

    index: Any = None  # of pandas's rows

    def __init__(self, data: Any, bare_name: Any = None) -> None:
        self._fetch: Callable[[int], Any] | None
        self._fetched: dict[int, Any] = {}
        self._lent: dict[int, Lent] = {}
        if isinstance(data, np.ndarray) and not data.dtype.names:
            self._hold_one(data, bare_name)
        elif isinstance(data, dict):
            self._hold_keyed(data, list(data))
        elif _is_of(data, "pandas", "DataFrame"):
            self.index = data.index
            self.names = list(map(str, data.columns.tolist()))
            self._fetch = lambda i: _column_of_pandas(data, i)
        elif _is_of(data, "polars", "DataFrame"):
            self.names, self._fetch = data.columns, data.to_series
        elif _is_of(data, "pandas", "Series") or _is_of(data, "polars", "Series"):
            self.index = getattr(data, "index", None)
            self._hold_one(data, data.name or bare_name)
        elif isinstance(data, np.ndarray):
            self._hold_keyed(data, data.dtype.names or ())
        elif hasattr(data, "keys"):
            self._hold_keyed(data, list(data.keys()))
        elif hasattr(data, "column_names"):  # Arrow's tables
            self.names, self._fetch = data.column_names, data.column
        elif hasattr(data, "__len__") and hasattr(data, "__getitem__"):
            self._hold_one(data, bare_name)
        else:
            raise wrong("data", f"no columns can be read from a {type(data).__name__}",
                        "Give a pandas or Polars DataFrame, a dict of arrays, an array or a path.")

    def _hold_one(self, column: Any, name: Any) -> None:
        self.names = [name if isinstance(name, str) else "x"]
        self._fetched[0], self._fetch = column, None

    def _hold_keyed(self, data: Any, keys: Sequence[Any]) -> None:
        self.names = list(map(str, keys))
        self._fetch = lambda i: data[keys[i]]

    def _column(self, i: int) -> Any:
        if i not in self._fetched:
            assert self._fetch
            self._fetched[i] = self._fetch(i)
        return self._fetched[i]

    def lend(self, i: int) -> Lent:
        if i not in self._lent:
            self._lent[i] = convert(self.names[i], self._column(i))
        return self._lent[i]

    def is_numeric(self, i: int) -> bool:
        if i not in self._lent and self._fetch is None and i not in self._fetched:
            return False  # after let_go(), only a column that was read can be the response
        column = self._column(i) if i not in self._lent else None
        kind = getattr(getattr(column, "dtype", None), "kind", "O")
        if kind != "O":
            return kind in "fiu"
        try:
            lent = self.lend(i)
        except Error:
            return False
        return lent.numbers is not None and not any(isinstance(v, bool) for v in lent.values[:1])

    def let_go(self) -> None:
        """Of the columns that were not read."""
        self._fetch = None
        if len(self._fetched) > len(self._lent):
            self._fetched = {i: its for i, its in self._fetched.items() if i in self._lent}

    def rows(self) -> int:
        for lent in self._lent.values():
            column = lent.codes if lent.numbers is None else lent.numbers
            return 0 if column is None else len(column)
        return 0

    def values_of(self, name: str, labels: Sequence[str]) -> list[Any]:
        """What the library's labels stood for in the column: numbers, truth values or text."""
        for lent in self._lent.values():
            if lent.name == name and lent.codes is not None:
                value_of = dict(zip(lent.labels, lent.values))
                return [value_of.get(label, label) for label in labels]
        return typed_labels(labels)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_fetch": None, "_fetched": {}}


def typed_labels(labels: Sequence[str]) -> list[Any]:
    """As numbers, if each spells another one."""
    try:
        values = [_number(label) for label in labels]
    except ValueError:
        return list(labels)
    is_exact = all(abs(value) <= LARGEST_EXACT or isinstance(value, float) for value in values)
    return list(values) if is_exact and len(set(values)) == len(values) else list(labels)
