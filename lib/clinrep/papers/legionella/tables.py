"""The lesson's tables, from fitted searches and recorded studies."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.base import clone

from clinrep.cohort import Cohort
from clinrep.methods.perceptron import Perceptron
from clinrep.methods.perceptron.elimination import BackwardElimination, RotatedNetworks, rotate_jobs

TESTS = {
    ("mlp_validation_groups", "as_published"): "Validation groups",
    ("mlp", "as_published"): "Test, our reading",
    ("mlp", "other_reading"): "Test, kinder reading",
    ("mlp", "leak_free"): "Leak-free",
    ("mlp", "fresh_patients"): "Fresh patients",
}


def by_test(by_cohort: pd.DataFrame) -> pd.DataFrame:
    """Return a recorded study's scores for the network, with a column for each kind of test."""
    return by_cohort[list(TESTS)].set_axis(list(TESTS.values()), axis=1)


def winners(every_start: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return each rotation's best of its first `count` starts, from `RotatedNetworks.starts_`."""
    tried = every_start.groupby("rotation").head(count)
    return tried.loc[tried["validation"].groupby("rotation").idxmax()]


def four_groups(cohort: Cohort, dealt: np.ndarray) -> pd.DataFrame:
    """Return each group's rows with and without the outcome, and its dates if there are any."""
    group = pd.Series(np.array(list("ABCD"))[dealt], name="Group")
    split = cohort.patient_of_row.groupby([group, cohort.y.map({1: "With", 0: "Without"}).rename(None)])
    table = cohort.gate.counts(split.size().unstack(), split.nunique().unstack())
    if cohort.extras is None or "admitted" not in cohort.extras:
        return table
    months = cohort.extras["admitted"].groupby(group).agg(First="min", Last="max")
    return table.join(months.map(lambda date: f"{date:%b %Y}"))


def errors(network: Perceptron, X: pd.DataFrame, y: pd.Series, dealt: np.ndarray) -> pd.DataFrame:
    """Return a network's training and validation error at each iteration, averaged over the rotations."""
    histories = []
    for jobs in rotate_jobs(dealt):
        learns, checks = jobs == "training", jobs == "validation"
        histories.append(clone(network).fit(X[learns], y[learns], validation=(X[checks], y[checks])).history_)
    return pd.concat(histories).groupby("iteration").mean()


def ranks(searches: Sequence[BackwardElimination]) -> pd.DataFrame:
    """Return Table I: each input's rank in each experiment, starred if it is in the best subset."""
    columns = [
        {name: f"{rank}{' *' * (name in one.selected_)}" for rank, name in enumerate(one.ranking_, 1)}
        for one in searches
    ]
    return pd.DataFrame(columns, pd.RangeIndex(1, len(columns) + 1, name="Experiment")).T


def mean_areas(fitted: Sequence[RotatedNetworks], names: Sequence[object], title: str) -> pd.DataFrame:
    """Return the training, validation and test AUC of each of several fits, averaged over the rotations."""
    return pd.DataFrame([one.areas_.mean() for one in fitted], pd.Index(names, name=title))
