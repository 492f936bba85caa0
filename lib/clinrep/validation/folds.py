"""Dealing patients into folds, and fitting a model that may deal its own."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from clinrep.errors import InputError

Split = tuple[np.ndarray, np.ndarray]


def is_continuous(y: ArrayLike) -> bool:
    """Tell a measurement from a binary or joint outcome."""
    values = np.asarray(y)
    return values.dtype.kind in "fiu" and not np.isin(values, (0, 1)).all()


def make_folds(
    y: ArrayLike, folds: int = 5, repeats: int = 1, groups: ArrayLike | None = None, seed: int = 0
) -> list[Split]:
    """Return (training rows, test rows) for each fold of each repeat.

    Binary and joint outcomes are spread evenly over the folds. Rows of one group stay together.
    """
    outcomes = pd.DataFrame(np.asarray(y))
    patients = len(outcomes) if groups is None else len(pd.unique(np.asarray(groups)))
    if not 2 <= folds <= patients:
        raise InputError(f"{patients} patients cannot be dealt into {folds} folds. Change `folds`.")
    strata = outcomes.groupby(list(outcomes)).ngroup().to_numpy()
    stratify = not is_continuous(y) and np.bincount(strata).max() >= folds
    if groups is None:
        splitter = StratifiedKFold if stratify else KFold
    else:
        splitter = StratifiedGroupKFold if stratify else GroupKFold
    state = np.random.RandomState(seed)
    with warnings.catch_warnings():
        # A rare pair of joint outcomes is still spread as evenly as it can be.
        warnings.filterwarnings("ignore", "The least populated class")
        return [
            split
            for _ in range(repeats)
            for split in splitter(folds, shuffle=True, random_state=state).split(strata, strata, groups)
        ]


def fit_model(model: Any, X: Any, y: Any, groups: ArrayLike | None = None) -> Any:
    """Fit a copy of the model, handing `groups` to each step whose `fit` asks for them."""
    keys = [] if groups is None else _group_arguments(model)
    return clone(model).fit(X, y, **dict.fromkeys(keys, np.asarray(groups)))


def _group_arguments(model: Any) -> list[str]:
    if isinstance(model, Pipeline):
        return [f"{name}__{key}" for name, step in model.steps for key in _group_arguments(step)]
    return ["groups"] if has_fit_parameter(model, "groups") else []
