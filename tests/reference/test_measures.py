"""The second opinion against pROC and rms (measures.R), dcurves 1.1.7, pmsampsize 0.1.0 and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from scipy.special import expit, logit
from sklearn import metrics

from clinrep.validation import measures, sample_size, usefulness
from clinrep.validation.calibration import calibration, calibration_curve
from clinrep.validation.engine import Validation, tabulate

i = np.arange(1, 151)
FIRST = expit(1.5 * np.sin(i) - 0.5).round(2)
SECOND = expit(np.sin(i) + np.cos(3 * i))
Y = pd.Series((i * 0.6180339887 % 1 < expit(2 * np.sin(i) - 1)).astype(int), name="y")


def values(validation):
    return measures.measure(validation).set_index("metric")


def test_auc_and_its_error_match_delong():
    auc = values(tabulate(Y, FIRST)).loc["auc"]
    assert auc.value == pytest.approx(0.8432)
    assert (auc.high - auc.low) / (2 * 1.96) == pytest.approx(0.033330394, rel=0.02)


def test_paired_difference_matches_delongs_test():
    gap = measures.compare(tabulate(Y, FIRST), tabulate(Y, SECOND), "auc")
    assert stats.t.isf(gap.p / 2, 149) == pytest.approx(3.574789168, rel=0.01)


def test_binary_measures_match_scikit_learn():
    found, called = values(tabulate(Y, FIRST)).value, FIRST > 0.5
    assert found.to_dict() == pytest.approx({
        "auc": metrics.roc_auc_score(Y, FIRST),
        "sensitivity": metrics.recall_score(Y, called),
        "specificity": metrics.recall_score(Y, called, pos_label=0),
        "balanced_accuracy": metrics.balanced_accuracy_score(Y, called),
        "accuracy": metrics.accuracy_score(Y, called),
        "ppv": metrics.precision_score(Y, called),
        "npv": metrics.precision_score(Y, called, pos_label=0),
        "brier": 0.15611467,
    })  # fmt: skip


def test_continuous_measures_match_scikit_learn():
    assert values(tabulate(pd.Series(SECOND), FIRST)).value.to_dict() == pytest.approx({
        "mae": metrics.mean_absolute_error(SECOND, FIRST),
        "rmse": metrics.root_mean_squared_error(SECOND, FIRST),
        "bias": np.mean(FIRST - SECOND),
        "r2": metrics.r2_score(SECOND, FIRST),
    })  # fmt: skip


@pytest.mark.parametrize("caught", [0, 7, 50])
def test_a_share_gets_wilsons_interval_even_at_its_ends(caught):
    called = Y.cumsum().le(caught) & Y.eq(1)
    found = values(tabulate(Y, FIRST, called)).loc["sensitivity"]
    wilson = stats.binomtest(caught, Y.sum()).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(wilson, abs=0.003)


@pytest.mark.parametrize(
    ("metric", "score"),
    [("auc", metrics.roc_auc_score), ("mae", metrics.mean_absolute_error), ("r2", metrics.r2_score)],
)
def test_intervals_are_as_wide_as_a_bootstrap_of_patients(metric, score):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(120), 5)
    predicted = rng.normal(size=120)[patient] + 0.3 * rng.normal(size=600)
    y = predicted + rng.normal(size=120)[patient]
    y, predicted = ((y > 0).astype(int), expit(predicted)) if metric == "auc" else (y, predicted)
    draws = (np.bincount(rng.integers(120, size=120), minlength=120)[patient] for _ in range(400))
    spread = np.std([score(y, predicted, sample_weight=weights) for weights in draws])
    found = values(tabulate(y, predicted, groups=patient)).loc[metric]
    assert (found.high - found.low) / (2 * 1.96) == pytest.approx(spread, rel=0.12)


def test_calibration_matches_r():
    found = calibration(tabulate(Y, FIRST)).set_index("metric").value
    assert list(found) == pytest.approx([-0.37706164, 1.47893138, Y.sum() / FIRST.sum()], abs=1e-5)


def test_calibration_errors_are_statsmodels_clustered_ones():
    groups, design = i // 3, sm.add_constant(logit(FIRST))
    fit = sm.GLM(Y, design, sm.families.Binomial()).fit(cov_type="cluster", cov_kwds={"groups": groups})
    slope = calibration(tabulate(Y, FIRST, groups=groups)).iloc[1]
    assert (slope.high - slope.value) / stats.t.ppf(0.975, 50) == pytest.approx(fit.bse.iloc[1], rel=0.01)


def test_the_smooth_curve_finds_a_known_miscalibration():
    rng = np.random.default_rng(0)
    risk = rng.uniform(0.05, 0.95, 20_000)
    curve = calibration_curve(tabulate(rng.random(20_000) < risk**2, risk))
    assert list(curve["observed"]) == pytest.approx(list(curve["predicted"] ** 2), abs=0.02)
    assert (curve["low"] < curve["observed"]).all() and (curve["high"] - curve["low"] < 0.05).all()


def test_two_rounds_widen_an_interval_by_just_what_differs_between_them():
    level = pd.Series(SECOND, name="level")
    rounds = [tabulate(level, guess).predictions for guess in (FIRST, FIRST**2)]
    twice, differing = (Validation(pd.concat([rounds[0], second]), widening=2.25) for second in rounds)
    assert measures.measure(twice).iloc[:, 2:].to_numpy() == pytest.approx(
        values(Validation(rounds[0])).iloc[:, 1:]
    )
    errors = np.array([FIRST - SECOND, FIRST**2 - SECOND])
    first, second = (errors - errors.mean()) / 150
    error = np.sqrt((np.sum((first + second) ** 2) / 4 + np.sum((first - second) ** 2)) * 150 / 149)
    bias = values(differing).loc["bias"]
    assert bias.high - bias.value == pytest.approx(stats.t.ppf(0.975, 149) * error)


@pytest.mark.parametrize("seed", range(12))
def test_calibration_intercept_is_right_for_wildly_confident_models(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(60) < 5 + 2 * seed).astype(int)
    risk = expit(rng.normal(-8 + seed, 12, 60) * (1 + seed % 3)).clip(1e-6, 1 - 1e-6)
    root = optimize.brentq(lambda shift: expit(logit(risk) + shift).sum() - y.sum(), -50, 50)
    assert calibration(tabulate(y, risk)).value[0] == pytest.approx(root, abs=1e-3)


@pytest.mark.parametrize("risk", [np.full(150, 0.3), 0.2 + 0.5 * Y])
def test_calibration_slope_is_empty_where_it_has_no_estimate(risk):
    assert calibration(tabulate(Y, risk)).iloc[1, 2:].isna().all()


def test_decision_curve_matches_dcurves():
    curve = usefulness.decision_curve({"first": tabulate(Y, FIRST)}, thresholds=[0.2, 0.35, 0.6])
    assert list(curve["first"]) == pytest.approx([0.215, 0.171282, 0.066667], abs=1e-6)
    assert list(curve["act on everyone"]) == pytest.approx([0.166667, -0.025641, -0.666667], abs=1e-6)


@pytest.mark.parametrize("rows", [7, 33, 150])
def test_a_thousand_patients_are_all_accounted_for(rows):
    counts = usefulness.per_thousand(tabulate(Y[:rows], FIRST[:rows]))
    exact = metrics.confusion_matrix(Y[:rows], FIRST[:rows] > 0.5, labels=[1, 0], normalize="all").ravel()
    assert counts.sum() == 1000
    assert list(counts) == pytest.approx(1000 * exact, abs=1)


def test_the_events_in_a_thousand_do_not_move_with_the_threshold():
    tested = tabulate(Y[:133], FIRST[:133])
    for threshold in np.linspace(0, 1, 41):
        counts = usefulness.per_thousand(tested.at_threshold(threshold))
        assert counts["caught"] + counts["missed"] == round(1000 * np.mean(Y[:133]))


@pytest.mark.parametrize(
    ("arguments", "needed"), [((24, 0.174, 0.89), [615, 660, 221]), ((26, 0.4, 0.75), [1175, 625, 369])]
)
def test_riley_binary_matches_pmsampsize(arguments, needed):
    # pmsampsize converts the AUC by simulation, and the kit by integration.
    assert list(sample_size.riley_binary(*arguments)) == pytest.approx(needed, rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "needed"), [((25, 0.2, 1.9, 0.6), [918, 401, 259]), ((35, 0.55, 10.4, 5), [368, 316, 269])]
)
def test_riley_continuous_matches_pmsampsize(arguments, needed):
    found = sample_size.riley_continuous(*arguments)
    assert list(found[:3]) == needed
    assert found.max() == needed[0]


def test_a_saturated_model_has_no_calibration_curve():
    assert calibration_curve(tabulate(Y, FIRST * 1e-9)).empty
