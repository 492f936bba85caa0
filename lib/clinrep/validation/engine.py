"""Fit on some patients, predict for others."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from joblib import cpu_count
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from clinrep.cohort import as_events, patient_codes, task_of
from clinrep.errors import InputError
from clinrep.validation.folds import Split, fit_model

Inspector = Callable[[Any], object]  # given a fitted model of any kind
Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True, repr=False)
class Validation:
    """Predictions for held-out rows.

    `predictions` has a line per fold, row and outcome: fold, row, patient, outcome, observed,
    predicted (a probability or a value) and, unless the outcome is continuous, called (0 or 1).
    """

    predictions: pd.DataFrame
    selected: list[Any] = field(default_factory=list)  # what `inspect` returned for each fold
    widening: float = 1.0  # allows for refitting, where there is no second round to measure it by

    def __repr__(self) -> str:
        return f"<Validation: {self.predictions['row'].nunique()} rows predicted>"

    def for_outcome(self, outcome: str | None = None) -> pd.DataFrame:
        """Return the predictions for one outcome, which need not be named if it is the only one."""
        names = list(self.predictions["outcome"].unique())
        if outcome is None and len(names) == 1:
            return self.predictions
        if outcome not in names:
            raise ValueError(f"Name one of the outcomes: {names}.")
        return self.predictions[self.predictions["outcome"] == outcome]

    def at_threshold(self, threshold: float) -> Self:
        """Return these predictions with everyone flagged whose risk is at least `threshold`."""
        flagged = self.predictions["predicted"] >= threshold
        return replace(self, predictions=self.predictions.assign(called=flagged.astype(int)))

    def reversed(self) -> Self:
        """Return these predictions as predictions of not having the event."""
        turned = 1 - self.predictions[["observed", "predicted", "called"]]
        return replace(self, predictions=self.predictions.assign(**turned))

    def first_round(self) -> Self:
        """Return each row's first prediction alone."""
        return replace(self, predictions=self.predictions.drop_duplicates(["outcome", "row"]))


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int = 1, label: str = "Working"
) -> list[Result]:
    """Apply a function to each item, in order, with a progress bar for work that takes a while.

    Parameters
    ----------
    function, items
        What to do, and what to do it to.
    n_jobs : int
        Cores to use. The results do not depend on it.
    label : str
        The bar's name.

    Examples
    --------
    >>> parallel_map(abs, [-1, 2])
    [1, 2]
    """
    jobs = [delayed(_on_one_thread)(function, item) for item in items]
    workers = min(n_jobs, cpu_count())  # more would gain nothing, and each takes memory
    results = Parallel(n_jobs=workers, return_as="generator")(jobs)
    stream = sys.stdout if "ipykernel" in sys.modules else None  # Jupyter leaves a red box for stderr
    return list(tqdm(results, desc=label, total=len(jobs), delay=1, leave=False, file=stream))


_thread_pools = cache(ThreadpoolController)


def _on_one_thread(function: Callable[[Item], Result], item: Item) -> Result:
    # Threaded sums round differently, which would make results depend on n_jobs.
    with _thread_pools().limit(limits=1):
        return function(item)


def cross_validate(
    model: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    splits: Sequence[Split],
    groups: ArrayLike | None = None,
    n_jobs: int = 1,
    inspect: Inspector | None = None,
) -> Validation:
    """Refit the whole model on each split's training rows, and predict its test rows.

    Parameters
    ----------
    model : estimator or pipeline
        Every step that learns from the data belongs inside it.
    X, y : array-like
        The inputs and the outcome. An outcome with two values of any kind is binary.
    splits : list
        From `make_folds`.
    groups : array-like, optional
        Each row's patient.
    n_jobs : int
        Cores to use. The results do not depend on it.
    inspect : callable, optional
        Called on each fitted copy. What it returns is kept in the result's `selected`.

    Examples
    --------
    >>> from clinrep import baseline, make_folds
    >>> X, y = [[0]] * 20, ["No", "Yes"] * 10
    >>> cross_validate(baseline(y), X, y, make_folds(y))
    <Validation: 20 rows predicted>
    """
    continuous = task_of(y) == "continuous"
    observed = pd.DataFrame(y) if continuous else pd.DataFrame(y).apply(as_events)
    y, patients = observed.squeeze(axis=1), patient_codes(len(observed), groups)

    def run_fold(split: Split) -> tuple[tuple[np.ndarray, np.ndarray | None], object]:
        train, test = split
        inner_groups = None if groups is None else patients[train]
        fitted = fit_model(model, take_rows(X, train), take_rows(y, train), inner_groups)
        return _predict(fitted, take_rows(X, test), continuous), inspect(fitted) if inspect else None

    results = parallel_map(run_fold, splits, n_jobs, "Cross-validating")
    rows = np.concatenate([test for _, test in splits])
    predicted, called = zip(*(predictions for predictions, _ in results), strict=True)
    folds = np.repeat(np.arange(len(splits)), [len(test) for _, test in splits])
    places = pd.DataFrame({"fold": folds, "row": rows, "patient": patients[rows]})
    calls = None if continuous else np.concatenate(called)
    table = _lines(places, observed.iloc[rows], np.concatenate(predicted), calls)
    # Nadeau and Bengio's correction: folds share training rows, so their errors move together.
    widening = 1 + len(np.unique(rows)) / np.mean([len(train) for train, _ in splits])
    return Validation(table, [selected for _, selected in results] if inspect else [], float(widening))


