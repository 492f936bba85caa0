"""Which rows of a table to test on."""

import operator
import re
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from clinrep.errors import InputError, refuse
from clinrep.gate import RARE
from clinrep.tables import overlap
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
    remedy = "Code it the same way, or leave it out of `predictors`."
    refuse(others.problems + [f"{name!r} has none of the first table's values. {remedy}" for name in unknown])
    return _strangers(read, others, table)


def held_out_rows(read: Screening, table: Table, tested: pd.Series) -> Screening:
    """Read the rows that `hold_out` picked as the rest were read, less any copy of those."""
    others = read.second(table, tested)
    refuse(others.problems)
    return _strangers(read, others, table)


def _strangers(read: Screening, others: Screening, table: Table) -> Screening:
    """Leave out the patients who were learned from, and refuse if more seem to remain."""
    if (met := overlap.met_before(read, others)).all():
        raise InputError("Every patient was also learned from. If only IDs coincide, change them.")
    if met.any():
        note = f"Rows left out because their patients were learned from: {others.how_many(met)}."
        others = read.second(table, ~met)
        refuse(f"{note} {problem}" for problem in others.problems)
        others.notes.append(note)
    if not read.options.patient_id:
        refuse(overlap.signs_of_repeats(read, others))
        others.notes += [] if met.any() else [overlap.STRANGERS]
    return others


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
