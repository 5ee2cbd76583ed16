"""Run the feature screen: test every collection's features, then check the significant ones."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from tsf_core.omics.features import Collection, collections, target_classes
from tsf_core.omics.labels import study_labels
from tsf_core.omics.permutation import FDR, corrected, p_needed, permutation_tests
from tsf_core.omics.replication import Sample, class_outcomes
from tsf_core.progress import Progress
from tsf_core.store.archive import Parts
from tsf_core.store.dataset import Dataset


def run_screen(
    dataset: Dataset, labels: str, permutations: int, bootstraps: int, progress: Progress
) -> Parts:
    """The tables of a `Screen`."""
    progress(0, "Merging correlated features")
    succeeded = study_labels(dataset, labels).succeeded
    classes = target_classes(dataset, succeeded.index)
    rng = np.random.default_rng(0)
    by_class = class_outcomes(classes, succeeded, rng)
    suspects = by_class.loc[by_class["correlated"], "target_class"].tolist()

    summaries, tables = [], []
    for source, step in progress.each(collections(dataset, labels, False)):
        step(0, f"Testing {source.name}")
        covered, values = source.rows(succeeded.index)
        sample = Sample(values, succeeded.to_numpy()[covered], classes.to_numpy()[covered])
        table = _tested(source, sample.values, sample.succeeded, permutations, rng)
        found = np.flatnonzero(table["significant"])
        resampling = step.part(0, 1, f"Resampling {source.name}")
        rates = sample.replication(found, suspects, bootstraps, rng, resampling)
        links = sample.linked_classes(found, suspects, permutations, rng)
        tables.append(table.join(rates.assign(classes=links)))
        summaries.append(_summary(source, table, covered.sum(), permutations))
    features = pd.concat(tables).sort_values("p", kind="stable", ignore_index=True)
    return {"collections": pd.DataFrame(summaries), "features": features, "classes": by_class}


def _tested(
    source: Collection,
    values: np.ndarray,
    succeeded: np.ndarray,
    permutations: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    tests = permutation_tests(values, succeeded, permutations, rng)
    adjusted = corrected(tests.p)
    return source.features.drop(columns="role").assign(
        collection=source.name, **asdict(tests), corrected_p=adjusted, significant=adjusted < FDR
    )


def _summary(
    source: Collection, tests: pd.DataFrame, labelled: int, permutations: int
) -> dict[str, object]:
    needed = p_needed(len(tests)) if len(tests) else np.nan
    able = tests["smallest_p"] < needed
    if tests.empty:
        limit = "Nothing to test"
    elif not able.any():
        limit = "No feature could pass alone"
    elif not able[~tests["exact"]].all():
        limit = f"{permutations:,} permutations are too few for a non-binary feature to pass alone"
    else:
        limit = ""
    return {
        "collection": source.name,
        "kind": source.kind,
        "genes": len(source.targets),
        "labelled": labelled,
        "total": source.total,
        "testable": source.testable,
        "tested": len(tests),
        "significant": tests["significant"].sum(),
        "p_needed": needed,
        "could_pass": able.sum(),
        "limit": limit,
    }
