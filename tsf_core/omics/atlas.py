"""Expression atlases, and the three numbers that sum up a gene in one."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from tsf_core.errors import UserError
from tsf_core.sources.expression import mean_and_sd
from tsf_core.store.dataset import Dataset

AXES = ["mean", "sd"]  # the paper's two features
FEWEST_TISSUES = 2  # an SD needs two


@dataclass(frozen=True)
class Atlas:
    name: str
    levels: pd.DataFrame  # targets x tissues, unlogged, NaN where not measured
    summary: pd.DataFrame  # targets x (mean, sd, entropy)


@lru_cache(maxsize=4)
def atlas_names(dataset: Dataset) -> list[str]:
    """Atlases of several tissues, the one with the most genes first."""
    rows = dataset.query(
        """SELECT atlas FROM (SELECT atlas, count(*) AS tissues FROM expression
                              GROUP BY atlas, target)
           WHERE tissues >= $fewest GROUP BY atlas ORDER BY count(*) DESC, atlas""",
        fewest=FEWEST_TISSUES,
    )
    return rows["atlas"].tolist()


def require_atlases(dataset: Dataset) -> list[str]:
    if not atlas_names(dataset):
        raise UserError(
            f"The dataset {dataset.name} has no expression table with {FEWEST_TISSUES} or more "
            "tissues. Add one with `tsf import --expression`."
        )
    return atlas_names(dataset)


def load_atlas(dataset: Dataset, name: str | None = None) -> Atlas:
    names = require_atlases(dataset)
    if name and name not in names:
        raise UserError(f"There is no atlas named {name!r}. Choose from: {', '.join(names)}.")
    return _read(dataset, name or names[0])


def measured_targets(dataset: Dataset) -> pd.Index:
    """The genes that the study scores: those in any atlas."""
    indexes = [load_atlas(dataset, name).summary.index for name in require_atlases(dataset)]
    return pd.Index(np.unique(np.concatenate(indexes)), name="target")


def entropy(levels: pd.DataFrame) -> pd.Series:
    """In bits: 0 for a gene found in one tissue, log2(tissues) if even, NaN if never found."""
    found = levels.where(levels > 0)
    shares = found.div(found.sum(axis=1), axis=0)
    return (shares * np.log2(1 / shares)).sum(axis=1, min_count=1)


@lru_cache(maxsize=8)
def _read(dataset: Dataset, name: str) -> Atlas:
    # A list for each tissue reads three times as fast as a row, with its name, for each cell.
    tissues = dataset.query(
        """SELECT tissue, list(target), list(value::DOUBLE) FROM expression
           WHERE atlas = $name GROUP BY tissue ORDER BY tissue""",
        name=name,
    )
    columns = {tissue: pd.Series(values, targets) for tissue, targets, values in tissues.to_numpy()}
    levels = pd.DataFrame(columns).rename_axis(index="target", columns="tissue").sort_index()
    levels = levels.dropna(thresh=FEWEST_TISSUES)
    summary = mean_and_sd(levels).dropna()
    return Atlas(name, levels.loc[summary.index], summary.assign(entropy=entropy(levels)))
