from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tsf_core.errors import Cancelled
from tsf_core.omics import prepare
from tsf_core.omics.decisions import decision_run
from tsf_core.omics.design import Design
from tsf_core.omics.finding import saved_finding
from tsf_core.omics.folds import stratified_folds
from tsf_core.omics.labels import label_names, load_labels
from tsf_core.omics.nested import NestedStudy
from tsf_core.omics.pairs import saved_pairs
from tsf_core.omics.performance import score_densities, statistics
from tsf_core.omics.screen import ScreenStudy
from tsf_core.progress import Progress

TINY = Design(repeats=2, inner_repeats=1, trees=10, permutations=2000)


def test_the_classifier_learns_what_was_planted_and_ignores_a_class_marker(planted):
    nested = NestedStudy(planted, "Planted", TINY).compute()
    assert nested.run.accuracy.auroc > 0.75
    chosen = set(nested.chosen["feature"])
    assert "Mean across tissues" in chosen
    assert chosen <= {"Mean across tissues", "Planted"}
    assert nested.model_counts()["Total"].sum() == 10
    table_4 = nested.feature_counts().set_index(["kind", "feature"])["folds"]
    assert table_4["Expression", "Mean"] == (nested.chosen["role"] == "mean").sum()


def test_without_a_significant_feature_a_fold_gives_the_null_model(planted):
    nested = NestedStudy(planted, "Shuffled", replace(TINY, permutations=10)).compute()
    assert nested.null_folds == 10
    assert (nested.run.scores == 0.5).all()
    assert statistics(nested.run).set_index("statistic").at["auroc", "median"] == 0.5
    assert score_densities(nested.run).empty
    assert nested.feature_counts().empty


def test_the_loose_threshold_admits_noise_but_gains_nothing_from_it(planted):
    strict, loose = (
        NestedStudy(planted, "Shuffled", replace(TINY, variant=variant)).compute()
        for variant in ("standard", "loose")
    )
    assert loose.folds["significant"].sum() > strict.folds["significant"].sum()
    assert loose.run.accuracy.auroc < 0.58


def test_held_out_outcomes_cannot_reach_their_own_scores(
    workspace, planted, planted_tables, monkeypatch
):
    succeeded = load_labels(planted, "Planted").succeeded.to_numpy()
    folds = stratified_folds(succeeded, 1, np.random.default_rng(0))

    def outer_or_inner(outcomes, repeats, rng):
        outer = len(outcomes) == len(succeeded)
        return folds if outer else stratified_folds(outcomes, repeats, rng)

    monkeypatch.setattr("tsf_core.omics.training.stratified_folds", outer_or_inner)
    held, scores = folds[0] == 0, []
    for name, outcomes in [("true", succeeded), ("flipped", succeeded ^ held)]:
        labels = planted_tables.target_labels.query("label_set == 'Planted'")
        tables = replace(planted_tables, target_labels=labels.assign(succeeded=outcomes))
        study = NestedStudy(workspace.save(name, tables), "Planted", replace(TINY, repeats=1))
        scores.append(study.compute().run.held_out[0])
    assert np.array_equal(scores[0][held], scores[1][held])
    assert not np.allclose(scores[0][~held], scores[1][~held])


def test_a_cancelled_run_resumes_to_the_same_scores(workspace, planted, planted_tables):
    def cancel(done, message):
        if done > 0:
            raise Cancelled

    study = NestedStudy(workspace.save("copy", planted_tables), "Planted", replace(TINY, repeats=3))
    with pytest.raises(Cancelled):
        study.compute(Progress(cancel))
    assert 0 < study.saved_repeats() < 3
    shorter = NestedStudy(planted, "Planted", TINY).compute().run
    assert np.array_equal(study.compute().run.scores[:2], shorter.scores)
    assert not replace(study, design=replace(TINY, seed=1)).saved_repeats()


def test_preparing_saves_what_the_page_shows_for_each_set_of_labels(planted, monkeypatch):
    screen = partial(ScreenStudy, permutations=200, bootstraps=2)
    monkeypatch.setattr(prepare, "ScreenStudy", screen)
    monkeypatch.setattr(prepare, "design_for", lambda: TINY)
    reports = []
    prepare.prepare(planted, Progress(lambda done, message: reports.append(done)))
    assert np.diff(reports).min() > -1e-9
    assert saved_finding(planted).exists()
    for labels in label_names(planted):
        study = NestedStudy(planted, labels, TINY)
        assert study.exists()
        assert screen(planted, labels).exists()
        for run in (study.compute().run, decision_run(planted, labels=labels)):
            assert saved_pairs(planted, run).exists()
