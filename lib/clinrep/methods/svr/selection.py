"""Choose the inputs and the settings of a support vector regression by cross-validation."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.svm import SVR
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from clinrep.errors import FIT_MINUTES, InputError, refuse, too_long
from clinrep.methods.search.pattern import pattern_search
from clinrep.methods.search.subsets import PROCEDURES, SharedScores, search_subsets
from clinrep.methods.svr.folds import SVRFolds
from clinrep.validation.folds import make_folds

TUNING_DOUBLINGS = (-7, 3)  # how far pattern search may take each setting from its rule of thumb
MOST_ROWS = 10_000  # for libsvm's final fit
FEWEST_SEARCH_ROWS = 20


def rules_of_thumb(X: np.ndarray, y: np.ndarray) -> dict[str, float]:
    """Return Cherkassky and Ma's C (for a centred outcome) and epsilon, gauging noise by least squares."""
    rows, spread = len(y), float(np.std(y)) or 1.0
    design = np.column_stack([X, np.ones(rows)])
    weights, _, rank, _ = np.linalg.lstsq(design, y)
    noise = np.sqrt(np.sum((y - design @ weights) ** 2) / (rows - rank)) if rows > rank else spread
    return {"C": 3 * spread, "epsilon": float(3 * noise * np.sqrt(np.log(rows) / rows))}


def search_seconds(rows: int, inputs: int, *, kernel: str, folds: int, search_rows: int) -> float:
    """Return roughly how long one core takes to choose the inputs and settings, and to fit the model."""
    searched, subsets = min(rows, search_rows), inputs**2 + 200
    if kernel == "rbf":
        each = 3e-4 + searched**2 * (folds + 3 + searched / 200 + inputs / 50) * 1e-9
    else:
        each = folds * (searched * 1.5e-7 + inputs**3 * 4e-10)
    return subsets * each + rows**2 * 1e-7


@dataclass(eq=False, repr=False, kw_only=True)
class _SVRSearch(BaseEstimator):
    """A search by cross-validation, on a random `search_rows` of the rows if there are more."""

    kernel: Literal["linear", "rbf"] = "linear"
    folds: int = 5
    search_rows: int = 1000
    random_state: int = 0

    def _deal(self, X: np.ndarray, y: np.ndarray, groups: ArrayLike | None, effort: int = 1) -> SVRFolds:
        if self.search_rows < FEWEST_SEARCH_ROWS:
            raise InputError(f"`search_rows` must be at least {FEWEST_SEARCH_ROWS}.")
        refuse(too_long("This fit", len(y), "Use a sample.", MOST_ROWS, "rows"))
        seconds = search_seconds(*X.shape, kernel=self.kernel, folds=self.folds, search_rows=self.search_rows)
        remedy = "Lower `search_rows`, or give `X` fewer columns."
        refuse(too_long("This search", seconds / 60, remedy, FIT_MINUTES))
        rows = np.sort(np.random.default_rng(self.random_state).permutation(len(y))[: self.search_rows])
        groups = None if groups is None else np.asarray(groups)[rows]
        patients = len(rows) if groups is None else len(np.unique(groups))
        splits = make_folds(y[rows], min(self.folds, patients), 1, groups, self.random_state)
        return SVRFolds(X[rows], y[rows], splits, self.kernel, effort=effort)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class SVRSelector(SelectorMixin, _SVRSearch):
    """Run all four subset searches, and keep the subset with the least cross-validated absolute error.

    Inputs must be standardised. `fit` keeps each of its `groups` in one fold, and `steps()` lists every move.

    Parameters
    ----------
    kernel : "linear" or "rbf"
    folds : int
        Parts that the rows are dealt into, to score a subset.
    search_rows : int
        A longer table is searched on a random sample of this many rows.
    random_state : int

    Examples
    --------
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=["age", "dose", "noise"])
    >>> selector = SVRSelector().fit(X[["age", "dose"]], 3 * X["dose"] + X["noise"])
    >>> selector.steps().loc[0, ["procedure", "move", "input"]].tolist()
    ['forward', 'add', 'dose']
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        inputs, outcome = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        folds = self._deal(inputs, outcome, groups)
        settings = rules_of_thumb(folds.X, folds.y)
        score = SharedScores(lambda masks: -folds.error(masks, **settings))
        self.paths_ = {name: search_subsets(score, inputs.shape[1], name) for name in PROCEDURES}
        self.subsets_scored_ = len(score.known)
        self.support_ = max((path.best for path in self.paths_.values()), key=lambda step: step.score).mask
        return self

    def steps(self) -> pd.DataFrame:
        """Return a line for each step of each procedure: the move, the inputs then in, and their error."""
        names = [str(name) for name in getattr(self, "feature_names_in_", range(self.n_features_in_))]
        tables = {name.replace("_", " "): path.table(names) for name, path in self.paths_.items()}
        table = pd.concat(tables, names=["procedure"]).reset_index()
        return table.assign(error=-table["score"]).drop(columns="score")

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_


class TunedSVR(RegressorMixin, _SVRSearch):
    """libsvm's SVR, with settings that start at rules of thumb and are refined by pattern search.

    Inputs must be standardised. `search_` lists each move, and `svr_` is the final model.

    Parameters
    ----------
    kernel, folds, search_rows, random_state
        As for `SVRSelector`. The final model is fitted to every row.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 40)[:, None]
    >>> TunedSVR().fit(X, 10 + 3 * X[:, 0]).predict([[1]]).round().tolist()
    [13.0]
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        inputs, outcome = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        folds = self._deal(inputs, outcome, groups, effort=4)
        start = rules_of_thumb(folds.X, folds.y)
        if self.kernel == "rbf":
            start["gamma"] = 1 / inputs.shape[1]
        every_input = np.ones((1, inputs.shape[1]), dtype=bool)

        def settings(doublings: np.ndarray) -> dict[str, float]:
            return {name: float(start[name] * 2**power) for name, power in zip(start, doublings, strict=True)}

        path = pattern_search(
            lambda doublings: folds.error(every_input, **settings(doublings))[0],
            start=[0] * len(start),
            step=2,
            smallest_step=0.5,
            bounds=TUNING_DOUBLINGS,
            least_gain=5e-4 * folds.spread,  # a smaller gain may be the solver's own error
        )
        self.search_ = pd.DataFrame([settings(point) | {"error": error} for point, error in path])
        tolerance = 1e-3 * folds.spread  # libsvm's is in the outcome's units
        self.svr_ = SVR(kernel=self.kernel, tol=tolerance, **settings(path[-1][0])).fit(inputs, outcome)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        inputs = validate_data(self, X, reset=False)
        if self.kernel == "linear":  # libsvm would visit every support vector for every row
            return inputs @ self.svr_.coef_[0] + self.svr_.intercept_
        return self.svr_.predict(inputs)

    def settled(self) -> SVR:
        """Return an unfitted model that keeps the settings found."""
        return clone(self.svr_)
