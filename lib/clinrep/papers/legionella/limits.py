"""How long the lesson's parameters would make it run."""

from collections.abc import Mapping
from typing import Any

from clinrep.cohort import Cohort
from clinrep.errors import FIT_MINUTES, refuse, too_long
from clinrep.methods.comparators import encode
from clinrep.methods.perceptron.cost import stack_minutes, too_many_weights, training_minutes
from clinrep.methods.perceptron.elimination import GROUPS
from clinrep.methods.perceptron.network import Architecture


def refuse_if_too_long(cohort: Cohort, parameters: Mapping[str, Any]) -> None:
    """Refuse parameters that together would need over an hour of one core."""
    rows, columns = encode(cohort.X).shape
    inputs, hidden = min(columns, parameters["shortlist"]), parameters["hidden"]
    networks, weights = GROUPS * parameters["starts"], Architecture(inputs, hidden).n_weights
    subset = stack_minutes(networks, rows, inputs, hidden, parameters["iterations"])
    search = subset * inputs * (inputs + 1) / 2
    searches = 1 + parameters["experiments"] + (parameters["folds"] - 1) * parameters["repeats"]
    # Part 2 tries other sizes, 65 steps of Levenberg-Marquardt, and a bootstrap.
    part_2 = 35 * subset + networks * training_minutes(rows / 2, weights, "lm", 65, 65)
    remedy = "Lower `starts`, `hidden`, `iterations` or `shortlist`, or use fewer rows."
    refuse(
        too_many_weights("lm", weights)
        or too_long("One search", search, remedy, FIT_MINUTES)
        or too_long(
            "This run", searches * search + part_2, f"{remedy} Or lower `experiments`, `folds` or `repeats`."
        )
    )
