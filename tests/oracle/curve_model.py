"""The likelihood of a curve. In least squares its linear coefficients are solved for."""

from dataclasses import dataclass, field
from typing import Optional

import mpmath as mp
import numpy as np

from families import LOG_ROOT_2PI, exact_student_pdf, student_log_pdf
from formulas import Derived, calculate
from model import FREE, Array, Axis, Model

RIDGE = 1e-10  # of a column's size: what is left of a dependent column is rounding error


@dataclass
class Curve:
    """A formula that is a sum of linear coefficients times functions of the other parameters."""

    formula: str
    x: Array
    linear: dict[str, float]  # true values
    nonlinear: dict[str, tuple[float, Axis]]
    derived: dict[str, Derived] = field(default_factory=dict)
    labelling: tuple[str, ...] = ()  # expressions whose signs tell symmetric optima apart
    phase: Optional[str] = None
    stable: Optional[str] = None  # the formula in a form that does not cancel
    noise: float = 0.03  # of the curve's range

    def truth(self) -> dict[str, float]:
        return self.linear | {name: value for name, (value, _) in self.nonlinear.items()}


def solve_upper(r: Array, right: list[Array]) -> list[Array]:
    result = list(right)
    for i in reversed(range(len(right))):
        result[i] = (right[i] - sum(r[i][j] * result[j]
                                    for j in range(i + 1, len(right)))) / r[i][i]
    return result


def least_squares(columns: Array, y: Array, weights: Array, value: Array) -> tuple[Array, Array]:
    """Coefficients and residuals, subject to weights . coefficients = value, unless weights are 0.

    This is modified Gram-Schmidt, since LAPACK has no long doubles and is slow on small batches.
    """
    def dot(a: Array, b: Array) -> Array:
        return np.einsum("...i,...i", a, b)

    size = abs(columns).max(axis=-1)
    size[size == 0] = 1
    columns, weights = columns / size[..., None], weights / size
    largest = abs(weights).max(axis=0)
    largest[largest == 0] = 1
    weights, value = weights / largest, value / largest
    count = len(columns)
    left = [*columns, y]
    r: list[list[Array]] = [[0] * (count + 1) for _ in range(count)]
    dual: list[Array] = []
    for i in range(count):
        r[i][i] = np.sqrt(dot(left[i], left[i]) + RIDGE ** 2)
        direction = left[i] / r[i][i][..., None]
        for j in range(i + 1, count + 1):
            r[i][j] = dot(direction, left[j])
            if i + 1 < count:
                left[j] = left[j] - r[i][j][..., None] * direction
        dual.append((weights[i] - sum(r[j][i] * dual[j] for j in range(i))) / r[i][i])
    length = sum(d * d for d in dual)
    pull = (value - sum(dual[i] * r[i][count] for i in range(count))) / (length + (length == 0))
    beta = np.array(solve_upper(r, [r[i][count] + pull * dual[i] for i in range(count)]))
    return beta / size, y - np.einsum("k...,k...i->...i", beta, columns)


