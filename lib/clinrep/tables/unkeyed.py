"""Signs that patients repeat, in a table where their rows cannot be told apart.

Repeats do harm when a model can recognise a patient and recall her outcome. So the sign is that rows
with the same values agree on the outcome, while rows with nearly the same values do not.
"""

from functools import reduce

import numpy as np
import pandas as pd

from clinrep.tables.keys import FEWEST_VALUES, MOST_VISITS, Rows
from clinrep.tables.roles import FEWEST_PEOPLE, may_name_people

SURE = 4  # standard errors, since many sets of columns are tried
ASSUMED = "No patient was found to repeat, so each row is taken to be another patient."
REMEDY = (
    "A model could score well just by recognising them. Set `patient_id` to a column that tells patients "
    "apart (add one to each export, or keep one row for each patient), or to none if no patient repeats."
)
CODES = " If that column holds codes for something else, list it in `categories`."


def find(rows: Rows, X: pd.DataFrame, y: pd.Series, patients: pd.Series, categories: list[str]) -> list[str]:
    """Return the question to ask, if the patients found so far still seem to repeat. `y` is ranked."""
    places, once = rows.frame.columns.get_indexer(X.columns), ~patients.duplicated().to_numpy()
    ranks, sizes = np.asfortranarray(rows.ranks[once][:, places]), rows.sizes[places]
    outcome, unlisted = y[once].to_numpy(), ~X.columns.isin(categories)
    rows_each, many = len(outcome) / sizes.clip(1), sizes >= FEWEST_VALUES

    for place in np.flatnonzero(unlisted & (sizes >= FEWEST_PEOPLE) & (rows_each < 50)):
        if may_name_people(rows.values[name := X.columns[place]]) and _differ_by(ranks[:, place], outcome):
            return [
                f"Column {name!r} may name the patients, and it goes with {y.name!r}. If it names them, "
                "set `patient_id` to it. If not, list it in `categories`."
            ]

    surprise, measured = _unexplained(outcome, ranks, sizes), many & (X.dtypes != "category").to_numpy()
    remedy, agree = REMEDY, f"agree on {y.name!r} far more than rows with nearly the same"
    telling = unlisted & (measured | (many & (rows_each < MOST_VISITS)))
    if shared := _remembered(ranks, surprise, telling):
        sign = f"rows with the same {' and '.join(map(repr, X.columns[shared]))} {agree}"
        remedy += CODES if len(shared) == 1 else ""
    elif _remembered_answers(ranks[:, ~many], surprise):
        sign = f"rows with the same answers and categories {agree}"
    elif measured.sum() > 1 and _recalled_by_nearest(ranks, outcome, surprise):
        sign = f"each row has a look-alike or two, which share its {y.name!r} far more than similar rows do"
    else:
        return []
    return [f"Patients seem to repeat: {sign}. {remedy}"]


