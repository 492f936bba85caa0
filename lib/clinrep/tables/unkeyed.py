"""Signs that patients repeat, in a table where their rows cannot be told apart.

Repeats do harm when a model can recognise a patient and recall her outcome. So the sign is that rows
with the same values agree on the outcome, while rows with nearly the same values do not.
"""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import pandas as pd

from clinrep.tables.keys import FEWEST_VALUES, Rows

SURE = 4  # standard errors, since many sets of columns are tried
ROWS_EACH = 20  # a category with more rows for each value may go with the outcome in any way
REMEDY = (
    "A model could score well just by recognising them. Set `patient_id` to a column that tells patients "
    "apart (add one to the export, or keep one row for each patient), or to none if no patient repeats."
)


def find(rows: Rows, X: pd.DataFrame, y: pd.Series, patients: pd.Series, categories: list[str]) -> list[str]:
    """Return the question to ask, if the patients found so far still seem to repeat."""
    places, once = rows.frame.columns.get_indexer(X.columns), ~patients.duplicated().to_numpy()
    ranks, sizes, y = np.asfortranarray(rows.ranks[once][:, places]), rows.sizes[places], y[once]
    outcome = y.rank(pct=True).to_numpy()
    answers = ranks[:, sizes < FEWEST_VALUES]
    surprise = _unexplained(outcome, ranks, answers)
    telling = (sizes >= FEWEST_VALUES) & ((X.dtypes != "category") | (sizes > len(y) / ROWS_EACH))
    remedy, agree = REMEDY, f"agree on {y.name!r} far more than rows with nearly the same"
    if shared := next(_remembered(ranks, surprise, telling & ~X.columns.isin(categories)), None):
        sign = f"rows with the same {' and '.join(map(repr, X.columns[shared]))} {agree}"
        remedy += " If that column holds codes for something else, list it in `categories`." * (
            len(shared) < 2
        )
    elif _remembered_answers(answers, surprise):
        sign = f"rows with the same answers and categories {agree}"
    elif _in_runs(ranks, outcome):
        sign = "the rows come in short runs that are alike"
    else:
        return []
    return [f"Patients seem to repeat: {sign}. {remedy}"]


def _unexplained(outcome: np.ndarray, ranks: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Take out what each input does by itself: a slope, or for answers a mean for each."""
    design = np.column_stack([np.ones(len(ranks)), ranks])
    slopes = np.linalg.lstsq(design.T @ design, design.T @ outcome)[0]
    return reduce(_centred, answers.T, outcome - design @ slopes)


def _centred(outcome: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    return outcome - (np.bincount(ranks + 1, outcome) / np.bincount(ranks + 1).clip(1))[ranks + 1]


def _remembered(ranks: np.ndarray, surprise: np.ndarray, telling: np.ndarray) -> Iterator[list[int]]:
    """Yield a measurement that shows the sign, alone or with other traits."""
    alone = {
        first: _evidence(ranks[:, first], 0, surprise, 0.5) for first in np.flatnonzero(telling).tolist()
    }
    for first in sorted(alone, key=alone.__getitem__, reverse=True)[:3]:
        values = ranks[:, first]
        # Round values may mark another kind of patient. So alone they prove nothing, and are taken out.
        counts = np.bincount(values[values >= 0])
        if alone[first] > SURE and np.diff(counts).std() < 1.5 * counts.mean():
            yield [first]
        left = _centred(surprise, values)
        shared, groups, best = [first], np.zeros_like(values, dtype=int), 1.0
        while best <= SURE and len(shared) < 5:
            tried = {
                other: _evidence(values, _split(groups, column), left, 0.2)
                for other, column in enumerate(ranks.T)
                if other not in shared and _evidence(values, groups, column, 0.2) > 2  # a trait shows it too
            }
            if max(tried.values(), default=0) < best + 0.3:
                break
            shared.append(max(tried, key=tried.__getitem__))
            groups, best = _split(groups, ranks[:, shared[-1]]), tried[shared[-1]]
        if best > SURE:
            yield shared


def _remembered_answers(ranks: np.ndarray, surprise: np.ndarray) -> bool:
    """Whether columns of few values show the sign together."""
    patterns = np.zeros(len(ranks), dtype=int)
    for column in ranks.T:
        patterns = pd.factorize(_split(patterns, column), sort=True)[0]
    return patterns.max() > len(ranks) / ROWS_EACH and _evidence(patterns, 0, surprise, 0.7) > SURE


def _split(groups: np.ndarray | int, ranks: np.ndarray) -> np.ndarray:
    return groups * (int(ranks.max()) + 2) + ranks + 1


def _evidence(ranks: np.ndarray, groups: np.ndarray | int, outcome: np.ndarray, least: float) -> float:
    """Say by how many standard errors neighbouring values differ in outcome, within groups. 0 if slightly."""
    width, outcome = ranks.max() + 2, outcome[ranks >= 0].astype(float)
    cells, labels = pd.factorize(_split(groups, ranks)[ranks >= 0], sort=True)
    count, total, squares = (np.bincount(cells, weights) for weights in (None, outcome, outcome**2))

    def excess(step: int) -> tuple[np.ndarray, np.ndarray]:
        """For each pair of cells, the sum of squares between them less what chance gives, and that."""
        one = np.flatnonzero(labels[:-step] // width == labels[step:] // width)
        one = one[count[one] + count[one + step] > 2]
        n, sums, spread = (each[one] + each[one + step] for each in (count, total, squares))
        between = total[one] ** 2 / count[one] + total[one + step] ** 2 / count[one + step] - sums**2 / n
        chance = (spread - sums**2 / n) / (n - 1)
        return np.minimum(between, 6 * chance) - chance, chance

    (near, chance), (further, _) = excess(1), excess(2)
    # A real effect goes on growing with the distance. Strangers differ alike at any distance.
    if not len(further) or near.sum() <= least * chance.sum() + 1e-9 or further.mean() > 1.5 * near.mean():
        return 0.0
    return float(near.sum() / np.sqrt(chance @ chance + near @ near / 4))  # no few pairs can suffice


def _in_runs(ranks: np.ndarray, outcome: np.ndarray) -> bool:
    """Whether three inputs and the outcome are alike in neighbouring rows. A sorted column is alike afar."""
    table = np.column_stack([ranks[:5000], outcome[:5000]])
    near, far = (abs(table - np.roll(table, lag, axis=0)) for lag in (1, np.clip(len(table) // 40, 6, 30)))
    chance = abs(table - np.random.default_rng(0).permutation(table)).mean(axis=0)
    sure = (far - near).sum(axis=0) > SURE * np.sqrt(((far - near) ** 2).sum(axis=0))
    alike = sure & (near.mean(axis=0) < 0.6 * far.mean(axis=0)) & (far.mean(axis=0) > 0.85 * chance)
    return bool(alike[:-1].sum() >= 3 and near[:, -1].mean() <= 0.85 * chance[-1])
