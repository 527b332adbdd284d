"""Runs the program on a case."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from model import Case

PATIENCE = 30  # seconds


def save(case: Case, folder: Path, name: str) -> Path:
    """Writes the data and the plan, and returns the plan's path."""
    rows = zip(*(column.tolist() for column in case.columns.values()))
    lines = [",".join(map(str, row)) for row in (case.columns, *rows)]
    (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
    plan = folder / f"{name}.toml"
    plan.write_text("\n".join([f'data.file = "{name}.csv"', *case.plan]) + "\n")
    return plan


def fit(program: Path, case: Case) -> dict[str, Any]:
    """The fit's JSON. Where there is none, the status is "crash"."""
    with tempfile.TemporaryDirectory() as folder:
        plan = save(case, Path(folder), "case")
        try:
            result = subprocess.run([program, "fit", plan, "--format", "json", "--threads", "1"],
                                    capture_output=True, text=True, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            return {"status": "crash", "message": f"no answer in {PATIENCE} s"}
    if result.returncode not in (0, 1) or not result.stdout:
        error = " ".join(result.stderr.split())
        return {"status": "crash", "message": f"exit status {result.returncode}: {error}"}
    return json.loads(result.stdout)["fits"][0]
