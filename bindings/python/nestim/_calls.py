"""The program's three commands."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, overload

from . import _core
from ._columns import Columns
from ._errors import StatusWarning, warn, wrong
from ._fits import Fits
from ._minimizers import Minimizer, contenders
from ._objective import Objective
from ._results import Comparison, Simulation
from ._session import (PATHS, Outputs, PlanLike, Session, count, is_plan_text, plan_from,
                       session_from, tell)

_FILES_OF_FIT = ("fitted", "bands", "trace")


def _is_plan(first: Any) -> bool:
    if isinstance(first, dict):
        model = first.get("model")
        return isinstance(model[0] if isinstance(model, list) and model else model, dict)
    return isinstance(first, PATHS) and (os.fsdecode(first).lower().endswith(".toml")
                                         or is_plan_text(first))


def _columns_from(data: Any, flags: dict[str, Any]) -> Columns | None:
    if data is None:
        return None
    if isinstance(data, PATHS):
        flags["file"] = os.fsdecode(data)
        return None
    return Columns(data, flags.get("response"))


def analyse(source: PlanLike | None, columns: Columns | None, session: Session,
            flags: dict[str, Any], explain: bool = False) -> tuple[Fits, int]:
    """With the number of fits that have no optimum."""
    outputs = None if Outputs.KEYWORDS.isdisjoint(flags) else Outputs(flags, *_FILES_OF_FIT)
    plan = plan_from(source, flags)
    # No name holds the files, or a traceback would keep their temporary ones.
    analysis, notes, failed, trace = _core.analyse(
        plan, columns, session, outputs.open([source], [plan]) if outputs else None, bool(explain),
        outputs.keeps_frame if outputs else False)
    if columns:
        columns.let_go()
    shown = outputs.shown if outputs else None
    return Fits(analysis, notes, shown, trace, columns, session), failed


@overload
def fit(data: Any = None, plan: PlanLike | None = None, *, explain: bool = False,
        quiet: bool = False, print_plan: Literal[False] = False, **flags: Any) -> Fits: ...


@overload
def fit(data: Any = None, plan: PlanLike | None = None, *, explain: bool = False,
        quiet: bool = False, print_plan: Literal[True], **flags: Any) -> str: ...


def fit(data: Any = None, plan: PlanLike | None = None, *, explain: bool = False,
        quiet: bool = False, print_plan: bool = False, **flags: Any) -> Fits | str:
    """Estimate each model in each group of the data, by each strategy.

    >>> nestim.fit(frame, distribution="weibull", response="hours", event="failed == 1")
    >>> nestim.fit(frame, formula="y ~ a*exp(-b*x)", by="id", lower={"b": 0})
    >>> nestim.fit(frame, plan="plan.toml")

    Parameters
    ----------
    data
        A pandas or Polars DataFrame, a dict of arrays, a structured array, one column, or the path
        of a file. Columns of doubles are read in place.
    plan
        A path, TOML text or a dict. It may stand first, if it names its own data.
    explain
        Say what each search did, and why it stopped.
    quiet
        Give no warnings.
    print_plan
        Return the plan that all this stands for, as TOML, and fit nothing.
    **flags
        Each flag of `nestim fit`, with a list where it takes several values.

        - The model: distribution, formula, link, curve, log_density, minimize, residuals,
          objective, constraint, reference, correlated.
        - The data: response, by, where, event, compute, trials, count, interval, truncate, sigma.
        - Each a dict by parameter: start, lower, upper, fixed, per, random, prior.
        - The search: estimator, minimizer, fallback, starts. A minimizer may be "scipy:METHOD" or
          a function, as in `compare`.
        - Inference: intervals, level, derived, at, tests, resamples, seed.
        - Files to write: output, format, report, plots, fitted, bands, trace. trace=True keeps it
          for `Fits.trace`.
        - The run: threads, plugin_dir, and progress, a function of the share that is done.
        - set, a dict that changes any key of the plan by its dotted path.

    Raises
    ------
    Error
        For a mistake in the arguments, the plan or the data. A group that cannot be fitted raises
        nothing: its status says why.
    """
    if plan is None and _is_plan(data):
        data, plan = None, data
    columns = _columns_from(data, flags)
    session = session_from(flags)
    if print_plan:
        Outputs(flags, *_FILES_OF_FIT)
        return plan_from(plan, flags).toml()
    fits, failed = analyse(plan, columns, session, flags, explain)
    if not quiet:
        if fits.notes:
            tell(fits.notes)
        if failed:
            warn(StatusWarning(
                f"{fits.status}: {_core.printable(fits.message)}" if len(fits) == 1 else
                f"{failed} of {len(fits)} fits found no optimum: see their status and message"))
    return fits


def simulate(plan: PlanLike | None = None, data: Any = None, *, quiet: bool = False,
             **flags: Any) -> Simulation:
    """Measure each strategy's bias, spread, RMSE and coverage on drawn samples.

    >>> nestim.simulate("study.toml", seed=7)
    >>> nestim.simulate(distribution="weibull", truth={"scale": 100, "shape": [1, 2]}, n=[8, 32])

    `data` is the design of a regression. The keywords are those of `fit`, with truth, n,
    replications and outliers. `estimates` is a file for every replication's estimates, or True to
    keep them for `Simulation.estimates`.
    """
    columns = _columns_from(data, flags)
    session = session_from(flags)
    outputs = Outputs(flags, "estimates")
    made = plan_from(plan, flags)
    simulation, notes, estimates = _core.simulate(made, columns, session,
                                                  outputs.open([plan], [made]), outputs.keeps_frame)
    if not quiet:
        tell(notes)
    return Simulation(simulation, notes, outputs.shown, estimates)


def _names(value: str | Sequence[str] | None) -> Sequence[str]:
    return _core.comma_list(value) if isinstance(value, str) else value or ()


def _plan_of_objective(objective: Objective, flags: dict[str, Any]) -> _core.Plan:
    plan = _core.plan_of(objective.keywords() | flags)
    plan.name = objective.name
    return plan


def compare(plans: PlanLike | Objective | Sequence[PlanLike | Objective] = (),
            minimizers: Any = None, *, data: Any = None, suite: str | Sequence[str] | None = None,
            problems: str | Sequence[str] | None = None, raw: bool = False, quiet: bool = False,
            **flags: Any) -> Any:
    """Rank minimizers, or the plans' own strategies, on the plans' problems.

    >>> nestim.compare(suite="mgh", minimizers=["newton", "scipy:BFGS", mine])
    >>> nestim.compare(nestim.Objective(function, [0, 0]), minimizers="nlopt:LN_*", starts=10)

    Parameters
    ----------
    plans
        One or several, each a path, TOML text, a dict or an `Objective`.
    minimizers
        Names, patterns, "scipy:METHOD" and functions, in a list; or a dict that names functions.
        A function is called as `mine(fun, x0)`, and also gets those of jac, hess, bounds, lower,
        upper, constraints, tol, maxfev and seed that it names. It returns its best point, or
        something with `x` and `success`, as SciPy does.
    data
        In place of each plan's file.
    **flags
        starts, spread (in percent) and budget, and the keywords of `fit`. list=True returns the
        problems' names, and print_plan=True the plan of one.

    Returns
    -------
    Comparison
    """
    if flags.pop("patience", None) is not None:
        raise wrong("patience", "runs take place in this process, where one that hangs cannot be "
                                "ended", "The nestim command gives each a process of its own.")
    if problems and not suite:
        raise wrong("problems", "it needs a suite", "Add suite='mgh', or suite='hs'.")
    given = {name: flags.pop(name, None) for name in ("starts", "spread", "budget")}
    settings: dict[str, Any] = {name: count(name, value)
                                for name, value in given.items() if value is not None}
    lists, prints_plan = flags.pop("list", False), flags.pop("print_plan", False)
    own: list[Minimizer] = []
    settings |= {"minimizers": contenders(minimizers, own), "raw": bool(raw)}
    sources: list[Any] = ([plans] if isinstance(plans, (*PATHS, Mapping, Objective))
                          else list(plans))
    objectives = [source for source in sources if isinstance(source, Objective)]
    if len({objective.name for objective in objectives}) < len(objectives):
        raise wrong("plans", "two objectives have one name", "Give each Objective a name=.")
    session = session_from(flags, own)._replace(objectives=objectives)
    outputs = Outputs(flags)
    with_data = dict(flags)
    columns = _columns_from(data, with_data)
    made = [_plan_of_objective(source, flags) if isinstance(source, Objective)
            else plan_from(source, with_data) for source in sources]
    if not made and not suite and data is not None:
        made.append(plan_from(None, with_data))
    made += _core.suite_plans(_names(suite), _names(problems), flags)
    if not made:
        raise wrong("plans", "compare needs a plan, an Objective or a suite",
                    "For example, nestim.compare(suite='mgh', minimizers='all').")
    if lists:
        return [plan.name for plan in made]
    if prints_plan:
        if len(made) > 1:
            raise wrong("print_plan", f"it shows one problem, and {len(made)} are chosen")
        return made[0].toml()
    comparison, notes = _core.compare(made, [columns], session, outputs.open(sources, made),
                                      settings)
    if not quiet:
        tell(notes)
    return Comparison(comparison, notes, outputs.shown)
