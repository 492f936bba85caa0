"""Fit on some patients, predict for others."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from clinrep.validation.folds import Split, fit_model, is_continuous


@dataclass(frozen=True, repr=False)
class Validation:
    """Predictions for held-out rows.

    `predictions` has a line per fold, row and outcome: fold, row, patient, outcome, observed,
    predicted (a probability or a value) and, unless the outcome is continuous, called (0 or 1).
    """

    predictions: pd.DataFrame
    selected: list[Any] = field(default_factory=list)  # what `inspect` returned for each fold
    widening: float = 1.0  # multiplies each variance, to allow for the model being refitted

    def __repr__(self) -> str:
        return f"<Validation: {self.predictions['row'].nunique()} rows predicted>"

    def of(self, outcome: str | None = None) -> pd.DataFrame:
        """Return the predictions for one outcome, which need not be named if it is the only one."""
        names = list(self.predictions["outcome"].unique())
        if outcome is None and len(names) == 1:
            return self.predictions
        if outcome not in names:
            raise ValueError(f"Name one of the outcomes: {names}.")
        return self.predictions[self.predictions["outcome"] == outcome]


def parallel_map(function: Callable, items: Iterable, n_jobs: int = 1, label: str = "Working") -> list:
    """Apply a function to each item, in order, with a progress bar for work that takes a while."""
    jobs = [delayed(_on_one_thread)(function, item) for item in items]
    results = Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
    return list(tqdm(results, desc=label, total=len(jobs), delay=1, leave=False))


_thread_pools = cache(ThreadpoolController)


def _on_one_thread(function: Callable, item: Any) -> Any:
    # Threaded sums round differently, which would make results depend on n_jobs.
    with _thread_pools().limit(limits=1):
        return function(item)


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    splits: Sequence[Split],
    groups: ArrayLike | None = None,
    n_jobs: int = 1,
    inspect: Callable[[Any], Any] | None = None,
) -> Validation:
    """Refit the whole model on each split's training rows, and predict its test rows.

    `inspect` is called on each fitted copy, to keep what that fold selected.
    """
    codes = None if groups is None else pd.factorize(np.asarray(groups))[0]
    continuous = is_continuous(y)

    def run_fold(split: Split) -> tuple[tuple[np.ndarray, np.ndarray | None], Any]:
        train, test = split
        inner_groups = None if codes is None else codes[train]
        fitted = fit_model(model, take_rows(X, train), take_rows(y, train), inner_groups)
        return _predict(fitted, take_rows(X, test), continuous), inspect(fitted) if inspect else None

    results = parallel_map(run_fold, splits, n_jobs, "Cross-validating")
    rows = np.concatenate([test for _, test in splits])
    predicted, called = zip(*(predictions for predictions, _ in results), strict=True)
    table = tabulate(
        take_rows(y, rows),
        np.concatenate(predicted),
        None if continuous else np.concatenate(called),
        groups=rows if codes is None else codes[rows],
        folds=np.repeat(np.arange(len(splits)), [len(test) for _, test in splits]),
        rows=rows,
    ).predictions
    # Nadeau and Bengio's correction: folds share training rows, so their errors move together.
    widening = 1 + len(np.unique(rows)) / np.mean([len(train) for train, _ in splits])
    return Validation(table, [selected for _, selected in results] if inspect else [], float(widening))


def evaluate(fitted: Any, X: Any, y: Any, groups: ArrayLike | None = None) -> Validation:
    """Predict for other patients with a model that is already fitted."""
    return tabulate(y, *_predict(fitted, X, not hasattr(fitted, "predict_proba")), groups=groups)


def tabulate(
    y: Any,
    predicted: ArrayLike,
    called: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    folds: ArrayLike = 0,
    rows: ArrayLike | None = None,
) -> Validation:
    """Wrap predictions made elsewhere. A binary outcome is called at 0.5 unless `called` is given."""
    outcomes = pd.DataFrame(y)
    values = np.asarray(predicted, dtype=float).reshape(outcomes.shape)
    if not np.isfinite(values).all():
        raise ValueError(f"The model gave no prediction for {(~np.isfinite(values)).sum()} rows.")
    if called is None and not is_continuous(outcomes):
        called = values > 0.5
    positions = np.arange(len(outcomes)) if rows is None else np.asarray(rows)
    patients = positions if groups is None else pd.factorize(np.asarray(groups), sort=True)[0]
    parts = []
    for column, name in enumerate(outcomes):
        part = pd.DataFrame({"fold": folds, "row": positions, "patient": patients, "outcome": str(name)})
        part["observed"] = outcomes[name].to_numpy(dtype=float if called is None else int)
        part["predicted"] = values[:, column]
        if called is not None:
            part["called"] = np.asarray(called, dtype=int).reshape(outcomes.shape)[:, column]
        parts.append(part)
    return Validation(pd.concat(parts, ignore_index=True))


def _predict(fitted: Any, X: Any, continuous: bool) -> tuple[np.ndarray, np.ndarray | None]:
    answers = np.asarray(fitted.predict(X))
    if continuous:
        return answers, None
    probabilities = fitted.predict_proba(X)
    if isinstance(probabilities, list):  # scikit-learn's form for several outcomes
        return np.column_stack(
            [_event_column(p, answers[:, i]) for i, p in enumerate(probabilities)]
        ), answers
    probabilities = np.asarray(probabilities)
    return (probabilities if answers.ndim == 2 else _event_column(probabilities, answers)), answers


def _event_column(probabilities: np.ndarray, answers: np.ndarray) -> np.ndarray:
    # A model that met one class in training has one column, for the class it always answers.
    return probabilities[:, 1] if probabilities.shape[1] == 2 else answers.astype(float)


def selection_frequency(validation: Validation) -> pd.Series:
    """Return the share of folds that selected each name, where `inspect` returned lists of names."""
    counts = pd.Series([name for names in validation.selected for name in names]).value_counts()
    shares = counts.sort_index() / len(validation.selected)
    return shares.sort_values(ascending=False, kind="stable").rename("share of folds")
