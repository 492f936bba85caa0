"""Results that a lesson shows but does not compute: real patients, and studies over many seeds."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from clinrep.errors import InputError
from clinrep.locations import DATA
from clinrep.validation.scorecard import COLUMNS, Score, Scorecard

FOLDER = DATA / "recorded"


@dataclass(frozen=True, repr=False)
class Recording:
    """`data`, `facts` and `scores` are those of the first run, which is the only one on real patients."""

    runs: list[dict[str, Any]]

    @property
    def data(self) -> dict[str, Any]:
        return self.runs[0]["data"]

    @property
    def facts(self) -> dict[str, Any]:
        return self.runs[0]["facts"]

    @property
    def metrics(self) -> pd.DataFrame:
        """Every run's metrics, with its seed."""
        lines = [[run["seed"], *line] for run in self.runs for line in run["metrics"]]
        return pd.DataFrame(lines, columns=["seed", *COLUMNS]).astype(dict.fromkeys(COLUMNS[-3:], float))

    @property
    def scores(self) -> Scorecard:
        return Scorecard.from_table(self.metrics.query(f"seed == {self.runs[0]['seed']}"))

    def by_cohort(self, metric: str, outcome: str | None = None) -> pd.DataFrame:
        """Return one metric with a line for each cohort, and a column for each model and protocol."""
        lines = self.metrics.query("metric == @metric")
        lines = lines[lines["outcome"] == outcome] if outcome else lines
        return lines.pivot(index="seed", columns=["model", "protocol"], values="value")

    def facts_by_cohort(self) -> pd.DataFrame:
        return pd.DataFrame([run["facts"] for run in self.runs], [run["seed"] for run in self.runs])

    def versus_regression(self, model: str, outcome: str | None = None) -> Score:
        """Return the model's leak-free AUC or error minus penalised regression's, paired by patient."""
        lines = self.facts["versus_regression"]
        (line,) = (each for each in lines if each["model"] == model and outcome in (None, each["outcome"]))
        return Score.from_gap(line)


def recorded(name: str) -> Recording:
    """Return what `clinrep record NAME` stored in data/recorded.

    Parameters
    ----------
    name : str
        A paper's name and "_public", for real patients, or "_seeds", for many simulated cohorts.

    Examples
    --------
    >>> recorded("flu_public").data["rows"]
    469
    """
    path = FOLDER / f"{name}.json"
    if not path.is_file():
        raise InputError(f"{name!r} has not been recorded. Run `clinrep record {name} --out {FOLDER}`.")
    return Recording(json.loads(path.read_bytes())["runs"])
