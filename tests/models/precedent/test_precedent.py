from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

from tsf_core.errors import Cancelled, UserError
from tsf_core.models.interface import BASE, PRECEDENTS, RELATED_EVIDENCE
from tsf_core.models.precedent.model import Precedent
from tsf_core.progress import Progress
from tsf_core.sources.tables import CANCER, PAIR, Tables

QUICK = Precedent(steps=12)


def auroc(launched, scores):
    launched = np.asarray(launched)
    statistic = mannwhitneyu(scores[launched], scores[~launched]).statistic
    return statistic / launched.sum() / (~launched).sum()


@pytest.fixture(scope="module")
def split(small):
    outcomes = small.outcomes().sample(frac=1, random_state=0)
    return outcomes[300:], outcomes[:300]


@pytest.fixture(scope="module")
def fit(small, split):
    return QUICK.fit(small, split[0])


@pytest.fixture(scope="module")
def mixed(split):
    """Pairs that were trained on, and pairs that were not."""
    return pd.concat([split[0][:150], split[1][:150]])[PAIR].sample(frac=1, random_state=1)


def test_finds_planted_structure_but_none_in_shuffled_outcomes(small, split, fit):
    train, test = split
    shuffled = train.assign(launched=np.random.default_rng(0).permutation(train["launched"]))
    control = QUICK.fit(small, shuffled)
    assert auroc(test["launched"], fit.score(test).mean) > 0.7
    assert auroc(test["launched"], control.score(test).mean) < 0.62
    # Nor does a trained pair's own outcome show through, or count against it.
    assert 0.42 < auroc(shuffled["launched"], control.score(shuffled).mean) < 0.58


def test_a_trained_pair_scores_as_after_a_refit_without_it(small, split):
    train = split[0][:400]
    fit = QUICK.fit(small, train)
    for row in train.groupby("launched").head(2).index:
        pair = train.loc[[row]]
        refit = QUICK.fit(small, train.drop(row)).score(pair).mean
        assert fit.score(pair).mean == pytest.approx(refit, abs=0.25)
        told = fit.what_if(*pair[PAIR].iloc[0], [], pair).mean
        assert abs(told - refit) > 0.25


def test_reasons_add_up_and_nothing_found_adds_nothing(small, fit, mixed):
    reasons, found = fit.reasons(mixed), small.pair_evidence(mixed).eq(1)
    total = reasons.record.sum(axis=1) + reasons.evidence.sum(axis=1)
    np.testing.assert_allclose(total, fit.score(mixed).mean, atol=1e-9)
    pd.testing.assert_frame_equal(reasons.evidence.ne(0), found)
    assert reasons.record[BASE].nunique() == 1


def test_each_record_depends_on_its_own_side_alone(small, split, fit):
    grid = pd.MultiIndex.from_product([range(12), range(12)], names=PAIR).to_frame(index=False)
    grid = grid[~pd.MultiIndex.from_frame(grid).isin(pd.MultiIndex.from_frame(split[0][PAIR]))]
    record = fit.reasons(grid).record
    for axis in PAIR:
        assert record[f"The {axis}'s record"].groupby(grid[axis]).std().max() < 1e-5
        assert record[PRECEDENTS].groupby(grid[axis]).std().min() > 1e-3


def test_a_score_does_not_depend_on_the_other_rows(fit, mixed):
    together = fit.score(mixed)
    for row in range(0, len(mixed), 23):
        alone = fit.score(mixed[row : row + 1])
        assert alone.mean[0] == pytest.approx(together.mean[row], abs=1e-5)
        assert alone.sd[0] == pytest.approx(together.sd[row], abs=1e-5)
    assert fit.score(mixed[:0]).mean.shape == (0,)


def test_fits_repeat_and_ignore_phase_and_drugs(small, split, fit):
    again = QUICK.fit(small, split[0].assign(phase=np.nan, drugs=np.nan), threads=2).arrays()
    for name, array in fit.arrays().items():
        np.testing.assert_array_equal(again[name], array)


def test_a_restored_fit_scores_the_same(small, split, fit, mixed):
    restored = QUICK.restore(small, split[0], fit.arrays()).score(mixed)
    np.testing.assert_array_equal(restored.mean, fit.score(mixed).mean)
    np.testing.assert_array_equal(restored.sd, fit.score(mixed).sd)


def test_restore_refuses_damaged_arrays(small, split, fit):
    arrays = fit.arrays()
    damaged = [
        {**arrays, "noise": -arrays["noise"]},
        {**arrays, "target_profiles_indices": arrays["target_profiles_indices"] + 10**8},
    ]
    for name, array in arrays.items():
        damaged.append({key: value for key, value in arrays.items() if key != name})
        damaged.append({**arrays, name: array * np.nan})
        damaged.append({**arrays, name: array.ravel()[1:]})
    for candidate in damaged:
        with pytest.raises(UserError, match="damaged"):
            QUICK.restore(small, split[0], candidate)


@pytest.mark.parametrize("axis", PAIR)
def test_no_history_widens_the_sd(small, split, axis):
    train, test = split
    busiest = train[axis].value_counts().index[:3]
    # Within one fit: each has its own link, and so its own scale.
    sd = QUICK.fit(small, train[~train[axis].isin(busiest)]).score(test).sd
    new = test[axis].isin(busiest).to_numpy()
    assert (sd[new] > np.median(sd[~new])).mean() > 0.9


