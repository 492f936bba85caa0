"""Whether the predicted risks can be believed, and whether acting on them would help."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.metrics import roc_curve
from statsmodels.stats.proportion import proportion_confint

from clinrep.validation.engine import Validation

SMALLEST_RISK = 1e-6  # a risk of exactly 0 or 1 has no log odds


def roc_table(validation: Validation, outcome: str | None = None) -> pd.DataFrame:
    """Return sensitivity and specificity at every threshold, all folds together."""
    table = validation.of(outcome)
    false_alarms, caught, thresholds = roc_curve(table["observed"], table["predicted"])
    return pd.DataFrame({"threshold": thresholds, "sensitivity": caught, "specificity": 1 - false_alarms})


def calibration_curve(
    validation: Validation, outcome: str | None = None, bins: int | None = None
) -> pd.DataFrame:
    """Sort rows into bins by prediction; return each bin's mean prediction and what was observed."""
    table = validation.of(outcome)
    rows = table["row"].nunique()
    quantiles = np.linspace(0, 1, (bins or int(np.clip(rows // 25, 3, 10))) + 1)[1:-1]
    binned = table.groupby(np.searchsorted(table["predicted"].quantile(quantiles), table["predicted"]))
    curve = binned.agg(
        predicted=("predicted", "mean"), observed=("observed", "mean"), patients=("patient", "nunique")
    )
    if "called" in table:
        events = curve["observed"] * curve["patients"]
        curve["low"], curve["high"] = proportion_confint(events, curve["patients"], method="wilson")
    else:
        margin = 1.96 * binned["observed"].std() / np.sqrt(curve["patients"])
        curve["low"], curve["high"] = curve["observed"] - margin, curve["observed"] + margin
    return curve.reset_index(drop=True)


def calibration(validation: Validation, outcome: str | None = None) -> pd.DataFrame:
    """Return the calibration intercept (ideally 0) and slope (ideally 1), with intervals.

    The slope is left empty where it has no finite estimate: constant or perfectly separating predictions.
    """
    table = validation.of(outcome)
    observed, score = table["observed"].to_numpy(), table["predicted"].to_numpy()
    family, shift = sm.families.Gaussian(), 0.0
    has_slope = table.groupby("fold")["predicted"].nunique().max() > 1
    if "called" in table:
        family, score = sm.families.Binomial(), logit(score.clip(SMALLEST_RISK, 1 - SMALLEST_RISK))
        events, others = score[observed == 1], score[observed == 0]
        has_slope = has_slope and events.min() < others.max() and others.min() < events.max()
        # statsmodels' own search diverges on very confident predictions, so hand it the root.
        shift = brentq(lambda by: expit(score + by).sum() - observed.sum(), -50, 50)

    def last_coefficient(inputs: np.ndarray, start: list[float], offset: np.ndarray | None) -> list[float]:
        fit = sm.GLM(observed, inputs, family, offset=offset).fit(
            start, cov_type="cluster", cov_kwds={"groups": table["patient"].to_numpy()}
        )
        value, margin = fit.params[-1], 1.96 * fit.bse[-1] * np.sqrt(validation.widening)
        return [value, value - margin, value + margin]

    ones = np.ones((len(score), 1))
    intercept = last_coefficient(ones, [shift], score)
    slope = last_coefficient(np.column_stack([ones, score]), [0, 0], None) if has_slope else [np.nan] * 3
    return pd.DataFrame([intercept, slope], ["intercept", "slope"], ["value", "low", "high"])


def decision_curve(
    validations: dict[str, Validation], outcome: str | None = None, thresholds: ArrayLike | None = None
) -> pd.DataFrame:
    """Return the net benefit of each model, and of acting on everyone or no one, by risk threshold."""
    tables = {name: validation.of(outcome) for name, validation in validations.items()}
    prevalence = next(iter(tables.values()))["observed"].mean()
    cuts = np.linspace(0, min(0.95, 8 * prevalence), 61)[1:] if thresholds is None else np.asarray(thresholds)
    harm = cuts / (1 - cuts)

    def share_flagged(table: pd.DataFrame, observed: int) -> np.ndarray:
        risks = np.sort(table["predicted"][table["observed"] == observed])
        return (len(risks) - np.searchsorted(risks, cuts)) / len(table)

    curves = {
        name: share_flagged(table, 1) - harm * share_flagged(table, 0) for name, table in tables.items()
    }
    curves |= {"act on everyone": prevalence - harm * (1 - prevalence), "act on no one": np.zeros(len(cuts))}
    return pd.DataFrame(curves, index=pd.Index(cuts, name="threshold"))


def per_thousand(validation: Validation, outcome: str | None = None) -> pd.Series:
    """Sort 1,000 patients like these into caught, missed, false alarms and rightly cleared."""
    table = validation.of(outcome)
    cell = 2 * (1 - table["observed"]) + (1 - table["called"])
    exact = 1000 * np.bincount(cell, minlength=4) / len(table)
    counts = np.floor(exact).astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: 1000 - counts.sum()]] += 1  # largest remainders
    return pd.Series(counts, ["caught", "missed", "false alarms", "rightly cleared"], name="of 1,000")
