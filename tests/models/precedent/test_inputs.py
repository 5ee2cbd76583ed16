"""What keeps the model's inputs small on a whole release must leave their meaning alone."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tsf_core.models.features import indication_ancestors, rarity_weighted
from tsf_core.models.precedent.covariates import Covariates, Kind
from tsf_core.models.precedent.profiles import Profiles, sampled
from tsf_core.sources.tables import PAIR


@pytest.fixture(scope="module")
def members():
    """1.2 million entries. Rows 0 to 99 share half of their groups, and the rest only by chance."""
    rng = np.random.default_rng(0)
    cells = rng.random((600, 20_000), dtype=np.float32) < 0.1
    cells[:100, :10_000] = cells[0, :10_000]
    return sparse.csr_array(cells)


def cosines(matrix):
    rows = matrix.toarray().astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return rows @ rows.T


def test_a_profile_that_fits_loses_only_its_empty_groups():
    cells = np.array([[1, 0, 1, 0], [0, 0, 1, 1]])
    kept = sampled(sparse.csr_array(cells), most_entries=4)
    np.testing.assert_array_equal(kept.toarray(), cells[:, [0, 2, 3]])


def test_a_sample_fills_its_bound_repeats_and_keeps_cosines(members):
    kept = sampled(members, most_entries=120_000)
    assert 119_000 < kept.nnz <= 120_000
    assert (kept != sampled(members, most_entries=120_000)).nnz == 0
    assert np.abs(cosines(kept) - cosines(members))[:100, :100].mean() < 0.06
    row_by_row = members * (np.random.default_rng(1).random(members.shape) < 0.1)
    assert np.abs(cosines(row_by_row) - cosines(members))[:100, :100].mean() > 0.4


def test_profiles_are_bounded_but_count_every_group(members):
    profiles = Profiles.of(600, {"large": members})
    assert profiles.matrices["large"].nnz <= 500_000 < members.nnz
    np.testing.assert_array_equal(profiles.counts, [members.toarray().sum(axis=1)])


def test_evidence_nearby_matches_a_sum_over_each_finding(small):
    sizes = len(small.targets), len(small.indications)
    listed = small.query("FROM evidence ANTI JOIN screened_targets USING (source) WHERE found")
    anywhere = pd.DataFrame(np.random.default_rng(0).integers(sizes, size=(1500, 2)), columns=PAIR)
    pairs = pd.concat([anywhere, listed[PAIR]])
    covariates = Covariates(small, *(np.empty((size, 0)) for size in sizes))
    design = covariates.of(pairs)

    branches = rarity_weighted(indication_ancestors(small)).toarray()
    elsewhere = pairs["indication"].to_numpy()[:, None] != np.arange(sizes[1])
    kinship = branches[pairs["indication"]] @ branches.T
    for column, (_, rows) in enumerate(listed.groupby("source")):
        found = np.zeros(sizes)
        found[rows["target"], rows["indication"]] = 1
        found = found[pairs["target"]] * elsewhere
        nearby = (found * kinship).sum(axis=1)
        expected = {
            Kind.NEARBY: np.log1p(nearby),
            Kind.SHARE_NEARBY: 4 * nearby / (1 + found.sum(axis=1)),
        }
        for kind, values in expected.items():  # with no absolute tolerance, so none is exactly 0
            np.testing.assert_allclose(design[:, covariates.kind == kind][:, column], values, 1e-5)
