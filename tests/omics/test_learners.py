import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from tsf_core.omics.design import Design
from tsf_core.omics.folds import out_of_fold, stratified_folds, training_masks
from tsf_core.omics.forest import forest_forecast
from tsf_core.omics.logistic import balanced_fits, balanced_scores, success_share
from tsf_core.omics.training import FOREST, LOGISTIC, simplest_model


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("noise", [1, 0], ids=["overlapping", "separable"])
def test_logistic_fits_match_scikit_learn(rng, noise):
    features = rng.random((150, 3))
    succeeded = 3 * features[:, 0] + noise * rng.normal(size=150) > 0.8
    counts = np.array([np.ones(150, int), rng.integers(0, 3, 150)])
    scores = balanced_scores(balanced_fits(features, succeeded, counts), features)
    for own, repeats in zip(scores, counts, strict=True):
        model = LogisticRegression(C=1000, class_weight="balanced", tol=1e-10, max_iter=2000)
        model.fit(features.repeat(repeats, axis=0), succeeded.repeat(repeats))
        assert own == pytest.approx(model.predict_proba(features)[:, 1], abs=1e-4)


def test_undoing_the_balance_recovers_the_true_chance(rng):
    features = rng.normal(size=(20_000, 1))
    chance = 1 / (1 + np.exp(-1.3 - features[:, 0]))
    succeeded = rng.random(20_000) < chance
    scores = balanced_scores(balanced_fits(features, succeeded, np.ones((1, 20_000))), features)[0]
    assert np.abs(success_share(scores, succeeded.mean()) - chance).mean() < 0.01
    assert np.abs(scores - chance).mean() > 0.15


def test_the_forest_matches_bagged_scikit_learn_trees(rng):
    table = np.column_stack([rng.random((200, 2)), rng.random((200, 3)) < 0.1])
    features, queries = table[:120], table[120:]
    succeeded = features[:, 0] + 0.3 * rng.normal(size=120) > 0.25
    balance = np.where(succeeded, 1 / succeeded.sum(), 1 / (~succeeded).sum())
    trees = [
        DecisionTreeClassifier(max_features="sqrt", random_state=seed).fit(
            features, succeeded, balance * rng.multinomial(120, np.full(120, 1 / 120))
        )
        for seed in range(400)
    ]
    expected = np.mean([tree.predict_proba(queries)[:, 1] for tree in trees], axis=0)
    importances = np.mean([tree.feature_importances_ for tree in trees], axis=0)

    forecast = forest_forecast(features, succeeded, queries, 4000, rng)
    assert np.abs(forecast.scores - expected).mean() < 0.02
    assert forecast.importances == pytest.approx(importances, abs=0.02)
    shuffled = forest_forecast(features, rng.permutation(succeeded), queries, 400, rng)
    assert np.abs(shuffled.scores - expected).mean() > 0.1


def test_the_forest_splits_values_one_rounding_step_apart(rng):
    low = np.nextafter(1, 0)
    succeeded = np.arange(40) < 20
    features = np.where(succeeded, 1, low)[:, None]
    forecast = forest_forecast(features, succeeded, np.array([[1], [low]]), 5, rng)
    assert forecast.scores.tolist() == [1, 0]


def test_folds_share_out_failures_and_score_only_the_unseen(rng):
    succeeded = rng.permutation(103) >= 22
    folds = stratified_folds(succeeded, 6, rng)
    assert all(set(np.bincount(row[~succeeded])) == {4, 5} for row in folds)
    assert not out_of_fold(training_masks(folds), folds).any()


def test_the_simplest_adequate_model_is_chosen(rng):
    features, design = rng.random((200, 4)), Design(inner_repeats=1, trees=30)
    linear = features[:, 2] + 0.1 * rng.normal(size=200) > 0.3
    crossed = (features[:, 0] > 0.5) ^ (features[:, 3] > 0.5)
    for succeeded, expected in [(linear, (LOGISTIC, [2])), (crossed, (FOREST, [0, 3]))]:
        model, kept = simplest_model(features, succeeded, design, rng)
        assert (model, kept.tolist()) == expected
