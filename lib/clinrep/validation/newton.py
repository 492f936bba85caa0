"""Logistic and linear regression on plain arrays, for the thousands of small fits that validation makes."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit


def with_intercept(X: ArrayLike) -> np.ndarray:
    """Return a design matrix: a column of ones, then the inputs."""
    return np.column_stack([np.ones(np.shape(X)[0]), X])


def fit_weights(
    design: np.ndarray,
    observed: np.ndarray,
    binary: bool,
    penalty: float = 0,
    start: np.ndarray | None = None,
    tolerance: float = 1e-6,
) -> np.ndarray:
    """Return the coefficients by Newton's method. The ridge `penalty` spares the first column."""
    weights = np.zeros(design.shape[1]) if start is None else start.copy()
    ridge, score = penalty * (np.arange(len(weights)) > 0), design @ weights
    for _ in range(50):
        errors, information = _errors_and_information(design, observed, score, binary)
        step = np.linalg.solve(information + np.diag(ridge), errors @ design - ridge * weights)
        change = design @ step
        largest = np.abs(change).max()
        share = min(1, 10 / (largest or 1)) if binary else 1  # a longer step could overshoot for good
        weights += share * step
        score += share * change
        if not binary or largest < np.sqrt(tolerance):  # the next step would be about its square
            break
    return weights


def intercept_for(share: float, log_odds: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return what to add to these log odds, for the average risk to be `share`."""
    reach = np.abs(log_odds).max() + 20
    return brentq(lambda shift: np.average(expit(log_odds + shift), weights=weights) - share, -reach, reach)


def influences(design: np.ndarray, observed: np.ndarray, binary: bool, weights: np.ndarray) -> np.ndarray:
    """Return each row's influence on each unpenalised coefficient."""
    errors, information = _errors_and_information(design, observed, design @ weights, binary)
    return (design * errors[:, None]) @ np.linalg.inv(information)


def _errors_and_information(
    design: np.ndarray, observed: np.ndarray, score: np.ndarray, binary: bool
) -> tuple[np.ndarray, np.ndarray]:
    fitted = expit(score) if binary else score
    weighted = design * np.sqrt(fitted * (1 - fitted))[:, None] if binary else design
    return observed - fitted, weighted.T @ weighted + 1e-9 * np.eye(design.shape[1])
