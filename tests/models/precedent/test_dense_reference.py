"""The structured arithmetic against textbook Gaussian process regression."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal

from tsf_core.models.precedent import learning, posterior
from tsf_core.models.precedent.process import Process, _largest
from tsf_core.models.precedent.profiles import Profiles
from tsf_core.progress import SILENT

SIZES, NOISE = (40, 25), 0.03
RNG = np.random.default_rng(0)
VARIANCES = RNG.uniform(0.002, 0.03, (4, 4))
PROFILES = [
    Profiles.of(
        size, {name: sparse.csr_array(1.0 * (RNG.random((size, 30)) < 0.08)) for name in "ab"}
    )
    for size in SIZES
]
MIXES = [np.array([0.3, 0.7]), np.array([0.6, 0.4])]


def world(count):
    rng = np.random.default_rng(count)
    cells = rng.permutation(np.prod(SIZES))[:count]
    outcomes = pd.DataFrame({"target": cells // SIZES[1], "indication": cells % SIZES[1]})
    mixed = (profiles.mixed(mix) for profiles, mix in zip(PROFILES, MIXES, strict=True))
    process = Process(outcomes, VARIANCES, NOISE, *mixed)
    return outcomes, process, 0.1 * (rng.random((count, 3)) < 0.2), rng.choice([-0.3, 0.7], count)


def dense(outcomes, variances=VARIANCES, mixes=MIXES):
    sides = []
    for profiles, mix, keys in zip(PROFILES, mixes, outcomes.to_numpy().T, strict=True):
        rows = [matrix.toarray()[keys].astype(float) for matrix in profiles.matrices.values()]
        same = keys[:, None] == keys
        likeness = np.where(
            same, 1, sum(share * x @ x.T for share, x in zip(mix, rows, strict=True))
        )
        sides.append([np.ones_like(likeness), likeness, likeness**2, same])
    return np.einsum("ab,aij,bij->ij", variances, *sides)


def test_pulls_solve_the_dense_system():
    outcomes, process, design, y = world(400)
    kernel = dense(outcomes) + design @ design.T + NOISE * np.eye(400)
    pull = posterior.condition(process, design, y, SILENT)
    np.testing.assert_allclose(pull, np.linalg.solve(kernel, y), atol=0.02)


@pytest.mark.parametrize(("count", "tolerance"), [(50, 1e-4), (400, 0.04)])
def test_leaving_out_matches_a_refit(count, tolerance):
    """Exact while every other outcome is a neighbour, and close beyond that."""
    outcomes, process, design, y = world(count)
    shared = dense(outcomes)
    kernel = shared + design @ design.T + NOISE * np.eye(count)
    pull = np.linalg.solve(kernel, y)
    uncertainty = posterior.effect_covariance(process, design, SILENT)
    terms, effects = posterior.leave_out(process, outcomes, design, pull, uncertainty, SILENT)
    for row in range(0, count, count // 10):
        rest = np.arange(count) != row
        refit = np.linalg.solve(kernel[np.ix_(rest, rest)], y[rest])
        expected = shared[row, rest] @ refit
        assert (terms[row] * VARIANCES).sum() == pytest.approx(expected, abs=tolerance)
        np.testing.assert_allclose(effects[row], refit @ design[rest], atol=tolerance)
    assert np.abs(shared @ pull - (terms * VARIANCES).sum(axis=(1, 2))).mean() > 0.2


def test_local_variances_are_slightly_wide():
    outcomes, process, _, _ = world(400)
    exact = 1 / np.linalg.inv(dense(outcomes) + NOISE * np.eye(400)).diagonal() - NOISE
    local = process.local(process.batch(outcomes), 16).variance
    ratio = np.sqrt(local / exact)
    assert 1 <= ratio.min() < ratio.max() < 1.15


@pytest.mark.parametrize("count", [1, 5, 40])
def test_largest_matches_sorting(count):
    columns = np.random.default_rng(count).random((160, 7))
    expected = np.sort(columns.argsort(axis=0)[-count:].T)
    np.testing.assert_array_equal(np.sort(_largest(columns, count)), expected)


def test_the_gradient_matches_finite_differences():
    outcomes, _, design, y = world(80)
    kinds, sizes = np.array([0, 0, 3]), [2, 2, 16, 5, 1]
    sides = (learning._Side(p, outcomes[a]) for p, a in zip(PROFILES, outcomes, strict=True))
    block = learning._Block(*sides, 10 * design, kinds, y)

    def likelihood(logs):
        weights = learning._weights(logs, sizes)
        kernel = dense(outcomes, weights.variances, [weights.target_mix, weights.indication_mix])
        kernel += 100 * design * weights.effect_variances[kinds] @ design.T
        return multivariate_normal(cov=kernel + weights.noise * np.eye(80)).logpdf(y)

    logs = np.random.default_rng(1).normal(0, 0.5, sum(sizes))
    slopes = [
        (likelihood(logs + h) - likelihood(logs - h)) / 2e-4 for h in 1e-4 * np.eye(len(logs))
    ]
    gradient = block.gradient(learning._weights(logs, sizes))
    np.testing.assert_allclose(gradient, slopes, atol=1e-3)
