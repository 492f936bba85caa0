"""The sizes at which the lesson cannot run."""

from collections.abc import Mapping, Sequence
from typing import Any

from clinrep.cohort import Cohort
from clinrep.errors import InputError, refuse, too_long
from clinrep.methods.comparators import encode
from clinrep.validation.folds import Split

MOST_NOISE = 40_000_000  # random values, of which each core holds several copies


def check_folds(cohort: Cohort, splits: Sequence[Split]) -> None:
    """Refuse folds so small that none has an average hit rate, and a stopping set too small to show."""
    if cohort.patients < 5 * cohort.min_count:
        raise InputError(f"The network stops on a fifth of the patients, so it needs {5 * cohort.min_count}.")
    unmixed = all(cohort.y.iloc[test].nunique() < 2 for _, test in splits)
    if unmixed or len(splits) > cohort.y.value_counts().max():  # beyond that, a mixed fold is down to luck
        raise InputError("Too few folds hold patients both with and without the outcome. Use fewer `folds`.")


def refuse_if_too_long(cohort: Cohort, parameters: Mapping[str, Any]) -> None:
    """Refuse parameters that together would need over an hour of one core, by a rule fitted to timings."""
    (rows, inputs), folds, noise = encode(cohort.X).shape, parameters["folds"], parameters["noise_inputs"]
    turns = folds * (parameters["repeats"] + 1)
    network = 0.05 + 7e-10 * rows * inputs * parameters["hidden_units"] * parameters["epochs"]
    other_models = 0.1 + 4e-4 * min(rows, 5000) + 2e-6 * rows * inputs
    networks = turns + 7 * folds + 40  # the other deals and experiments, and the refits
    seconds = networks * network + turns * other_models + 1e-7 * folds * rows * noise
    remedy = "Lower `epochs`, `hidden_units`, `folds` or `repeats`, or use fewer rows or inputs."
    refuse(
        too_long("This run", seconds / 60, remedy)
        or too_long("Preselection", noise, "Lower `noise_inputs`.", MOST_NOISE // rows, "random columns")
    )
