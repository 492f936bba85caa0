"""Cross-validate support vector regression for many subsets of inputs, all folds at once.

The solver is ADMM (the alternating direction method of multipliers). It alternates a ridge fit, whose
matrix is factorised once, with a step that applies the tube's loss row by row. A held-out row is a row
with no loss, so the folds share their matrix products and, for the RBF kernel, the factor itself.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.linalg import blas, lapack

from clinrep.errors import InputError
from clinrep.validation.folds import Split

Smoother = Callable[[np.ndarray], np.ndarray]
States = dict[int, np.ndarray]  # where the solver ended, for each subset written as bits

ITERATIONS = {"linear": (24, 80), "rbf": (4, 25)}  # the fewest and most; see docs/methods/tacrolimus.md
RELAXATION = 1.8
BATCH_VALUES = 2**16  # keeps a batch's arrays in the processor's cache


class SVRFolds:
    """Held-out predictions of scikit-learn's `SVR` on fixed folds of standardised inputs.

    `C`, `epsilon` and `gamma` mean what they do there; gamma defaults to 1 / (inputs in the subset).
    `effort` multiplies the solver's iterations.
    """

    def __init__(
        self, X: np.ndarray, y: np.ndarray, splits: Sequence[Split], kernel: str, *, effort: int = 1
    ) -> None:
        if kernel not in ITERATIONS:
            raise InputError(f"`kernel` must be 'linear' or 'rbf', not {kernel!r}.")
        self.X, self.y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        self.kernel, self.effort = kernel, effort
        self.centre, self.spread = float(self.y.mean()), float(self.y.std()) or 1.0
        self.target = ((self.y - self.centre) / self.spread).astype(np.float32)
        self.training = np.zeros((len(splits), len(self.y)), dtype=np.float32)
        for fold, (train, _) in enumerate(splits):
            self.training[fold, train] = 1
        self.test_rows = np.concatenate([test for _, test in splits])
        self.test_folds = np.repeat(np.arange(len(splits)), [len(test) for _, test in splits])
        self.design = np.column_stack([self.X - self.X.mean(axis=0), np.ones(len(self.y))])
        self.grams = np.array([self.design[train].T @ self.design[train] for train, _ in splits])
        self.solved: dict[tuple[float, float, float | None], States] = {}

    def error(self, masks: np.ndarray, **settings: float) -> np.ndarray:
        """Return each subset's cross-validated mean absolute error."""
        return np.abs(self.predict(masks, **settings) - self.y[self.test_rows]).mean(axis=1)

    def predict(self, masks: np.ndarray, C: float, epsilon: float, gamma: float | None = None) -> np.ndarray:
        """Return a row of predictions for each subset, in the order of `test_rows`."""
        cost, tube = float(C) / self.spread, float(epsilon) / self.spread
        solved, linear = self.solved.setdefault((C, epsilon, gamma), {}), self.kernel == "linear"
        # ADMM reaches the same answer with any stiffness; these get there soonest.
        stiffness = 5 * cost if linear else 2 * cost**0.4
        size = max(1, BATCH_VALUES // self.training.size) if linear else 1
        held_out = []
        for batch in np.array_split(masks, range(size, len(masks), size)):
            if linear:
                smooth = self._linear_ridge(batch, stiffness)
            else:
                smooth = self._kernel_ridge(batch[0], gamma or 1 / batch.sum(), stiffness)
            fitted = self._solve(batch, solved, smooth, cost / stiffness, tube)
            held_out.append(fitted[:, self.test_folds, self.test_rows])
        return self.centre + self.spread * np.concatenate(held_out).astype(float)

    def _solve(
        self, masks: np.ndarray, solved: States, smooth: Smoother, greatest_pull: float, tube: float
    ) -> np.ndarray:
        """Return fitted values, shaped (subsets, folds, rows), and add the subsets to `solved`."""
        subsets = [int.from_bytes(np.packbits(mask, bitorder="little"), "little") for mask in masks]
        guesses = [_guess(subset, masks.shape[1], solved) for subset in subsets]
        cold = (self.training - 1) * self.target  # residual plus pull; blind to held-out outcomes
        state = np.array([cold if guess is None else guess for guess in guesses])
        fewest, iterations = ITERATIONS[self.kernel]
        if all(guess is not None for guess in guesses):
            # The larger the subset, the less one input changes it, and the better the guess.
            iterations = min(iterations, fewest + 50 // masks[0].sum())
        upper, lower = greatest_pull * self.training, -greatest_pull * self.training
        for _ in range(self.effort * iterations):
            pull = np.minimum(np.maximum(state - state.clip(-tube, tube), lower), upper)
            wanted = self.target + state - pull
            fitted = smooth(wanted - pull)
            state += RELAXATION * (fitted - wanted)
        solved.update(zip(subsets, state, strict=True))
        for old in list(solved)[: -4 * masks.shape[1]]:  # only a search's last few steps are neighbours
            del solved[old]
        return fitted

    def _linear_ridge(self, masks: np.ndarray, stiffness: float) -> Smoother:
        inverses = np.zeros((len(masks), *self.grams.shape), dtype=np.float32)
        penalised = self.grams + np.diag(np.append(np.full(masks.shape[1], 1 / stiffness), 0))
        for inverse, mask in zip(inverses, masks, strict=True):
            used = np.flatnonzero(np.append(mask, True))
            inverse[:, used[:, None], used] = np.linalg.inv(penalised[:, used[:, None], used])
        design = self.design.astype(np.float32)

        def smooth(values: np.ndarray) -> np.ndarray:
            rows, columns = design.shape
            totals = (values * self.training).reshape(-1, rows) @ design
            weights = np.matvec(inverses, totals.reshape(len(values), -1, columns))
            return (weights.reshape(-1, columns) @ design.T).reshape(len(masks), -1, rows)

        return smooth

    def _kernel_ridge(self, mask: np.ndarray, gamma: float, stiffness: float) -> Smoother:
        points = (self.design[:, :-1][:, mask] * np.sqrt(2 * gamma)).astype(np.float32)
        half_norms, ones = -0.5 * (points**2).sum(axis=1), np.ones(len(points), dtype=np.float32)
        kernel = np.column_stack([points, half_norms, ones]) @ np.column_stack([points, ones, half_norms]).T
        # The floor keeps out subnormal numbers, which are slow on many processors.
        np.exp(kernel.clip(-16, 0, out=kernel), out=kernel)
        kernel.flat[:: len(kernel) + 1] = 1 + 1 / stiffness
        factor, _ = lapack.spotrf(kernel.T, lower=True, overwrite_a=True, clean=False)
        level = blas.strsv(factor, ones, lower=True)
        level /= np.linalg.norm(level)
        # Solving from the right, eight rows at a time, is half as quick again as LAPACK's spotrs.
        folds = len(self.training)
        block = np.zeros((folds + -folds % 8, len(points)), dtype=np.float32, order="F")

        def smooth(values: np.ndarray) -> np.ndarray:
            block[:folds] = values[0]
            half = blas.strsm(1, factor, block, side=1, lower=True, trans_a=True)
            half = blas.sger(-1, half @ level, level, a=half)  # the intercept is not penalised
            return values - blas.strsm(1 / stiffness, factor, half, side=1, lower=True)[:folds]

        return smooth


def _guess(subset: int, inputs: int, solved: States) -> np.ndarray | None:
    """Start from the solved subsets that differ by one input, if there are any."""
    flips = [1 << column for column in range(inputs) if subset ^ (1 << column) in solved]
    for one, other in combinations(flips, 2):
        if subset ^ one ^ other in solved:  # two inputs' effects nearly add up
            return solved[subset ^ one] + solved[subset ^ other] - solved[subset ^ one ^ other]
    return solved[subset ^ flips[0]] if flips else None
