"""Which rows of a table to test on, and which patients a model has already met."""

import operator
import re
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pandas.util import hash_pandas_object

from clinrep.errors import InputError, refuse
from clinrep.gate import RARE
from clinrep.tables import keys, roles, unkeyed
from clinrep.tables.layout import as_text
from clinrep.tables.reading import Table, inspect_table
from clinrep.tables.screening import MAX_LEVELS, Screening
from clinrep.tables.values import same_value

SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}
FORMS = ("Ymd", "dmY", "mdY", "dmy", "mdy", "ymd", "dbY", "dby", "bdY", "Ybd")  # in strftime's letters


def without(table: Table, name: str) -> Table:
    """Set a column aside, since a model cannot know the effect of a site that it never met."""
    return replace(table, aside=table.aside | {name: "marks the patients to test on"})


def hold_out(table: Table, read: Screening, rule: str) -> tuple[Screening, pd.Series]:
    """Return the table read without any patient that a rule such as `site=North` picks, and its rows."""
    if not (parts := re.fullmatch(r"\s*(.+?)\s*([<>]=?|=)=?\s*(.+?)\s*", rule)):
        raise InputError("`hold_out` should be a rule such as site=North or admitted>=2024-01-01.")
    name, sign, value = read.find_one(parts[1], "hold_out"), parts[2], parts[3]
    values = read.rows.values[name]
    if read.is_date(name):
        day = as_dates(pd.Series([value]), "The date in `hold_out`").item()
        picked = SIGNS[sign](as_dates(values, f"Column {name!r}"), day)
    elif sign == "=":
        picked = values.map(same_value) == same_value(value)
    elif is_numeric_dtype(values) and re.fullmatch(r"-?\d+(\.\d+)?", value):
        picked = SIGNS[sign](values, float(value))
    else:
        raise InputError(
            f"In `hold_out`, {sign} needs a column of dates and a date, or numbers and a number."
        )
    tested = read.frame[name].isin(values[picked])
    touched = read.patients.isin(read.patients[tested])
    if touched.all() or not touched.any():
        raise InputError(f"`hold_out` is {rule!r}, which picks {'every' if touched.any() else 'no'} patient.")
    rest = Screening(without(table, name) if sign == "=" else table, read.options, rows=~touched)
    if (both := touched & ~tested).any():
        rest.notes.append(f"Rows left out because their patients are held out: {read.how_many(both)}.")
    return rest, tested


def leave_each_out(read: Screening, name: str) -> tuple[pd.Series, list[tuple[np.ndarray, np.ndarray]]]:
    """Return each row's site, and for each site the rows to learn from and to test on."""
    sites, patients, splits = read.to_show(name, coded=True), read.patients, []
    if sites is None or not 2 <= sites.nunique() <= MAX_LEVELS:
        raise InputError(f"`sites` should name 2 to {MAX_LEVELS} sites, and nothing that reveals a patient.")
    for site in sites.dropna().unique():
        training = ~patients.isin(patients[sites == site])
        if read.targets[0][training].nunique() < 2 or patients[training].nunique() < 20:
            raise InputError(f"Without {site!r} of `sites`, too few patients or events are left.")
        splits.append((np.flatnonzero(training), np.flatnonzero(sites == site)))
    return sites, splits


def second_table(read: Screening, path: str) -> Screening:
    """Read another file as the first was read, less any patient who is in both."""
    unused = {name.casefold() for name in read.frame.columns.difference([*read.X, *read.outcomes])}
    codes = [
        code for code in read.options.missing or () if code.split("=")[0].strip().casefold() not in unused
    ]
    others = read.second(table := inspect_table(path, codes))
    unknown = others.X.columns[(others.X.isna() | others.X.isin([RARE])).all()]
    miscoded = [f"{name!r} has none of the first table's values. Code it the same way." for name in unknown]
    refuse(others.problems + miscoded)
    if (met := _met_before(read, others)).all():
        raise InputError("Every patient is also in the first table. If only IDs coincide, change them.")
    if met.any():
        note = f"Rows left out because their patients are in the first table: {others.how_many(met)}."
        others = read.second(table, ~met)
        others.notes.append(note)
    return _if_strangers(read, others)


def held_out_rows(read: Screening, table: Table, tested: pd.Series) -> Screening:
    """Read the rows that `hold_out` picked as the rest were read."""
    return _if_strangers(read, read.second(table, tested))


def as_dates(values: pd.Series, what: str) -> pd.Series:
    """Read days in the one form that fits them all. Times of day are ignored."""
    text = values.map(as_text).str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", regex=True)
    text = text.map(
        lambda cell: " ".join(map("".join, re.findall(r"(\d+)|([A-Za-z]{3})[A-Za-z]*", cell)[:3]))
    )
    readings = [pd.to_datetime(text, format="%" + " %".join(form), errors="coerce") for form in FORMS]
    whole = [reading for reading in readings if reading.notna().all()]
    if not whole or any((reading != whole[0]).any() for reading in whole):
        fault = "could be read in two ways" if whole else "cannot be read as dates of one form"
        raise InputError(f"{what} {fault}. Write year, month and day, as in 2024-01-31.")
    return whole[0]


def _if_strangers(first: Screening, second: Screening) -> Screening:
    """Return the second, unless the two together seem to hold patients that nothing could link."""
    refuse(second.problems)
    if not (first.stated and second.stated):
        X = pd.concat([first.X, second.X], ignore_index=True)
        patients = pd.concat([first.patients, -1 - second.patients], ignore_index=True)
        for outcomes in zip(first.targets, second.targets, strict=True):
            y = pd.concat(outcomes, ignore_index=True)
            refuse(unkeyed.find(keys.Rows(X, []), X, y, patients, first.categories))
    return second


def _met_before(first: Screening, second: Screening) -> pd.Series:
    rows = hash_pandas_object(first.X, index=False)
    met = hash_pandas_object(second.X, index=False).isin(rows) & rows.is_unique  # or rows match by chance
    numbered = [name for name, why in first.why.items() if why in (roles.IDENTIFIERS, roles.SERIAL)]
    for name in second.frame.columns.intersection([first.key, *numbered]):
        theirs, ours = (each.frame[name].dropna().map(same_value) for each in (second, first))
        theirs, ours = theirs[theirs.isin(ours)], ours.drop_duplicates()
        earlier = first.X.loc[ours.index].set_axis(ours).loc[theirs].set_axis(theirs.index)
        # Two hospitals may both number from 1, so some trait must agree as well, well beyond chance.
        agree = (earlier == second.X.loc[theirs.index]).mean()
        chance = first.X.apply(lambda column: (column.value_counts(normalize=True) ** 2).sum())
        if ((agree > 0.9) & (chance < 0.7)).any() or name == first.options.patient_id:
            met[theirs.index] = True
    return second.patients.isin(second.patients[met])
