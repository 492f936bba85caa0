"""The influenza paper's measures and tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.pipeline import Pipeline

from clinrep.cohort import Cohort
from clinrep.methods.comparators import prepare
from clinrep.methods.regression.forward_logistic import ForwardLogistic
from clinrep.papers.audit import Figures
from clinrep.validation.engine import Validation
from clinrep.validation.scorecard import p_text

TESTS = ["Mann-Whitney", "paired Wilcoxon", "corrected t-test"]


def hit_rates(validation: Validation) -> pd.DataFrame:
    """Return each fold's hit rates in per cent. A fold that lacks a class lacks its rate and the average."""
    table = validation.for_outcome()
    hits = 100 * (table["called"] == table["observed"]).groupby([table["fold"] + 1, table["observed"]]).mean()
    rates = hits.unstack().reindex(columns=[1, 0]).set_axis(["positive", "negative"], axis=1)
    return rates.assign(average=rates.mean(axis=1, skipna=False))[["average", "positive", "negative"]]


def fold_tests(first: ArrayLike, second: ArrayLike) -> pd.Series:
    """Return two-sided p-values for two models' scores, fold by fold, on the folds where both have one."""
    scores = np.column_stack([first, second]).astype(float).round(8)  # equal fractions must tie
    a, b = scores[~np.isnan(scores).any(axis=1)].T
    gaps, folds = (a - b).round(8), len(a)
    if folds < 2 or not gaps.any():
        return pd.Series(np.nan if folds < 2 else 1.0, TESTS, name="p")
    # Nadeau and Bengio: the second term allows for the training patients that the folds share.
    error = np.sqrt(gaps.var(ddof=1) * (1 / folds + 1 / (len(scores) - 1)))
    corrected = 2 * stats.t.sf(abs(gaps.mean()) / error, folds - 1) if error else 0.0
    unpaired = stats.mannwhitneyu(a, b, use_continuity=False, method="asymptotic")
    return pd.Series([unpaired.pvalue, stats.wilcoxon(gaps).pvalue, corrected], TESTS, name="p")


def table_1(figures: Figures, X: pd.DataFrame) -> pd.DataFrame:
    """Set Table 1 beside the same summaries of `X`: mean (SD), or the percentage with each code."""
    lines = {}
    for name, printed in figures["table_1"]["inputs"].items():
        if shares := figures["table_1"]["percentages"].get(name):
            ours = [100 * (X[name] == code).mean() for code in range(len(shares))]
            lines[name] = [" / ".join(f"{share:.0f}%" for share in each) for each in (shares, ours)]
        else:
            pairs = (printed["mean"], printed["sd"]), (X[name].mean(), X[name].std())
            lines[name] = [f"{mean:.1f} ({sd:.1f})" for mean, sd in pairs]
    return pd.DataFrame.from_dict(lines, orient="index", columns=["Published", "Simulated"])


def table_3(rates: Mapping[str, Mapping[str, ArrayLike] | pd.DataFrame]) -> pd.DataFrame:
    """Lay out the network's and the regression's hit rates, with a line for each fold."""
    table = pd.concat({name: pd.DataFrame(rates[name]) for name in ("mlp", "logistic")}, axis=1)
    return table.set_axis([f"Fold {number}" for number in range(1, len(table) + 1)])


def error_rates(positive: float, negative: float) -> pd.Series:
    """Turn two hit rates, in per cent, into the four cells of Tables 4 and 5."""
    cells = np.array([positive, 100 - negative, 100 - positive, negative]) / 100
    return pd.Series(cells, ["sensitivity", "Type I error", "Type II error", "specificity"])


def fit_statistics(regressions: Sequence[ForwardLogistic]) -> pd.DataFrame:
    """Return how well each fold's regression fitted its own training patients."""
    table = pd.DataFrame([fit.statistics_ | {"separated": fit.separated_} for fit in regressions])
    for name in ("likelihood_ratio_p", "score_p"):
        table[name] = table[name].map(p_text, digits=4)
    titles = ["Inputs", "Likelihood ratio", "Its p", "Score", "The score's p", "c", "Separated"]
    return table.set_axis(titles, axis=1).set_axis([f"Fold {number + 1}" for number in table.index])


def choices(
    ratios: pd.Series, networks: Sequence[Pipeline], regressions: Sequence[ForwardLogistic]
) -> pd.DataFrame:
    """Set the network's ranking of the inputs beside the share of folds in which each model kept one."""
    shares = {
        "Kept by pruning": np.mean([fitted["network"].inputs_kept_ for fitted in networks], axis=0),
        "Chosen by regression": np.mean([fitted.support_ for fitted in regressions], axis=0),
    }
    places = ratios.rank(ascending=False, method="min").astype("Int64").sort_values().rename("Network's rank")
    return pd.concat([places, pd.DataFrame(shares, regressions[0].feature_names_in_)], axis=1)


def strongest_pair(cohort: Cohort) -> pd.DataFrame:
    """Return the two prepared inputs most related to the outcome, measurements first."""
    ready = prepare().fit_transform(cohort.X)
    varied = ready.loc[:, ready.nunique() > 1]
    strength = pd.DataFrame({"measured": varied.nunique() > 4, "link": varied.corrwith(cohort.y).abs()})
    return ready[strength.sort_values(["measured", "link"], ascending=False).index[:2]]
