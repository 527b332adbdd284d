"""What the results of all three commands offer, and those of simulate and compare."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import Error
from ._frames import Column, Library, frame_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    notes: list[str]
    """What was assumed or left out. Each was a warning too."""

    def __init__(self, made: Any, notes: list[str], shown: _core.Format | None,
                 kept: Sequence[Any] | None = None) -> None:
        self._made, self.notes, self._shown, self._kept = made, notes, shown, kept

    def to_dict(self) -> dict[str, Any]:
        """The command line's JSON."""
        return dict(json.loads(self._made.text(_core.Format.json)))

    def to_frame(self, library: Library = None) -> Any:
        """The command line's tidy CSV.

        Every frame is of `library`: "pandas", "polars", or "numpy" for a dict of arrays. The
        default is the first of those that is installed.
        """
        return self._frame(self._made.frame("tidy"), library)

    def to_text(self, format: str = "table") -> str:
        """As the program prints it: "table", "json", "csv", "markdown", "latex" or "html"."""
        return str(self._made.text(_core.Format.html if format == "html"
                                   else _core.format_for(format, "")))

    def plot(self, which: str | int | None = None) -> "Figure":
        """A matplotlib figure with the first two of the report.

        `which` is a kind of figure, such as "residuals", or the number of one of `figures()`.
        """
        from ._plot import chosen, draw
        return draw(chosen(self._pictures(), which))

    def figures(self) -> "list[Figure]":
        """Each figure of the report. Its caption is its `get_label()`."""
        from ._plot import draw
        return [draw([picture]) for picture in self._pictures()]

    def _pictures(self) -> Any:
        return self._made.pictures()

    def _frame(self, columns: Sequence[Any], library: Library) -> Any:
        return frame_of([Column(*column) for column in columns], library)

    def _kept_frame(self, keyword: str, library: Library) -> Any:
        if self._kept is None:
            raise Error("", f"the run did not keep its {keyword}", f"Run it with {keyword}=True.")
        return self._frame(self._kept, library)

    def __repr__(self) -> str:
        return str(self._made.text(self._shown or _core.Format.table)).rstrip("\n")

    def _repr_html_(self) -> str:
        return self.to_text("html")


class _Frozen:
    """All that a study's object in the library would answer, as Python's own values."""

    def __init__(self, made: Any, frames: Sequence[str]) -> None:
        self._texts = {format.name: made.text(format) for format in _core.Format}
        self._frames = {name: made.frame(name) for name in frames}
        self._pictures = made.pictures()

    def text(self, format: _core.Format) -> Any:
        return self._texts[format.name]

    def frame(self, name: str) -> Any:
        return self._frames[name]

    def pictures(self) -> Any:
        return self._pictures


class Simulation(Result):
    """The bias, spread, RMSE and coverage of each strategy in each cell."""

    def estimates(self, library: Library = None) -> Any:
        """A row for each term of each replication, if `estimates=True` kept them."""
        return self._kept_frame("estimates", library)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_made": _Frozen(self._made, ["tidy"])}


class Comparison(Result):
    """How each contender fared on each problem. Its frame has a row for each run."""

    def ranking(self, library: Library = None) -> Any:
        """A row for each contender, the best first."""
        return self._frame(self._made.frame("ranking"), library)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_made": _Frozen(self._made, ["tidy", "ranking"])}
