"""The outcome: which value is the event, and whether there are enough patients to predict it."""

from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from clinrep.cohort import Task
from clinrep.errors import InputError
from clinrep.tables import roles
from clinrep.tables.layout import as_text, name_rows
from clinrep.tables.options import TableOptions
from clinrep.tables.values import same_value


def find_event(
    column: pd.Series, task: Task | None, event: object, labels: dict[Any, str], shown: pd.Series
) -> object:
    """Return the value that counts as yes, or None for a measurement. Only `shown` rows may be quoted."""
    values = roles.distinct(column).sort_values()
    if len(values) < 2:
        raise InputError("is empty or always the same, so there is nothing to predict. Choose another.")
    if roles.names_a_patient(values) and len(values) > roles.MANY:
        raise InputError("looks like a patient identifier. Choose another, or rename it if it is not one.")
    has = f"has {len(values):,} values"
    if len(values) <= 6 and not roles.names_people(values):
        quoted = [repr(as_text(value)) for value in values[shown[values.index]]]
        others = [] if shown.all() else [f"rare ones in {name_rows(column.index[~shown])}"]
        has += f" ({', '.join(quoted + others)})"
    if task == "continuous" or (task is None and event is None and len(values) > 4):
        if not is_numeric_dtype(values) or len(values) == 2:
            raise InputError(f"{has}, and is not a measurement. Choose a column of numbers on a scale.")
        return None
    if len(values) > 2:
        raise InputError(f"{has}, but needs two. Recode it, or list those that mean unknown in `missing`.")
    keys = {value: same_value(value) for value in values}
    if event is None and set(keys.values()) not in ({"0", "1"}, {"negative", "positive"}):
        raise InputError(f"{has}. Set `event` to the one that you want to predict.")
    wanted = {"1", "positive"} if event is None else {same_value(event)}
    if not wanted & set(keys.values()):  # a code may stand for its value label
        wanted = {same_value(label) for code, label in labels.items() if same_value(code) in wanted}
    chosen = [value for value, key in keys.items() if key in wanted]
    if len(chosen) != 1:
        raise InputError(f"{has}, and `event` is {event!r}. Set `event` to one of them.")
    return chosen[0]


def check_enough(y: pd.Series, patients: pd.Series, options: TableOptions) -> None:
    if y.dtype == "float64":
        counts, least = {"patients": patients.nunique()}, max(2 * options.folds, options.min_count)
    else:
        counts = {
            "events (patients with the outcome)": patients[y == 1].nunique(),
            "patients without the event": patients[y == 0].nunique(),
        }
        least = max(options.folds, options.min_count, 4)  # models split their training patients again
    for who, count in counts.items():
        if count < least:
            folds = f"{options.folds} folds and " * (options.folds > 1)  # a table to test on has none
            raise InputError(
                f"has too few {who} for {folds}a `min_count` of {options.min_count}: {least} are needed. "
                f"Add patients, or lower {'`folds` or ' * bool(folds)}`min_count`."
            )
