"""The influenza cohorts, the paper's measures and its audit."""

import numpy as np
import pytest
from scipy.special import logit
from sklearn.metrics import balanced_accuracy_score

from clinrep.errors import InputError
from clinrep.papers import flu
from clinrep.papers.audit import audit, published
from clinrep.papers.flu import check_folds, fold_tests, hit_rates
from clinrep.validation.engine import tabulate
from clinrep.validation.folds import make_folds

PAPER = published("flu")


@pytest.fixture(scope="module")
def many():
    return flu.simulate(60_000, seed=1)


@pytest.mark.parametrize("seed", range(3))
def test_a_cohort_has_the_papers_size_and_follows_the_fourfold_rule(seed):
    cohort = flu.simulate(seed=seed)
    assert cohort.X.shape == (90, 26)
    assert list(cohort.y) == list(cohort.extras["titre_after"] / cohort.X["KONG_1"] >= 4)
    assert cohort.X.equals(flu.simulate(seed=seed).X) and not cohort.X.equals(flu.simulate(seed=9).X)


def test_only_the_stored_cohort_has_a_fixed_count_of_responders():
    assert flu.simulate().events == 60
    counts = [flu.simulate(seed=seed).events for seed in range(1, 25)]
    assert np.std(counts) == pytest.approx(np.sqrt(90 * 2 / 9), rel=0.4)


def test_the_inputs_match_table_1(many):
    for name, printed in PAPER["table_1"]["inputs"].items():
        values = many.X[name]
        if "mean" in printed:
            assert values.mean() == pytest.approx(printed["mean"], rel=0.03), name
            assert values.std() == pytest.approx(printed["sd"], rel=0.1), name
        else:
            shares = 100 * values.value_counts(normalize=True).sort_index()
            assert list(shares) == pytest.approx(PAPER["table_1"]["percentages"][name], abs=1)
    assert set(many.X["KONG_1"]) == {5, 10, 20, 40, 80, 160, 320, 640}
    assert many.X["AGE"].between(50, 89).all()
    assert list(flu.table_1(PAPER, many.X).loc["ALB"]) == ["46.1 (3.1)", "46.1 (3.1)"]


def test_the_true_risk_is_calibrated_and_scores_as_the_papers_network(many):
    risk = many.extras["true_risk"]
    assert (many.y - risk).groupby(risk // 0.25).mean().abs().max() < 0.02
    assert balanced_accuracy_score(many.y, risk > 0.5) == pytest.approx(PAPER["headline"]["value"], abs=0.01)


def test_signal_and_nonlinearity_set_the_truth():
    assert np.allclose(flu.simulate(signal=0).extras["true_risk"], 2 / 3)
    for nonlinearity, low, high in [(0, 0.9, 1), (1, 0, 0.1)]:
        cohort = flu.simulate(3000, nonlinearity=nonlinearity)
        design, log_odds = cohort.X.assign(one=1), logit(cohort.extras["true_risk"])
        assert low < np.var(design @ np.linalg.lstsq(design, log_odds)[0]) / np.var(log_odds) < high
    with pytest.raises(InputError, match="nonlinearity"):
        flu.simulate(nonlinearity=2)


def test_the_public_cohort(public_data):
    cohort = flu.public()
    assert (len(cohort), cohort.patients, cohort.events, cohort.X.shape[1]) == (469, 218, 136, 11)
    assert not cohort.X.isna().any(axis=None) and cohort.X.filter(like="D28").empty


def test_a_fold_that_lacks_a_class_has_no_average():
    rates = hit_rates(tabulate([1, 1, 0, 1, 1], [0.9, 0.1, 0.1, 0.9, 0.9], folds=[0, 0, 0, 1, 1]))
    np.testing.assert_array_equal(rates, [[75, 50, 100], [np.nan, 100, np.nan]])


@pytest.mark.parametrize("folds", [14, 19, 20])
def test_more_folds_than_the_commoner_outcome_can_fill_are_refused(folds):
    cohort = flu.simulate(20)
    check_folds(cohort, make_folds(cohort.y, 13))
    with pytest.raises(InputError, match="fewer `folds`"):
        check_folds(cohort, make_folds(cohort.y, folds))


def test_fold_tests_skip_gaps_and_survive_equal_scores():
    assert list(fold_tests([50, 60, np.nan], [50, 60, 70])) == [1, 1, 1]
    assert fold_tests([50, np.nan], [40, 30]).isna().all()


def test_the_audit_finds_five_slips_and_keeps_our_own_tests_apart():
    table = audit(flu.PAPER.checks(PAPER)).set_index("what")
    assert [list(lines.index) for _, lines in table.query("slip > 0").groupby("slip")] == [
        ["% responding, from the text", "responders (text), against the fewest possible"],
        ["patients that its percentages fit"],
        ["% used for training"],
        ["second column's total", "network: type 2 error"],
        [
            "network: sensitivity",
            "network: specificity",
            "network: type 1 error",
            "regression: type 1 error",
            "regression: type 2 error",
        ],
    ]
    assert list(table.query("kind == 'comparison'")["recomputed"]) == pytest.approx(
        [0.074, 0.131, 0.209], abs=1e-3
    )
    assert table.loc["patients that its percentages fit", "recomputed"] == 93
    assert table.loc[
        ["Mann-Whitney p, with rounding breaking a tie", "network: mean average hit rate"], "agrees"
    ].all()
