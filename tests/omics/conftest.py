from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

from tsf_core.omics.labels import Labels
from tsf_core.omics.runs import Run
from tsf_core.sources.expression import expression_rows
from tsf_core.sources.simulated import Simulation

GENES, LABELLED = 400, 300


@pytest.fixture(autouse=True)
def one_process():
    with joblib.parallel_config("sequential"):
        yield


@pytest.fixture(scope="session")
def planted_tables():
    """Failures are highly expressed and in one gene set. Another set only marks a lucky class."""
    tables = Simulation(targets=GENES, indications=20, pairs=300, evidence=80).tables()
    rng, targets = np.random.default_rng(1), np.arange(GENES)
    lucky = targets % 3 == 0
    succeeded = rng.random(GENES) < np.where(lucky, 0.97, 0.55)
    level = rng.normal(size=GENES) + 1.2 * ~succeeded
    atlas = pd.DataFrame(2 ** (level[:, None] + 0.5 * rng.normal(size=(GENES, 12))))
    members = {
        "Planted": rng.random(GENES) < np.where(succeeded, 0.03, 0.45),
        "Class marker": lucky,
        **{f"Noise {n}": rng.random(GENES) < 0.3 for n in range(20)},
    }
    sets = [
        pd.DataFrame({"collection": "Sets", "gene_set": name, "target": targets[inside]})
        for name, inside in members.items()
    ]
    labels = [
        pd.DataFrame({"label_set": name, "target": targets, "succeeded": outcomes})[:LABELLED]
        for name, outcomes in [("Planted", succeeded), ("Shuffled", rng.permutation(succeeded))]
    ]
    return replace(
        tables,
        targets=tables.targets.assign(target_class=np.where(lucky, "Lucky", targets % 3)),
        expression=expression_rows("Atlas", atlas.add_prefix("tissue ")),
        gene_sets=pd.concat(sets),
        target_labels=pd.concat(labels),
    )


@pytest.fixture(scope="session")
def planted(shared_workspace, planted_tables):
    return shared_workspace.save("planted", planted_tables)


@pytest.fixture
def run_of():
    """A run with given scores, whose first genes are labelled."""

    def run_of(scores, succeeded):
        settings = {"scores": float(scores.sum())}
        genes = pd.RangeIndex(scores.shape[1])
        return Run("a test", settings, Labels("Test", pd.Series(succeeded)), genes, scores)

    return run_of
