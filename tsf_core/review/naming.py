"""From the names that people type to a dataset's keys, or to the reason why there is none."""

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.names.vocabulary import Match
from tsf_core.review.wording import joined
from tsf_core.sources.tables import PAIR
from tsf_core.store.dataset import Dataset

MOST_OFFERED = 5
# Suggestions take a search each, so a file full of unknown names gets them for the first only.
_MOST_SEARCHED = 200


def find(dataset: Dataset, axis: str, text: str) -> int:
    """The key of a `target` or `indication`, or an error that offers the likely ones."""
    match = dataset.names(axis).match(text)
    if match.entity is None:
        raise UserError(_remark(dataset, axis, match))
    return match.entity


def identify(dataset: Dataset, typed: pd.DataFrame) -> pd.DataFrame:
    """Keys for the texts in `target` and `indication` (NA if unmatched), and a `note` on each."""
    keys, notes = {}, []
    for axis in PAIR:
        vocabulary, texts = dataset.names(axis), typed[axis].astype("str").fillna("")
        exact = vocabulary.resolve(texts)
        matches = {
            text: vocabulary.match(text) if count < _MOST_SEARCHED else Match(text)
            for count, text in enumerate(texts[exact.isna()].unique())
        }
        guesses = texts.map({text: match.entity for text, match in matches.items()})
        keys[axis] = exact.fillna(guesses.astype("Int64"))
        notes.append(texts.map({text: _remark(dataset, axis, m) for text, m in matches.items()}))
    return pd.DataFrame(keys).assign(note=joined(*notes))


def why_unmatched(dataset: Dataset, axis: str, match: Match, *, offer: bool = True) -> str:
    text, likely = match.text, match.likely
    if not text.strip():
        return f"No {axis} is given."
    if not likely:
        return f"The {axis} {text!r} is not in this dataset."
    offers = "; ".join(dataset.labels(axis)[list(likely[:MOST_OFFERED])])
    question = f" Did you mean: {offers}?" if offer else ""
    return f"The {axis} {text!r} is unknown or ambiguous.{question}"


def _remark(dataset: Dataset, axis: str, match: Match) -> str:
    if match.entity is None:
        return why_unmatched(dataset, axis, match)
    return f"Read {match.text!r} as {dataset.labels(axis)[match.entity]}." if match.inexact else ""
