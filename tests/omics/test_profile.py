from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.ndimage import gaussian_filter

from tsf_core.errors import UserError
from tsf_core.omics.atlas import load_atlas
from tsf_core.omics.design import Design
from tsf_core.omics.finding import HOLDS, NOT_CONFIRMED, finding
from tsf_core.omics.heatmap import extrapolated, projected_heatmap, two_feature_heatmap
from tsf_core.omics.labels import FROM_OUTCOMES, PAPER, label_sets, load_labels
from tsf_core.omics.nested import NestedStudy
from tsf_core.omics.prepare import prepare
from tsf_core.omics.profile import target_profile
from tsf_core.omics.screen import ScreenStudy
from tsf_core.omics.two_feature import two_feature_model


def test_a_profile_matches_plain_arithmetic(planted, planted_tables):
    levels = planted_tables.expression.pivot(index="target", columns="tissue", values="value")
    scores = stats.zscore(np.log2(levels.to_numpy()))
    profile = target_profile(planted, 350)
    expected = scores[350].mean(), scores[350].std(), stats.entropy(levels.loc[350], base=2)
    assert (profile.mean, profile.sd, profile.entropy) == pytest.approx(expected, abs=1e-5)
    percentile = stats.percentileofscore(scores.mean(axis=1), scores[350].mean(), "mean")
    assert profile.percentiles["mean"] == pytest.approx(percentile, abs=0.2)
    assert profile.tissues.index[0] == levels.loc[350].idxmax()
    assert profile.score.low < profile.score.value < profile.score.high
    assert profile.score.outcome == "Unlabelled"
    assert "no better than chance on “Shuffled" in profile.score.caveat


def test_a_score_reads_as_a_lean_only_where_the_model_has_one(planted):
    means = load_atlas(planted).summary["mean"].sort_values()
    low, high = means.index[60], means.index[-60]
    assert target_profile(planted, low).score.reading == "leans favourable"
    assert target_profile(planted, high).score.reading == "leans unfavourable"
    assert target_profile(planted, high, labels="Shuffled").score.reading.startswith("no signal")


def test_the_heatmap_shows_the_model_and_fades_away_from_its_targets(planted):
    model = two_feature_model(planted)
    heatmap = two_feature_heatmap(planted, model)
    row, column = 10, 50
    cell = pd.DataFrame({"mean": [heatmap.means[column]], "sd": [heatmap.sds[row]]})
    assert heatmap.scores[row, column] == pytest.approx(model.scores(cell).item())
    assert (heatmap.scores[:, 0] > heatmap.scores[:, -1]).all()
    assert heatmap.support[35, 35] == 1
    assert heatmap.support.min() < 0.1


def test_only_a_measured_gene_far_from_every_labelled_one_is_extrapolated(planted):
    atlas, labels = load_atlas(planted), load_labels(planted)
    summary = atlas.summary.copy()
    summary.loc[399, "mean"] = 9
    targets = pd.Index([*labels.succeeded.index, 399, 9999])
    assert targets[extrapolated(replace(atlas, summary=summary), labels, targets)].tolist() == [399]


def test_projecting_the_two_feature_scores_redraws_their_heatmap(planted):
    model = two_feature_model(planted)
    direct, genes = two_feature_heatmap(planted, model), model.atlas.summary
    scores = pd.Series(model.scores(genes), genes.index)
    projected = projected_heatmap(planted, model.atlas, model.labels, scores)
    assert np.abs(projected.scores - direct.scores)[direct.support == 1].mean() < 0.03


def test_a_projection_is_scipys_gaussian_average(planted):
    atlas = load_atlas(planted)
    genes = atlas.summary.assign(score=np.random.default_rng(0).random(len(atlas.summary)))
    totals, counts = (
        gaussian_filter(np.histogram2d(genes["sd"], genes["mean"], 70, weights=w)[0], 2, radius=20)
        for w in (genes["score"], None)
    )
    heatmap = projected_heatmap(planted, atlas, load_labels(planted), genes["score"])
    assert heatmap.scores[counts > 0] == pytest.approx(totals[counts > 0] / counts[counts > 0])


