"""The paper's Table 5 and the curves of its Figure 3, from the held-out scores of a run."""

import numpy as np
import pandas as pd

from tsf_core.omics.runs import BAND, Run
from tsf_core.statistics import counts_above, logit

STATISTICS = {
    "auroc": "Area under the ROC curve (AUROC)",
    "auprc": "Area under the precision-recall curve (AUPRC)",
    "tp": "True positives",
    "fp": "False positives",
    "tn": "True negatives",
    "fn": "False negatives",
    "tpr": "True positive rate",
    "fpr": "False positive rate",
    "fnr": "False negative rate",
    "tnr": "True negative rate",
    "mcr": "Misclassification rate",
    "accuracy": "Accuracy",
    "fdr": "False discovery rate",
    "ppv": "Positive predictive value",
    "fomr": "False omission rate",
    "npv": "Negative predictive value",
    "plr": "Positive likelihood ratio",
    "nlr": "Negative likelihood ratio",
    "dor": "Diagnostic odds ratio",
    "rr": "Risk ratio",
    "mcc": "Matthews correlation coefficient",
}
_STEPS = np.linspace(0, 1, 101)
_DENSITY_POINTS = 2000


def statistics(run: Run) -> pd.DataFrame:
    """Percentiles over repeats. A ratio is left out of a repeat in which it is undefined.

    As in the paper, counts are taken at the cut-off with each repeat's best Matthews correlation.
    That cut-off is chosen on the held-out scores, so all but AUROC and AUPRC are optimistic.
    """
    successes, failures = run.labels.successes, run.labels.failures
    best = pd.DataFrame([_at_best_cut_off(run.succeeded, scores) for scores in run.held_out])
    tp, fp, mcc = best["tp"], best["fp"], best["mcc"]
    fn, tn = successes - tp, failures - fp
    tpr, fpr, ppv, npv = tp / successes, fp / failures, tp / (tp + fp), tn / (tn + fn)
    areas, accuracy = run.accuracy.areas, (tp + tn) / (successes + failures)
    table = pd.DataFrame(
        {"auroc": areas.auroc, "auprc": areas.auprc, "tp": tp, "fp": fp, "tn": tn, "fn": fn}
    ).assign(
        tpr=tpr,
        fpr=fpr,
        fnr=1 - tpr,
        tnr=1 - fpr,
        mcr=1 - accuracy,
        accuracy=accuracy,
        fdr=1 - ppv,
        ppv=ppv,
        fomr=1 - npv,
        npv=npv,
        plr=tpr / fpr,
        nlr=(1 - tpr) / (1 - fpr),
        dor=tp * tn / (fp * fn),
        rr=ppv / (1 - npv),
        mcc=mcc,
    )
    return _band(table.replace(np.inf, np.nan), "statistic")


def roc_band(run: Run) -> pd.DataFrame:
    """The true positive rate's percentiles at each false positive rate, `x`."""
    counts = (_counts(run.succeeded, scores) for scores in run.held_out)
    curves = [np.interp(_STEPS, fp / fp[-1], tp / tp[-1]) for tp, fp in counts]
    return _band(pd.DataFrame(curves, columns=_STEPS), "x")


def precision_band(run: Run, *, of_success: bool) -> pd.DataFrame:
    """Precision's percentiles at each recall, `x`, in picking out successes or else failures."""
    recalls, curves = _STEPS[1:], []
    for scores in run.held_out:
        _, tp, fp = counts_above(run.succeeded == of_success, scores if of_success else -scores)
        curves.append((tp / (tp + fp))[np.searchsorted(tp / tp[-1], recalls)])
    return _band(pd.DataFrame(curves, columns=recalls), "x")


def score_densities(run: Run) -> pd.DataFrame:
    """A column for each outcome whose scores vary, fitted to log odds and indexed by score."""
    from scipy.stats import gaussian_kde

    grid = np.linspace(0.02, 0.98, 193)
    outcomes, densities = run.labels.outcome(run.genes), {}
    for outcome in outcomes.unique():
        scores = _thinned(run.scores[:, (outcomes == outcome).to_numpy()])
        odds = logit(scores.clip(0.005, 0.995))  # a forest can give exactly 0 or 1
        if np.ptp(odds) > 0:
            densities[outcome] = gaussian_kde(odds, "silverman")(logit(grid)) / (grid * (1 - grid))
    return pd.DataFrame(densities, grid)


def _counts(succeeded: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives as the cut-off falls, from above the highest score."""
    _, tp, fp = counts_above(succeeded, scores)
    return np.append(0, tp), np.append(0, fp)


def _at_best_cut_off(succeeded: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    tp, fp = _counts(succeeded, scores)
    successes, failures, called = tp[-1], fp[-1], tp + fp
    spread = np.sqrt(called * (successes + failures - called) * successes * failures)
    mcc = (tp * failures - fp * successes) / np.where(spread > 0, spread, np.inf)
    best = mcc.argmax()
    return {"tp": tp[best], "fp": fp[best], "mcc": mcc[best]}


def _thinned(scores: np.ndarray) -> np.ndarray:
    """Evenly spaced quantiles, to stand in for millions of scores. np.quantile is far slower."""
    ordered = np.sort(scores, axis=None)
    ranks = (np.arange(_DENSITY_POINTS) + 0.5) / _DENSITY_POINTS * (len(ordered) - 1)
    below, above = ordered[np.floor(ranks).astype(int)], ordered[np.ceil(ranks).astype(int)]
    return below + ranks % 1 * (above - below)


def _band(repeats: pd.DataFrame, name: str) -> pd.DataFrame:
    percentiles = repeats.quantile(list(BAND.values())).set_axis(list(BAND))
    return percentiles.T.reset_index(names=name)
