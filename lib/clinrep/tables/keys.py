"""Find the rows that belong to one patient, from what the rows agree on."""

from collections.abc import Collection
from itertools import chain, combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype

from clinrep.tables import headings, roles
from clinrep.tables.headings import hints

FEWEST_VALUES = 15  # with fewer, a key needs more evidence, since categories have so few too
MOST_VISITS = 20  # with more rows for each value, a column is more likely a category
CODE = r"\pL{0,10}[-_ #]?\d{3,}[-\w]*"  # P0042
PAIRS = 1000


def number_patients(key: pd.Series) -> pd.Series:
    """Number the patients in order of appearance. Each blank is a new patient."""
    codes = np.where(key.isna(), -1 - np.arange(len(key)), pd.factorize(key)[0])
    return pd.Series(pd.factorize(codes)[0], key.index, name="patient")


def well_filled(known: np.ndarray) -> np.ndarray:
    """Mark the rows that may be copies. Those that are mostly blank match for that reason."""
    filled = known.sum(axis=1)
    return filled > np.median(filled) / 2


class Rows:
    """A table's values as ranks, for asking which rows are alike."""

    def __init__(self, frame: pd.DataFrame, outcomes: list[str]) -> None:
        self.frame = frame
        ranks, values = zip(*(pd.factorize(frame[name], sort=True) for name in frame), strict=True)
        self.values = {name: pd.Series(each, name=name) for name, each in zip(frame, values, strict=True)}
        self.ranks = np.array(ranks, dtype="int32").T  # a gap is -1
        self.sizes = np.array([len(each) for each in values])
        self.numeric = np.array([is_numeric_dtype(kind) for kind in frame.dtypes])
        self.measured = self.numeric & (self.sizes >= FEWEST_VALUES)
        self.is_outcome = frame.columns.isin(outcomes)
        self.is_sex = np.array([_is_sex(each) for each in self.values.values()])

    def key(self, candidates: Collection[str], patients: pd.Series) -> str | None:
        """Return the column that joins some of these patients into one, if any does."""
        found, rows = None, np.random.default_rng(0).permutation(np.flatnonzero(~patients.duplicated()))
        columns = [self.values[name] for name in candidates if len(self.values[name]) > 2]
        # From the finest to the coarsest, on a row for each: visits, and then the patients that they share.
        for values in sorted(columns, key=_precedence, reverse=True):
            place = list(self.values).index(values.name)
            if self.numeric[place] and not roles.is_whole(values):
                continue
            ranks = self.ranks[rows, place]
            repeats = pd.Series(ranks).duplicated().to_numpy() & (ranks >= 0)
            if repeats.any() and roles.names_a_patient(values):
                return str(values.name)
            if repeats.any() and self._is_key(place, values, rows):
                found, rows = str(values.name), rows[~repeats]
        return found

    def birth_date(self, dates: Collection[str]) -> str | None:
        """Return a date that belongs to a patient: its rows agree on her sex or outcome, and on more."""
        for name in dates:
            place = list(self.values).index(name)
            if FEWEST_VALUES <= self.sizes[place] < self.frame[name].count():
                steady, _, mixed = self._witnesses(self.ranks[:, place], np.arange(len(self.frame)), True)
                steady[place] = False
                if not mixed and steady.sum() > 1 and steady[self.is_sex | self.is_outcome].any():
                    return name
        return None

    def _is_key(self, place: int, values: pd.Series, rows: np.ndarray) -> bool:
        if len(values) < (FEWEST_VALUES if self.numeric[place] else 5):
            return False
        steady, counted, mixed = self._witnesses(self.ranks[:, place], rows, self.numeric[place])
        steady[place] = False
        if mixed and not (steady[self.is_outcome].any() and steady.sum() > 1):
            return False
        if hints(values, f"{headings.THING}|{headings.SHARED}"):  # a diagnosis fixes its chapter, too
            support = 0 if (steady & (self.measured | self.is_outcome)).any() else -steady.sum()
        else:
            support = _support(values, rows_each=self.frame.iloc[:, place].count() / len(values))
        evidence = max(steady.sum(), counted) + steady[self.is_outcome].any() + support
        return evidence >= (2 if len(values) >= FEWEST_VALUES else 3)

    def _witnesses(self, key: np.ndarray, rows: np.ndarray, ordered: bool) -> tuple[np.ndarray, bool, bool]:
        """Return the columns that the key holds steady, whether one counts its visits, and if it mixes sexes.

        Rows with neighbouring keys must differ as strangers do. That tells a key from an age, whose
        bands also agree within each value.
        """
        rng = np.random.default_rng(0)
        rows = rows[key[rows] >= 0]
        rows = rows[np.argsort(key[rows], kind="stable")]
        same = key[rows[1:]] == key[rows[:-1]]
        early = np.r_[[True] * 6, key[rows[6:]] != key[rows[:-6]]][: len(rows)]  # no value may dominate
        shared, apart = (rng.permutation(np.flatnonzero(pair))[:PAIRS] for pair in (same & early[1:], ~same))
        slack = np.where(self.numeric, self.sizes * max(0.05, 3 * ordered / (key.max() + 1)), 0)
        within, pairs = self._differ(rows[shared], rows[shared + 1], slack)
        between, _ = self._differ(rows[apart], rows[apart + 1], slack)
        strangers = rng.choice(rows[np.r_[shared, shared + 1]], (2, PAIRS))
        chance, _ = self._differ(strangers[0], strangers[1], slack)
        # Minus the log of a bound on the probability of so much agreement by chance (Chernoff's)
        surprise = pairs * sum(p * np.log(p / q) for p, q in [(within, chance), (1 - within, 1 - chance)])
        steady = (within < 0.1 * chance) & (between > 0.6 * chance) & (surprise > 12)
        counts = (1 - within < 0.1 * (1 - chance)) & (surprise > 12)  # a patient has one second visit
        mixes = self.is_sex & (within > 0.5 * chance) & (within * pairs > 2)
        return steady, bool(counts.any()), bool(mixes.any())

    def _differ(self, these: np.ndarray, those: np.ndarray, slack: ArrayLike = 0) -> tuple[np.ndarray, ...]:
        """Return each column's share of pairs that differ (never quite 0 or 1), and its number of pairs."""
        first, second = self.ranks[these], self.ranks[those]
        known = (first >= 0) & (second >= 0)
        differing, pairs = (known & (abs(first - second) > slack)).sum(axis=0), known.sum(axis=0)
        return (differing + 0.1) / (pairs + 0.2), pairs

    def visits(self, columns: Collection[str]) -> pd.Series | None:
        """Number the patients of a table with no key, if some order brings their traits together."""
        usable = self.frame.columns.isin(list(columns))
        # A trait's values come with each visit, so few of them stand alone.
        alone = {
            place: (np.bincount(self.ranks[:, place] + 1) == 1).mean().round(1)
            for place in np.flatnonzero(usable & (self.sizes >= FEWEST_VALUES))
        }
        likely = sorted(alone, key=lambda place: (alone[place], -self.sizes[place]))[:4]
        orders = (np.lexsort(self.ranks[:, pair].T) for pair in combinations(likely, 2))
        for rows in chain([np.arange(len(self.frame))], orders):
            cells = _fingerprints(self.ranks[:, self._traits(rows[: 3 * PAIRS], usable)])
            if cells.size and _beyond_chance(cells) and _beyond_chance(_independent(cells), 2):
                return number_patients(pd.Series(cells.sum(axis=1), self.frame.index))
        return None

    def _traits(self, rows: np.ndarray, usable: np.ndarray) -> np.ndarray:
        """Return the columns that together make a key, judging by neighbours among these rows."""
        neighbours, _ = self._differ(rows[:-1], rows[1:])
        chance, _ = self._differ(rows, np.random.default_rng(0).permutation(rows))
        traits = usable & (neighbours < 0.7 * chance)
        if not (traits & self.measured).any():
            return traits & False
        # What changes within a patient, however slowly, would cut her rows apart.
        changes = np.diff(self.ranks[rows], axis=0) != 0
        together = changes[:, traits].mean(axis=1) < 0.5
        traits &= changes[together].sum(axis=0) <= 0.1 * chance * together.sum()
        key = np.full(len(self.frame), -1)
        key[rows] = pd.factorize(_fingerprints(self.ranks[rows][:, traits]).sum(axis=1))[0]
        steady, _, mixed = self._witnesses(key, rows, ordered=True)
        return traits & (not mixed and steady.sum() > 1 and (steady & self.measured).any())

    def copies(self, inputs: Collection[str]) -> pd.Series | None:
        """Number the patients, if rows repeat in a way that chance does not explain."""
        ranks = self.ranks[:, self.frame.columns.isin(list(inputs))]
        telling = well_filled(ranks >= 0)
        cells = _fingerprints(ranks[telling])
        whole = cells.sum(axis=1)
        kinds = len(pd.unique(whole))
        if (repeats := len(whole) - kinds) < 3 or not _beyond_chance(cells):
            return None
        # Related columns also match by chance, but then far more rows match in all but one column.
        near_misses = kinds - min(len(pd.unique(whole - column)) for column in cells.T)
        if near_misses > min(repeats / 3, 0.4 * kinds):
            return None
        key = pd.Series(pd.factorize(whole)[0], self.frame.index[telling])
        return number_patients(key.reindex(self.frame.index))


