"""Fitting the lesson's procedures, and how long that takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from clinrep.cohort import Cohort
from clinrep.errors import FIT_MINUTES, refuse, too_long
from clinrep.methods.comparators import encode
from clinrep.methods.svr.selection import MOST_ROWS, search_seconds
from clinrep.validation.engine import parallel_map
from clinrep.validation.folds import fit_model


def fit_each(
    models: Mapping[str, Pipeline],
    X: pd.DataFrame,
    y: pd.Series,
    groups: pd.Series | None = None,
    *,
    n_jobs: int,
) -> dict[str, Pipeline]:
    """Return a fitted copy of each model. Without `groups`, a search deals rows."""
    fits = parallel_map(lambda model: fit_model(model, X, y, groups), models.values(), n_jobs, "Searching")
    return dict(zip(models, fits, strict=True))


def minutes_needed(cohort: Cohort, parameters: Mapping[str, Any]) -> int:
    """Return roughly how long the lesson's searches take on one core, or refuse if that is too long."""
    rows, inputs = encode(cohort.X).shape
    refuse(too_long("This run", rows, "Use fewer patients.", MOST_ROWS, "rows"))
    size = {name: parameters[name] for name in ("folds", "search_rows")}
    kernels = ["linear", "linear"] + ["rbf"] * parameters["with_rbf"]  # Part 2 repeats the linear search
    seconds = [search_seconds(rows, inputs, kernel=kernel, **size) for kernel in kernels]
    minutes = int(np.ceil(sum(seconds) * (parameters["folds"] * parameters["repeats"] + 2) / 60))
    remedy = "Lower `search_rows`, `folds` or `repeats`, name fewer `predictors`, or set `with_rbf` to False."
    refuse(
        too_long("This run", minutes, remedy)
        or too_long("One search", max(seconds) / 60, remedy, FIT_MINUTES)
    )
    return minutes
