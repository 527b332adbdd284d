"""Each kind of column gives the answer of the plain one."""

import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import nestim

Y = np.array([1.5, 2.5, 4.0, 8.0, 3.0, 9.5, 2.0, 7.0, 5.0])
LABELS = ["b", "a", "b", "a", "b", "a", "b", "a", None]
WHOLE = [3, 1, 4, 1, 5, 9, 2, 6, None]


def normal(data, **flags):
    return nestim.fit(data, distribution="normal", intervals="none", quiet=True, **flags)


def unaligned(values):
    return np.frombuffer(b"_" + values.tobytes(), float, offset=1)


@pytest.mark.parametrize("data", [
    Y, Y.tolist(), tuple(Y), Y.astype(np.float32), Y.astype(">f8"), Y.astype(object), Y[:, None],
    np.repeat(Y, 2)[::2], Y[::-1], unaligned(Y), Y.astype(str), pd.Series(Y), pl.Series(Y),
    pd.DataFrame(Y), pd.Series(Y, dtype="category"), {"µ s": Y}, {("a", 1): pd.Series(Y)},
    [Decimal(y) for y in Y], np.rec.fromarrays([["a"] * 9, Y]),
    pl.concat([pl.DataFrame({"y": Y[:4]}), pl.DataFrame({"y": Y[4:]})], rechunk=False),
    pd.DataFrame({"y": Y, "when": pd.date_range("2020", periods=9), "lists": [[1]] * 9, "b": True}),
    pl.DataFrame({"y": Y, "lists": [[1]] * 9, "text": "a", "b": True}),
], ids=lambda data: type(data).__name__)
def test_numbers(data):
    assert normal(data).params == pytest.approx({"mean": Y.mean(), "sd": Y.std()})


@pytest.mark.parametrize("column", [
    WHOLE, np.array(WHOLE, float), pd.Series(WHOLE, dtype="Int64"), pd.array(WHOLE, "Float64"),
    pd.Series(WHOLE, dtype="Float32"), pd.Series([*WHOLE[:8], pd.NA]), pl.Series(WHOLE),
    pl.Series(WHOLE, dtype=pl.Float64), np.ma.masked_equal([*WHOLE[:8], 99], 99),
    np.ma.masked_equal([*WHOLE[:8], 99.0], 99), pd.Categorical(WHOLE)], ids=str)
def test_missing_numbers(column):
    fit = normal({"y": column})
    assert (fit.n, fit.dropped, fit.params["mean"]) == (8, 1, pytest.approx(np.mean(WHOLE[:8])))


@pytest.mark.parametrize("column, groups", [
    (LABELS, "ba"), ([*LABELS[:8], np.nan], "ba"), (pd.Series(LABELS), "ba"),
    (pd.Series(LABELS, dtype="string"), "ba"), (pd.Series(LABELS, dtype=object), "ba"),
    (np.array([label or "" for label in LABELS]), "ba"), (pl.Series(LABELS), "ba"),
    (pd.Categorical(LABELS, ["z", "a", "b"]), "ba"),
    (pl.Series(LABELS, dtype=pl.Categorical), "ba"),
    (pd.Categorical(LABELS, ["z", "a", "b"], ordered=True), "ab"),
    (pl.Series(LABELS, dtype=pl.Enum(["z", "a", "b"])), "ab")], ids=str)
def test_labels(column, groups):
    fits = normal({"y": Y, "g": column}, by="g")
    assert [fit.group["g"] for fit in fits] == list(groups)
    assert fits.find(g="b").params["mean"] == pytest.approx(Y[0:8:2].mean())
    assert fits.to_dict()["ungrouped"] == 1


@pytest.mark.parametrize("first, second", [
    (True, False), (7, -2), (0.5, 2.0), ("007", "7"), (2**60, 2**60 + 1),
    (pd.Timestamp("2021-03-01"), pd.Timestamp("2020-01-01"))])
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_groups_keep_their_values(first, second, frame):
    fits = normal(frame({"y": Y[:8], "g": [first, second] * 4}), response="y", by="g")
    assert fits.summary()["g"].tolist() == [first, second]
    assert fits.find(g=second).params["mean"] == pytest.approx(Y[1:8:2].mean())


@pytest.mark.parametrize("kind", [np.array, pl.Series, lambda x: pd.Series(x, dtype="boolean")])
def test_truth_values_are_numbers_and_labels(kind):
    data = {"y": Y, "ok": kind((Y < 6).tolist())}
    for where in ("ok == 1", "ok == 'True'"):
        assert normal(data, response="y", where=where).n == 6
    for event in ("ok == 1", "ok == 'True'", {"column": "ok", "observed": True}):
        fits = nestim.fit(data, distribution="exponential", response="y", event=event)
        assert list(fits.params.values()) == pytest.approx([Y.sum() / 6])
    assert nestim.fit(data, distribution="binomial", response="ok").params == pytest.approx(
        {"probability": 6 / 9})


def test_names_that_are_alike_matter_only_if_they_are_read():
    frame = pd.DataFrame(np.column_stack([Y, Y, 2 * Y]), columns=["a", "a", "b"])
    assert normal(frame, response="b").params["mean"] == pytest.approx(2 * Y.mean())
    with pytest.raises(nestim.Error, match="several columns are named 'a'"):
        normal(frame, response="a")


@pytest.mark.parametrize("data, flags, words", [
    (np.ones((4, 2)), {}, "shape"), (3.5, {}, "float"), ({}, {}, "column"), ([], {}, "no rows"),
    ({"y": Y, "g": [1, 2]}, {"response": "y", "by": "g"}, "rows"),
    ({"y": [[1], [2]]}, {"response": "y"}, "something other"),
    ({"y": Y + 1j}, {"response": "y"}, "number"),
    ({"y": [1, 2, "three"]}, {"response": "y"}, "data:3.*three"),
    ({"y": [1, np.inf, 3]}, {}, "data:2"), ({"y": Y}, {"response": "yy"}, "yy")])
def test_mistakes(data, flags, words):
    with pytest.raises(nestim.Error, match=words):
        normal(data, **flags)


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_plain_columns_are_not_copied(frame):
    data = frame({"y": np.random.default_rng(3).normal(size=200_000)})
    normal(data)
    tracemalloc.start()
    normal(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


def test_the_library_reads_the_array_itself(decay):
    y = decay["y"].to_numpy(copy=True)
    fits = nestim.fit({"x": decay["x"], "y": y}, formula="y ~ a*exp(-b*x)")
    y *= 2
    with pytest.raises(nestim.Error, match="no longer the data"):
        fits.predict()
