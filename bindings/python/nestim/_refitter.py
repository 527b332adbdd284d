from collections.abc import Sequence
from typing import Any

from . import _core
from ._columns import convert
from ._errors import Error, wrong
from ._fit import Fit
from ._session import PlanLike, plan_from, session_from


class Refitter:
    """A plan compiled once, for one sample after another.

    >>> refitter = nestim.Refitter(["x", "y"], formula="y ~ a*exp(-b*x)", intervals="none")
    >>> [refitter.fit(x, y).params["b"] for y in samples]

    `columns` names those that `fit` will get. The plan and the keywords are as in `nestim.fit`,
    with one model, one strategy and no `by`.
    """

    def __init__(self, columns: str | Sequence[str] = "x", plan: PlanLike | None = None,
                 **flags: Any) -> None:
        self._names = [columns] if isinstance(columns, str) else list(columns)
        self._session = session_from(flags)
        self._made = _core.Refitter(plan_from(plan, flags), self._names, self._session)

    def fit(self, *columns: Any) -> Fit:
        """The columns hold numbers, and NaN is missing. No warning is given: test `success`."""
        if len(columns) != len(self._names):
            raise wrong("columns", f"expected {len(self._names)}, and got {len(columns)}",
                        f"Give {', '.join(self._names)}, in that order.")
        record = self._made.fit(columns)
        if record is None:
            record = self._made.fit(tuple(map(_numbers, self._names, columns)))
        assert record
        return Fit(record)


def _numbers(name: str, column: Any) -> Any:
    numbers = convert(name, column).numbers
    if numbers is None:
        raise Error("data", f"column '{name}' holds labels", "Only nestim.fit() takes those.")
    return numbers
