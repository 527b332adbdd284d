"""What a result offers, against NumPy's and SciPy's own answers."""

import copy
import gc
import html
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import nestim

CURVE = "y ~ a*exp(-b*x)"


def test_one_fit(decay):
    point, covariance = optimize.curve_fit(lambda x, a, b: a * np.exp(-b * x), decay.x, decay.y)
    fits = nestim.fit(decay, formula=CURVE, derived={"life": "1/b"}, intervals="wald")
    for fit in (fits, fits[0], fits[-1], *fits):
        assert (fit.status, fit.success, fit.n) == ("converged", True, 30)
        assert [fit.params["a"], fit["b"].estimate] == pytest.approx(point)
        assert fit.covariance(["a", "b"]) == pytest.approx(covariance, rel=1e-4)
        assert fit["life"] == fit.derived["life"]
        assert fit["a"].upper - fit["a"].estimate == pytest.approx(
            stats.t.ppf(0.975, 28) * fit["a"].std_error)
        assert fit.residuals == pytest.approx(decay.y - fit.fitted)
        assert fit.fitted == pytest.approx(point[0] * np.exp(-point[1] * decay.x.to_numpy()),
                                           rel=1e-5)
    with pytest.raises(KeyError, match="life"):
        fits["c"]
    with pytest.raises(IndexError):
        fits[1]


def test_predictions_keep_their_rows(decay):
    decay.loc[103, "y"] = np.nan
    fits = nestim.fit(decay, formula=CURVE, quiet=True)
    assert np.flatnonzero(np.isnan(fits.residuals)).tolist() == [3]
    assert fits.predict().index.tolist() == decay.dropna().index.tolist()
    new = pd.DataFrame({"x": [9, np.nan, 0]}, index=list("pqr"))
    wide, narrow = fits.predict(new), fits.predict(new, level=0.5)
    assert (wide.index.tolist(), wide["row"].tolist()) == (["p", "r"], [0, 2])
    assert wide.loc["r", "fitted"] == pytest.approx(fits.params["a"])
    assert wide.loc["r", "std_error"] == pytest.approx(fits["a"].std_error)
    assert (wide["lower"] < narrow["lower"]).all()
    assert fits.predict({"x": 0}, library="polars")["fitted"][0] == wide.loc["r", "fitted"]
    assert fits.bands(library="numpy")["x"][[0, -1]].tolist() == [0, 4]


def test_groups(lives):
    fits = nestim.fit(lives, distribution="weibull", response="hours", by="lot")
    assert fits.success and len(fits) == len(fits[:]) == len(fits.summary()) == 2
    with pytest.raises(AttributeError, match="2 fits"):
        fits.params
    with pytest.raises(nestim.Error, match="0 of the 2"):
        fits.find(lot="other")
    aged = fits.find(lot="aged")
    family = stats.weibull_min(aged.params["shape"], 0, aged.params["scale"])
    assert fits.fitted[1::2] == pytest.approx(family.median())
    assert np.isnan(aged.fitted[::2]).all()
    assert aged.predict({"lot": ["aged"]}, mean=True)["fitted"][0] == pytest.approx(family.mean())
    assert fits.predict({"lot": ["aged", "new"]}, quantile=0.1)["fitted"][0] == pytest.approx(
        family.ppf(0.1))


def test_tests(decay):
    line = nestim.fit(decay, formula="y ~ a + b*x", tests={"flat": "b = 0"})
    expected = stats.linregress(decay.x, decay.y).pvalue
    assert line.tests["flat"].p == pytest.approx(expected, rel=1e-6, abs=0)
    assert line.tests_frame()["p"].tolist() == [line.tests["flat"].p]
    assert line.test_against(nestim.fit(decay, formula="y ~ a + 0*x")).p == pytest.approx(
        expected, rel=1e-6, abs=0)


def test_effects(examples):
    fits = nestim.fit(examples / "random/enzyme.toml", intervals="wald", nodes=1)
    effects, expected = fits.effects(), fits.to_dict()["fits"][0]["effects"]
    assert len(effects) == 24
    for row in effects.to_dict("records"):
        assert expected[row.pop("column")][row.pop("level")][row.pop("parameter")] == row


