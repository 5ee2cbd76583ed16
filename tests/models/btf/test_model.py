import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

from tests.models.btf.planted import conditional, dense
from tsf_core.errors import UserError
from tsf_core.models.btf import model as model_module
from tsf_core.models.btf.model import Btf, as_in_paper
from tsf_core.models.btf.side import reduced

QUICK = Btf(factors=6, burn_in=60, samples=40, thinning=3, chains=2)


@pytest.fixture(scope="module")
def outcomes(small):
    """Training outcomes that leave targets 0 to 19 and indications 0 to 5 unseen."""
    return small.outcomes().query("target >= 20 and indication >= 6")


@pytest.fixture(scope="module")
def fit(small, outcomes):
    return QUICK.fit(small, outcomes)


@pytest.fixture(scope="module")
def pairs():
    return pd.merge(
        pd.DataFrame({"target": range(10, 30)}), pd.DataFrame({"indication": range(12)}), "cross"
    )


def test_it_beats_past_launch_rates_unless_outcomes_are_shuffled(small):
    outcomes = small.outcomes().sample(frac=1, random_state=0)
    test, train = outcomes[:400], outcomes[400:]
    shuffled = train.assign(launched=np.random.default_rng(0).permutation(train["launched"]))
    real, control = (
        roc_auc_score(test["launched"], QUICK.fit(small, each).score(test).mean)
        for each in (train, shuffled)
    )
    rates = sum(
        test[axis].map(train.groupby(axis)["launched"].mean()).fillna(train["launched"].mean())
        for axis in ("target", "indication")
    )
    assert real > roc_auc_score(test["launched"], rates) + 0.03
    assert control < 0.57


def test_a_score_does_not_depend_on_the_other_pairs(fit, pairs, monkeypatch):
    together = fit.score(pairs)
    for row in (0, 11, 228, 239):  # both new, new target, new indication, neither
        alone = fit.score(pairs.iloc[[row]])
        assert (alone.mean[0], alone.sd[0]) == (together.mean[row], together.sd[row])
    monkeypatch.setattr(model_module, "FLOATS_AT_ONCE", 7 * 80 * 6)
    in_pieces = fit.score(pd.concat([pairs, pairs[::-1]]))
    np.testing.assert_array_equal(in_pieces.mean, [*together.mean, *together.mean[::-1]])
    np.testing.assert_array_equal(in_pieces.sd, [*together.sd, *together.sd[::-1]])


def test_draws_agree_with_scores(fit, pairs):
    draws, scores = fit.draws(pairs), fit.score(pairs)
    assert draws.shape == (2, 40, len(pairs))
    np.testing.assert_allclose(draws.std(axis=(0, 1), ddof=1), scores.sd, rtol=1e-4)
    assert (np.abs(draws.mean(axis=(0, 1)) - scores.mean) < 0.5 * scores.sd).all()
    assert fit.draws(pairs[:0]).shape == (2, 40, 0)


def test_traces_include_the_burn_in(fit, outcomes):
    assert fit.traces.shape == (2, 60 + 40 * 3)
    errors = fit.draws(outcomes)[:, -1] - outcomes["launched"].to_numpy()
    np.testing.assert_allclose(fit.traces[:, -1], np.sqrt((errors**2).mean(axis=1)), rtol=1e-3)


@pytest.mark.parametrize("mode", [0, 1])
def test_a_new_row_follows_its_conditional_in_each_draw(small, fit, mode):
    posterior, design, key = fit.posterior, fit.design, 3
    own, other, side = posterior.modes[mode], posterior.modes[1 - mode], design.sides[mode]
    axes = ["target", "indication"][:: 1 - 2 * mode]
    pairs = pd.DataFrame({axes[0]: key, axes[1]: design.fitted[1 - mode]})
    cells = small.pair_evidence(pairs).assign(outcome=np.nan).to_numpy()[None]
    means, variances = [], []
    for draw in range(80):
        factors = [None, other.factors[:, draw], posterior.slices[:, draw]]
        centre = own.mean[draw] + side.features[[key]].toarray()[0] @ own.link[:, draw]
        prior = own.precision[draw] / (1 + side.unexplained[key] / own.link_precision[draw])
        mean, precision = conditional(cells, factors, design.noise_precision, 0, 0, centre, prior)
        rows = factors[1] * factors[2][-1]
        means.append(rows @ mean)
        variances.append(np.diag(rows @ np.linalg.solve(precision, rows.T)))

    scores = fit.score(pairs)
    np.testing.assert_allclose(scores.mean, np.mean(means, axis=0), atol=1e-4)
    sd = np.sqrt(np.var(means, axis=0) + np.mean(variances, axis=0))
    assert np.mean(scores.sd / sd) == pytest.approx(1, abs=0.12)


def test_the_tensor_holds_the_evidence_and_only_the_training_outcomes(small, outcomes):
    view = small.without_sources([1])
    design = QUICK.model_copy(update={"burn_in": 0}).fit(view, outcomes).design
    pairs = pd.MultiIndex.from_product(design.fitted, names=["target", "indication"])
    pairs = pairs.to_frame(index=False)
    launched = pairs.merge(outcomes, "left")["launched"].astype(float)
    expected = view.pair_evidence(pairs).assign(outcome=launched).to_numpy()
    np.testing.assert_array_equal(dense(design.training_tensor(outcomes)).reshape(-1, 4), expected)


def test_side_information_can_be_switched_off(small, outcomes, fit):
    off = {"target_side_information": False, "indication_side_information": False}
    blind = QUICK.model_copy(update=off).fit(small, outcomes)
    assert [len(mode.link) for mode in blind.posterior.modes] == [0, 0]
    assert all(len(mode.link) for mode in fit.posterior.modes)


