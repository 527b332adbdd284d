"""The tests run on the installed package, and hold it to the installed program."""

import io
import json
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest

matplotlib.use("agg")
ROOT = Path(__file__).resolve().parents[3]


class Program:
    def run(self, *words):
        done = subprocess.run([sys.executable, "-m", "nestim", *map(str, words)],
                              capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr
        return done.stdout

    def json(self, *words):
        return json.loads(self.run(*words, "--format", "json"))

    def csv(self, *words):
        return pd.read_csv(io.StringIO(self.run(*words, "--format", "csv")))


@pytest.fixture
def program():
    return Program()


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def lives():
    random = np.random.default_rng(1)
    return pd.DataFrame({"id": np.repeat([3, 1, 2], 40), "lot": np.tile(["new", "aged"], 60),
                         "hours": 100 * random.weibull(2, 120), "failed": random.random(120) < 0.8})


@pytest.fixture
def decay():
    x = np.linspace(0, 4, 30)
    y = 5 * np.exp(-0.7 * x) + np.random.default_rng(2).normal(0, 0.1, 30)
    return pd.DataFrame({"x": x, "y": y}, index=np.arange(100, 130))


@pytest.fixture
def saved(tmp_path):
    def save(frame):
        frame.to_csv(tmp_path / "data.csv", index=False)
        return tmp_path / "data.csv"
    return save
