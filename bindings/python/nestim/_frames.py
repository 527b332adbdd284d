"""The library's typed columns as data frames."""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, Literal, NamedTuple

import numpy as np

from ._columns import MISSING
from ._errors import wrong

Library = Literal["pandas", "polars", "numpy"] | None


class Column(NamedTuple):
    name: str
    kind: str  # number, whole, truth or text
    cells: np.ndarray  # of text: indices into `levels`
    levels: Sequence[Any] = ()

    def take(self, rows: Any) -> "Column":
        return self._replace(cells=self.cells[rows])

    def to_array(self) -> np.ndarray:
        """With the types that pandas.read_csv would choose."""
        if self.kind == "text":
            is_missing = self.cells == MISSING
            kinds = set(map(type, self.levels))
            if kinds and (kinds <= {int, float} or kinds == {bool}) and not is_missing.any():
                return np.array(self.levels)[self.cells]
            levels = np.array([*self.levels, None], object)
            return levels[np.where(is_missing, len(self.levels), self.cells)]
        if self.kind == "number":
            return self.cells.copy()
        is_missing = np.isnan(self.cells)
        if not is_missing.any():
            return self.cells.astype(bool if self.kind == "truth" else np.int64)
        if self.kind == "whole":
            return self.cells.copy()
        return np.array([None if math.isnan(cell) else bool(cell) for cell in self.cells], object)


def frame_of(columns: Sequence[Column], library: Library, index: Any = None) -> Any:
    arrays = {column.name: column.to_array() for column in columns}
    if library is None:
        library = "pandas" if find_spec("pandas") else "polars" if find_spec("polars") else "numpy"
    if library == "pandas":
        import pandas
        return pandas.DataFrame(arrays, index, copy=False)
    if library == "polars":
        import polars
        return polars.DataFrame([
            polars.Series(name, array.tolist() if array.dtype == object else array,
                          nan_to_null=True, strict=False) for name, array in arrays.items()])
    if library == "numpy":
        return arrays
    raise wrong("library", f"unknown library {library!r}", "Choose 'pandas', 'polars' or 'numpy'.")
