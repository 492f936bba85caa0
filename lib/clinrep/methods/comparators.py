"""What every paper's model is held against, and the preparation that they all share."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, RidgeCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from clinrep.validation.folds import is_continuous, make_folds

# scikit-learn 1.10 replaces C with alpha = 1 / C, and Python 3.11 cannot install it.
_HAS_ALPHA = "alpha" in LogisticRegression().get_params()
_CS = np.logspace(-3, 1, 9)
_PENALTIES = {"alphas": 1 / _CS} if _HAS_ALPHA else {"Cs": _CS, "use_legacy_attributes": False}


def encode(X: pd.DataFrame) -> pd.DataFrame:
    """Give each category but the first a 0/1 column, named "input: level". Gaps stay gaps.

    The levels come from the columns' types, so nothing is learned and nothing can leak.
    """
    columns = {}
    for name, values in X.items():
        if not isinstance(values.dtype, pd.CategoricalDtype):
            columns[str(name)] = values.to_numpy(dtype=float, na_value=np.nan)
            continue
        codes = values.cat.codes.to_numpy()
        for code, level in enumerate(values.cat.categories[1:], start=1):
            columns[f"{name}: {level}"] = np.where(codes < 0, np.nan, codes == code)
    return pd.DataFrame(columns, index=X.index)


def prepare() -> Pipeline:
    """Encode categories, fill gaps with the training median, and put all inputs on one scale."""
    fill = SimpleImputer(strategy="median", keep_empty_features=True).set_output(transform="pandas")
    scale = StandardScaler().set_output(transform="pandas")
    return Pipeline([("encode", FunctionTransformer(encode)), ("fill", fill), ("scale", scale)])


def baseline(y: ArrayLike) -> BaseEstimator:
    """The do-nothing model: everyone gets the training patients' overall risk, or their median."""
    return DummyRegressor(strategy="median") if is_continuous(y) else DummyClassifier(strategy="prior")


def plain_logistic() -> LogisticRegression:
    """Logistic regression with just enough penalty to stay finite when the classes separate."""
    return LogisticRegression(max_iter=5000, **({"alpha": 1e-4} if _HAS_ALPHA else {"C": 1e4}))


def penalised_regression(y: ArrayLike, seed: int = 0) -> Pipeline:
    """Ridge regression on prepared inputs, with its penalty chosen by an inner cross-validation."""
    model = _RidgeLinear(seed) if is_continuous(y) else _RidgeLogistic(seed)
    return Pipeline([("prepare", prepare()), ("regression", model)])


class _RidgeLinear(RegressorMixin, BaseEstimator):
    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Self:
        # With one row a patient, RidgeCV's own leave-one-out is exact and far quicker.
        folds = (
            None if groups is None else make_folds(y, min(5, len(np.unique(groups))), 1, groups, self.seed)
        )
        search = RidgeCV(np.logspace(-1, 4, 11), cv=folds, scoring="neg_mean_squared_error")
        self.model_ = search.fit(np.asarray(X), np.asarray(y))
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.model_.predict(np.asarray(X))


class _RidgeLogistic(ClassifierMixin, BaseEstimator):
    """One ridge logistic regression for each outcome."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Self:
        outcomes = np.asarray(y).reshape(len(X), -1).T
        with warnings.catch_warnings():
            # Newton's method can start at the optimum; scikit-learn says so, and finishes with L-BFGS.
            warnings.filterwarnings("ignore", "Line search of Newton solver")
            self.models_ = [self._choose(outcome, groups).fit(np.asarray(X), outcome) for outcome in outcomes]
        self.classes_ = np.array([0, 1])
        return self

    def _choose(self, y: np.ndarray, groups: ArrayLike | None) -> BaseEstimator:
        if y.min() == y.max():
            return DummyClassifier()
        patients = len(y) if groups is None else len(np.unique(groups))
        folds = make_folds(y, min(5, patients), 1, groups, self.seed)
        usable = [split for split in folds if all(np.ptp(y[rows]) for rows in split)]
        if not usable:  # too few events to choose a penalty from
            return LogisticRegression()
        return LogisticRegressionCV(
            l1_ratios=(0,), cv=usable, scoring="neg_log_loss", solver="newton-cholesky", **_PENALTIES
        )

    def predict_proba(self, X: Any) -> np.ndarray | list[np.ndarray]:
        each = [model.predict_proba(np.asarray(X)) for model in self.models_]
        return each if len(each) > 1 else each[0]

    def predict(self, X: Any) -> np.ndarray:
        each = np.column_stack([model.predict(np.asarray(X)) for model in self.models_])
        return each if len(self.models_) > 1 else each[:, 0]
