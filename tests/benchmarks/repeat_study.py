"""How often repeat visits with no key get past the reader, and how much they then flatter a model.

Usage: python tests/benchmarks/repeat_study.py [TABLES] [FIRST_SEED]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GroupKFold, cross_val_score

from clinrep import read_cohort
from clinrep.errors import InputError


def invent(rng, repeating):
    """Return a table of random size and make, whose index tells whose row each is."""
    count = int(np.exp(rng.uniform(np.log(100), np.log(3000))))
    visits = 1 + rng.poisson(rng.choice([0.3, 1, 3, 6]) * repeating, count)
    who = np.repeat(np.arange(count), visits)
    columns = {"age": rng.normal(62, 14, count)[who] + rng.choice([0, 2]) * rng.random(len(who))}
    for number in range(rng.integers(0, 6)):
        columns[f"answer{number}"] = (rng.random(count) < rng.uniform(0.1, 0.5))[who]
    for number in range(rng.integers(1, 9)):
        drift = rng.choice([0, 0.15, 0.5, 1, 3], p=[0.1, 0.2, 0.3, 0.2, 0.2])
        level = (rng.normal(size=count)[who] + drift * rng.normal(size=len(who))) / np.hypot(1, drift)
        columns[f"level{number}"] = 150 + level * rng.choice([6, 20])
    table = pd.DataFrame(columns, who).astype(float).round()
    own_risk = 1.5 * rng.normal(size=count)[who] + rng.choice([0, 0.05]) * (table["age"] - 62)
    luck = (
        rng.random(count)[who] if rng.random() < 0.5 else rng.random(len(who))
    )  # the patient's or the visit's
    table["died"] = (luck < expit(own_risk - rng.choice([0, 2]))).astype(int)
    return table.sample(frac=1, random_state=0)


def auc(cohort, groups):
    trees = HistGradientBoostingClassifier(learning_rate=0.05, max_depth=3, early_stopping=False)
    folds = GroupKFold(5, shuffle=True, random_state=0)
    return np.nanmean(cross_val_score(trees, cohort.X, cohort.y, groups=groups, cv=folds, scoring="roc_auc"))


def trial(seed, repeating, path):
    table = invent(np.random.default_rng(seed), repeating)
    table.to_csv(path, index=False)
    try:
        cohort = read_cohort(path, outcome="died")
    except InputError as error:
        if "seem to repeat" not in str(error):
            return {"repeating": repeating, "found": "another refusal", "lift": np.nan}
        cohort, found = (
            read_cohort(path, outcome="died", patient_id="none", predictors=list(table)[:-1]),
            "asked",
        )
    else:
        found = "passed" if cohort.groups is None else "grouped"
    lift = auc(cohort, cohort.patient_of_row) - auc(cohort, table.index) if repeating else np.nan
    return {"repeating": repeating, "found": found, "lift": lift}


if __name__ == "__main__":
    tables, first = (int(word) for word in [*sys.argv[1:], *["200", "0"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as folder:
        path, seeds = Path(folder) / "table.csv", range(first, first + tables)
        trials = pd.DataFrame(trial(seed, repeating, path) for seed in seeds for repeating in (True, False))
    print(
        "The lift is gradient boosting's AUC on the folds as read, less that with true patients kept apart."
    )
    lifts = trials.groupby(["repeating", "found"])["lift"]
    print(lifts.describe(percentiles=[0.5, 0.9]).assign(count=lifts.size()).round(3))
