"""Roughly how many minutes one core spends on networks, by rules fitted to timings."""

from clinrep.errors import too_long

WITH_MATRIX = ("bfgs", "lm")  # these keep a square matrix for each network
MOST_MATRIX_WEIGHTS = 3000


def too_many_weights(trainer: str, weights: int) -> list[str]:
    """Return the refusal for a network whose trainer's matrix would be too large, or nothing."""
    remedy = "Use fewer hidden units or inputs."
    counted = weights if trainer in WITH_MATRIX else 0
    return too_long(f"Training by {trainer!r}", counted, remedy, MOST_MATRIX_WEIGHTS, "weights")


def training_minutes(rows: float, weights: float, trainer: str, max_iter: int, patience: int) -> float:
    """Time one network. A trainer with a matrix is at its best in a few steps, and then waits `patience`."""
    steps = min(max_iter, patience + 7) if trainer in WITH_MATRIX else max_iter
    matrix = {"lm": 1e-10 * (rows + weights / 3), "bfgs": 8e-9}.get(trainer, 0)
    return steps * weights * (1.2e-9 * (rows + 120) + matrix * weights) / 60


def judging_minutes(rows: float, weights: float) -> float:
    """Time the breeding and scoring of one untrained candidate."""
    return 1.5e-10 * (rows + 300) * (weights + 100) / 60


def stack_minutes(networks: int, rows: int, inputs: int, hidden: int, max_iter: int) -> float:
    """Time networks that are trained together on half the rows, and ranked by AUC."""
    return networks * (rows + 120) * (3e-8 + 4.5e-11 * (max_iter + 2) * hidden * (inputs + 20)) / 60