@pytest.mark.parametrize("first_gene", [290, 300], ids=["few labelled", "none labelled"])
def test_a_projection_keeps_the_success_rate_that_the_model_learned_from(planted, first_gene):
    atlas, labels = load_atlas(planted), load_labels(planted)
    part = replace(atlas, summary=atlas.summary.loc[first_gene:])
    heatmap = projected_heatmap(planted, part, labels, pd.Series(0.5, atlas.summary.index))
    assert len(heatmap.points) == 300 - first_gene
    assert heatmap.success_rate == labels.success_rate
    assert np.isfinite(heatmap.support).all()


def test_an_atlas_with_holes_and_no_gene_sets_gives_finite_results(workspace, planted_tables):
    cells = planted_tables.expression.sample(frac=0.7, random_state=0).query("target > 4")
    cells.loc[(cells["target"] == 5) | (cells["tissue"] == "tissue 0"), "value"] = 0
    lone = planted_tables.expression.query("target == 4")[:1]
    second = planted_tables.expression.query("2 <= target < 200").assign(atlas="Second")
    tables = replace(
        planted_tables,
        expression=pd.concat([cells, lone, second]),
        gene_sets=planted_tables.gene_sets[:0],
        targets=planted_tables.targets.drop(columns="target_class"),
    )
    dataset = workspace.save("holes", tables)
    assert target_profile(dataset, 0) is None
    assert target_profile(dataset, 4, "Atlas") is None
    assert target_profile(dataset, 4).atlas == "Second"
    assert np.isnan(target_profile(dataset, 5).entropy)
    assert ScreenStudy(dataset, "Planted", 999, 5).compute().robust
    design = Design(repeats=1, inner_repeats=1, trees=5, permutations=999, variant="entropy")
    run = NestedStudy(dataset, "Planted", design).compute().run
    assert np.isfinite(run.scores).all()
    assert run.accuracy.auroc > 0.7


def test_a_dataset_without_expression_says_so(workspace, planted_tables):
    dataset = workspace.save(
        "bare", replace(planted_tables, expression=planted_tables.expression[:0])
    )
    assert target_profile(dataset, 0) is None
    with pytest.raises(UserError, match="no expression table"):
        prepare(dataset)


def test_a_dataset_without_labels_still_has_profiles(workspace, planted_tables):
    empty = {name: getattr(planted_tables, name)[:0] for name in ("outcomes", "target_labels")}
    dataset = workspace.save("unlabelled", replace(planted_tables, **empty))
    assert target_profile(dataset, 0).score is None
    with pytest.raises(UserError, match="outcomes or target_labels"):
        prepare(dataset)


def test_the_finding_holds_on_the_papers_labels_and_not_on_later_ones(public):
    paper = load_labels(public)
    assert (paper.name, paper.successes, paper.failures) == (PAPER, 259, 72)
    assert label_sets(public)[FROM_OUTCOMES].successes == 257

    results = finding(public).set_index(["labels", "atlas"])
    then, now = results.loc[PAPER], results.loc[FROM_OUTCOMES]
    assert then.index.tolist() == ["HPA", "GTEx"]
    assert then["mean_difference"].tolist() == pytest.approx([-0.42, -0.28], abs=0.06)
    assert then["sd_difference"].tolist() == pytest.approx([0.10, 0.06], abs=0.02)
    assert (then[["mean_p", "sd_p"]] < 0.01).all(axis=None)
    assert then["auroc"].tolist() == pytest.approx([0.61, 0.60], abs=0.01)
    assert then["auprc"].tolist() == pytest.approx([0.85, 0.83], abs=0.01)
    assert set(then["verdict"]) == {HOLDS}
    assert set(now["verdict"]) == {NOT_CONFIRMED}
    assert (now["auroc"] < 0.55).all()
