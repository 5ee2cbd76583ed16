"""Score pairs as people write them."""

import pandas as pd

from tsf_core.models.interface import Model
from tsf_core.progress import SILENT, Progress
from tsf_core.review.forecast import forecast
from tsf_core.review.naming import identify
from tsf_core.review.scale import CHANCE
from tsf_core.review.wording import joined
from tsf_core.sources.tables import FAILED, LAUNCHED, PAIR
from tsf_core.store.dataset import Dataset


def score(
    dataset: Dataset, typed: pd.DataFrame, model: Model, progress: Progress = SILENT
) -> pd.DataFrame:
    """A row for each row of `typed` (`target`, `indication`, optional `phase` and `problem`)."""
    typed = typed.reset_index(drop=True)
    found = identify(dataset, typed)
    problem = typed.get("problem", pd.Series("", typed.index)).fillna("")
    usable = found.assign(phase=typed.get("phase"))[problem == ""].dropna(subset=PAIR)
    pairs = usable[[*PAIR, "phase"]].astype(dict.fromkeys(PAIR, int))
    rows = dataset.named(forecast(dataset, pairs, model, progress))
    remarks = [
        rows["problem"],
        rows["status"].isin([LAUNCHED, FAILED]).map({True: "Forecast made without its outcome."}),
        rows["new_target"].map({True: "The target has no other settled outcome in scope."}),
        rows["new_indication"].map({True: "The indication has no other settled outcome in scope."}),
    ]
    rows = rows.reindex(typed.index)
    return pd.DataFrame(
        {
            **typed[PAIR],
            **rows[[*CHANCE, "status"]],
            "note": joined(problem, found["note"], *remarks),
            "phase": rows["phase"].astype("Int64"),
            **rows[["base_rate", "symbol", "disease"]],
        }
    )
