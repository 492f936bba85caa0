"""What `clinrep inspect` prints."""

import json
from collections.abc import Mapping
from textwrap import shorten

from tabulate import tabulate

from clinrep.lesson.parameters import check_against, declare
from clinrep.tables.inputs import too_slow
from clinrep.tables.options import TableOptions
from clinrep.tables.reading import inspect_table
from clinrep.tables.screening import Screening

PARAMETERS = """
outcome: list[str] = None
event: list[str] = None
predictors = None
patient_id = None
missing = None
categories = None
min_count = 5
folds = 5  # (2 or more)
"""


def describe_table(path: str, given: Mapping[str, object], as_json: bool) -> tuple[str, list[str]]:
    """Return how the table reads under these parameters, and what a run would refuse it for."""
    options = check_against(declare(PARAMETERS), {key: given[key] for key in given if key != "data"})
    table = inspect_table(path, options["missing"])
    if str(given.get("outcome")) in table.frame:  # its name may hold a comma
        options["outcome"] = [str(given["outcome"])]
    joint = len(outcomes := options["outcome"] or []) > 1
    if not joint and len(options["event"] or []) > 1:
        options["event"] = given["event"]
    read = Screening(table, TableOptions(**options), "joint" if joint else None)
    read.problems += too_slow(read.X)
    rows, patients, columns = len(read.frame), read.patients.nunique(), read.columns()
    notes = read.notes if outcomes else [*read.notes, "Set `outcome` to check it too: -p outcome NAME."]
    if as_json:
        found = {
            "rows": rows,
            "patients": patients,
            "left_out": len(read.left_out),
            "notes": notes,
            "problems": read.problems,
        }
        return json.dumps(found | {"columns": [column._asdict() for column in columns]}), read.problems
    cells = [(*each[:3], shorten(", ".join(each.levels), 70), each.gaps, each.why) for each in columns]
    header, widths = ["column", "role", "kind", "levels", "gaps", "why"], [28, None, None, 24, None, 36]
    grid = tabulate(cells, header, maxcolwidths=widths, disable_numparse=True)
    counts = f"{rows:,} rows of {patients:,} patients"
    if len(read.left_out):
        counts += f"; {len(read.left_out):,} more rows have no outcome"
    return "\n".join([counts, "", grid, "", *notes]), read.problems
