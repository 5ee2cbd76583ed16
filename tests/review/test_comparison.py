from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from tsf_core.models.catalogue import HEADLINE, MODELS
from tsf_core.plots.shortlist import evidence_grid, head_to_head, intervals
from tsf_core.review.comparison import compare
from tsf_core.review.forecast import forecast
from tsf_core.review.scale import CHANCE
from tsf_core.sources.tables import CANCER, NON_CANCER, PAIR
from tsf_core.statistics import logit
from tsf_core.validation.base_rates import set_base_rates


def pairs_in(dataset, scope, count):
    """Targets with a clinical history, for the scope's busiest indication."""
    outcomes = dataset.outcomes(scope)
    targets = outcomes["target"].value_counts().index[:count]
    indication = outcomes["indication"].mode()[0]
    return pd.DataFrame({"target": targets, "indication": indication, "phase": 1})


def compared(dataset, pairs):
    return compare(dataset, pairs.reset_index(drop=True), MODELS[HEADLINE])


def apart(rows):
    """`beats`, were the pairs' errors independent: from the intervals alone."""
    centre = logit(rows["probability"])
    variance = ((logit(rows["high"]) - centre) / norm.ppf(0.95)) ** 2
    return norm.cdf(np.subtract.outer(centre, centre) / np.sqrt(np.add.outer(variance, variance)))


@pytest.mark.parametrize("planted", [False, True])
def test_beats_agrees_with_draws_from_the_joint_posterior(small, monkeypatch, planted):
    comparison = replace(compared(small, pairs_in(small, NON_CANCER, 6)))  # with nothing cached
    rows, [engine] = comparison.level, comparison.engines
    scores = engine.scores(rows)
    if planted:  # errors so alike that taking them as independent must fail
        alike = np.outer(scores.sd, scores.sd) * (0.9 + 0.1 * np.eye(6))
        monkeypatch.setattr(type(engine.fit), "covariance", lambda fit, pairs: alike)
    scale = engine.scale(rows, scores)
    (trust, trust_sd), (anchors, typical) = engine._trust, engine._anchors
    centre = logit(rows["probability"])
    lead = (centre - anchors[0]) / trust - typical[0]

    random, count = np.random.default_rng(0), 200_000
    posterior = random.multivariate_normal(np.zeros(6), engine.fit.covariance(rows[PAIR]), count)
    base_sd = engine.rates.log_odds_error(1)
    draws = centre + scale.score_weight * posterior + random.normal(0, base_sd, (count, 1))
    draws += random.normal(0, trust_sd, (count, 1)) * lead
    # The draws are those that each pair's own interval describes.
    assert np.quantile(draws, 0.95, axis=0) == pytest.approx(logit(rows["high"]), abs=0.02)

    expected = (draws[:, :, None] > draws[:, None]).mean(axis=0)
    others = ~np.eye(6, dtype=bool)
    assert comparison.beats.to_numpy()[others] == pytest.approx(expected[others], abs=0.005)
    if planted:
        assert np.abs(apart(rows) - expected)[others].max() > 0.05


def test_cancer_and_other_pairs_are_independent(small):
    comparison = compared(small, pd.concat(pairs_in(small, s, 1) for s in (NON_CANCER, CANCER)))
    beats = comparison.beats.to_numpy()
    assert beats[0, 1] == pytest.approx(apart(comparison.level)[0, 1], abs=1e-3)
    assert beats[0, 1] + beats[1, 0] == pytest.approx(1)


def test_a_later_phase_buys_no_place_in_the_comparison(small):
    pairs = pairs_in(small, NON_CANCER, 4)
    even = compared(small, pairs)
    last = even.level.index[-1]
    pairs.loc[last, "phase"] = 3
    mixed = compared(small, pairs)
    assert mixed.own.at[last, "probability"] > even.own.at[last, "probability"] + 0.1
    assert mixed.level.index[-1] == last
    pd.testing.assert_frame_equal(mixed.beats, even.beats)
    assert "different phases" in mixed.footing_sentence
    assert [len(list(intervals(c.level, c.own).select_xaxes())) for c in (even, mixed)] == [1, 2]
    alone = forecast(small, pairs, MODELS[HEADLINE]).loc[mixed.own.index]
    assert mixed.own[CHANCE].to_numpy() == pytest.approx(alone[CHANCE].to_numpy(), abs=1e-5)


def test_pairs_that_share_a_phase_are_compared_from_it(small):
    comparison = compared(small, pairs_in(small, NON_CANCER, 2).assign(phase=3))
    assert set(comparison.level["phase"]) == {3}
    assert "both from phase III" in comparison.beats_sentence


def test_a_scope_with_no_model_is_set_aside_and_new_base_rates_show(workspace, small_tables):
    scopes = small_tables.indications["scope"]
    outcomes = small_tables.outcomes[small_tables.outcomes["indication"].map(scopes) == NON_CANCER]
    tables = replace(small_tables, outcomes=outcomes.head(300), snapshot=pd.DataFrame())
    dataset, model = workspace.save("few", tables), MODELS["logistic"]
    pairs = pairs_in(dataset, NON_CANCER, 3)
    pairs.loc[2, ["indication", "phase"]] = scopes.eq(CANCER).idxmax(), 3
    before = compare(dataset, pairs, model)
    assert "A model needs" in before.problems[2]
    assert (sorted(before.level.index), before.mixed, before.beats) == ([0, 1], False, None)
    set_base_rates(dataset, NON_CANCER, [0.3, 0.4, 0.5])
    assert set(compare(dataset, pairs, model).level["base_rate"]) == {0.3}


def test_names_stay_text_in_plots(small):
    comparison = compared(small, pairs_in(small, NON_CANCER, 2))
    hostile = ["<script>alert(1)</script>", "<a href='y'>![x](y)</a> =1+1"]
    rows = comparison.level.assign(label=hostile)
    for figure in (
        intervals(rows, rows),
        head_to_head(comparison.beats, rows["label"]),
        evidence_grid(comparison.evidence, rows["label"]),
    ):
        drawn = str(figure.to_dict())
        assert "&lt;script&gt;" in drawn
        assert "<script" not in drawn
        assert "<a " not in drawn
