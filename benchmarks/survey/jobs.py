"""What is timed: each distribution, estimator, minimizer, interval, command and format."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import likelihoods
import peers
import samples
from peers import BY_HAND, Compiled, InR, Peer, survreg
from samples import CURVES, FAMILIES, POSITIVE, Recipe, exact

EVENT = "data.event = { column = 'event', observed = 1 }\n"
INTERVAL = "data.interval = ['left', 'right']\n"
BETWEEN = "Surv(left, right, type = 'interval2') ~ 1"
WEIBULL, SHIFTED = exact("weibull"), exact("shifted-weibull")


@dataclass
class Job:
    name: str
    recipe: Recipe
    plan: str  # in which {n} stands for the rows of a sample
    peers: list[Peer] = field(default_factory=list)
    # For what only the program offers: its arguments, with {plan} and a scratch {folder}.
    command: str = ""
    has_groups: bool = True
    sizes: tuple[str, ...] = ("10", "1,000", "1,000,000", "100,000 groups")


def model(name: str) -> str:
    return f"model.distribution = '{name}'\n"


def of_x(name: str) -> str:
    return "data.response = 'x'\n" + model(name)


def typed(curve: samples.Curve) -> str:
    starts = [f"parameters.b{i + 1}.start = {b}\n" for i, b in enumerate(curve.typical)]
    return f"model.formula = 'y ~ {curve.formula}'\n" + "".join(starts)


def distributions() -> Iterator[Job]:
    for name in [*FAMILIES, *("shifted-" + name for name in POSITIVE)]:
        rivals = [peers.scipy_fit(name), *survreg("Surv(x) ~ 1", name)]
        if name == "shifted-weibull":
            rivals.append(BY_HAND)
        yield Job(name, exact(name), of_x(name), rivals)


def censoring() -> Iterator[Job]:
    gamma = InR("fitdistrplus", "fitdistcens(data.frame(left = d$x / 100, "
                                "right = ifelse(d$event, d$x / 100, NA)), 'gamma')")
    for name in [*FAMILIES, "shifted-weibull"]:
        yield Job(f"right-censored {name}", samples.right_censored(exact(name)), of_x(name) + EVENT,
                  [gamma] if name == "gamma" else survreg("Surv(x, event) ~ 1", name))
    yield Job("left-censored", samples.left_censored, model("weibull") + INTERVAL, survreg(BETWEEN))
    for name in ["weibull", "lognormal"]:
        yield Job(f"interval-censored {name}", samples.inspected(name), model(name) + INTERVAL,
                  survreg(BETWEEN, name))
    yield Job("count", samples.counted, of_x("weibull") + "data.count = 'count'\n",
              survreg("Surv(x) ~ 1", more=", weights = count"))
    yield Job("resolution", samples.rounded, of_x("weibull") + "data.resolution = 1\n",
              survreg("Surv(x - 0.5, x + 0.5, type = 'interval2') ~ 1"))
    yield Job("truncate", samples.truncated,
              of_x("weibull") + "data.truncate = { lower = 10, upper = 250 }\n")


def regressions() -> Iterator[Job]:
    yield Job("censored regression", samples.right_censored(samples.stressed),
              of_x("weibull") + EVENT + "parameters.scale.formula = 'exp(a + b*stress)'\n",
              survreg("Surv(x, event) ~ stress"))
    yield Job("per level", samples.in_levels, of_x("weibull") + "parameters.scale.per = 'level'\n",
              survreg("Surv(x) ~ factor(level)"))
    for name, curve in CURVES.items():
        rivals = [peers.curve_fit(curve), Compiled("TinySolver", curve.nist_name)]
        yield Job(f"formula {name}", curve, typed(curve), rivals)
        # No peer finds its own starts.
        yield Job(f"formula {name}, no starts", curve, f"model.formula = 'y ~ {curve.formula}'\n")
        yield Job(f"curve {name}, no starts", curve,
                  f"model.curve = '{name}'\ndata.response = 'y'\n")
    yield Job("curve nelson, no starts", samples.two_predictors,
              "model.curve = 'nelson'\ndata.response = 'y'\n")
    yield Job("formula with Student errors", CURVES["rat42"],
              typed(CURVES["rat42"]) + model("student"))


def linear_predictor(covariates: list[str]) -> tuple[str, str]:
    """As R spells it, and as a plan does."""
    return " + ".join(covariates), "a + " + " + ".join(f"b{name}*{name}" for name in covariates)


def wide_regressions() -> Iterator[Job]:
    terms, linear = linear_predictor(likelihoods.MANY_COVARIATES)
    yield Job("50 covariates, censored weibull", likelihoods.wide_lifetimes,
              "data.response = 'y'\n" + model("weibull") + EVENT
              + f"parameters.scale.formula = 'exp({linear})'\n",
              survreg(f"Surv(y, event) ~ {terms}"), sizes=("1,000", "20,000"))
    yield Job("50 covariates, least squares", likelihoods.wide_normal,
              f"model.formula = 'y ~ {linear}'\n", [InR("lm", f"lm(y ~ {terms}, d)")],
              sizes=("1,000", "100,000"))


def other_likelihoods() -> Iterator[Job]:
    terms, linear = linear_predictor(likelihoods.COVARIATES)
    for name, recipe, link, rival in [
            ("poisson", likelihoods.poisson, "exp", InR("glm", f"glm(y ~ {terms}, poisson, d)")),
            ("binomial", likelihoods.logistic, "logistic",
             InR("glm", f"glm(y ~ {terms}, binomial, d)")),
            ("negative-binomial", likelihoods.overdispersed, "exp",
             InR("glm.nb", f"MASS::glm.nb(y ~ {terms}, d)"))]:
        yield Job(f"{name} regression", recipe,
                  model(name) + f"model.formula = 'y ~ {link}({linear})'\n", [rival],
                  sizes=("1,000", "300,000"))
    sizes = ("100", "1,000", "100,000")
    yield Job("gev", likelihoods.maxima, of_x("gev"), [InR("evd", "evd::fgev(d$x)")], sizes=sizes)
    yield Job("gpd", likelihoods.excesses, of_x("gpd"), [InR("evd", "evd::fpot(d$x, 0)")],
              sizes=sizes)
    yield Job("mixture of two normals", likelihoods.two_normals, of_x("mixture(normal, normal)"),
              [InR("mclust", "Mclust(d$x, 2, 'V', verbose = FALSE)")], sizes=sizes)
    yield Job("wiener", likelihoods.choices,
              of_x("wiener") + "data.inputs = { choice = 'upper' }\n",
              [InR("RWiener", "RWiener::wdm(data.frame(q = d$x, resp = factor(ifelse(d$upper, "
                              "'upper', 'lower'), c('upper', 'lower'))))"),
               InR("rtdists", "by_rtdists(d$x, ifelse(d$upper, 'upper', 'lower'))")],
              sizes=("100", "1,000"))
    yield Job("delayed entry", likelihoods.entering_late,
              of_x("gompertz") + EVENT + "data.truncate = { lower = 'entry' }\n", sizes=sizes)
    yield Job("typed density", likelihoods.excesses,
              "model.log_density = 'log(k/s) - (k + 1)*log1p(x/s)'\n",
              [InR("optim", "optim(c(0, 0), function(p) -sum(p[1] - p[2] - (exp(p[1]) + 1) * "
                            "log1p(d$x / exp(p[2]))), method = 'BFGS', hessian = TRUE)")],
              sizes=sizes)


def estimators() -> Iterator[Job]:
    prior = "parameters.shape.prior = { distribution = 'lognormal', meanlog = 0.7, sdlog = 0.5 }\n"
    for name in ["map", "pml", "qmp"]:
        yield Job(name, SHIFTED, of_x("shifted-weibull") + f"strategy.estimator = '{name}'\n"
                  + (prior if name == "map" else ""))
    yield Job("mps", WEIBULL, of_x("weibull") + "strategy.estimator = 'mps'\n",
              [InR("fitdistrplus", "msedist(d$x, 'weibull')")])
    curve = CURVES["boxbod"]
    yield Job("oml", curve, typed(curve) + "strategy.estimator = 'oml'\n")
    yield Job("odr", curve, typed(curve) + "strategy.estimator = 'odr'\n", [peers.odrpack(curve)])


def minimizers(nlopt_names: list[str]) -> Iterator[Job]:
    box = ("parameters.scale = { lower = 10, upper = 500 }\n"
           "parameters.shape = { lower = 0.3, upper = 20 }\n")
    for name in ["newton", "gradient-descent", *nlopt_names]:
        yield Job(name, WEIBULL, of_x("weibull") + box
                  + f"strategy.minimizer = {{ name = '{name}', max_evaluations = 300 }}\n",
                  peers.scipy_minimize(name))
    yield Job("brent over closed-form", WEIBULL, of_x("weibull")
              + "strategy.levels = [{ parameters = 'shape', minimizer = 'brent' },"
                " { parameters = 'scale', minimizer = 'closed-form' }]\n", survreg("Surv(x) ~ 1"))
    curve = CURVES["rat42"]
    yield Job("levenberg-marquardt", curve,
              typed(curve) + "strategy.minimizer = 'levenberg-marquardt'\n",
              [peers.curve_fit(curve), Compiled("TinySolver", curve.nist_name)])


def intervals() -> Iterator[Job]:
    def kind(name: str) -> str:
        return f"inference.intervals = '{name}'\n"
    yield Job("wald intervals", WEIBULL, of_x("weibull") + kind("wald"), survreg("Surv(x) ~ 1"))
    for name in ["weibull", "shifted-weibull", "exgaussian"]:
        yield Job(f"profile intervals, {name}", exact(name), of_x(name) + kind("profile"))
    yield Job("profile intervals, B10", WEIBULL,
              of_x("weibull") + kind("profile") + "inference.derived.b10 = 'quantile(0.1)'\n")
    logistic = "nls(y ~ a / (1 + exp(b - c * x)), d, c(a = 40, b = 4, c = 0.2))"
    yield Job("profile intervals, formula", CURVES["rat42"],
              typed(CURVES["rat42"]) + kind("profile"), [InR("nls", f"confint({logistic})")])
    yield Job("bootstrap, 100 resamples", WEIBULL,
              of_x("weibull") + kind("bootstrap") + "inference.resamples = 100\n",
              [InR("fitdistrplus", "bootdist(fitdist(d$x, 'weibull'), niter = 100)")])


def commands() -> Iterator[Job]:
    normal, fit = of_x("normal"), "fit {plan}"
    # The peer fits in closed form, with no status, standard errors or log-likelihood.
    summary = ("fwrite(fread(file, select = c('x', {used}))[{where}, "
               ".(mean(x), sd(x)), by = {by}], '/dev/null')")
    for name, more, used, where, by in [
            ("one column", "", "NULL", "", "NULL"),
            ("by", "data.by = ['id', 'condition']\n", "'id', 'condition'", "", ".(id, condition)"),
            ("where", "data.where = \"x < 3 and excluded == 'FALSE'\"\n", "'excluded'",
             "x < 3 & !excluded", "NULL")]:
        yield Job(f"reading, {name}", samples.trials, normal + more,
                  [InR("data.table", summary.format(used=used, where=where, by=by))], fit, False)
    for name in ["table", "json", "csv"]:
        yield Job(f"format {name}", WEIBULL, of_x("weibull"), [], f"{fit} --format {name}")
    yield Job("ranking four families", exact("exgaussian"), "data.response = 'x'\n"
              "model.distribution = ['shifted-weibull', 'shifted-lognormal', 'shifted-wald',"
              " 'exgaussian']\ninference.intervals = 'profile'\n",
              [peers.InPython("SciPy, no intervals", peers.four_families)], fit)
    yield Job("--report", SHIFTED, of_x("shifted-weibull"), [], fit + " --report {folder}/r.html")
    yield Job("--fitted and --bands", CURVES["rat42"], typed(CURVES["rat42"]), [],
              fit + " --fitted {folder}/fitted.csv --bands {folder}/bands.csv", False)
    yield Job("simulate, 10 replications", WEIBULL, model("shifted-weibull")
              + "simulate = { truth = { shift = 300, scale = 100, shape = 2 }, n = {n},"
                " replications = 10 }\n", [], "simulate {plan} --set data.file=", False)
    yield Job("compare, three minimizers", WEIBULL, of_x("weibull"), [],
              "compare {plan} --minimizers newton,nlopt:LD_LBFGS,nlopt:LN_BOBYQA")


def every_job(nlopt_names: list[str]) -> list[Job]:
    return [*distributions(), *censoring(), *regressions(), *wide_regressions(),
            *other_likelihoods(), *estimators(),
            *minimizers(nlopt_names), *intervals(), *commands()]
