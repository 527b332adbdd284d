import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import nestim


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def test_a_curve_is_drawn_in_the_datas_units(decay):
    fits = nestim.fit(decay, formula="y ~ a*exp(-b*x)")
    axes = fits.plot("curve").axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("x", "y")
    dots = np.concatenate([marks.get_offsets() for marks in axes.collections])
    assert sorted(dots.tolist()) == decay.to_numpy().tolist()
    a, b = fits.params["a"], fits.params["b"]
    assert any(np.allclose(line.get_ydata(), a * np.exp(-b * line.get_xdata()))
               for line in axes.lines)
    with pytest.raises(nestim.Error, match="'residuals'"):
        fits.plot("nothing")


def test_error_bars_are_apart(examples):
    axes = nestim.fit(examples / "lifetimes/b10.toml").plot("life-stress").axes[0]
    assert max(np.nanmax(line.get_xdata()) for line in axes.lines) < axes.get_xlim()[1]
    assert any(np.isnan(line.get_xdata()).any() for line in axes.lines)


def test_labels_are_not_mathematics(decay):
    label = r"_$\nonsense$"
    fits = nestim.fit(decay.assign(g=[label, "b"] * 15), formula="y ~ a[g]*exp(-b*x)",
                      figures={"titles": {"x": label, "g": "_g"}})
    figure = fits.plot()
    figure.savefig(io.BytesIO())
    assert sum(label in text.get_text() for text in figure.findobj(Text)) >= 2


@pytest.mark.parametrize("run", [
    lambda lives: nestim.fit(lives, distribution="weibull", response="hours", event="failed == 1"),
    lambda _: nestim.fit(minimize="x^2 + 2*y^2", constraint="x + y >= 1"),
    lambda _: nestim.simulate(distribution="exponential", truth={"scale": 1}, n=[8, 16],
                              replications=20),
    lambda _: nestim.compare(suite="mgh", problems="beale", minimizers="newton,sqp")])
def test_every_figure_is_drawn(run, lives):
    figures = run(lives).figures()
    assert figures
    for figure in figures:
        figure.savefig(io.BytesIO(), dpi=30)
        assert figure.get_label() and figure.axes[0].has_data()
