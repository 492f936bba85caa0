"""The table behind a report, as the notebook's parameters describe it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from clinrep.cohort import Cohort
from clinrep.errors import InputError, refuse, too_long
from clinrep.lesson.example import EXAMPLE
from clinrep.lesson.lesson import Lesson
from clinrep.methods.bands import GAP, Bands
from clinrep.methods.svr.selection import MOST_ROWS
from clinrep.tables import headings, holdout
from clinrep.tables.inputs import count_weights, too_slow
from clinrep.tables.options import TableOptions
from clinrep.tables.reading import Table, inspect_table
from clinrep.tables.screening import Screening
from clinrep.validation.folds import Split

MOST_LEVELS = 12
MOST_PREDICTIONS = 10_000_000  # rows times repeats: each model's are kept in memory


@dataclass(frozen=True, repr=False)
class OwnTable:
    """The patients to learn from, and those to test on. `subgroups` and `sites` label the cohort's rows."""

    cohort: Cohort
    subgroups: list[pd.Series]
    others: Cohort | None = None
    sites: pd.Series | None = None
    site_splits: list[Split] | None = None


def load_table(lesson: Lesson) -> OwnTable:
    """Read the table that `data` names. Held-out patients have no part in how its columns are read."""
    external, rule, site = (lesson.parameters[name] for name in ("external", "hold_out", "sites"))
    if sum(map(bool, (external, rule, site))) > 1:
        raise InputError("Set only one of `external`, `hold_out` and `sites`.")
    table, options = open_table(lesson)
    read = Screening(table, options)
    if rule:
        read, tested = holdout.hold_out(table, read, rule)
    elif site:
        site = read.find_one(site, "sites")
        read = Screening(holdout.without(table, site), options)
    read.problems += too_slow(read.X)
    labels = subgroup_labels(read, lesson.parameters["subgroups"])
    cohort = as_cohort(read, lesson)
    sites, splits = holdout.leave_each_out(read, site) if site else (None, [])
    refuse_if_too_long(cohort, lesson.parameters, len(splits))
    if sites is not None:
        return OwnTable(cohort, labels, sites=as_label(sites, read), site_splits=splits)
    if not rule and not external:
        return OwnTable(cohort, labels)
    try:
        others = holdout.held_out_rows(read, table, tested) if rule else holdout.second_table(read, external)
        return OwnTable(cohort, labels, as_cohort(others, lesson))
    except InputError as error:
        raise InputError(f"In the `{'hold_out' if rule else 'external'}` rows: {error}") from None


def refuse_if_too_long(cohort: Cohort, parameters: Mapping[str, Any], sites: int = 0) -> None:
    """Refuse parameters that together would need over an hour of one core, by a rule fitted to timings."""
    rows, inputs, folds = len(cohort), count_weights(cohort.X), parameters["folds"]
    every_model = 0.4 + 0.015 * inputs + 3e-6 * rows * (inputs + 20)
    if cohort.task == "continuous" and rows <= min(parameters["kernel_rows"], MOST_ROWS):
        every_model += 5e-7 * rows**2
    one_model = folds + sites + (parameters["resamples"] or 20)  # these refit little but the chosen one
    seconds = every_model * (folds * parameters["repeats"] + one_model / 3)
    remedy = "Lower `folds`, `repeats` or `resamples`, or use fewer rows, inputs or sites."
    most_repeats = MOST_PREDICTIONS // rows
    refuse(
        too_long("This run", seconds / 60, remedy)
        or too_long("This run", parameters["repeats"], "Lower `repeats`.", most_repeats, "rounds of folds")
    )


def open_table(lesson: Lesson) -> tuple[Table, TableOptions]:
    path, options = lesson.parameters["data"], lesson.table_options
    if path == "public":
        raise InputError(f"{lesson.name} has no public data. Set `data` to a table's path, or to simulated.")
    if path == "simulated":
        path, options = EXAMPLE, replace(options, outcome=options.outcome or "readmitted")
    return inspect_table(path, options.missing), options


def as_cohort(read: Screening, lesson: Lesson) -> Cohort:
    cohort, given = read.cohort(), lesson.parameters
    if given["data"] == "simulated":
        cohort = replace(cohort, kind="simulated", label="An invented export of hospital discharges.")
    return cohort.shuffled(given["seed"]) if given.get("shuffle_outcome") else cohort


def subgroup_labels(read: Screening, wanted: list[str] | None) -> list[pd.Series]:
    """Label each row by the columns named; or else by sex, age and site, and then the first inputs."""
    usual = (headings.SEX, headings.AGE, headings.SITE)
    preferred = [name for hint in usual for name in read.frame if headings.hints(read.frame[name], hint)]
    labels: list[pd.Series] = []
    for name in read.find(wanted, "subgroups") if wanted else dict.fromkeys([*preferred, *read.X]):
        column = read.to_show(name)
        if column is None or (column.dtype == "category" and column.nunique() > MOST_LEVELS):
            why = "would reveal patients" if column is None else f"has over {MOST_LEVELS} categories"
            read.problems += [f"{name!r} {why}. Recode it, or take it out of `subgroups`."] if wanted else []
        elif column.nunique() > 1:
            labels.append(as_label(column, read))
        if len(labels) == 3 and not wanted:
            break
    return labels


def as_label(column: pd.Series, read: Screening) -> pd.Series:
    name = column.name
    if column.dtype != "category" and column.dropna().isin([0, 1]).all():
        column = column.map({0: "no", 1: "yes"})
    elif column.dtype != "category":
        halves = Bands(bands=2, min_count=read.gate.min_count)
        column = halves.fit_transform(column.to_frame(), groups=read.patients)[name]
    column = column.astype("category")
    column = column.cat.set_categories([*column.cat.categories.drop(GAP, "ignore"), GAP]).fillna(GAP)
    return column.cat.rename_categories(lambda level: f"{name}: {level}").reset_index(drop=True)
