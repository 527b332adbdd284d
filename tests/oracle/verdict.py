"""What the oracle has to say about one fit."""

from dataclasses import dataclass, field
from typing import Optional

import mpmath as mp
import numpy as np

from model import Array, Model

SILENT = ("status", "estimate", "value", "short", "island", "long", "absent")
LOUD = ("gave-up", "crash")
DIGITS = 80  # of mpmath


@dataclass
class Verdict:
    status: str
    ends: int = 0
    # Each is a kind and a sentence. Besides the faults, the kinds are "not-found" and "undecided".
    findings: list[tuple[str, str]] = field(default_factory=list)

    def add(self, kind: str, text: str) -> None:
        self.findings.append((kind, text))

    def count(self, *kinds: str) -> int:
        return sum(kind in kinds for kind, _ in self.findings)


def exactly(model: Model, theta: Array) -> float:
    """The criterion without rounding error, or NaN if mpmath cannot give it."""
    try:
        with mp.workdps(DIGITS):
            return model.exact(theta)
    except (ArithmeticError, ValueError, TypeError, mp.libmp.NoConvergence):
        return np.nan


def describe(model: Model, theta: Optional[Array]) -> str:
    if theta is None:
        return "no point"
    return ", ".join(f"{name} = {np.format_float_scientific(value, precision=9, trim='-')}"
                     for name, value in zip(model.names, theta))
