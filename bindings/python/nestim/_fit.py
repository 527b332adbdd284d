"""One model fitted to one group by one strategy."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from . import _core
from ._errors import Error, wrong
from ._frames import Column, Library, frame_of

if TYPE_CHECKING:
    from ._fits import Fits

Value = TypeVar("Value")
_EFFECT_FIGURES = ("estimate", "std_error", "lower", "upper", "deviation", "deviation_std_error")


class Estimate(NamedTuple):
    """A number that does not exist is NaN. An end that is absent may be infinite."""

    name: str
    estimate: float
    std_error: float
    lower: float
    upper: float
    fixed: bool


class Test(NamedTuple):
    """Without a p-value, the message says why."""

    name: str
    kind: str
    statistic: float
    df: float
    residual_df: float
    p: float
    message: str


class _Field(Generic[Value]):
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, fit: "OneFit | None", owner: type | None = None) -> Value:
        value: Value = self if fit is None else getattr(fit._record(), self._name)  # type: ignore
        return value


class OneFit:
    """The members of a Fit, which Fits has too where it holds only one."""

    status = _Field[str]()
    success = _Field[bool]()
    message = _Field[str]()
    model = _Field[str]()
    strategy = _Field[str]()
    n = _Field[float]()
    dropped = _Field[int]()
    objective = _Field[float]()
    loglik = _Field[float]()
    aic = _Field[float]()
    bic = _Field[float]()
    rss = _Field[float]()
    residual_sd = _Field[float]()
    rank = _Field[int]()
    delta_aic = _Field[float]()
    ks_distance = _Field[float]()
    evaluations = _Field[int]()
    explanation = _Field[str]()

    def _record(self) -> _core.Fit:
        raise NotImplementedError

    def _place(self) -> "tuple[Fits, int]":
        raise NotImplementedError

    @property
    def params(self) -> dict[str, float]:
        """The estimate of each parameter."""
        return self._record().estimates()

    @property
    def parameters(self) -> dict[str, Estimate]:
        """Each parameter, with its standard error and its interval."""
        return {term[0]: Estimate(*term) for term in self._record().parameters()}

    @property
    def derived(self) -> dict[str, Estimate]:
        """The same of each derived quantity."""
        return {term[0]: Estimate(*term) for term in self._record().derived()}

    @property
    def tests(self) -> dict[str, Test]:
        return {test[0]: Test(*test) for test in self._record().tests()}

    def covariance(self, names: Sequence[str] | None = None) -> np.ndarray:
        """Of these parameters, or else of all, in the order of `params`."""
        number = {name: i for i, name in enumerate(self.params)}
        names = list(number) if names is None else [names] if isinstance(names, str) else names
        for name in names:
            if name not in number:
                raise wrong("names", f"there is no parameter {name!r}", "`params` has their names.")
        chosen = np.array([number[name] for name in names], np.int64)
        return self._record().covariance(chosen).reshape(len(chosen), len(chosen))

    def effects(self, library: Library = None) -> Any:
        """A row for each level's own value of each random parameter."""
        found = self._record().effects()
        keys = [(column, level, parameter) for column, levels, parameters, _ in found
                for level in levels for parameter in parameters]
        figures = np.concatenate([[], *(its[3] for its in found)]).reshape(-1, len(_EFFECT_FIGURES))
        return frame_of([Column(name, "text", np.arange(len(keys)), [key[i] for key in keys])
                         for i, name in enumerate(("column", "level", "parameter"))]
                        + [Column(name, "number", figures[:, i])
                           for i, name in enumerate(_EFFECT_FIGURES)], library)

    def test_against(self, other: "OneFit") -> Test:
        """The F or likelihood-ratio test, where one model is a special case of the other."""
        (fits, index), (others, its) = self._place(), other._place()
        return Test(*fits._analysis.test_against(others._analysis, index, its))

    def _term(self, name: str) -> Estimate:
        terms = self.derived | self.parameters
        if name not in terms:
            raise KeyError(f"{name!r} is none of {', '.join(list(terms)[:20]) or 'its terms'}")
        return terms[name]


class Fit(OneFit):
    """One model fitted to one group by one strategy. `fit["shape"]` is an Estimate.

    `success` tells whether the estimates are an optimum. If not, `status` and `message` say why.
    """

    def __init__(self, record: _core.Fit, fits: "Fits | None" = None, index: int = 0) -> None:
        self._made, self._fits, self._index = record, fits, index

    def _record(self) -> _core.Fit:
        return self._made

    def _place(self) -> "tuple[Fits, int]":
        if self._fits is None:
            raise Error("", "a Refitter's result keeps neither its plan nor its data",
                        "Use nestim.fit() for this sample.")
        return self._fits, self._index

    def __getitem__(self, name: str) -> Estimate:
        return self._term(name)

    @property
    def group(self) -> dict[str, Any]:
        """The value of each column of `by`."""
        return self._fits._group_of(self._index) if self._fits else {}

    def predict(self, data: Any = None, **settings: Any) -> Any:
        """As `Fits.predict`, for this fit alone."""
        return self._place()[0]._predict(data, self._index, **settings)

    @property
    def fitted(self) -> np.ndarray:
        """As `Fits.fitted`, with NaN for the rows of other groups."""
        return self._place()[0]._at_rows("fitted", self._index)

    @property
    def residuals(self) -> np.ndarray:
        """Likewise, observed less fitted."""
        return self._place()[0]._at_rows("residual", self._index)

    def __repr__(self) -> str:
        labels = "".join(f", {name} = {value}" for name, value in self.group.items())
        terms = [f"{term.name} = {term.estimate:.6g} ({term.std_error:.3g})".removesuffix(" (nan)")
                 for term in (*self.parameters.values(), *self.derived.values())]
        lines = [f"{self.model}{labels}: {self.status}", *terms, self.message]
        return "\n  ".join(_core.printable(line) for line in lines if line)

    def __reduce__(self) -> tuple[Any, ...]:
        fits, index = self._place()
        return type(fits).__getitem__, (fits, index)
