"""The calls give what the command line gives."""

import re

import pandas as pd
import pytest

import nestim

CURVE = "y ~ a*exp(-b*x)"


def assert_same_frame(ours, its):
    def plain(frame):
        return frame.astype(object).where(frame.notna(), None)
    pd.testing.assert_frame_equal(plain(ours), plain(its), check_exact=True)


@pytest.mark.parametrize("keywords, flags", [
    ({"distribution": "weibull", "by": "id"}, "--distribution weibull --by id"),
    ({"distribution": ["weibull", "gamma"], "by": ("id", "lot"), "intervals": "wald"},
     "--distribution weibull,gamma --by id,lot --intervals wald"),
    ({"distribution": "weibull,gamma", "where": "hours>20", "event": "failed=='True'"},
     "--distribution weibull,gamma --where hours>20 --event failed=='True'"),
    ({"distribution": "weibull", "compute": {"long": "hours>90"}, "per": {"scale": "long"},
      "set": {"inference.level": 0.9}, "estimator": "ml", "explain": True},
     "--distribution weibull --compute long=hours>90 --set parameters.scale.per=long "
     "--set inference.level=0.9 --estimator ml --explain"),
    ({"distribution": "weibull", "minimizer": ["nlopt:LN_BOBYQA", "newton"], "starts": 3, "seed": 5,
      "constraint": ["shape<=1.5"], "threads": 1},
     "--distribution weibull --minimizer nlopt:LN_BOBYQA,newton --starts 3 --seed 5 "
     "--constraint shape<=1.5"),
])
def test_keywords_are_flags(program, saved, lives, keywords, flags):
    words = ["fit", saved(lives), "--response", "hours", *flags.split()]
    fits = nestim.fit(lives, response="hours", **keywords)
    assert fits.to_dict() == program.json(*words)
    assert_same_frame(fits.to_frame(), program.csv(*words))
    of_file = nestim.fit(saved(lives), response="hours", **keywords)
    assert_same_frame(of_file.to_frame(), fits.to_frame())
    assert f"{of_file}\n" == program.run(*words)


@pytest.mark.parametrize("command", ["fit", "simulate", "compare"])
def test_every_flag_is_a_keyword(program, command):
    flags = re.findall(r"^ +(?:-\w, +)?--([\w-]+)", program.run(command, "--help"), re.MULTILINE)
    assert len(flags) > 10
    for flag in set(flags) - {"help", "version"}:
        with pytest.raises((nestim.Error, TypeError)) as raised:
            getattr(nestim, command)(**{flag.replace("-", "_"): "?"}, zzz=1)
        assert "unknown argument" not in str(raised.value) or "zzz" in str(raised.value)


def test_a_plan_is_a_path_text_or_a_dict(program, examples):
    path = examples / "tests/decay.toml"
    frame = pd.read_csv(examples / "tests/decay.csv", comment="#")
    change = {"set": {"inference.tests": None}, "intervals": "wald"}
    expected = program.json("fit", path, "--set", "inference.tests=", "--intervals", "wald")
    table = {"data": {"sigma": "s"},
             "model": {"formula": "y ~ a1*exp(-t/tau1) + a2*exp(-t/tau2) + c"}}
    assert nestim.fit(path, **change).to_dict() == expected
    for plan in (path, str(path), path.read_text(), table):
        assert nestim.fit(frame, plan=plan, **change).to_dict() == expected
    assert nestim.fit(path, print_plan=True) == program.run("fit", path, "--print-plan")


def test_an_objective_needs_no_data():
    fits = nestim.fit({"model": {"minimize": "(x - 2)^2 + 1"}})
    assert (fits.params, fits.objective) == ({"x": pytest.approx(2)}, pytest.approx(1))


def test_files_are_those_of_the_flags(program, saved, decay, tmp_path):
    names = {"output": "a.tex", "fitted": "b.csv", "bands": "c.csv", "trace": "d.csv",
             "report": "e.html", "plots": "f"}
    ours, its = tmp_path / "ours", tmp_path / "its"
    ours.mkdir(), its.mkdir()
    nestim.fit(saved(decay), formula=CURVE, **{flag: ours / name for flag, name in names.items()})
    program.run("fit", saved(decay), "--formula", CURVE,
                *(f"--{flag}={its / name}" for flag, name in names.items()))
    files = sorted(path.relative_to(its) for path in its.rglob("*.*"))
    assert len(files) > 6
    assert sorted(path.relative_to(ours) for path in ours.rglob("*.*")) == files
    for file in files:
        assert (ours / file).read_text() == (its / file).read_text(), file
    assert_same_frame(nestim.fit(decay, formula=CURVE, trace=True).trace(),
                      pd.read_csv(its / "d.csv"))


def test_a_mistake_replaces_no_file(saved, decay, tmp_path):
    data, old = saved(decay), tmp_path / "old.csv"
    old.write_text("old")
    for wrong in ({"output": data}, {"output": old, "fitted": old}, {"output": old, "by": "nope"}):
        with pytest.raises(nestim.Error):
            nestim.fit(data, formula=CURVE, **wrong)
    assert (old.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)
    assert len(pd.read_csv(data)) == len(decay)


def test_simulate(program, examples, tmp_path):
    plan = examples / "oml-bias/gaussian.toml"
    words = ["simulate", plan, "--set", "simulate.replications=3", "--seed", 4]
    simulation = nestim.simulate(plan, replications=3, seed=4, estimates=True, quiet=True)
    assert simulation.to_dict() == program.json(*words, "--estimates", tmp_path / "all.csv")
    assert_same_frame(simulation.to_frame(), program.csv(*words))
    assert_same_frame(simulation.estimates(),
                      pd.read_csv(tmp_path / "all.csv"))
    design = pd.read_csv(examples / "oml-bias/design.csv")
    in_memory = nestim.simulate(plan, design, replications=3, seed=4, quiet=True)
    assert in_memory.to_dict() == simulation.to_dict()


def test_compare(program):
    def untimed(runs):
        return [{key: its for key, its in run.items() if "seconds" not in key} for run in runs]
    chosen = {"suite": "mgh", "problems": "0[15]*", "minimizers": "newton,nlopt:LN_BOBYQA",
              "starts": 2, "spread": 20, "budget": 500}
    ours = nestim.compare(**chosen)
    its = program.json("compare", *(f"--{flag}={value}" for flag, value in chosen.items()))
    assert untimed(ours.to_dict()["runs"]) == untimed(its["runs"])
    assert (len(ours.to_frame()), len(ours.ranking())) == (8, 2)
    assert nestim.compare(**chosen, list=True) == ["01-rosenbrock", "05-beale"]


def test_the_version_is_one(program):
    from importlib.metadata import version
    assert program.run("--version").split() == ["nestim", nestim.__version__]
    assert version("nestim") == nestim.__version__
