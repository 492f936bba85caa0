"""How often the leak-free intervals hold the truth, on learners cheap enough for thousands of cohorts.

python tests/benchmarks/interval_study.py writes data/recorded/coverage.csv.
"""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from tqdm import trange

import clinrep as cr
from clinrep.locations import DATA
from clinrep.validation.newton import fit_weights

COHORTS = {90: 1000, 260: 1000, 700: 1000, 1700: 400, 4000: 400}  # by size; small ones are cheap
EFFECTS = np.r_[0.8, 0.6, 0.4, 0.3, 0.2, 0.1, 0.1, 0.05, np.zeros(12)]


class Regression(ClassifierMixin, BaseEstimator):
    """Ridge regression on every input, or forward selection by score test at p < 0.05."""

    def __init__(self, stepwise):
        self.stepwise = stepwise

    def fit(self, X, y):
        design = np.column_stack([np.ones(len(X)), X])
        if not self.stepwise:
            self.weights_ = fit_weights(design, y, True, penalty=10)
            return self
        self.weights_, chosen = np.zeros(design.shape[1]), [0]
        while True:
            self.weights_[chosen] = fit_weights(design[:, chosen], y, True, 0.01, self.weights_[chosen], 0.05)
            risk = expit(design @ self.weights_)
            # The inputs are independent, so each one's information needs no adjusting for the others.
            scores = ((y - risk) @ design) ** 2 / (risk @ (1 - risk))
            scores[chosen] = 0
            if scores.max() < 3.84:
                return self
            chosen.append(scores.argmax())

    def predict_proba(self, X):
        risk = expit(self.weights_[0] + X @ self.weights_[1:])
        return np.column_stack([1 - risk, risk])

    def predict(self, X):
        return (self.predict_proba(X)[:, 1] > 0.5).astype(int)


def true_auc(weights):
    """With normal inputs, a linear score's AUC depends only on its correlation with the true log odds."""
    spread = np.linalg.norm(EFFECTS)
    correlation = weights[1:] @ EFFECTS / (np.linalg.norm(weights[1:]) * spread or np.inf)
    nodes, mass = np.polynomial.hermite_e.hermegauss(40)
    score = np.linspace(-6, 6, 601)
    truth = correlation * score[:, None] + np.sqrt(1 - correlation**2) * nodes
    risk, density = expit(-1 + spread * truth) @ mass / mass.sum(), np.exp(-(score**2) / 2)
    events, others = density * risk, density * (1 - risk)
    return events @ (others.cumsum() - others / 2) / (events.sum() * others.sum())


def one_cohort(patients, seed):
    rng = np.random.default_rng([patients, seed])
    X = rng.normal(size=(patients, len(EFFECTS)))
    y = rng.binomial(1, expit(-1 + X @ EFFECTS))
    splits, lines, results, truths = cr.make_folds(y, 5, 2, seed=seed), [], [], []
    for name in ("ridge", "stepwise"):
        model = Regression(name == "stepwise")
        results.append(cr.cross_validate(model, X, y, splits))
        truths.append(true_auc(model.fit(X, y).weights_))
        lines.append([name, *cr.measure(results[-1]).iloc[0, 2:], truths[-1]])
    lines.append(["difference", *cr.compare(*results, "auc").iloc[:3], truths[0] - truths[1]])
    return lines


def summarise(patients, cohorts):
    seeds = trange(cohorts, desc=f"{patients} patients", leave=False)
    lines = [line for seed in seeds for line in one_cohort(patients, seed)]
    table = pd.DataFrame(lines, columns=["estimate", "value", "low", "high", "truth"])
    table["covered"] = table["truth"].between(table["low"], table["high"])
    table["margin"], table["miss"] = (
        (table["high"] - table["low"]) / 2,
        (table["value"] - table["truth"]).abs(),
    )
    by_estimate = table.groupby("estimate", sort=False)
    # The width that is needed is the fixed one that would have covered exactly 95%.
    width = by_estimate["margin"].mean() / by_estimate["miss"].quantile(0.95)
    return pd.DataFrame({"cohorts": cohorts, "coverage": by_estimate["covered"].mean(), "width": width})


if __name__ == "__main__":
    summary = pd.concat(
        {size: summarise(size, count) for size, count in COHORTS.items()}, names=["patients"]
    ).round(4)
    summary.to_csv(DATA / "recorded" / "coverage.csv", lineterminator="\n")
    print(summary)
