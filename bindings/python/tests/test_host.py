"""How the package shares its process."""

import ast
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import nestim

SAMPLE = np.random.default_rng(4).weibull(2, 20_000)
WEIBULL = {"distribution": "weibull", "truth": {"scale": 1, "shape": 2}}
# Each would take many minutes.
LONG = {
    "bootstrap": lambda **flags: nestim.fit(SAMPLE, distribution="shifted-weibull",
                                            intervals="bootstrap", resamples=10**6, **flags),
    "simulate": lambda **flags: nestim.simulate(**WEIBULL, n=1000, replications=10**8, **flags),
    "compare": lambda **flags: nestim.compare(data=SAMPLE, distribution="weibull", starts=5000,
                                              minimizers="nlopt:LN_PRAXIS", **flags)}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", LONG)
def test_ctrl_c_stops_a_long_run(name, threads):
    # The timer's thread can only send the signal if the GIL is free.
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        LONG[name](threads=threads)
    signal.signal(signal.SIGINT, before)
    assert nestim.fit(SAMPLE[:50], distribution="weibull").success


def test_progress_may_stop_a_run():
    shares = []

    def watch(share):
        shares.append(share)
        if len(shares) == 3:
            raise StopIteration
    with pytest.raises(StopIteration):
        LONG["simulate"](progress=watch)
    assert 0 <= shares[0] <= shares[2] < 1


def test_threads_get_the_answers_of_one():
    refitter = nestim.Refitter(distribution="weibull")

    def both(x):
        return nestim.fit(x, distribution="weibull").to_dict(), refitter.fit(x).params
    samples = np.split(SAMPLE[:4000], 40)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(both, samples)) == list(map(both, samples))


def test_the_stubs_name_what_the_module_has():
    def name_of(node):
        return getattr(node, "name", None) or (getattr(node, "target", None) or node.targets[0]).id

    def check(tree, thing):
        stated = {name_of(node): node for node in tree.body
                  if not isinstance(node, (ast.Import, ast.ImportFrom, ast.Expr))}
        assert public(stated) == public(vars(thing))
        for name, node in stated.items():
            if isinstance(node, ast.ClassDef):
                check(node, getattr(thing, name))

    def public(names):
        return {name for name in names if not name.startswith("_")}
    folder = Path(nestim.__file__).parent
    assert (folder / "py.typed").exists()
    check(ast.parse((folder / "_core.pyi").read_text()), nestim._core)


def test_only_numpy_is_needed_and_only_on_use():
    subprocess.run([sys.executable, "-c", """
import sys
sys.modules.update(dict.fromkeys(["pandas", "polars", "scipy", "matplotlib"]))
import nestim
assert "numpy" not in sys.modules
assert all(hasattr(nestim, name) for name in nestim.__all__)
frame = nestim.fit([1, 2, 4], distribution="normal").to_frame()
assert list(frame["term"]) == ["mean", "sd"]
assert nestim.minimize(lambda x: (x[0] - 1)**2, [0]).success
"""], check=True)