def _unexplained(outcome: np.ndarray, ranks: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Take out what each input does by itself: a slope, and a bend or a mean for each of a few answers."""
    shares = ranks / sizes.clip(1)
    design = np.column_stack([np.ones(len(ranks)), shares, shares[:, sizes >= FEWEST_VALUES] ** 2])
    slopes = np.linalg.lstsq(design.T @ design, design.T @ outcome)[0]
    return reduce(_centred, ranks.T[sizes < FEWEST_VALUES], outcome - design @ slopes)


def _centred(outcome: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    return outcome - (np.bincount(ranks + 1, outcome) / np.bincount(ranks + 1).clip(1))[ranks + 1]


def _differ_by(ranks: np.ndarray, outcome: np.ndarray) -> bool:
    """Whether the values explain more of the outcome than so many would by chance."""
    explained, chance = len(outcome) * (outcome.var() - _centred(outcome, ranks).var()), len(np.unique(ranks))
    return bool(explained > outcome.var() * (chance + SURE * np.sqrt(2 * chance)))


def _remembered(ranks: np.ndarray, surprise: np.ndarray, telling: np.ndarray) -> list[int]:
    """Return a measurement that shows the sign, alone or with other traits. Empty if none does."""
    alone = {
        first: _evidence(ranks[:, first], 0, surprise, 0.5) for first in np.flatnonzero(telling).tolist()
    }
    for first in sorted(alone, key=alone.__getitem__, reverse=True)[:3]:
        values = ranks[:, first]
        # Round values may mark another kind of patient. So alone they prove nothing, and are taken out.
        counts = np.bincount(values[values >= 0])
        unrounded = len(counts) > 2 * FEWEST_VALUES and np.diff(counts).std() < 1.5 * counts.mean()
        if alone[first] > SURE and unrounded:
            return [first]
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
            return shared
    return []


def _remembered_answers(ranks: np.ndarray, surprise: np.ndarray) -> bool:
    """Whether columns of few values show the sign together."""
    patterns = np.zeros(len(ranks), dtype=int)
    for column in ranks.T:
        patterns = pd.factorize(_split(patterns, column), sort=True)[0]
    return patterns.max() > len(ranks) / MOST_VISITS and _evidence(patterns, 0, surprise, 0.7) > SURE


def _split(groups: np.ndarray | int, ranks: np.ndarray) -> np.ndarray:
    return groups * (int(ranks.max()) + 2) + ranks + 1


def _evidence(ranks: np.ndarray, groups: np.ndarray | int, outcome: np.ndarray, least: float) -> float:
    """Say by how many standard errors neighbouring values differ in outcome, within groups. 0 if slightly."""
    width, known = ranks.max() + 2, ranks >= 0
    outcome = outcome[known].astype(float)
    cells, labels = pd.factorize(_split(groups, ranks)[known], sort=True)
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


def _recalled_by_nearest(ranks: np.ndarray, outcome: np.ndarray, surprise: np.ndarray) -> bool:
    """Whether the closest pairs of rows agree on the outcome, and their 20th to 40th neighbours do not."""
    # Equal rows would all have the same neighbours, and count the same evidence many times.
    order = np.random.default_rng(0).permutation(np.flatnonzero(~pd.DataFrame(ranks).duplicated()))
    if len(order) < 50 or surprise.var() < 0.5 * outcome.var():  # a curve does as much
        return False
    outcome, surprise = outcome[order], surprise[order]
    neighbours, distances = _neighbours(ranks[order])
    rows, half = np.arange(len(neighbours))[:, None], neighbours.shape[1] // 2
    near, far = neighbours[:, :5], neighbours[:, half:]
    if ((outcome[far] - outcome[rows]) ** 2).mean() <= 1.75 * outcome[rows].var():  # strangers give 2
        return False
    agreement = surprise[rows] * (surprise[near] - surprise[far].mean(axis=1, keepdims=True))
    apart = distances[:, :5] / distances[:, half:].mean(axis=1, keepdims=True)
    pairs = pd.Series((np.minimum(rows, near) * len(order) + np.maximum(rows, near)).ravel())
    # Perhaps only a few patients came back, so add up the evidence from the closest pair outwards.
    closest_first = pairs.iloc[apart.argsort(axis=None, kind="stable")].drop_duplicates().index
    evidence = agreement.ravel()[closest_first]
    # Until a pair holds a rare event, the evidence seems far steadier than it is.
    variance = np.maximum((evidence**2).cumsum(), surprise.var() ** 2 * np.arange(1, len(evidence) + 1))
    return bool((evidence.cumsum() > SURE * np.sqrt(variance)).any())


def _neighbours(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first rows' 40 nearest neighbours in order, and the squared distances to them."""
    points = ((ranks - ranks.mean(axis=0)) / (ranks.std(axis=0) + 1e-9)).astype("float32")
    lengths, reach = (points**2).sum(axis=1), min(40, len(points) // 6)
    asked = min(len(points), 2000 if len(points) < 30_000 else 300)
    neighbours, distances = np.empty((asked, reach), dtype=int), np.empty((asked, reach))
    for block in np.array_split(np.arange(asked), asked // 25):
        for row, to_all in zip(block, lengths - 2 * points[block] @ points.T, strict=True):
            to_all[row] = np.inf
            closest = np.argpartition(to_all, reach)[:reach]
            neighbours[row] = closest[to_all[closest].argsort()]
            distances[row] = to_all[neighbours[row]] + lengths[row]
    return neighbours, distances.clip(1e-6)
