from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tsf_core.api import Session
from tsf_core.errors import UserError
from tsf_core.models.catalogue import HEADLINE, MODELS
from tsf_core.models.fits import Subject
from tsf_core.models.interface import RELATED_EVIDENCE
from tsf_core.review.forecast import forecast
from tsf_core.review.hypothesis import Hypothesis
from tsf_core.review.ranking import Filters, Ranking
from tsf_core.statistics import areas, logit
from tsf_core.store.saved import METHODS_VERSION, Saved
from tsf_core.validation.base_rates import base_rates, set_base_rates
from tsf_core.validation.calibration import platt
from tsf_core.validation.holdout import held_out

PAIR = ["target", "indication"]


def trials(dataset):
    return dataset.pipeline.query("status == 'active' and scope == 'non-cancer'")[PAIR]


def test_each_phase_averages_its_forward_rate(small):
    rows = forecast(small, trials(small), MODELS[HEADLINE])
    means = rows.groupby("phase")["probability"].mean()
    assert means.tolist() == pytest.approx(base_rates(small, "non-cancer").rates, abs=0.005)
    assert (rows["phase"] == rows["reached"]).all()
    assert ((rows["low"] < rows["probability"]) & (rows["probability"] < rows["high"])).all()


@pytest.mark.parametrize("name", ["precedent", "btf"])
def test_a_settled_pair_is_forecast_without_its_outcome(small, name):
    outcomes, subject = small.outcomes(), Subject(small, MODELS[name])
    rows = forecast(small, outcomes[PAIR], subject.model)
    unseen = held_out(subject, "random")
    honest = areas(unseen["launched"], unseen["score"]).auroc
    assert areas(outcomes["launched"], rows["probability"]).auroc == pytest.approx(honest, abs=0.03)
    assert (rows["phase"] == 1).all()


def test_shuffled_outcomes_give_forecasts_near_the_base_rate(small, small_tables, variant):
    table = small_tables.outcomes
    order = np.random.default_rng(0).permutation(len(table))
    noise = variant(
        outcomes=table.assign(**table[["status", "phase"]].iloc[order].set_axis(table.index))
    )
    spread = [
        logit(forecast(each, trials(small).assign(phase=2), MODELS[HEADLINE])["probability"]).std()
        for each in (noise, small)
    ]
    assert spread[0] < 0.25 * spread[1]


def test_a_target_with_no_history_gets_a_wider_interval(small, small_tables, variant):
    dataset = variant(outcomes=small_tables.outcomes.query("target >= 10"))
    indication = dataset.outcomes()["indication"].mode()[0]
    rows = forecast(
        dataset, pd.DataFrame({"target": range(150), "indication": indication}), MODELS[HEADLINE]
    )
    widths = pd.Series(logit(rows["high"]) - logit(rows["low"]))
    assert rows["new_target"][:10].all()
    assert widths[:10].min() > widths[~rows["new_target"]].median()


def test_a_pair_with_no_support_says_what_it_rests_on(small):
    ranking = Ranking(small, indication=small.outcomes()["indication"].value_counts().idxmin())
    rows = ranking.table(Filters(support="all")).query("evidence == '' and not near_precedent")
    assert set(rows["reason"]) >= {RELATED_EVIDENCE, "Track record alone"}
    row = rows[rows["reason"] == RELATED_EVIDENCE].iloc[0]
    *_, caution = Hypothesis(small, *row[PAIR], MODELS[HEADLINE]).cautions()
    assert caution.endswith("track record and evidence in related diseases.")


def test_a_cancer_pair_is_never_scored_by_the_non_cancer_model(small, small_tables, variant):
    cancers = small.indications.query("scope == 'cancer'").index
    dataset = variant(outcomes=small_tables.outcomes.query("indication not in @cancers"))
    row = forecast(
        dataset, pd.DataFrame({"target": [0], "indication": cancers[0]}), MODELS[HEADLINE]
    ).iloc[0]
    assert np.isnan(row["probability"])
    assert "cancer part" in row["problem"]


def test_without_a_snapshot_the_public_rates_stand_until_a_team_sets_its_own(variant):
    dataset = variant(snapshot=pd.DataFrame())
    assert "public" in base_rates(dataset, "non-cancer").basis
    set_base_rates(dataset, "non-cancer", [0.1, 0.3, 0.6])
    means = (
        forecast(dataset, trials(dataset), MODELS[HEADLINE]).groupby("phase")["probability"].mean()
    )
    assert means.tolist() == pytest.approx([0.1, 0.3, 0.6], abs=0.005)
    with pytest.raises(UserError, match="three rates"):
        set_base_rates(dataset, "non-cancer", [10, 30, 60])


def test_a_teams_rates_outlive_a_change_of_method(variant, monkeypatch):
    dataset = variant(snapshot=pd.DataFrame())
    set_base_rates(dataset, "non-cancer", [0.1, 0.3, 0.6])
    monkeypatch.setattr(Saved, "methods", METHODS_VERSION + 1)
    assert base_rates(dataset, "non-cancer").rates == (0.1, 0.3, 0.6)


