"""Every model's measures under every protocol, in one place."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from clinrep.validation.engine import Validation
from clinrep.validation.measures import compare, measure

PROTOCOLS = {
    "as_published": "as published",
    "leak_free": "leak-free",
    "fresh_patients": "fresh patients",
    "external": "external",
}
COLUMNS = ["model", "outcome", "protocol", "metric", "value", "low", "high"]


class Score(NamedTuple):
    """A value and its interval. `f"{score:.2f}"` reads "0.78 (0.70 to 0.85)"."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        if np.isnan(self.value):
            return "not defined"
        value, low, high = (format(number, spec or ".2f") for number in self)
        return value if np.isnan(self.low) else f"{value} ({low} to {high})"


class Scorecard:
    """Holds measures by model and protocol; `scores[model, protocol]` gives the predictions back."""

    def __init__(self, metrics: pd.DataFrame | None = None) -> None:
        self._validations: dict[tuple[str, str], Validation] = {}
        parts = [] if metrics is None else metrics.groupby(["model", "protocol"], sort=False)
        self._measures = {key: part[COLUMNS] for key, part in parts}

    def __getitem__(self, key: tuple[str, str]) -> Validation:
        return self._validations[key]

    def __contains__(self, key: tuple[str, str]) -> bool:
        return key in self._measures

    def add(self, model: str, protocol: str, result: Validation | pd.DataFrame) -> None:
        """Enter predictions, or a ready table with outcome, metric, value and perhaps low and high."""
        if protocol not in PROTOCOLS:
            raise ValueError(f"The protocol must be one of {list(PROTOCOLS)}, not {protocol!r}.")
        if isinstance(result, Validation):
            self._validations[model, protocol] = result
            result = measure(result)
        self._measures[model, protocol] = result.assign(model=model, protocol=protocol).reindex(
            columns=COLUMNS
        )

    def validations(self, protocol: str = "leak_free") -> dict[str, Validation]:
        """Return the predictions of every model but the baseline, by name."""
        return {
            model: validation
            for (model, entered_as), validation in self._validations.items()
            if entered_as == protocol and not model.startswith("baseline")
        }

    def versus(self, rival: str) -> pd.DataFrame:
        """Return each model's leak-free AUC or mean absolute error minus the rival's, paired by patient."""
        models = self.validations()
        lines = []
        for model, validation in models.items():
            if model == rival or rival not in models:
                continue
            metric = "auc" if "called" in validation.predictions else "mae"
            for outcome in validation.predictions["outcome"].unique():
                gap = compare(validation, models[rival], metric, outcome)
                lines.append({"model": model, "outcome": outcome, "metric": metric, **gap})
        return pd.DataFrame(lines)

    def table(self, metric: str | None = None, outcome: str | None = None) -> pd.DataFrame:
        """Return a line per model, outcome, protocol and metric, or just those asked for."""
        table = pd.concat(self._measures.values(), ignore_index=True)
        for column, wanted in (("metric", metric), ("outcome", outcome)):
            table = table if wanted is None else table[table[column] == wanted]
        return table

    def score(self, model: str, protocol: str, metric: str, outcome: str | None = None) -> Score:
        table = self.table(metric, outcome)
        found = table[(table["model"] == model) & (table["protocol"] == protocol)]
        if len(found) != 1:
            raise KeyError(f"{len(found)} scores match {(model, protocol, metric, outcome)}.")
        return Score(*found[["value", "low", "high"]].to_numpy(dtype=float)[0])

    def summary(self, metric: str, outcome: str | None = None, digits: int = 2) -> pd.DataFrame:
        """Return one metric as text: models down the side, protocols across the top."""
        table = self.table(metric, outcome)
        text = [
            f"{Score(*line):.{digits}f}" for line in table[["value", "low", "high"]].to_numpy(dtype=float)
        ]
        side = ["outcome", "model"] if table["outcome"].nunique() > 1 else ["model"]
        wide = table.assign(text=text).pivot_table("text", side, "protocol", aggfunc="first", sort=False)
        in_order = [protocol for protocol in PROTOCOLS if protocol in wide]
        return wide[in_order].rename(columns=PROTOCOLS).rename_axis(columns=None).fillna("")
