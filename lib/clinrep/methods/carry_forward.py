"""The forecast that needs no computer: the next measurement will equal the last."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin


class CarryForward(RegressorMixin, BaseEstimator):
    """Predict the named input, or the training outcomes' median where it is missing."""

    def __init__(self, previous: str) -> None:
        self.previous = previous

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        self.median_ = float(np.median(y))
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return X[self.previous].fillna(self.median_).to_numpy(dtype=float)
