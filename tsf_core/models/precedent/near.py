"""Which outcomes count as near precedents: a like target, settled in a like disease."""

import numpy as np
import pandas as pd
from scipy import sparse

from tsf_core.models.precedent.process import Process

# The least likeness, in two ways: a close target in a related disease, or the other way round.
_TARGET, _INDICATION = np.array([[0.6, 0.3], [0.25, 0.6]], dtype=np.float32)[..., None, None]


def is_near(targets: np.ndarray, indications: np.ndarray) -> np.ndarray:
    """Cell by cell, given the likeness of the targets and of the indications."""
    return ((targets >= _TARGET) & (indications >= _INDICATION)).any(axis=0)


def has_near(process: Process, tried: sparse.csr_array, pairs: pd.DataFrame) -> np.ndarray:
    """For each pair, whether any outcome but its own is near."""
    targets, which_target = np.unique(pairs["target"].to_numpy(), return_inverse=True)
    indications, which = np.unique(pairs["indication"].to_numpy(), return_inverse=True)
    # Ways x indications x known targets: each target's outcomes in diseases that are like enough.
    alike = process.indications.to_known(indications) >= _INDICATION
    outcomes = np.array([way.astype(np.float32) @ tried.T for way in alike])
    candidates = np.flatnonzero(outcomes.any(axis=(0, 1)))
    close = process.targets.to_known(targets, only=candidates) >= _TARGET
    counts = np.vecdot(close[:, which_target], outcomes[:, :, candidates][:, which])
    return counts.max(axis=0) > (process.own(pairs) >= 0)