def test_precedents_leave_out_the_pair_and_agree_with_reasons(split, fit, mixed):
    pairs, train = mixed[:25], split[0]
    tables = [fit.precedents(*pair) for pair in pairs.to_numpy()]
    for pair, table in zip(pairs.to_numpy(), tables, strict=True):
        assert len(table) == len(train) - train[PAIR].eq(pair).all(axis=1).sum()
    heaviest = pd.concat(table.head(3) for table in tables)
    assert heaviest["weight"].gt(0).eq(heaviest["launched"]).mean() > 0.95
    reasons = fit.reasons(pairs)
    assert [table["near"].any() for table in tables] == list(fit.has_near_precedent(pairs))
    borrowed = reasons.record.drop(columns=[BASE, RELATED_EVIDENCE]).sum(axis=1)
    assert np.corrcoef([table["weight"].sum() for table in tables], borrowed)[0, 1] > 0.85


def test_covariance_is_valid_and_matches_the_sds(fit, mixed):
    joint = fit.covariance(mixed[:15])
    np.testing.assert_allclose(joint.diagonal(), fit.score(mixed[:15]).sd ** 2, rtol=1e-5)
    assert np.linalg.eigvalsh(joint).min() > 0


def test_what_if_moves_the_right_way_and_changes_nothing(small, split, fit):
    train, test = split
    target = test["target"].mode()[0]
    pair, related = (test.loc[test["target"] == target, PAIR][row : row + 1] for row in (0, 1))
    settled = fit.precedents(*pair.iloc[0]).head(1)
    before = fit.score(pair)

    def suppose(rows, launched):
        return fit.what_if(*pair.iloc[0], [], rows.assign(launched=launched))

    assert suppose(related, False).mean < before.mean < suppose(related, True).mean
    assert suppose(related, True).sd < before.sd
    assert suppose(settled, settled["launched"]).mean == pytest.approx(before.mean)
    assert suppose(settled, False).mean < suppose(settled, True).mean
    assert suppose(train[:0], True).mean == pytest.approx(before.mean)
    assert fit.score(pair).mean == before.mean


def test_what_if_without_a_source_takes_its_part_away(small, split, fit):
    pair = split[1][small.pair_evidence(split[1])[1] == 1].head(1)
    part = fit.reasons(pair).evidence[1].item()
    after = fit.what_if(*pair[PAIR].iloc[0], {1}, pair[:0])
    assert part != 0
    assert after.mean == pytest.approx(fit.score(pair).mean - part)


def test_one_vague_annotation_makes_no_near_precedent(workspace, small_tables, split):
    """Target 0 is tried. 1 shares its large vague set alone, and 2 shares its small family."""
    sets = small_tables.gene_sets.query("collection == 'Simulated families' and target > 2")
    added = [("vague", target) for target in [0, 1, *range(3, 90)]] + [("kin", 0), ("kin", 2)]
    added = pd.DataFrame(added, columns=["gene_set", "target"])
    tables = replace(
        small_tables,
        targets=small_tables.targets.assign(name=None, target_class=None),
        gene_sets=pd.concat([sets, added.assign(collection="Simulated families")]),
    )
    dataset = workspace.save("vague", tables)
    train = split[0].query("target not in (1, 2)")
    fit = QUICK.fit(dataset.without_sources(dataset.sources.index), train)
    indication = train.query("target == 0")["indication"].iloc[0]
    pairs = pd.DataFrame({"target": [1, 2], "indication": indication})
    assert list(fit.has_near_precedent(pairs)) == [False, True]


@pytest.mark.parametrize(
    "case", ["bare", "twenty", "one target", "failures", "no sources", "cancer"]
)
def test_works_on_whatever_a_dataset_has(case, workspace, small, small_tables, mixed):
    dataset, outcomes = small, small.outcomes(CANCER) if case == "cancer" else small.outcomes()[::4]
    if case == "bare":
        targets = small_tables.targets[["target", "symbol"]]
        indications = small_tables.indications[["indication", "name", "scope"]]
        kept = small_tables.about, targets, indications, small_tables.aliases, small_tables.outcomes
        dataset = workspace.save("bare", Tables(*kept))
    elif case == "no sources":
        dataset = small.without_sources(small.sources.index)
    outcomes = {
        "twenty": outcomes[::12][:20],
        "one target": outcomes[outcomes["target"] == outcomes["target"].mode()[0]],
        "failures": outcomes[~outcomes["launched"]],
    }.get(case, outcomes)
    fit = QUICK.restore(dataset, outcomes, QUICK.fit(dataset, outcomes).arrays())
    pairs = pd.concat([outcomes[PAIR][:5], mixed[:5]])
    scores, moved = fit.score(pairs), fit.what_if(0, 0, [0], outcomes[:2])
    assert np.isfinite([*scores.mean, *moved.mean, *fit.precedents(0, 0)["weight"]]).all()
    assert np.isfinite(fit.covariance(pairs)).all()
    assert (scores.sd > 0).all()


def test_progress_rises_and_can_cancel(small, split):
    seen = []

    def listener(done, message):
        seen.append(done)
        if done > 0.9:
            raise Cancelled

    with pytest.raises(Cancelled):
        QUICK.fit(small, split[0], progress=Progress(listener))
    assert seen == sorted(seen)
    assert np.diff(seen).max() < 0.15