def _fingerprints(ranks: np.ndarray) -> np.ndarray:
    """Hash each cell, so that rows are equal when their sums are."""
    cells = ranks.T * np.int64(ranks.shape[1]) + np.arange(ranks.shape[1])[:, None]
    return pd.util.hash_array(cells.ravel()).reshape(cells.shape).T


def _beyond_chance(cells: np.ndarray, times: int = 4) -> bool:
    """Whether rows repeat far more often than they do once each column is shuffled."""
    shuffled = np.random.default_rng(0).permuted(cells, axis=0)
    repeats, by_chance = (pd.Series(each.sum(axis=1)).duplicated().sum() for each in (cells, shuffled))
    return repeats >= times * by_chance


def _independent(cells: np.ndarray) -> np.ndarray:
    """Drop the columns that the others determine, as height and weight do BMI, since they match for free."""
    kinds = len(pd.unique(cells.sum(axis=1)))
    cells = cells[:, np.argsort([len(pd.unique(column)) for column in cells.T], kind="stable")]
    for place in reversed(range(cells.shape[1])):
        rest = np.delete(cells, place, axis=1)
        if rest.shape[1] > 1 and len(pd.unique(rest.sum(axis=1))) == kinds:
            cells = rest
    return cells


def _precedence(values: pd.Series) -> tuple[int, bool, float]:
    """Among columns that tell the same patients apart, a key is headed so, is text, or is the longest."""
    return len(values), roles.names_a_patient(values), values.max() if is_numeric_dtype(values) else np.inf


def _is_sex(values: pd.Series) -> bool:
    return len(values) <= 4 and (hints(values, headings.SEX) or {"Male", "Female"} <= set(values))


def _support(values: pd.Series, rows_each: float) -> int:
    """How many witnesses the look of a column is worth."""
    headed = hints(values, headings.IDENTIFIER) or (rows_each > 1.5 and hints(values, headings.PATIENT_NAME))
    if is_numeric_dtype(values):
        # Platelet counts are long too, but they meet only now and then.
        coded = roles.is_long_number(values, 6 if rows_each > 1.5 else 7) and values.max() < 10 * values.min()
        likely = values.max() - values.min() < 2 * len(values) or roles.is_long_number(values, 4)
    else:
        coded = values.str.fullmatch(CODE).all()
        likely = rows_each < MOST_VISITS or roles.names_people(values) or roles.like_full_names(values)
    if (coded or headed) and len(values) > roles.MANY and rows_each < MOST_VISITS:
        return 2
    return int(bool(coded or headed or likely))