class CurveModel(Model):
    """Parameters are the linear coefficients, the nonlinear ones, and those of the errors.

    `errors` is "normal", "sigma" (known, in that column), "student" or "sd-formula".
    """

    is_rugged = True

    def __init__(self, curve: Curve, data: dict[str, Array], errors: str,
                 error_parameters: dict[str, tuple[float, Axis]]) -> None:
        self.curve, self.data, self.errors = curve, data, errors
        self.formula = curve.stable or curve.formula
        self.y = data["y"]
        self.linear = len(curve.linear)
        known = ({name: (value, Axis("real", 0, max(abs(value), np.ptp(self.y))))
                  for name, value in curve.linear.items()} | curve.nonlinear | error_parameters)
        self.symbols = list(known)
        self.names = [name.replace("_A", "[A]").replace("_B", "[B]") for name in known]
        self.truth = np.array([value for value, _ in known.values()])
        self.axes = [axis for _, axis in known.values()]
        self.is_least_squares = errors in ("normal", "sigma")
        self.searched = list(range(self.linear * self.is_least_squares, len(known)))
        self.targets = self.parameter_targets() + [
            derived.target(name, self.symbols, self.truth)
            for name, derived in curve.derived.items()]
        self.fitted: Optional[dict[str, Array]] = None
        if errors == "normal":
            self.regression = len(self.y), len(known)

    def named(self, theta: Array) -> dict[str, Array]:
        return {name: theta[..., i] for i, name in enumerate(self.symbols)}

    def adopt_labelling(self, theta: Array) -> None:
        self.fitted = self.named(theta)

    def keeps_labelling(self, theta: Array) -> Array:
        keeps = np.ones(theta.shape[:-1], bool)
        if self.fitted:
            values = self.named(theta)
            for sign in self.curve.labelling:
                keeps &= calculate(sign, values) * calculate(sign, self.fitted) > 0
            if self.curve.phase:
                keeps &= abs(values[self.curve.phase] - self.fitted[self.curve.phase]) < np.pi
        return keeps

    def is_moderate(self, theta: Array) -> bool:
        return all(abs(theta[i]) < 100 * self.axes[i].unit for i in range(self.linear))

    def is_near_pole(self, theta: Array) -> bool:
        return "df" in self.names and self.coordinates(theta)[-2] < self.axes[-2].least + 0.5

    def criterion(self, theta: Array) -> Array:
        values = self.data | self.named(theta[..., None, :])
        mean = calculate(self.formula, values)
        if self.errors == "student":
            return -student_log_pdf(self.y, mean, values["scale"], values["df"]).sum(axis=-1)
        if self.errors == "sd-formula":
            sd = values["s0"] * mean ** values["power"]
            return (((self.y - mean) / sd) ** 2 / 2 + np.log(sd) + LOG_ROOT_2PI).sum(axis=-1)
        return self.of_residuals((self.y - mean) / self.data.get("sigma", 1))

    def of_residuals(self, residuals: Array) -> Array:
        rss, n = (residuals * residuals).sum(axis=-1), len(self.y)
        if self.errors == "sigma":
            return rss / 2 + np.log(self.data["sigma"]).sum() + n * LOG_ROOT_2PI
        return n * (np.log(rss / n) / 2 + 0.5 + LOG_ROOT_2PI)

    def constraints(self, theta: Array, held: Array, at: Array) -> tuple[Array, Array]:
        """What each row's target asks of the linear coefficients."""
        weights, value = np.zeros((self.linear,) + theta.shape[:-1]), np.zeros(theta.shape[:-1])
        for index in set(held.tolist()) - {FREE}:
            rows = held == index
            derived = self.curve.derived.get(self.targets[index].name)
            pivot = self.symbols.index(derived.pivot) if derived else index
            if pivot >= self.linear:
                continue
            value[rows], weights[pivot, rows] = theta[rows, :, pivot], 1
            for i in range(self.linear):
                if derived and i != pivot:
                    probe = theta[rows]
                    probe[..., i] = 1
                    moved = self.targets[index].hold(probe, at[rows, None])
                    weights[i, rows] = value[rows] - moved[..., pivot]
        return weights, value

    def project(self, theta: Array, weights: Array, value: Array,
                y: Optional[Array] = None) -> tuple[Array, Array, Array]:
        """For a list of points: the criterion, linear coefficients, and if all was in range."""
        unit = np.eye(self.linear)[:, :, None, None]
        values = self.data | self.named(theta[:, None]) | dict(zip(self.symbols, unit))
        sigma = self.data.get("sigma", 1)
        columns = calculate(self.formula, values) / sigma
        beta, residuals = least_squares(columns, (self.y if y is None else y) / sigma, weights,
                                        value)
        return self.of_residuals(residuals), beta.T, (abs(columns).max(axis=-1) > 1e-280).all(0)

    def settled(self, u: Array, held: Array, at: Array) -> Array:
        """Linear coefficients that bring the curve back to the fitted one keep to its valley."""
        if self.is_least_squares or not self.fitted:
            return u
        theta = self.parameters(u, held, at)
        weights, target = self.constraints(theta, held, at)
        points = theta.reshape(target.size, -1)
        points[:, :self.linear] = self.project(
            points, weights.reshape(self.linear, -1), target.ravel(),
            calculate(self.formula, self.data | self.fitted))[1]
        moved = self.coordinates(points).reshape(u.shape)
        is_better = self.evaluate(moved, held, at)[0] < self.evaluate(u, held, at)[0]
        return np.where(is_better[..., None], moved, u)

    def through_infinity(self, theta: Array) -> Optional[Array]:
        is_remote = abs(theta) > 100 * abs(self.truth)
        is_remote[self.linear + len(self.curve.nonlinear):] = False
        twin = np.where(is_remote, -theta, theta)
        return twin if is_remote.any() and self.keeps_labelling(twin) else None

    def evaluate(self, u: Array, held: Array, at: Array) -> tuple[Array, Array]:
        theta = self.parameters(u, held, at)
        if self.is_least_squares:
            weights, target = self.constraints(theta, held, at)
            weights, target = weights.reshape(self.linear, -1), target.ravel()
            points = theta.reshape(len(target), -1)
            value, beta, is_in_range = self.project(points, weights, target)
            points = points.astype(np.longdouble)
            points[:, :self.linear] = beta
            if not is_in_range.all():  # where a double overflows, the model goes on
                wide = ~is_in_range & np.isfinite(points[:, self.linear:]).all(axis=1)
                value[wide], points[wide, :self.linear], _ = self.project(
                    points[wide], weights[:, wide], target[wide])
            value, theta = value.reshape(u.shape[:-1]), points.reshape(theta.shape)
            # A coefficient whose column is negligible comes out of the solution without digits.
            for index in set(held.tolist()) - {FREE}:
                rows = held == index
                theta[rows] = self.targets[index].hold(theta[rows], at[rows, None])
        else:
            value = self.criterion(theta)
        return np.where(np.isfinite(value) & self.keeps_labelling(theta), value, np.inf), theta

    def exact(self, theta: Array) -> float:
        values = {name: mp.mpf(np.format_float_scientific(value, precision=25, unique=False))
                  for name, value in zip(self.symbols, theta)}
        rows = [{name: mp.mpf(float(column[i])) for name, column in self.data.items()}
                for i in range(len(self.y))]
        means = [calculate(self.curve.formula, values | row, mp) for row in rows]
        sd = mp.sqrt(sum((row["y"] - mean) ** 2 for row, mean in zip(rows, means)) / len(rows))
        total = 0
        for row, mean in zip(rows, means):
            if self.errors == "student":
                total -= mp.log(exact_student_pdf(row["y"], mean, values["scale"],
                                                  (values | row)["df"]))
                continue
            if self.errors == "sd-formula":
                sd = values["s0"] * mean ** values["power"]
            total -= mp.log(mp.npdf(row["y"], mean, row.get("sigma", sd)))
        return float(total)

    def draw(self, random: np.random.Generator, count: int) -> Array:
        theta = np.tile(self.truth, (count, 1))
        for i in range(self.linear, self.linear + len(self.curve.nonlinear)):
            axis = self.axes[i]
            near = axis.coordinate(self.truth[i]) + random.normal(size=count) * random.choice(
                [0.05, 0.3, 1], count)
            theta[:, i] = axis.value(
                np.where(random.random(count) < 0.5, near, random.normal(0, 1.5, count)))
        if not self.is_least_squares:
            theta[:, :self.linear] = self.project(theta, np.zeros((self.linear, count)),
                                                  np.zeros(count))[1]
        return np.nan_to_num(self.coordinates(theta))
