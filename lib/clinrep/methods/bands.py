"""Measurements as categories, for methods that can only count."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data


class Bands(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Number each column's bands, cut at the training rows' quantiles. A gap gets the band -1.

    Unlike KBinsDiscretizer, it keeps a rare 0/1 input, which its quantiles would merge into one band.
    """

    def __init__(self, bands: int = 4) -> None:
        self.bands = bands

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, ensure_all_finite="allow-nan")
        self.cuts_ = [self._cuts(column[~np.isnan(column)]) for column in X.T]
        return self

    def _cuts(self, values: np.ndarray) -> np.ndarray:
        distinct = np.unique(values)
        few = len(distinct) <= self.bands
        return np.unique(distinct if few else np.quantile(values, np.arange(1, self.bands) / self.bands))

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, ensure_all_finite="allow-nan", reset=False)
        bands = [np.searchsorted(cuts, column) for cuts, column in zip(self.cuts_, X.T, strict=True)]
        return np.where(np.isnan(X), -1, np.column_stack(bands))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = []
        return tags
