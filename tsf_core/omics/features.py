"""Candidate features: each atlas and each collection of gene sets, with redundancy removed."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from tsf_core.omics.atlas import AXES, Atlas, load_atlas, require_atlases
from tsf_core.omics.design import EXPRESSION, GENE_SETS
from tsf_core.omics.labels import study_labels
from tsf_core.sources.expression import standardise
from tsf_core.store.dataset import Dataset

SIMILAR = 0.5  # the squared correlation from which features merge
FEWEST_NON_ZERO = 3
_SUMMARIES = {
    EXPRESSION: ["Mean across tissues", "SD across tissues"],
    GENE_SETS: ["Mean across gene sets", "SD across gene sets"],
}
ENTROPY = "Entropy across tissues"


@dataclass(frozen=True)
class Collection:
    """What the paper calls a dataset. It says nothing of a target that it does not cover."""

    name: str
    kind: str
    targets: pd.Index
    values: sparse.csc_array  # targets x features
    features: pd.DataFrame  # feature, role (mean, sd, entropy or other), merged (labels, or "")
    total: int  # features before any was dropped or merged
    testable: int  # of those, the ones with enough non-zero labelled targets

    def rows(self, targets: pd.Index) -> tuple[np.ndarray, np.ndarray]:
        """Which of `targets` are covered, and the values of those."""
        positions = self.targets.get_indexer(targets)
        return positions >= 0, self.values[positions[positions >= 0]].toarray()

    def column(self, feature: int, targets: pd.Index) -> np.ndarray:
        """A feature for any targets. One in no gene set has 0; an unmeasured one has NaN."""
        values = pd.Series(self.values[:, [feature]].toarray()[:, 0], self.targets)
        absent = 0 if self.kind == GENE_SETS else np.nan
        return values.reindex(targets, fill_value=absent).to_numpy()


def target_classes(dataset: Dataset, targets: pd.Index) -> pd.Series:
    return dataset.targets.loc[targets, "target_class"].astype("str").fillna("Unclassified")


@lru_cache(maxsize=2)
def collections(dataset: Dataset, labels: str, entropy: bool = False) -> list[Collection]:
    """Every atlas and gene set collection. This uses which targets are labelled, never how."""
    labelled = study_labels(dataset, labels).succeeded.index
    atlases = [load_atlas(dataset, name) for name in require_atlases(dataset)]
    members = dataset.query("SELECT DISTINCT * FROM gene_sets ORDER BY ALL").groupby("collection")
    return [
        *(_from_atlas(atlas, labelled, entropy) for atlas in atlases),
        *(_from_gene_sets(str(name), rows, labelled) for name, rows in members),
    ]


def similar_groups(products: np.ndarray) -> list[np.ndarray]:
    """Group features by the cosine of their inner `products`, each group's leader first.

    The feature that resembles the most others takes them all, then the next takes what is left.
    """
    norms = np.diag(products)
    similar = (products**2 >= SIMILAR * np.outer(norms, norms)) & (products != 0)
    free, groups = np.ones(len(products), bool), []
    for leader in np.argsort(-similar.sum(axis=1), kind="stable"):
        if free[leader]:
            free[leader] = False
            groups.append(np.r_[leader, np.flatnonzero(similar[leader] & free)])
            free[groups[-1]] = False
    return groups


def _from_atlas(atlas: Atlas, labelled: pd.Index, entropy: bool) -> Collection:
    scores = standardise(atlas.levels).dropna(axis=1, how="all")
    scores = scores.mask(scores.isna(), atlas.summary["mean"], axis=0)
    values = sparse.csc_array(np.column_stack([atlas.summary[AXES], scores]))
    found = _reduced(atlas.name, EXPRESSION, scores.index, values, scores.columns, labelled)
    if not entropy:
        return found
    # Added after merging, which could otherwise fold it into the mean and leave nothing to test.
    spread = atlas.summary[["entropy"]].fillna(atlas.summary["entropy"].median())
    row = pd.DataFrame([{"feature": ENTROPY, "role": "entropy", "merged": ""}])
    return replace(
        found,
        values=sparse.hstack([found.values, sparse.csc_array(spread.to_numpy())], format="csc"),
        features=pd.concat([found.features, row], ignore_index=True),
        total=found.total + 1,
        testable=found.testable + 1,
    )


def _from_gene_sets(name: str, members: pd.DataFrame, labelled: pd.Index) -> Collection:
    rows, targets = pd.factorize(members["target"], sort=True)
    columns, names = pd.factorize(members["gene_set"], sort=True)
    share = np.bincount(rows) / len(names)
    summaries = sparse.csc_array(np.column_stack([share, np.sqrt(share * (1 - share))]))
    sets = sparse.csc_array((np.ones(len(rows)), (rows, columns)))
    values = sparse.hstack([summaries, sets], format="csc")
    return _reduced(name, GENE_SETS, targets, values, names, labelled)


def _reduced(
    name: str,
    kind: str,
    targets: pd.Index,
    values: sparse.csc_array,
    names: pd.Index,
    labelled: pd.Index,
) -> Collection:
    """Drop and merge the columns of `values`: the mean, the SD, then one for each of `names`."""
    titles = np.array([*_SUMMARIES[kind], *names], dtype=object)
    non_zero = (values[np.flatnonzero(targets.isin(labelled))] != 0).sum(axis=0)
    kept = np.flatnonzero(non_zero >= FEWEST_NON_ZERO)
    if kind == EXPRESSION:  # the cosine of centred ranks is Spearman's correlation
        ranks = pd.DataFrame(values[:, kept].toarray()).rank().to_numpy() - (len(targets) + 1) / 2
        products = ranks.T @ ranks
    else:
        products = (values[:, kept].T @ values[:, kept]).toarray()

    groups = [kept[group] for group in similar_groups(products)]
    weights, features = sparse.lil_array((len(titles), len(groups))), []
    for position, group in enumerate(groups):
        averaged = [0] if 0 in group else group  # the mean stands for any group that holds it
        weights[averaged, position] = 1 / len(averaged)
        role = {0: "mean", 1: "sd"}.get(averaged[0], "other")
        merged = "; ".join(titles[group]) if len(group) > 1 else ""
        features.append((titles[averaged[0]], role, merged))
    table = pd.DataFrame(features, columns=["feature", "role", "merged"], dtype="str")
    merged_values = sparse.csc_array(values @ weights.tocsc())
    return Collection(name, kind, targets, merged_values, table, len(titles), len(kept))
