"""The lesson's tables. Whatever could show a single patient passes the cohort's gate."""

from collections.abc import Callable, Mapping
from itertools import combinations

import pandas as pd
from scipy import stats
from sklearn.pipeline import Pipeline

from clinrep.cohort import Cohort
from clinrep.gate import WITHHELD
from clinrep.methods.comparators import encode
from clinrep.methods.regression.linear import least_squares, variance_inflation
from clinrep.papers.audit import Figures
from clinrep.validation.engine import Validation, selection_frequency
from clinrep.validation.measures import measure
from clinrep.validation.scorecard import Score, Scorecard, p_text

STATISTICS = {"mean": "Mean", "sd": "SD", "min": "Lowest", "max": "Highest"}


def chosen_inputs(fitted: Pipeline) -> list[str]:
    """Return the inputs that a fitted procedure's step "inputs" lets through."""
    return list(fitted["inputs"].get_feature_names_out())


def choices(fitted: Mapping[str, Pipeline], scores: Scorecard) -> pd.DataFrame:
    """Say whether each model kept each input, and in what share of the leak-free folds it did."""
    kept = pd.DataFrame({name: pd.Series("yes", chosen_inputs(model)) for name, model in fitted.items()})
    for name in fitted:
        share = selection_frequency(scores[name, "leak_free"]).reindex(kept.index, fill_value=0)
        kept[name] = kept[name].fillna("no") + share.map(" ({:.0%})".format)
    return kept


def slopes(inputs: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """Return a least-squares slope, its p-value and its variance inflation, for each prepared input."""
    fit, raw = least_squares(inputs, cohort.y), encode(cohort.X)[inputs.columns]
    table = pd.DataFrame({"Slope": fit.params[1:], "p": map(p_text, fit.pvalues[1:])}, inputs.columns)
    # The slope of an input that few patients differ in is those patients' outcome.
    differing = (raw.ne(raw.median()) & raw.notna()).groupby(cohort.patient_of_row).any().sum()
    table["Variance inflation"] = variance_inflation(inputs)
    return table.astype(object).where(differing.map(cohort.gate.allows), WITHHELD, axis=0)


def forecasts(validations: Mapping[str, Validation]) -> pd.DataFrame:
    """Return each model's first forecast for each row."""
    first = {name: each.first_round().predictions for name, each in validations.items()}
    return pd.DataFrame(
        {name: table.set_index("row")["predicted"] for name, table in first.items()}
    ).sort_index()


def spread(table: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """Return each column's mean, SD, lowest and highest. On a user's table, the last two are averages."""
    lines = [
        [values.mean(), values.std(), *cohort.gate.extremes(values, cohort.groups)]
        for _, values in table.items()
    ]
    return pd.DataFrame(lines, table.columns, list(STATISTICS.values()))


def printed_spread(figures: Figures, part: str) -> pd.DataFrame:
    """Return the paper's Table 1 as `spread` does. The part is "predicted" or "error"."""
    return pd.DataFrame({name: model[part] for name, model in figures["models"].items()}).rename(STATISTICS).T


def rank_tests(misses: pd.DataFrame, cohort: Cohort, label: Callable[[str], str] = str) -> pd.DataFrame:
    """Return Friedman's and Wilcoxon's p-values, counting rows and then counting patients."""
    found: dict[str, dict[tuple[str, str], str | None]] = {}
    for unit, table in {"By row": misses, "By patient": misses.groupby(cohort.patient_of_row).mean()}.items():
        found[unit] = {}
        if table.shape[1] > 2:
            found[unit]["Friedman", "all three"] = p_text(stats.friedmanchisquare(*table.T.to_numpy()).pvalue)
        for one, other in combinations(table, 2):
            gap, pair = table[one] - table[other], f"{label(one)} against {label(other)}"
            found[unit]["Wilcoxon", pair] = p_text(stats.wilcoxon(gap).pvalue if gap.any() else 1.0)
    return pd.DataFrame(found)


def share_foreseen(alerts: Validation, cohort: Cohort) -> Score:
    """Return the share of levels beyond a limit whose forecast was beyond it too."""
    measures = measure(alerts, min_count=cohort.min_count).set_index("metric")
    return Score(*measures.loc["sensitivity", ["value", "low", "high"]])
