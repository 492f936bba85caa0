"""The papers side by side. Each table takes published figures, and recorded results, keyed by paper."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from scipy import stats

from clinrep.papers.audit import readable
from clinrep.validation.scorecard import PROTOCOLS, Score, Scorecard
from clinrep.validation.study import bias_and_coverage

Figures = dict[str, Any]
MEASURES = {
    "auc": "AUC",
    "mae": "mean absolute error",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
}
RIVAL = "penalised_regression"


def listed(names: Iterable[str]) -> str:
    """Return "a, b and c", or "none"."""
    *first, last = list(names) or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def size(paper: Figures) -> dict[str, Any]:
    """Events per input counts the rarer group, or every patient where the outcome is a measurement."""
    patients, events = paper["patients"], paper["events"]
    informative = patients if events is None else min(events, patients - events)
    return {
        "patients": f"{patients:,}",
        "events": "(a measurement)" if events is None else f"{events:,}",
        "inputs": paper["inputs"],
        "events per input": round(informative / paper["inputs"], 1),
    }


def headline(paper: Figures) -> str:
    return f"{MEASURES[paper['headline']['metric']]} {paper['headline']['value']:.3g}"


def differences(checks: pd.DataFrame) -> pd.DataFrame:
    """Return the lines of an audit that do not agree."""
    return readable(checks[~checks["agrees"]]).drop(columns="agrees")


def _better(metric: str) -> int:
    return -1 if metric == "mae" else 1


def _mean_with_interval(mean: float, error: float, count: int) -> Score:
    margin = stats.t.ppf(0.975, count - 1) * error
    return Score(mean, mean - margin, mean + margin)


def optimism(paper: Figures, study: pd.DataFrame) -> pd.DataFrame:
    """Return, by protocol, how far the headline measure flatters its model over many simulated cohorts."""
    model, outcome, metric = (paper["headline"][key] for key in ("model", "outcome", "metric"))
    found = (
        bias_and_coverage(study).sort_index().loc[model, outcome, metric].loc[["as_published", "leak_free"]]
    )
    scores = [
        _mean_with_interval(_better(metric) * line.bias, line.bias_se, line.cohorts)
        for line in found.itertuples()
    ]
    table = pd.DataFrame(scores, found.index).join(found[["cohorts", "truth", "coverage"]])
    return table.assign(measure=MEASURES[metric]).rename(PROTOCOLS)


def optimism_in_words(table: pd.DataFrame) -> pd.DataFrame:
    """Round `optimism` tables for reading."""
    scores = [f"{Score(*line):+.3f}" for line in table[["value", "low", "high"]].to_numpy()]
    held = table["coverage"].map(lambda share: "no interval" if pd.isna(share) else f"{share:.0%}")
    words = {"true score": table["truth"].round(2), "optimism": scores, "intervals that held it": held}
    return table[["cohorts"]].assign(**words).rename_axis([None, None])


def on_real_patients(paper: Figures, scores: Scorecard) -> pd.DataFrame:
    """Return the leak-free AUC or error of the paper's best model and its rivals, by outcome."""
    names = {paper["headline"]["model"]: "the paper's model", RIVAL: "regression", "baseline": "baseline"}
    lines = {
        (outcome.replace("_", " "), MEASURES[metric]): {
            label: f"{scores.score(model, 'leak_free', metric, outcome):.2f}"
            for model, label in names.items()
        }
        for outcome, metric in _main_measures(scores.table())
    }
    return pd.DataFrame(lines).T


def _main_measures(metrics: pd.DataFrame) -> list[tuple[str, str]]:
    pairs = metrics.query("metric in ('auc', 'mae')")[["outcome", "metric"]].drop_duplicates()
    return list(pairs.itertuples(index=False, name=None))


def real_advantage(paper: Figures, gaps: list[dict[str, Any]]) -> pd.DataFrame:
    """Return how far the paper's model beat regression on the same real patients, by outcome."""
    gains = {}
    for line in gaps:
        if line["model"] == paper["headline"]["model"] and line["metric"] in ("auc", "mae"):
            value, *ends = (_better(line["metric"]) * line[key] for key in ("difference", "low", "high"))
            gains[line["outcome"], line["metric"]] = Score(value, *sorted(ends))
    return _with_verdicts(gains)


def simulated_advantage(paper: Figures, study: pd.DataFrame) -> pd.DataFrame:
    """Return how far the paper's model beat regression on fresh patients, averaged over the cohorts."""
    fresh = study.query("protocol == 'fresh_patients'")
    wide = fresh.pivot_table("value", ["outcome", "metric", "seed"], "model")
    gains = {}
    for outcome, metric in _main_measures(fresh):
        both = wide.loc[outcome, metric]
        gain = _better(metric) * (both[paper["headline"]["model"]] - both[RIVAL])
        gains[outcome, metric] = _mean_with_interval(gain.mean(), gain.sem(), gain.count())
    return _with_verdicts(gains)


def _with_verdicts(gains: Mapping[tuple[str, str], Score]) -> pd.DataFrame:
    def verdict(gain: Score) -> str:
        return "the paper's model" if gain.low > 0 else "regression" if gain.high < 0 else "too close to call"

    lines = {
        (outcome.replace("_", " "), MEASURES[metric]): {"winner": verdict(gain), "advantage": f"{gain:+.3f}"}
        for (outcome, metric), gain in gains.items()
    }
    return pd.DataFrame(lines).T


def ratings(appraisal: Figures, tool: str) -> pd.DataFrame:
    """Return one tool's ratings: topics down the side, papers across the top."""
    return pd.DataFrame(
        {
            name: {topic: rating for topic, (rating, _, _) in paper[tool].items()}
            for name, paper in appraisal["papers"].items()
        }
    )


def reasons(appraisal: Figures, name: str, tool: str) -> pd.DataFrame:
    """Return one paper's judgements under one tool, each with its reason and its place in the paper."""
    about = appraisal["tools"][tool]
    lines = {
        topic: f"{about['rating']}: {rating}. {reason} [{place}]"
        for topic, (rating, place, reason) in appraisal["papers"][name][tool].items()
    }
    return pd.Series(lines, name=f"After {about['name']} ({appraisal['label']})").to_frame()
