"""How long the lesson's parameters would make it run."""

from collections.abc import Mapping
from statistics import mean
from typing import Any

from clinrep.cohort import Cohort
from clinrep.errors import refuse, too_long
from clinrep.methods.comparators import encode
from clinrep.methods.perceptron.cost import judging_minutes, too_many_weights, training_minutes


def refuse_if_too_long(cohort: Cohort, parameters: Mapping[str, Any]) -> None:
    """Refuse parameters that together would need over an hour of one core."""
    sizes, trainers = parameters["hidden_units"], parameters["trainers"]
    rows, per_unit = 0.7 * len(cohort), encode(cohort.X).shape[1] + 3  # the other rows test, or stop training
    weights, stopping = mean(sizes) * per_unit, (parameters["max_steps"], parameters["patience"])
    training = [training_minutes(rows, weights, trainer, *stopping) for trainer in trainers]
    candidate = training[-1] if parameters["fitness"] == "trained" else judging_minutes(rows, weights)
    turns, splits = parameters["folds"] * parameters["repeats"], parameters["splits"]
    networks = len(sizes) * (2 * turns + splits + 6)
    candidates = parameters["population"] * parameters["generations"] * (turns + 2 * splits + 5)
    # Part 2 compares the trainers, and trains 320 candidates on the paper's number of rows.
    part_2 = sum(training) + 320 * training_minutes(min(rows, 184), weights, trainers[-1], *stopping)
    minutes = networks * training[-1] + candidates * candidate + part_2 + (turns + splits) / 200
    remedy = "Lower `splits`, `folds`, `repeats`, `population`, `generations`, `patience` or `hidden_units`."
    too_large = [
        problem for name in trainers for problem in too_many_weights(name, max(sizes) * per_unit + 2)
    ]
    refuse(too_large or too_long("This run", minutes, remedy))