def evaluate(
    fitted: BaseEstimator, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None
) -> Validation:
    """Predict for other patients with a model that is already fitted.

    Parameters
    ----------
    fitted : estimator or pipeline
        It must not have seen these patients.
    X, y, groups : array-like
        Their inputs, their outcome and, if they repeat, each row's patient.

    Examples
    --------
    >>> from clinrep import baseline, fit_model
    >>> fitted = fit_model(baseline([0, 1]), [[0], [0]], [0, 1])
    >>> evaluate(fitted, [[0]] * 4, [0, 1, 1, 1])
    <Validation: 4 rows predicted>
    """
    observed, continuous = pd.DataFrame(y), not hasattr(fitted, "predict_proba")
    predicted, called = _predict(fitted, X, continuous)
    if called is not None and not observed.isin([0, 1]).all(axis=None):
        classes = np.unique(fitted.classes_)
        if len(classes) != 2 or not observed.isin(list(classes)).all(axis=None):
            raise InputError("These outcomes have gaps, or are not the two values that the model learned.")
        observed, called = observed == classes[1], called == classes[1]
    return Validation(_lines(_places(len(observed), groups), observed, predicted, called))


def tabulate(
    y: ArrayLike,
    predicted: ArrayLike,
    called: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    folds: ArrayLike = 0,
) -> Validation:
    """Wrap predictions that were made elsewhere, so that they can be measured.

    Parameters
    ----------
    y : array-like
        What happened.
    predicted : array-like
        Risks from 0 to 1, or forecasts of a measurement. Points and percentages are refused.
    called : array-like, optional
        Who was flagged. By default, those whose risk is above 0.5.
    groups, folds : array-like, optional
        Each row's patient, and the fold that it was tested in.

    Examples
    --------
    >>> tabulate(["No", "Yes", "Yes"], [0.1, 0.4, 0.8]).predictions["called"].tolist()
    [0, 0, 1]
    """
    observed, values = pd.DataFrame(y), np.asarray(predicted, dtype=float)
    if task_of(observed) != "continuous":
        observed, called = observed.apply(as_events), values > 0.5 if called is None else called
    return Validation(_lines(_places(len(observed), groups).assign(fold=folds), observed, values, called))


def _places(rows: int, groups: ArrayLike | None) -> pd.DataFrame:
    return pd.DataFrame({"fold": 0, "row": np.arange(rows), "patient": patient_codes(rows, groups)})


def _lines(
    places: pd.DataFrame, observed: pd.DataFrame, predicted: np.ndarray, called: ArrayLike | None
) -> pd.DataFrame:
    values = predicted.astype(float).reshape(observed.shape)
    if not np.isfinite(values).all():
        raise InputError(f"The model gave no prediction for {(~np.isfinite(values)).sum()} rows.")
    if called is not None and not (values.min() >= 0 and values.max() <= 1):
        raise InputError("Risks run from 0 to 1, and these do not. Are they points, or percentages?")
    parts = []
    for column, (name, happened) in enumerate(observed.items()):
        part = places.assign(outcome=str(name), observed=happened.to_numpy(float if called is None else int))
        part["predicted"] = values[:, column]
        if called is not None:
            part["called"] = np.asarray(called, dtype=int).reshape(observed.shape)[:, column]
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def _predict(fitted: BaseEstimator, X: ArrayLike, continuous: bool) -> tuple[np.ndarray, np.ndarray | None]:
    answers = np.asarray(fitted.predict(X))
    if continuous:
        return answers, None
    probabilities = fitted.predict_proba(X)
    if isinstance(probabilities, list):  # scikit-learn's form for several outcomes
        risks = [_event_column(each, answers[:, i]) for i, each in enumerate(probabilities)]
        return np.column_stack(risks), answers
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
