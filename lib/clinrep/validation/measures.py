"""How good the predictions are, with 95% intervals.

Each measure comes with every row's influence on it. Summed by patient, these give the variance that
resampling patients converges to (the infinitesimal jackknife), with no random error of its own.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from clinrep.validation.engine import Validation

POSITIVE = ("mae", "rmse", "brier")
UNBOUNDED = ("bias", "r2")


class Estimate(NamedTuple):
    value: float
    influence: pd.Series  # by patient
    patients: float  # patients behind the value: all that an interval can use when they all agree


def measure(validation: Validation) -> pd.DataFrame:
    """Return a line for each outcome and metric: value, low, high."""
    lines = [
        (outcome, metric, estimate.value, *_interval(metric, estimate, validation.widening))
        for (outcome, metric), estimate in _estimates(validation).items()
    ]
    return pd.DataFrame(lines, columns=["outcome", "metric", "value", "low", "high"])


def measure_by(validation: Validation, labels: pd.Series | None = None) -> pd.DataFrame:
    """Measure each fold, or each subgroup if `labels` gives one label for every row of the cohort."""
    table = validation.predictions
    keys = table["fold"] if labels is None else labels.iloc[table["row"]].set_axis(table.index)
    parts = {
        key: measure(Validation(part, widening=validation.widening))
        for key, part in table.groupby(keys, observed=True)
    }
    name = "fold" if labels is None else "subgroup"
    return pd.concat(parts, names=[name]).reset_index(name).reset_index(drop=True)


def compare(first: Validation, second: Validation, metric: str, outcome: str | None = None) -> pd.Series:
    """Return first minus second on the same patients: difference, low, high, p."""
    key = (outcome or first.of()["outcome"].iloc[0], metric)
    a, b = _estimates(first)[key], _estimates(second)[key]
    if not a.influence.index.equals(b.influence.index):
        raise ValueError("Both validations must cover the same patients, grouped in the same way.")
    error = _standard_error(a.influence - b.influence, max(first.widening, second.widening))
    difference, spread = a.value - b.value, stats.t(len(a.influence) - 1)
    p = 2 * spread.sf(abs(difference) / error) if error else float(difference == 0)
    margin = spread.ppf(0.975) * error
    return pd.Series(
        {"difference": difference, "low": difference - margin, "high": difference + margin, "p": p}
    )


def _estimates(validation: Validation) -> dict[tuple[str, str], Estimate]:
    found: dict[tuple[str, str], Estimate] = {}
    tables = dict(list(validation.predictions.groupby("outcome", sort=False)))
    for outcome, table in tables.items():
        estimates = _binary(table) if "called" in table else _continuous(table)
        found |= {(str(outcome), metric): estimate for metric, estimate in estimates.items()}
    if len(tables) > 1 and "called" in table:
        right = np.all([part["called"] == part["observed"] for part in tables.values()], axis=0)
        found["joint", "accuracy"] = _mean(table, right)
    return found


def _binary(table: pd.DataFrame) -> dict[str, Estimate]:
    event, called = table["observed"].to_numpy() == 1, table["called"].to_numpy() == 1
    caught, cleared = _mean(table, called, among=event), _mean(table, ~called, among=~event)
    return {
        "auc": _auc(table),
        "sensitivity": caught,
        "specificity": cleared,
        "balanced_accuracy": Estimate(
            (caught.value + cleared.value) / 2,
            (caught.influence + cleared.influence) / 2,
            min(caught.patients, cleared.patients),
        ),
        "accuracy": _mean(table, called == event),
        "ppv": _mean(table, event, among=called),
        "npv": _mean(table, ~event, among=~called),
        "brier": _mean(table, (table["predicted"].to_numpy() - event) ** 2),
    }


def _continuous(table: pd.DataFrame) -> dict[str, Estimate]:
    observed = table["observed"].to_numpy()
    error = table["predicted"].to_numpy() - observed
    squared, total = _mean(table, error**2), _mean(table, (observed - observed.mean()) ** 2)
    rmse, variance = np.sqrt(squared.value), total.value or np.nan
    unexplained = squared.value / variance
    return {
        "mae": _mean(table, np.abs(error)),
        "rmse": Estimate(rmse, squared.influence / (2 * rmse or 1), squared.patients),
        "bias": _mean(table, error),
        "r2": Estimate(
            1 - unexplained, (unexplained * total.influence - squared.influence) / variance, total.patients
        ),
    }


def _by_patient(table: pd.DataFrame, influence: np.ndarray) -> pd.Series:
    return pd.Series(influence).groupby(table["patient"].to_numpy()).sum()


def _mean(table: pd.DataFrame, values: np.ndarray, among: np.ndarray | None = None) -> Estimate:
    among = np.ones(len(table), dtype=bool) if among is None else among
    size = among.sum() or np.nan
    value = values[among].sum() / size
    return Estimate(
        value, _by_patient(table, among * (values - value) / size), table["patient"][among].nunique()
    )


def _auc(table: pd.DataFrame) -> Estimate:
    """The share of (event, non-event) pairs ranked rightly, among pairs that one fitted model scored.

    Pairs across folds would mix models, and put even the baseline below 0.5.
    """
    event = table["observed"].to_numpy() == 1
    in_fold, in_class = (table.groupby(keys)["predicted"] for keys in (["fold"], ["fold", "observed"]))
    rivals = (in_fold.transform("size") - in_class.transform("size")).to_numpy()
    rivals_below = (in_fold.rank() - in_class.rank()).to_numpy()
    won = np.where(event, rivals_below, rivals - rivals_below)
    pairs = rivals[event].sum() or np.nan
    value = won[event].sum() / pairs
    count = min(table["patient"][side].nunique() for side in (event, ~event))
    return Estimate(value, _by_patient(table, (won - value * rivals) / pairs), count)


def _standard_error(influence: pd.Series, widening: float) -> float:
    patients = len(influence)
    return float(np.sqrt(widening * (influence**2).sum() * patients / max(patients - 1, 1)))


def _interval(metric: str, estimate: Estimate, widening: float) -> tuple[float, float]:
    value, error = estimate.value, _standard_error(estimate.influence, widening)
    critical = stats.t.ppf(0.975, len(estimate.influence) - 1)
    if np.isnan(value):
        return np.nan, np.nan
    if metric in UNBOUNDED:
        return value - critical * error, value + critical * error
    if metric in POSITIVE:
        factor = np.exp(critical * error / value) if value else 1
        return value / factor, value * factor
    # Wilson's interval, for as many independent patients as would give this standard error.
    scale = error**2 / (value * (1 - value)) if 0 < value < 1 else widening / estimate.patients
    pull = critical**2 * scale
    margin = np.sqrt(pull * value * (1 - value) + pull**2 / 4)
    low, high = (value + pull / 2 + np.array([-margin, margin])) / (1 + pull)
    return float(np.clip(low, 0, value)), float(np.clip(high, value, 1))
