"""Which targets succeeded in phase III and which failed."""

from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.omics.atlas import measured_targets
from tsf_core.sources.tables import NON_CANCER
from tsf_core.store.dataset import Dataset

PAPER, FROM_OUTCOMES = "Rouillard 2018", "Dataset outcomes"
SUCCESS, FAILURE, UNLABELLED = "Succeeded", "Failed", "Unlabelled"
FEWEST = 5  # of each outcome: one for every fold


@dataclass(frozen=True)
class Labels:
    name: str
    succeeded: pd.Series  # by target

    @property
    def successes(self) -> int:
        return int(self.succeeded.sum())

    @property
    def failures(self) -> int:
        return len(self.succeeded) - self.successes

    @property
    def success_rate(self) -> float:
        return self.successes / len(self.succeeded)

    @property
    def usable(self) -> bool:
        return min(self.successes, self.failures) >= FEWEST

    def among(self, targets: pd.Index) -> "Labels":
        return Labels(self.name, self.succeeded[self.succeeded.index.isin(targets)])

    def require(self, where: str = "") -> "Labels":
        if not self.usable:
            raise UserError(
                f"The labels {self.name!r} have {self.successes} successes and {self.failures} "
                f"phase III failures{where}. The expression study needs {FEWEST} of each, from "
                "the outcomes or target_labels table."
            )
        return self

    def outcome(self, targets: pd.Index) -> pd.Series:
        """Each target's label, in a word."""
        words = self.succeeded.map({True: SUCCESS, False: FAILURE})
        return words.reindex(targets).fillna(UNLABELLED)


@lru_cache(maxsize=4)
def label_sets(dataset: Dataset) -> dict[str, Labels]:
    """Every set of labels, however small, with the default first."""
    rows = dataset.query(
        """SELECT label_set, target, bool_or(succeeded) AS succeeded FROM target_labels
           GROUP BY label_set, target ORDER BY label_set <> $paper, label_set, target""",
        paper=PAPER,
    )
    sets = {
        str(name): Labels(str(name), own.set_index("target")["succeeded"])
        for name, own in rows.groupby("label_set", sort=False)
    }
    sets.setdefault(FROM_OUTCOMES, Labels(FROM_OUTCOMES, _by_the_papers_rule(dataset)))
    return dict(sorted(sets.items(), key=lambda item: not item[1].usable))


def load_labels(dataset: Dataset, name: str | None = None) -> Labels:
    sets = label_sets(dataset)
    name = name or next(iter(sets))
    if name not in sets:
        raise UserError(f"There are no labels named {name!r}. Choose from: {', '.join(sets)}.")
    return sets[name].require()


def study_labels(dataset: Dataset, name: str | None = None) -> Labels:
    """The labels of the targets that some atlas measured."""
    return load_labels(dataset, name).among(measured_targets(dataset)).require(" with expression")


def label_names(dataset: Dataset) -> list[str]:
    """The sets that are large enough to study, with the default first."""
    load_labels(dataset)
    return [name for name, labels in label_sets(dataset).items() if labels.usable]


def describe_labels(dataset: Dataset, name: str) -> str:
    if name == PAPER:
        return "The paper's own list: selective drugs for non-cancer diseases, as of May 2016."
    if name != FROM_OUTCOMES:
        return "A list of targets that came with this dataset."
    drugs = (
        "selective drugs" if _knows_selectivity(dataset) else "all drugs (none is marked selective)"
    )
    return (
        f"The paper's rule on this dataset's outcomes: {drugs} for non-cancer diseases. A launch "
        "is a success; a phase III failure counts only if no drug for the target launched "
        "outside cancer."
    )


def _knows_selectivity(dataset: Dataset) -> bool:
    return not dataset.query("FROM outcomes WHERE selective_status NOT NULL LIMIT 1").empty


def _by_the_papers_rule(dataset: Dataset) -> pd.Series:
    drug = "selective_" if _knows_selectivity(dataset) else ""
    rows = dataset.query(
        f"""SELECT target, coalesce(bool_or({drug}status = 'launched'), false) AS succeeded
            FROM outcomes JOIN indications USING (indication) WHERE scope = $scope GROUP BY target
            HAVING succeeded OR (bool_or({drug}status = 'failed' AND {drug}phase = 3)
                                 AND NOT bool_or(status = 'launched'))
            ORDER BY target""",
        scope=NON_CANCER,
    )
    return rows.set_index("target")["succeeded"]
