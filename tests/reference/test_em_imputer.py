import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.utils.estimator_checks import parametrize_with_checks

from clinrep.methods.em_imputer import EMImputer


def table_with_gaps(seed, rows=80, columns=3, share=0.25):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) @ (np.eye(columns) + 0.6) + np.arange(columns)
    return np.where(rng.random(X.shape) < share, np.nan, X)


@parametrize_with_checks([EMImputer()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_matches_the_closed_form_when_one_column_has_gaps():
    x, y = table_with_gaps(0, columns=2, share=0).T
    seen = x < 0.5
    line = stats.linregress(x[seen], y[seen])
    on_line = line.intercept + line.slope * x
    X = np.column_stack([x, np.where(seen, y, np.nan)])
    imputer = EMImputer(ridge=0, tol=1e-11, max_iter=5000).fit(X)
    assert imputer.transform(X)[:, 1] == pytest.approx(np.where(seen, y, on_line))
    assert imputer.covariance_[1, 1] == pytest.approx((y - on_line)[seen].var() + line.slope**2 * x.var())


def test_matches_direct_maximisation_of_the_likelihood():
    X = table_with_gaps(1)
    seen = ~np.isnan(X)
    patterns = [pattern for pattern in np.unique(seen, axis=0) if pattern.any()]

    def unpack(values):
        factor = np.zeros((3, 3))
        factor[np.tril_indices(3)] = values[3:]
        return values[:3], factor @ factor.T

    def deviance(values):
        mean, covariance = unpack(values)
        return -sum(
            np.sum(
                stats.multivariate_normal.logpdf(
                    X[(seen == p).all(axis=1)][:, p], mean[p], covariance[p][:, p]
                )
            )
            for p in patterns
        )

    mean, covariance = unpack(optimize.minimize(deviance, [0, 1, 2, 2, 0, 2, 0, 0, 2]).x)
    imputer = EMImputer().fit(X)
    assert imputer.mean_ == pytest.approx(mean, abs=1e-3)
    assert imputer.covariance_ == pytest.approx(covariance, abs=5e-3)
    guesses = mean[1:] + covariance[1:, 0] / covariance[0, 0] * (2 - mean[0])
    assert imputer.transform([[2, np.nan, np.nan]])[0, 1:] == pytest.approx(guesses, abs=2e-3)


@pytest.mark.parametrize("seed", range(5))
def test_keeps_what_was_observed_and_ignores_units(seed):
    X, units = table_with_gaps(seed, columns=5), np.array([1e-6, 1, 1e6, 5, 0.1])
    filled = EMImputer().fit_transform(X)
    assert np.array_equal(filled[~np.isnan(X)], X[~np.isnan(X)])
    assert EMImputer().fit_transform(X * units) / units == pytest.approx(filled)


def test_survives_empty_constant_and_duplicated_columns():
    x = table_with_gaps(2, share=0)[:, 0]
    X = np.column_stack([x, x, np.full(80, 7.0), np.full(80, np.nan)])
    X[:5, 1:3] = np.nan
    assert EMImputer().fit_transform(X) == pytest.approx(
        np.column_stack([x, x, [7] * 80, [0] * 80]), abs=0.01
    )
