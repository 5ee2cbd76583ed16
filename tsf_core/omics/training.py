"""Train the paper's classifier: in each fold, choose features, choose a model, and score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsf_core.omics.atlas import measured_targets
from tsf_core.omics.design import LOOSE, WITH_ENTROPY, Design
from tsf_core.omics.features import Collection, collections, similar_groups, target_classes
from tsf_core.omics.folds import FOLDS, out_of_fold, stratified_folds, training_masks
from tsf_core.omics.forest import forest_forecast
from tsf_core.omics.labels import study_labels
from tsf_core.omics.logistic import balanced_fits, balanced_scores
from tsf_core.omics.permutation import FDR, corrected, permutation_tests
from tsf_core.statistics import areas_by_row
from tsf_core.store.archive import Parts
from tsf_core.store.dataset import Dataset

LOGISTIC, FOREST, NULL = "Logistic regression", "Random forest", "Null model"
GOOD_ENOUGH = 0.95  # of the best inner score
_ONE_AT_A_TIME = 10  # with more features than this, a fifth go in each round


@dataclass(frozen=True)
class Fold:
    model: str
    significant: int  # features that passed the univariate test
    features: pd.DataFrame  # those in the model: collection, kind, feature, role
    scores: np.ndarray  # balanced, for every gene


def train_repeat(dataset: Dataset, labels: str, design: Design, repeat: int) -> Parts:
    """One repeat of the outer loop: every gene's score, and what each fold chose."""
    succeeded, genes = study_labels(dataset, labels).succeeded, measured_targets(dataset)
    sources = collections(dataset, labels, design.variant == WITH_ENTROPY)
    classes = target_classes(dataset, succeeded.index)
    rng = np.random.default_rng([design.seed, repeat])
    split = stratified_folds(succeeded.to_numpy(), 1, rng)
    folds = [
        train_fold(sources, succeeded[seen], classes, genes, design, own)
        for seen, own in zip(training_masks(split), rng.spawn(FOLDS), strict=True)
    ]
    by_fold, rows = np.array([fold.scores for fold in folds]), genes.get_indexer(succeeded.index)
    scores = by_fold.mean(axis=0)
    scores[rows] = out_of_fold(by_fold[:, rows], split)[0]
    summary = [(fold.model, fold.significant, len(fold.features)) for fold in folds]
    chosen = [fold.features.assign(fold=number) for number, fold in enumerate(folds)]
    return {
        "scores": scores.astype(np.float32),
        "folds": pd.DataFrame(summary, columns=["model", "significant", "features"])
        .reset_index(names="fold")
        .assign(repeat=repeat),
        "chosen": pd.concat(chosen, ignore_index=True).assign(repeat=repeat),
    }


def train_fold(
    sources: list[Collection],
    succeeded: pd.Series,
    classes: pd.Series,
    genes: pd.Index,
    design: Design,
    rng: np.random.Generator,
) -> Fold:
    """`succeeded` holds the training targets alone, so no held-out outcome can reach the model."""
    passed = _significant(sources, succeeded, classes, design, rng)
    named = passed[["collection", "kind", "feature", "role"]]
    if passed.empty:
        return Fold(NULL, 0, named, np.full(len(genes), 0.5))

    rows, outcomes = genes.get_indexer(succeeded.index), succeeded.to_numpy()
    columns = [sources[row.source].column(row.Index, genes) for row in passed.itertuples()]
    table = _scaled(np.column_stack(columns), rows)
    # `passed` is in order of significance, so a group's first is its best.
    distinct = np.sort([group.min() for group in similar_groups(table.T @ table)])
    model, chosen = simplest_model(table[np.ix_(rows, distinct)], outcomes, design, rng)
    table = table[:, distinct[chosen]]
    if model == FOREST:
        scores = forest_forecast(table[rows], outcomes, table, design.trees, rng).scores
    else:
        fit = balanced_fits(table[rows], outcomes, np.ones((1, len(rows))))
        scores = balanced_scores(fit, table)[0]
    return Fold(model, len(passed), named.iloc[distinct[chosen]], scores)


def simplest_model(
    features: np.ndarray, succeeded: np.ndarray, design: Design, rng: np.random.Generator
) -> tuple[str, np.ndarray]:
    """Eliminate features by the forest's importance, and return a model with the columns it keeps.

    Of the models within 95% of the best mean of AUROC and AUPRC, that is the logistic regression
    with the fewest features or, if there is none, the forest with the fewest.
    """
    folds = stratified_folds(succeeded, design.inner_repeats, rng)
    masks = training_masks(folds)
    kept, trials = np.arange(features.shape[1]), []
    while len(kept):
        table, importances = features[:, kept], np.zeros(len(kept))
        scores = {
            LOGISTIC: balanced_scores(balanced_fits(table, succeeded, masks), table),
            FOREST: np.zeros(masks.shape),
        }
        for fit, seen in enumerate(masks):
            forecast = forest_forecast(
                table[seen], succeeded[seen], table[~seen], design.trees, rng
            )
            scores[FOREST][fit, ~seen] = forecast.scores
            importances += forecast.importances
        for model, fitted in scores.items():
            areas = areas_by_row(succeeded, out_of_fold(fitted, folds))
            trials.append((model, kept, (areas.auroc + areas.auprc).mean()))
        dropped = 1 if len(kept) <= _ONE_AT_A_TIME else len(kept) // 5
        kept = np.sort(kept[np.argsort(importances)[dropped:]])

    needed = GOOD_ENOUGH * max(merit for _, _, merit in trials)
    adequate = [(model, kept) for model, kept, merit in trials if merit >= needed]
    return min(adequate, key=lambda trial: (trial[0] == FOREST, len(trial[1])))


def _significant(
    sources: list[Collection],
    succeeded: pd.Series,
    classes: pd.Series,
    design: Design,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Features that separate the outcomes within target classes, the most significant first."""
    outcomes, strata = succeeded.to_numpy(), pd.factorize(classes.loc[succeeded.index])[0]
    passed = []
    for position, source in enumerate(sources):
        covered, values = source.rows(succeeded.index)
        p = permutation_tests(
            values, outcomes[covered], design.permutations, rng, strata[covered]
        ).p
        judged = p if design.variant == LOOSE else corrected(p)
        about = {"source": position, "collection": source.name, "kind": source.kind}
        passed.append(source.features.assign(**about, judged=judged, p=p)[judged < FDR])
    return pd.concat(passed).sort_values(["judged", "p"])


def _scaled(table: np.ndarray, training: np.ndarray) -> np.ndarray:
    """From 0 to 1 over all genes. An unmeasured gene is taken for an average training target."""
    table = np.where(np.isnan(table), np.nanmean(table[training], axis=0), table)
    return (table - table.min(axis=0)) / np.ptp(table, axis=0)