def test_a_fit_outlives_its_data_and_its_fits():
    fit = nestim.fit({"x": np.arange(1e5), "y": np.arange(1e5) + np.tile([1, -1], 50_000)},
                     formula="y ~ a + b*x", intervals="none")[0]
    gc.collect()
    [np.zeros(100_000) + 7 for _ in range(8)]
    assert abs(fit.residuals) == pytest.approx(1, abs=1e-3)


def test_pickles(decay, saved):
    for data in (decay.assign(unused=[lambda: 0] * 30), decay["y"]):
        fits = nestim.fit(data, **({"formula": CURVE} if data.ndim > 1 else
                                   {"distribution": "normal"}))
        for again in (pickle.loads(pickle.dumps(fits)), copy.deepcopy(copy.deepcopy(fits))):
            assert (again.to_dict(), repr(again)) == (fits.to_dict(), repr(fits))
            pd.testing.assert_frame_equal(again.predict(), fits.predict())
        assert pickle.loads(pickle.dumps(fits[0])).params == fits.params
    file = saved(decay)
    fits = nestim.fit(file, formula=CURVE)
    file.unlink()
    assert pickle.loads(pickle.dumps(fits)).to_dict() == fits.to_dict()
    for study in (nestim.simulate(distribution="normal", truth={"mean": 0, "sd": 1}, n=9,
                                  replications=5),
                  nestim.compare(suite="mgh", problems="beale")):
        again = copy.deepcopy(pickle.loads(pickle.dumps(study)))
        assert (again.to_dict(), repr(again)) == (study.to_dict(), repr(study))
        pd.testing.assert_frame_equal(again.to_frame(), study.to_frame())


def test_labels_stay_text():
    fits = nestim.fit({"y": [1, 2, 4] * 2, "g": ["<script>\x1b"] * 3 + ["=1+1"] * 3},
                      distribution="normal", by="g")
    assert "<table" in fits._repr_html_() and "<script>" in html.unescape(fits._repr_html_())
    assert "<script" not in fits._repr_html_()
    assert "\x1b" not in repr(fits) + repr(fits[0])
    assert "=1+1" in fits.to_frame()["g"].tolist()


def test_errors_have_their_parts(lives):
    with pytest.raises(nestim.Error) as raised:
        nestim.fit(lives, distribution="weibul", response="hours")
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert error.place == "argument 'distribution'"
        assert "'weibul'" in error.cause and "'weibull'" in error.remedy
        assert str(error) == f"{error.place}: {error.cause}\n  {error.remedy}"
    endless = []
    endless.append(endless)
    for wrong, words in [({"respons": "hours"}, "response"), ({"threads": -1}, "threads"),
                         ({"formula": len}, "as text"), ({"by": endless}, "deeply"),
                         ({"plan": 3}, "no plan"), ({"format": "xml"}, "xml")]:
        with pytest.raises(nestim.Error, match=words):
            nestim.fit(lives, distribution="weibull", **wrong)


def test_warnings_point_at_the_caller(tmp_path):
    with pytest.warns(nestim.StatusWarning, match="refused") as caught:
        assert not nestim.fit([1, -2, 3], distribution="weibull").success
    assert caught[0].filename == __file__
    (tmp_path / "data.csv").write_text("Measured on Monday\n\ng,y\na,1\na,2\na,4\n")
    with pytest.warns(nestim.Note) as caught:
        fits = nestim.fit(tmp_path / "data.csv", distribution="normal")
    assert [str(note.message) for note in caught] == fits.notes
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        nestim.fit(tmp_path / "data.csv", distribution="normal", quiet=True)


def test_refitter(decay):
    refitter = nestim.Refitter(["x", "y"], formula=CURVE)
    first = refitter.fit(decay.x.to_numpy(), decay.y.to_numpy())
    masked = refitter.fit(decay.x.to_numpy(), np.ma.masked_greater(decay.y, 4))
    assert first.params == pytest.approx(nestim.fit(decay, formula=CURVE).params)
    assert masked.n == (decay.y <= 4).sum() < first.n
    with pytest.raises(nestim.Error, match="expected 2"):
        refitter.fit(decay.x)
