"""Find the patients to test on whom a model has already met."""

from itertools import product

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pandas.util import hash_pandas_object

from clinrep.tables import keys, roles, unkeyed
from clinrep.tables.screening import Screening
from clinrep.tables.values import same_value

STRANGERS = "None could be shown to have been learned from, so they are taken to be other patients."


def met_before(first: Screening, second: Screening) -> pd.Series:
    """Mark the second's rows whose patient has a copied row or an identifier in the first."""
    met = _copied(first, second)
    ours, theirs = _identifiers(first), _identifiers(second)
    headed = {name.casefold(): name for name in second.frame if name not in theirs}
    traits = [(name, headed[name.casefold()]) for name in first.frame if name.casefold() in headed]
    for one, other in product(ours, theirs):
        shared = ours[one].index.intersection(theirs[other].index, sort=False)
        before, now = first.frame.loc[ours[one][shared]], second.frame.loc[theirs[other][shared]]
        named = first.options.patient_id and (one, other) == (first.key, second.key)
        trusted = named or len(shared) < 3 or _seldom_coincide(ours[one].index)
        # Two hospitals may both number from 1, so otherwise some trait must agree.
        if trusted or any(_agree(before[old], now[new]) for old, new in traits):
            met[now.index] = True
    return second.patients.isin(second.patients[met])


def signs_of_repeats(first: Screening, second: Screening) -> list[str]:
    """Return the questions to ask, if the two together seem to hold patients that nothing links."""
    X = pd.concat([first.X, second.X], ignore_index=True)[_overlapping(first.X, second.X)]
    if X.empty:
        return []
    rows, patients = keys.Rows(X, []), pd.concat([first.patients, -1 - second.patients], ignore_index=True)
    questions = []
    for outcomes in zip(first.targets, second.targets, strict=True):
        # Ranked apart, so that a site with its own units and its own risk is not taken for patients.
        y = pd.concat([each.rank(pct=True) for each in outcomes], ignore_index=True)
        questions += unkeyed.find(rows, X, y.rename(outcomes[0].name), patients, first.categories)
    return questions


def _copied(first: Screening, second: Screening) -> pd.Series:
    """Mark the second's rows that the first has too, unless its rows match by chance."""
    inputs = _overlapping(first.X, second.X)
    rows, later_rows = (hash_pandas_object(each.X[inputs], index=False) for each in (first, second))
    rows = rows[keys.well_filled(first.X[inputs].notna().to_numpy())]
    by_chance = rows[~first.patients[rows.index].duplicated()].duplicated().mean() > 0.01
    return later_rows.isin(rows) & (not by_chance)


def _overlapping(first: pd.DataFrame, second: pd.DataFrame) -> list[str]:
    """Name the inputs, less any that sets all the second's rows apart, as the year may."""
    ours, theirs = first.select_dtypes("number"), second.select_dtypes("number")
    apart = (ours.max() < theirs.min()) | (theirs.max() < ours.min())
    return list(first.columns.drop(apart.index[apart]))


def _identifiers(read: Screening) -> dict[str, pd.Series]:
    """For each column that tells patients apart, give a row for each value that one patient holds."""
    found, unused = {}, read.frame.columns.drop([*read.predictors, *read.outcomes], errors="ignore")
    for name in unused.difference(read.X.columns, sort=False):
        column, values = read.frame[name], read.rows.values[name]
        varied = len(values) > read.patients[column.notna()].nunique() / 2 and not read.is_date(name)
        if name == read.key or (varied and roles.why_not_an_input(column, values, read.patients, read.gate)):
            own = column[read.patients.groupby(column).transform("nunique") == 1].drop_duplicates()
            own = own.map(same_value).drop_duplicates()
            found[name] = pd.Series(own.index, own)
    return found


def _seldom_coincide(identifiers: pd.Index) -> bool:
    """Whether they hold long numbers that are no running count."""
    numbers = pd.Series(identifiers, dtype="str").str.extract(r"([1-9][0-9]{5,})", expand=False)
    endings = pd.to_numeric(numbers.str[-9:])
    return bool(endings.notna().mean() > 0.5 and (endings + 1).isin(endings.dropna()).mean() < 0.25)


def _agree(before: pd.Series, now: pd.Series) -> bool:
    """Whether each value is much nearer to its partner than to the next few, as no order would explain."""
    known = before.notna().to_numpy() & now.notna().to_numpy()
    if known.mean() < 0.5:  # a few pairs may agree by chance
        return False
    values = pd.concat([before[known].head(1000), now[known].head(1000)])
    measured = is_numeric_dtype(values)
    places = values.rank(pct=True).to_numpy() if measured else pd.factorize(values.map(same_value))[0]
    one, other = places.reshape(2, -1)
    near, *far = (abs(np.roll(one, step) - other).clip(max=1).mean() for step in range(min(len(one), 7)))
    return bool(min(far) > max(2 * near, 0.1))
