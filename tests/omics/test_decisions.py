import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef

from tsf_core.omics import decisions, flagging, performance
from tsf_core.omics.design import Design
from tsf_core.omics.labels import label_sets
from tsf_core.omics.nested import NestedStudy
from tsf_core.omics.pairs import BINS, genome_pairs
from tsf_core.omics.two_feature import two_feature_model


def noisy_scores(repeats, genes):
    rng = np.random.default_rng(0)
    scores = rng.uniform(0.1, 0.9, genes) + 0.06 * rng.normal(size=(repeats, genes))
    return scores.clip(0, 1).round(2), rng.random(60) < scores[0, :60]


@pytest.mark.parametrize(("repeats", "levels"), [(39, []), (40, [95]), (100, [95, 99])])
def test_pair_counts_match_brute_force_at_the_levels_allowed(planted, run_of, repeats, levels):
    scores, succeeded = noisy_scores(repeats, 600)  # more genes than one block holds
    pairs = genome_pairs(planted, run_of(scores, succeeded))
    wins, medians = (scores[:, :, None] > scores[:, None]).sum(axis=0), np.median(scores, axis=0)
    gaps = [medians[:, None] - medians >= 0.1, medians[:, None] >= 2 * medians]
    expected = [(gap & (100 * wins >= level * repeats)).sum() for gap in gaps for level in levels]
    assert pairs.levels == levels
    assert pairs.counts["pairs"].tolist() == expected
    bins = (medians * BINS).astype(int)
    assert pairs.consistency[22, 20] == pytest.approx(
        wins[bins == 22][:, bins == 20].mean() / repeats
    )


@pytest.mark.parametrize(
    ("repeats", "losses", "gap", "verdict"),
    [
        (100, 1, 0.3, "Ahead, 99% consistent"),
        (100, 2, 0.3, "Ahead, 95% consistent"),
        (99, 0, 0.3, "Ahead, 95% consistent"),
        (100, 6, 0.3, "Not consistent"),
        (100, 0, 0.01, "Too close to call"),
        (39, 0, 0.3, "Too few repeats to say"),
    ],
)
def test_two_targets_are_compared_across_repeats(planted, run_of, repeats, losses, gap, verdict):
    scores = np.tile([0.4, 0.4 + gap], (repeats, 1))
    scores[:losses, 1] = 0.4  # a tie is not a win
    [row] = decisions.compare_targets(planted, run_of(scores, [True]), [0, 1, 0]).itertuples()
    assert (row.ahead, row.behind, row.verdict) == ("SIMGENE2", "SIMGENE1", verdict)
    assert row.consistency == pytest.approx(1 - losses / repeats)


def test_a_typed_list_is_read_without_guessing(planted, run_of):
    run = run_of(np.zeros((1, 10)), [True])
    text = "simgene3 SIMGENE1; Simulated gene 2,, SIMGENE1, SIMGENE300, SIMGEN7"
    targets, problems = decisions.read_targets(planted, run, text)
    assert targets == [2, 0, 1]
    assert problems[0] == "SIMGENE300 has no expression data."
    assert problems[1].startswith("SIMGEN7 does not name one target. Do you mean SIMGENE7")


def test_flagged_targets_are_untested_and_under_the_best_cut_off(planted):
    run = two_feature_model(planted, labels="Planted").run
    cut_off = flagging.best_cut_off(run)

    def median_npv(score):
        return np.median([(~run.succeeded[row < score]).mean() for row in run.held_out])

    assert cut_off.npv == pytest.approx(median_npv(cut_off.score))
    assert all(cut_off.npv >= median_npv(score) for score in (0.2, 0.3, 0.4, 0.5))
    flagged = flagging.flagged_targets(planted, run, cut_off)
    assert len(flagged)
    assert (flagged["median"] < cut_off.score).all()
    assert not any(
        flagged.index.isin(s.succeeded.index).any() for s in label_sets(planted).values()
    )


def test_a_model_that_knows_nothing_flags_nothing(planted):
    run = two_feature_model(planted, labels="Shuffled").run
    assert not run.accuracy.beats_chance
    assert flagging.flagged_targets(planted, run, flagging.best_cut_off(run)).empty


def test_the_two_feature_model_stands_in_until_a_full_run_exists(planted, monkeypatch):
    def tiny(full):
        return Design(repeats=1, inner_repeats=1, trees=5, permutations=500, seed=int(full))

    monkeypatch.setattr(decisions, "design_for", tiny)
    for full, used in [(False, "two-feature model"), (True, "nested classifier")]:
        NestedStudy(planted, "Planted", tiny(full)).compute()
        assert used in decisions.decision_run(planted).description
    assert decisions.decision_run(planted, model=decisions.TWO_FEATURE).repeats == 200


def test_statistics_are_taken_at_the_best_matthews_correlation(run_of):
    scores, succeeded = noisy_scores(1, 60)
    table = performance.statistics(run_of(scores, succeeded)).set_index("statistic")["median"]
    called = max(
        (scores[0] >= cut for cut in scores[0]), key=lambda c: matthews_corrcoef(succeeded, c)
    )
    assert table.index.tolist() == list(performance.STATISTICS)
    assert table["mcc"] == pytest.approx(matthews_corrcoef(succeeded, called))
    assert table["ppv"] == pytest.approx(succeeded[called].mean())
    assert table["npv"] == pytest.approx((~succeeded[~called]).mean())
    assert table["dor"] == pytest.approx(table["plr"] / table["nlr"])


def test_curves_enclose_their_areas(planted):
    run = two_feature_model(planted, labels="Planted").run
    table = performance.statistics(run).set_index("statistic")["median"]
    roc = performance.roc_band(run)
    assert np.trapezoid(roc["median"], roc["x"]) == pytest.approx(table["auroc"], abs=0.01)
    successes, failures = (performance.precision_band(run, of_success=s) for s in (True, False))
    assert successes["median"].mean() == pytest.approx(table["auprc"], abs=0.01)
    assert failures["median"].iloc[0] > failures["median"].iloc[-1] >= 1 - run.labels.success_rate
    densities = performance.score_densities(run)
    assert np.trapezoid(densities, densities.index, axis=0) == pytest.approx(1, abs=0.06)
    assert densities["Failed"].idxmax() < 0.5 < densities["Succeeded"].idxmax()
