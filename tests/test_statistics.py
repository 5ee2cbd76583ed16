import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from tsf_core import statistics


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 30))
def test_areas_match_scikit_learn_with_ties_and_weights(seed, distinct):
    rng = np.random.default_rng(seed)
    labels, scores = np.arange(60) < 20, rng.integers(distinct, size=60)
    weights = rng.integers(1, 4, size=(2, 60))
    found = statistics.areas(labels, scores, weights)
    for row, each in enumerate(weights):
        assert found.auroc[row] == pytest.approx(
            metrics.roc_auc_score(labels, scores, sample_weight=each)
        )
        assert found.auprc[row] == pytest.approx(
            metrics.average_precision_score(labels, scores, sample_weight=each)
        )


def test_each_row_of_scores_gets_its_own_areas():
    rng = np.random.default_rng(0)
    labels, scores = rng.random(80) < 0.7, rng.integers(0, 6, (5, 80))
    found = statistics.areas_by_row(labels, scores)
    assert found.auroc == pytest.approx([metrics.roc_auc_score(labels, row) for row in scores])
    assert found.auprc == pytest.approx(
        [metrics.average_precision_score(labels, row) for row in scores]
    )


def test_accuracy_is_undefined_with_one_kind_of_outcome():
    found = statistics.areas([False] * 5, range(5))
    assert np.isnan([found.auroc, found.auprc]).all()


def test_a_tie_at_the_edge_of_the_top_counts_in_proportion():
    assert statistics.hits_in_top([1, 1, 0, 0, 0], [9, 5, 5, 5, 5], 3) == 1.5


@pytest.mark.parametrize(("successes", "trials"), [(0, 8), (7, 20), (50, 50)])
def test_wilson_matches_scipy(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert statistics.wilson(successes, trials) == pytest.approx(expected, abs=1e-6)


@pytest.mark.filterwarnings("error")
def test_extreme_log_odds_give_certainty():
    assert statistics.expit([-np.inf, -1000, 0, 1000, np.inf]).tolist() == [0, 0, 0.5, 1, 1]


def test_logistic_fit_matches_scikit_learn():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(500, 3))
    labels = rng.random(500) < statistics.expit(features @ [1, -2, 0])
    reference = LogisticRegression(C=100, fit_intercept=False, tol=1e-9).fit(features, labels)
    assert statistics.logistic_fit(features, labels)[0] == pytest.approx(
        reference.coef_[0], abs=1e-4
    )


def test_logistic_fit_takes_labels_between_0_and_1():
    features = np.column_stack([np.ones(5000), np.linspace(-3, 3, 5000)])
    labels = statistics.expit(features @ [-1, 2])
    assert statistics.logistic_fit(features, labels)[0] == pytest.approx([-1, 2], abs=1e-3)


def test_the_bootstrap_draws_whole_groups():
    weights = statistics.bootstrap_weights(["a", "b", "a", "c"])
    assert (weights[:, 0] == weights[:, 2]).all()
    assert (weights[:, [0, 1, 3]].sum(axis=1) == 3).all()
