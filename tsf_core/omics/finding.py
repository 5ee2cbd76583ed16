"""The paper's finding, tried on every set of labels in every atlas."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from tsf_core.omics.atlas import load_atlas, require_atlases
from tsf_core.omics.labels import label_sets
from tsf_core.omics.screen import PERMUTATIONS
from tsf_core.omics.two_feature import TwoFeatureModel, two_feature_model
from tsf_core.progress import SILENT, Progress
from tsf_core.store.archive import Parts
from tsf_core.store.dataset import Dataset
from tsf_core.store.saved import Saved

HOLDS, PARTLY, REVERSED = "Holds", "Holds in part", "Reversed"
NOT_CONFIRMED, TOO_FEW = "Not confirmed", "Too few labels"
_EXPECTED_SIGNS = np.array([-1, 1])  # successes have the lower mean and the higher SD
_COLUMNS = [
    *("labels", "atlas", "successes", "failures", "verdict"),
    *("mean_difference", "mean_p", "sd_difference", "sd_p", "auroc", "auprc"),
]


def saved_finding(dataset: Dataset) -> Saved:
    return Saved(dataset, "expression-finding", permutations=PERMUTATIONS)


def finding(dataset: Dataset, progress: Progress = SILENT) -> pd.DataFrame:
    """Successes minus failures, with uncorrected p-values, and the two-feature model's accuracy."""
    return saved_finding(dataset).get(partial(_compute, dataset, progress))["finding"]


def _compute(dataset: Dataset, progress: Progress) -> Parts:
    rows = []
    cases = list(product(label_sets(dataset), require_atlases(dataset)))
    for (name, atlas), step in progress.each(cases):
        step(0, f"Testing {name} in {atlas}")
        labels = label_sets(dataset)[name].among(load_atlas(dataset, atlas).summary.index)
        result = (
            _tested(two_feature_model(dataset, atlas, name))
            if labels.usable
            else {"verdict": TOO_FEW}
        )
        counts = {"successes": labels.successes, "failures": labels.failures}
        rows.append({"labels": name, "atlas": atlas, **counts, **result})
    return {"finding": pd.DataFrame(rows, columns=_COLUMNS)}


def _tested(model: TwoFeatureModel) -> dict[str, object]:
    from tsf_core.omics.permutation import FDR, permutation_tests

    rng = np.random.default_rng(0)
    tests = permutation_tests(model.features, model.succeeded, PERMUTATIONS, rng)
    return {
        "verdict": _verdict((np.sign(tests.difference) * _EXPECTED_SIGNS)[tests.p < FDR]),
        **dict(zip(["mean_difference", "sd_difference"], tests.difference, strict=True)),
        **dict(zip(["mean_p", "sd_p"], tests.p, strict=True)),
        "auroc": model.accuracy.auroc,
        "auprc": model.accuracy.auprc,
    }


def _verdict(agreement: np.ndarray) -> str:
    """`agreement` has, for each significant feature, 1 if it points the paper's way, else -1."""
    if (agreement < 0).any():
        return REVERSED
    return [NOT_CONFIRMED, PARTLY, HOLDS][len(agreement)]