@pytest.mark.parametrize("row", range(0, 2000, 400))
def test_the_parts_add_up_to_the_forecast_from_its_base_rate(small, row):
    hypothesis = Hypothesis(small, *small.pipeline[PAIR].iloc[row], MODELS[HEADLINE])
    parts, shown = hypothesis.explanation.parts, hypothesis.explanation.precedents
    assert parts.sum() == pytest.approx(hypothesis.forecast["probability"], abs=1e-6)
    assert parts["Base rate"] == pytest.approx(hypothesis.forecast["base_rate"])
    assert set(hypothesis.evidence.query("state == 'found'")["name"]) <= set(parts.index)
    assert shown.merge(hypothesis.pair, on=PAIR).empty
    assert hypothesis.by_phase["probability"].is_monotonic_increasing


def test_a_source_may_share_its_name_with_a_part_of_the_forecast(small_tables, variant):
    dataset = variant(sources=small_tables.sources.replace({"Simulated source 1": "Base rate"}))
    pair = dataset.evidence().query("source == 0").merge(trials(dataset))[PAIR].iloc[0]
    parts = Hypothesis(dataset, *pair, MODELS[HEADLINE]).explanation.parts
    assert {"Base rate", "Base rate (source)"} <= set(parts.index)


def test_what_if_moves_the_forecast_the_right_way_and_saves_nothing(small):
    busy = trials(small).groupby("target").filter(lambda rows: len(rows) > 3)
    hypothesis = Hypothesis(small, *busy.iloc[0], MODELS[HEADLINE])
    before, trial = hypothesis.forecast["probability"], hypothesis.related_trials()[PAIR].head(1)
    up, down = (
        hypothesis.what_if([], trial.assign(launched=won))["probability"] for won in (True, False)
    )
    assert down < before < up
    assert hypothesis.what_if([], trial[:0].assign(launched=True))["probability"] == pytest.approx(
        before, abs=1e-5
    )


def test_what_if_before_any_forecast_leaves_no_empty_calibration_behind(small, variant):
    pair, nothing = trials(small).iloc[0], trials(small)[:0].assign(launched=True)
    fresh = Hypothesis(variant(), *pair, MODELS[HEADLINE])
    fresh.what_if([], nothing)
    assert platt(fresh.engine.subject, "random").slope > 0


def test_score_gives_a_row_for_each_row_with_a_note_where_it_cannot(small):
    typed = pd.DataFrame(
        {
            "target": ["simgene-3", "NOPE", None, "SIMGENE3", "SIMGENE3"],
            "indication": "Simulated disease 2",
            "phase": ["III", None, None, "phase 9", 1],
        }
    )
    rows = Session(small).score(typed)
    assert rows["probability"].notna().tolist() == [True, False, False, False, True]
    assert rows["note"][1:4].str.contains("NOPE|no target|phase 9").all()
    assert rows["probability"][0] > rows["probability"][4]


def test_a_ranking_agrees_with_lookup_and_lists_only_supported_pairs(small):
    ranking = Ranking(small, indication=small.outcomes()["indication"].mode()[0])
    everything, supported = ranking.table(Filters(support="all")), ranking.table(Filters())
    assert len(everything) == len(small.targets)
    expected = everything[everything["evidence"].ne("") | everything["near_precedent"]]
    pd.testing.assert_frame_equal(
        supported.drop(columns="rank"), expected.drop(columns="rank").reset_index(drop=True)
    )
    assert supported["odds_ratio"].is_monotonic_decreasing
    np.testing.assert_allclose(
        everything["probability"],
        forecast(small, everything[PAIR].assign(phase=1), MODELS[HEADLINE])["probability"],
        atol=1e-5,
    )
    with pytest.raises(UserError, match="choices are"):
        ranking.table(Filters(statuses=["lunched"]))


def test_a_target_with_no_support_anywhere_has_an_empty_ranking(bare, workspace):
    tables = bare.tables()
    outcomes = tables.outcomes.query("target != 0")
    ranking = Ranking(workspace.save("lonely", replace(tables, outcomes=outcomes)), target=0)
    assert ranking.table(Filters()).empty
    assert set(ranking.table(Filters(support="all"))["reason"]) == {"Track record alone"}


@pytest.mark.parametrize(
    ("indication", "expected"),
    [("ulcerative colitis", {"TNF", "IL23R"}), ("Parkinson's", {"LRRK2"}), ("asthma", {"IL13"})],
)
def test_public_rankings_surface_the_known_biology(public, indication, expected):
    assert expected <= set(Session(public).rank(indication=indication)["target"].head(50))


def test_a_few_separable_outcomes_give_no_certainty(small, variant):
    diseases = small.indications.query("scope == 'non-cancer'").index[:6]
    rows = pd.MultiIndex.from_product([range(4), diseases], names=PAIR).to_frame(index=False)
    outcomes = rows.assign(status=np.where(rows["target"] < 2, "launched", "failed"))
    dataset = variant(outcomes=outcomes, snapshot=pd.DataFrame())
    assert forecast(dataset, rows.assign(phase=2), MODELS[HEADLINE])["high"].max() < 0.7
