"""A regression's weights with no penalty, for reading rather than predicting."""

import numpy as np
import pandas as pd
from firthmodels import FirthLogisticRegression
from scipy.special import expit, stdtrit
from sklearn.pipeline import Pipeline

from clinrep.cohort import Cohort
from clinrep.validation.newton import fit_weights, influences, with_intercept


def plain_effects(fitted: Pipeline, cohort: Cohort) -> tuple[pd.DataFrame, bool]:
    """Refit a `penalised_regression`'s terms with no penalty. Also return whether that took Firth's method.

    Each term gets an odds ratio, or a change in the measurement, with Wald's 95% interval. A term that the
    earlier ones determine is left out, and so are all if they number over half the patients.
    """
    X, y, binary = fitted[:-1].transform(cohort.X), cohort.y.to_numpy(), cohort.task == "binary"
    if 2 * X.shape[1] > cohort.patients:
        return pd.DataFrame(columns=["value", "low", "high"]), False
    design = with_intercept(X)
    kept = np.abs(np.diag(np.linalg.qr(design, "r"))) > 1e-6
    design, freedom = design[:, kept], len(y) - kept.sum()

    def variances(weights: np.ndarray) -> np.ndarray:
        score = design @ weights
        spread = expit(score) * expit(-score) if binary else freedom / ((y - score) ** 2).sum()
        return np.diag(np.linalg.inv(design.T * spread @ design + 1e-9 * np.eye(len(weights))))

    weights = fit_weights(design, y, binary, tolerance=1e-12)
    if separated := bool(binary and variances(weights).max() > 2500):  # a weight is running off to infinity
        firth = FirthLogisticRegression(backend="numpy", max_iter=500, fit_intercept=False)
        weights = firth.fit(design, y).coef_
    variance = variances(weights)
    if cohort.groups is not None:  # a patient's rows are not independent
        by_patient = pd.DataFrame(influences(design, y, binary, weights)).groupby(cohort.groups).sum()
        variance = np.maximum(variance, (by_patient**2).sum())
    margin = stdtrit(np.inf if binary else freedom, 0.975) * np.sqrt(variance)
    table = pd.DataFrame({"value": weights, "low": weights - margin, "high": weights + margin})[1:]
    table = table.div(fitted["prepare"]["scale"].scale_[kept[1:]], axis=0).set_axis(X.columns[kept[1:]])
    return np.exp(table.clip(upper=700)) if binary else table, separated