def test_reducing_side_information_keeps_every_inner_product():
    matrix = np.array([[1, 1, 0, 2, 0], [1, 1, 0, 0, 0], [0, 0, 0, 1, 0], [1, 0, 3, 1, 0.0]])
    side = reduced(sparse.csr_array(matrix), pd.Index([0, 1, 2]))
    assert side.features.shape == (4, 2)
    gram = (side.features @ side.features.T).toarray() + np.diag(side.unexplained)
    np.testing.assert_allclose(gram, matrix @ matrix.T, atol=1e-6)


def test_a_new_target_scores_as_its_fitted_twin_with_no_observations(workspace, small_tables):
    tables, twins = small_tables, [0, 1]
    wide = tables.attributes.pivot(index="target", columns="attribute", values="value") + 1000
    wide.loc[twins] = (wide.mean() + 2 * wide.std()).to_numpy()
    dataset = workspace.save(
        "twins",
        replace(
            tables,
            targets=tables.targets.assign(target_class=None),
            attributes=wide.reset_index().melt("target"),
            **{
                name: getattr(tables, name).query("target not in [0, 1]")
                for name in ("evidence", "screened_targets", "gene_sets", "outcomes")
            },
        ),
    )
    model = Btf(factors=6, samples=300, thinning=3, chains=2, fit_all=True)
    fitted = model.fit(dataset, dataset.outcomes())
    # Hide target 1 from the same posterior, so that it has to be folded in.
    targets, indications = fitted.design.fitted
    renamed = pd.Index(np.where(targets == 1, 0, targets)).delete(1)
    rest = replace(fitted.posterior.modes[0], factors=fitted.posterior.modes[0].factors[renamed])
    design = replace(fitted.design, fitted=(renamed, indications))
    design.__dict__["sides"] = fitted.design.sides
    posterior = replace(fitted.posterior, modes=(rest, fitted.posterior.modes[1]))
    hidden = replace(fitted, design=design, posterior=posterior)

    twin, new, other = (
        hidden.score(pd.DataFrame({"target": key, "indication": indications})) for key in (0, 1, 2)
    )
    assert np.abs((new.mean - twin.mean) / twin.sd).max() < 0.2
    np.testing.assert_allclose(new.sd, twin.sd, rtol=0.2)
    assert np.abs((other.mean - twin.mean) / twin.sd).max() > 0.5


def test_constant_equal_and_blank_attributes_give_finite_scores(workspace, small_tables, pairs):
    values = np.random.default_rng(0).normal(size=len(small_tables.targets))
    wide = pd.DataFrame({"constant": 7.0, "one": values, "two": values})
    wide.loc[12, "one"] = np.nan
    attributes = wide.reset_index(names="target").melt("target", var_name="attribute").dropna()
    dataset = workspace.save("odd", replace(small_tables, attributes=attributes))
    scores = QUICK.fit(dataset, dataset.outcomes().query("target >= 20")).score(pairs)
    assert np.isfinite(scores.mean).all()
    assert (scores.sd > 0).all()


@pytest.mark.parametrize("model", [QUICK, as_in_paper()])
@pytest.mark.parametrize("count", [1, 500])
def test_outcomes_alone_are_enough(workspace, small_tables, outcomes, pairs, model, count):
    names = "sources evidence screened_targets screened_indications attributes tree gene_sets"
    empty = {name: getattr(small_tables, name)[:0] for name in names.split()}
    targets = small_tables.targets.assign(target_class=None)
    dataset = workspace.save("bare", replace(small_tables, targets=targets, **empty))
    fit = model.fit(dataset, outcomes[:count])
    assert np.isfinite(fit.score(pairs).mean).all()
    assert np.isfinite(fit.embedding("target")[1]).all()


def test_hopeless_requests_are_refused(small, outcomes):
    with pytest.raises(UserError, match="no launched or failed"):
        QUICK.fit(small, outcomes[:0])
    with pytest.raises(UserError, match="GB of draws"):
        Btf(factors=64, samples=10_000, chains=16).fit(small, outcomes)


def test_a_restored_fit_scores_exactly_as_before(small, outcomes, fit, pairs, tmp_path):
    np.savez(tmp_path / "fit.npz", **fit.arrays())
    with np.load(tmp_path / "fit.npz") as arrays:
        restored = QUICK.restore(small, outcomes, arrays)
    np.testing.assert_equal(vars(restored.score(pairs)), vars(fit.score(pairs)))


def test_damaged_arrays_are_refused(small, outcomes, fit):
    for name, array in fit.arrays().items():
        spoilt = array.copy()
        spoilt.flat[-1] = np.nan
        others = {key: value for key, value in fit.arrays().items() if key != name}
        for change in ({}, {name: array[1:]}, {name: spoilt}, {name: array.astype(str)}):
            with pytest.raises(UserError, match=name):
                QUICK.restore(small, outcomes, others | change)


def test_fitted_pairs_are_scored_without_numba(small, fit, tmp_path):
    np.savez(tmp_path / "fit.npz", **fit.arrays())
    script = """
import sys, numpy
from tsf_core.models.btf.model import Btf
from tsf_core.store.dataset import Dataset
dataset = Dataset(sys.argv[1])
outcomes = dataset.outcomes().query("target >= 20 and indication >= 6")
model = Btf.model_validate_json(sys.argv[2])
model.restore(dataset, outcomes, numpy.load(sys.argv[3])).score(outcomes)
assert "numba" not in sys.modules
"""
    arguments = [small.path, QUICK.model_dump_json(), tmp_path / "fit.npz"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
